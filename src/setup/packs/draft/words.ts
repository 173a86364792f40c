// The English words by which a tool's name and description are read. None of them names a server.
const anyOf = (...lists: string[]): ReadonlySet<string> => new Set(lists.join(" ").split(" "));

/** The lower-case words of a name or a sentence: `getPageById` gives get, page, by, id. */
export const wordsOf = (text: string): string[] =>
  text
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/([A-Z])([A-Z][a-z]{2})/g, "$1 $2")
    .toLowerCase()
    .match(/[a-z\d]+/g) ?? [];

/** `notes` gives note, and `searches` gives search. */
export const singular = (word: string): string =>
  word
    .replace(/(?<=..)ies$/, "y")
    .replace(/(?<=ch|sh|ss|x)es$/, "")
    .replace(/(?<=.[^su])s$/, "");

export const hasAny = (words: readonly string[], list: ReadonlySet<string>): boolean =>
  words.some((word) => list.has(word) || list.has(singular(word)));

export const READS_ONE = anyOf("read get view show describe retrieve fetch inspect");
export const READS = anyOf(
  ...READS_ONE,
  "list search find query lookup count browse compare diff preview calculate summarize summarise explain return convert",
);
/** After another word, as in `pin_list`, these may name a thing. */
export const READS_OR_NOUN = anyOf("list view query count preview return");
/** A tool that has no verb and is named for one of these, such as `order_status`, reports it. */
export const REPORTS = anyOf(
  "status info history stat statistic detail tree schema balance summary overview whoami screenshot",
);

/** These cannot be taken back, or hand something over. */
export const GRAVE = anyOf(
  "delete remove drop destroy purge erase wipe truncate trash clear reset revoke kill terminate uninstall",
  "rm unlink discard prune spawn invoke",
  "pay transfer refund charge buy purchase sell withdraw grant share deploy install execute exec eval evaluate",
);
/** These reach someone else, wherever the server runs. */
export const SENDS = anyOf(
  "send post reply forward publish notify invite share tweet upload submit sync push pay transfer deploy",
  "navigate click press",
);
/** One of these goes only to those whom it is addressed to. */
export const ADDRESSED = anyOf("mail email message draft event meeting");
/** A tool whose name has only these words sends to its URL, and nowhere else. */
export const OF_REQUEST = anyOf(
  "send post submit navigate to http web webhook request form json data url page browser",
);
/** These can put what one item holds under another name. */
export const COPIES = anyOf("move rename copy duplicate clone merge restore export split");
export const OVERWRITES = anyOf("create write set update copy sort import export");
/** These store text that is not among the arguments. */
export const BRINGS_IN = anyOf("import download clip ingest sync pull scrape crawl attach");
export const CHANGES = anyOf(
  ...GRAVE,
  ...[...SENDS].filter((it) => it !== "post"),
  ...COPIES,
  ...BRINGS_IN,
  "create add write update edit patch put set insert append prepend save store upsert modify replace change make",
  "manage apply assign cancel close mark toggle enable disable start stop restart pause resume confirm approve",
  "archive select fill drag hover resize emulate dismiss resolve watch subscribe unsubscribe",
);
/** After a verb that reads, as in `get_commit`, these name a thing. Anywhere else they may be the verb. */
export const MAY_CHANGE = anyOf("post run commit checkout comment label tag link record log type open format sort");
/** These are things too after a verb that reads, as in `list_transfers`. */
export const ALSO_NOUNS = anyOf(
  "change store archive start mark charge transfer refund purchase reply share patch duplicate pull",
);
/** These change nothing if the server says so. */
export const MAY_READ = anyOf("download export resolve pull scrape crawl");

/** What a person keeps on their own machine. */
export const KEPT = anyOf(
  "note vault workbook worksheet spreadsheet sheet cell file directory folder journal memo markdown frontmatter",
  "bookmark flashcard todo",
);
/** A tool that speaks of these works with something beyond this machine. */
export const AWAY = anyOf("api cloud online remote oauth web website internet browser collaborator workspace account");
/** A tool that is named for one of these works elsewhere, whether the word is its verb or not. */
export const ELSEWHERE = anyOf("email mail sms fax gist public remote cloud");
/** A tool that is named for one of these returns what outsiders wrote. */
export const WEB = anyOf("web website webpage internet online url news feed rss");

/** A reading tool whose name has only these words, besides its verb, returns nothing of any other item. */
export const OF_ONE_ITEM = anyOf(
  ...[...KEPT].filter((it) => !["vault", "directory", "folder"].includes(it)),
  "document doc page entry item record task card content text line range data frontmatter metadata info outline",
  "multiple a by from id name title path",
);

export const isVerb = (word: string): boolean => [READS, CHANGES, MAY_CHANGE].some((it) => it.has(word));
