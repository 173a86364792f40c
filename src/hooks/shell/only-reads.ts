// The commands that are known to only read. An outsider may have chosen one, so all that is not listed here is refused:
// a variable, a substitution, a redirection to a file, and any option that could write or run something.
import { parse, type Command, type SyntaxNode, type Word } from "unbash";

type Test = (args: readonly string[]) => boolean;

const MAX_LENGTH = 4096;
const QUOTED = String.raw`'[^']*'|"(?:[^"$\`\\]|\\[^\n]|\$(?="))*"`.replace("\\`", "`");
/** Text that bash and zsh both take as it stands, apart from `~` and globs. */
const PLAIN_WORD = new RegExp(String.raw`^(?!=)(?:[\p{L}\p{N}_@%+=:,./^~*?!-]|\\[()]|${QUOTED})+$`, "u");
/** On Windows, to look at such a path connects to its host. */
const SHARE = /(^|=)[\\/]{2}[^\s\\/]+[\\/]/;
const DISCARDS = /^(2>&1|[12&]?> ?\/dev\/null)$/;

/** Each option is one of `long`, with or without a value, or matches `short`. */
function options(short: RegExp, long = ""): Test {
  const names = new Set(long.split(/\s+/).map((name) => `--${name}`));
  const isListed = (arg: string) =>
    arg === "--" || (arg.startsWith("--") ? names.has(arg.replace(/=.*/s, "")) : short.test(arg));
  return (args) => args.every((arg) => !arg.startsWith("-") || isListed(arg));
}

const each =
  (pattern: RegExp): Test =>
  (args) =>
    args.every((arg) => pattern.test(arg));

/** `-O` opens a pager, and `%G` in a format runs the program that checks signatures. */
const showsHistory = options(
  /^-[^O]*$/,
  `abbrev abbrev-commit abbrev-ref after all author before branch branches cached check color count date decorate deleted
  diff-filter exclude-standard exit-code extended-regexp files-with-matches first-parent fixed-strings follow format full-name
  graph grep ignore-all-space ignore-case ignored left-right line-number max-count merge-base merges modified name-only
  name-status no-color no-ext-diff no-merges no-patch no-textconv numstat oneline others patch porcelain pretty quiet raw
  remotes reverse short shortstat show-toplevel since skip staged stat summary tags unified until untracked-files verify word-diff`,
);
const HISTORY =
  /^(blame|cat-file|describe|diff|grep|log|ls-files|ls-tree|merge-base|rev-list|rev-parse|shortlog|show|status)$/;
/** With any other argument these change something. */
const LISTINGS = /^(branch( (-[arv]+|--(all|list|show-current)))*|remote( -v)?|stash list|tag( -l| --list)?)$/;

function gitReads(given: readonly string[]): boolean {
  const [first, , ...afterFolder] = given;
  if (first === "--no-pager") return gitReads(given.slice(1));
  const [name = "", ...args] = first === "-C" ? afterFolder : given;
  if (!HISTORY.test(name)) return LISTINGS.test([name, ...args].join(" "));
  return showsHistory(args) && !args.some((arg) => /%[-+ ]?G|%\(signature/.test(arg));
}

/** No option of these writes or runs anything, so a glob may expand to one. */
const HARMLESS = new Set(
  "basename cat cmp cut dirname du echo egrep fgrep grep head ls nl pwd realpath stat tail tr true wc".split(" "),
);

const FIND_TESTS =
  /^([^-]|-\d|-(i?name|i?path|i?regex|type|m(ax|in)depth|not|[ao]|and|or|prune|print0?|size|empty|newer|mtime|mmin)$)/;

const PROGRAMS: ReadonlyMap<string, Test> = new Map<string, Test>([
  ["cd", (args) => args.length === 1 && each(/^[\w./][^*?]*$/)(args)],
  ["diff", options(/^-[bBiNqruUw\d]+$/, "brief recursive unified")],
  ["find", each(FIND_TESTS)],
  ["git", gitReads],
  [
    "rg",
    options(
      /^-[^z]*$/,
      `after-context before-context color context count files files-with-matches fixed-strings glob hidden ignore-case
      line-number max-count max-depth multiline no-heading no-ignore only-matching regexp smart-case sort type word-regexp`,
    ),
  ],
  [
    "sed",
    ([flag, script = "", ...files]) => flag === "-n" && /^(\d+(,(\d+|\$))?p;?)+$/.test(script) && each(/^[^-]/)(files),
  ],
  ["sort", options(/^-([bfhnruV]+|k[\d,.nr]*|t.?)$/)],
  ["tree", options(/^-([adfF]+|[LI]\d*)$/, "dirsfirst gitignore")],
  // Its second operand is a file to write.
  ["uniq", each(/^-[cdiu]+$/)],
]);

const hasGlob = ({ text }: Word): boolean => /[*?]/.test(text.replace(new RegExp(QUOTED, "g"), ""));

function wordsOfCommand({ name, prefix, args, redirects }: Command, script: string): string[] | undefined {
  const words = args.filter((it) => it.type === "Word");
  if (!name || prefix.some((it) => it.type === "Assignment") || words.length < args.length) return undefined;
  if (!redirects.every(({ pos, end }) => DISCARDS.test(script.slice(pos, end)))) return undefined;
  if (!words.every(({ text, value }) => PLAIN_WORD.test(text) && !SHARE.test(value))) return undefined;
  // A glob could match a file that is named like an option.
  const mayBeOption = (word: Word) => hasGlob(word) && !/^[\w./]/.test(word.value);
  return HARMLESS.has(name.text) || !words.some(mayBeOption)
    ? [name.text, ...words.map(({ value }) => value)]
    : undefined;
}

/** The words of each command, if the line is nothing but a list or a pipeline of plain commands. */
export function plainCommands(script: string): string[][] | undefined {
  if (script.length > MAX_LENGTH || /(?![\n\t])\p{C}/u.test(script)) return undefined;
  function commandsIn(node: SyntaxNode): (string[] | undefined)[] {
    if (node.type === "Script") return node.errors?.length ? [undefined] : node.commands.flatMap(commandsIn);
    if (node.type === "Statement") return node.background ? [undefined] : commandsIn(node.command);
    if (node.type === "AndOr" || node.type === "Pipeline") return node.commands.flatMap(commandsIn);
    return [node.type === "Command" ? wordsOfCommand(node, script) : undefined];
  }
  const commands = commandsIn(parse(script));
  return commands.every((it) => it !== undefined) ? commands : undefined;
}

/** Going by its words alone. Settings can still make git or `rg` run something. */
export const onlyReads = ([program = "", ...args]: readonly string[]): boolean =>
  HARMLESS.has(program) || (PROGRAMS.get(program)?.(args) ?? false);

/** Whether the line is one plain command, whose words match. */
export function isAlone(pattern: RegExp, line: unknown): boolean {
  const [only, ...others] = (typeof line === "string" && plainCommands(line)) || [];
  return only !== undefined && others.length === 0 && pattern.test(only.join(" "));
}

/** Whether it prints one page, issue or pull request as it comes. */
export const isFetchAlone = (line: unknown): boolean =>
  isAlone(/^(gh (issue|pr) view \d+( --comments)?|curl( -[sSLf]+)* https?:\/\/\S+)$/, line);
