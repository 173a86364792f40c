// What a tool does, going by its name, its arguments and its server's hints. Doubt means the stricter answer.
import { isPlainName, type Argument } from "./arguments.ts";
import type { Server, Tool } from "./server.ts";
import {
  ALSO_NOUNS,
  CHANGES,
  ELSEWHERE,
  GRAVE,
  hasAny,
  isVerb,
  MAY_READ,
  OVERWRITES,
  READS,
  READS_OR_NOUN,
  REPORTS,
  SENDS,
  singular,
  WEB,
  wordsOf,
} from "./words.ts";

/** One tool's line on the screen. The person can change each part. */
export interface Judgement {
  /** `grave`: it deletes, pays, shares or runs code. */
  readonly effect: "reads" | "changes" | "grave";
  /** What it is given may reach someone other than the person. */
  readonly sendsOut: boolean;
  /** The arguments that accept untrusted text. */
  readonly content: readonly string[];
}

export const takes = ({ args }: Tool, ...roles: Argument["role"][]): boolean =>
  args.some(({ role }) => roles.includes(role));

/** The first verb of its name or, if that has none, the word that its description starts with. */
export function verbOf({ words, definition: { description = "" } }: Tool): string | undefined {
  return words.find(isVerb) ?? wordsOf(description).slice(0, 1).map(singular).find(isVerb);
}

/** The words of its name that may say what it does: `get_or_create` creates, and `list_transfers` transfers nothing. */
function verbsOf(tool: Tool): string[] {
  const verb = verbOf(tool) ?? "";
  const isNoun = (word: string, at: number) =>
    READS.has(verb) && ALSO_NOUNS.has(word) && !["and", "or", "then"].includes(tool.words[at - 1] ?? "");
  const verbs = [verb, ...tool.words.filter((word, at) => !isNoun(word, at))];
  return verbs.filter((it) => tool.hints["readOnlyHint"] !== true || !MAY_READ.has(it));
}

export const does = (tool: Tool, verbs: ReadonlySet<string>): boolean => verbsOf(tool).some((it) => verbs.has(it));

/** An argument such as `savePath`, which makes even a reading tool write a file. */
export const isDestination = ({ role, words, description }: Argument): boolean =>
  role === "path" &&
  (/\b(dest|destination|target|output|out|save|new|to)\b/.test(words.join(" ")) ||
    /\b(save|write)\b/i.test(description));

/** INVARIANT: no hint and no model makes such a tool a reading one. */
export function mustChange(tool: Tool): boolean {
  const { hints, args, definition } = tool;
  const [sentence = ""] = (definition.description ?? "").split(/[.\n]/, 1);
  const alsoDoes = [...sentence.matchAll(/\b(?:and|or|then) (\w+)/gi)].map(([, word = ""]) => word.toLowerCase());
  // A reader that can save its result may be hinted as writing for that alone. Such a call is privileged.
  const mayOnlySave = args.some(isDestination) && (READS.has(tool.words[0] ?? "") || hasAny(tool.words, REPORTS));
  return (
    (hints["readOnlyHint"] === false && !mayOnlySave) ||
    (hints["destructiveHint"] === true && hints["readOnlyHint"] !== true) ||
    takes(tool, "code", "action") ||
    args.some((it) => it.isRequiredBySchema && isDestination(it)) ||
    (verbOf(tool) === "convert" && takes(tool, "path")) ||
    does(tool, CHANGES) ||
    (hints["readOnlyHint"] !== true && alsoDoes.map(singular).some((it) => CHANGES.has(it) && !ALSO_NOUNS.has(it)))
  );
}

/** INVARIANT: no hint and no model makes such a tool keep to this machine. */
export function mustSendOut(tool: Tool): boolean {
  const runsPrograms = tool.args.some(
    ({ role, words }) => role === "code" && !/sql|query|statement/.test(words.join()),
  );
  const isNamedSo = does(tool, SENDS) || hasAny(tool.words, WEB) || hasAny(tool.words, ELSEWHERE);
  return takes(tool, "url", "recipient") || runsPrograms || isNamedSo;
}

function seemsToRead(tool: Tool): boolean {
  const verb = verbOf(tool);
  if (tool.hints["readOnlyHint"] === true) return true;
  // The second half of `list_and_mail` may be a verb that no list has. A plural is none.
  const next = tool.words.filter((_word, at) => ["and", "then"].includes(tool.words[at - 1] ?? ""));
  if (next.some((it) => !READS.has(it) && singular(it) === it)) return false;
  if (verb === undefined) return hasAny(tool.words, REPORTS);
  const [described = verb] = wordsOf(tool.definition.description ?? "").map(singular);
  const mayBeNoun = READS_OR_NOUN.has(verb) && tool.words.length > 1 && tool.words.at(-1) === verb;
  return READS.has(mayBeNoun ? described : verb);
}

/** The arguments that the person may name as content. */
export const possibleContent = ({ args }: Tool): string[] =>
  args.filter(({ name, role }) => isPlainName(name) && (role === "content" || role === "other")).map((it) => it.name);

export function judge(server: Server, tool: Tool): Judgement {
  const sendsOut = !server.isLocal || mustSendOut(tool) || (tool.hints["openWorldHint"] === true && !server.isSetLocal);
  if (!mustChange(tool) && seemsToRead(tool)) return { effect: "reads", sendsOut, content: [] };
  const content = tool.args.filter((it) => it.role === "content" && isPlainName(it.name)).map((it) => it.name);
  // Servers also call a tool destructive if it only overwrites.
  const destroys = tool.hints["destructiveHint"] === true && content.length === 0 && !does(tool, OVERWRITES);
  const isGrave = destroys || takes(tool, "code") || does(tool, GRAVE) || verbOf(tool) === "run";
  return isGrave ? { effect: "grave", sendsOut, content: [] } : { effect: "changes", sendsOut, content };
}
