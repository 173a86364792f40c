// Which marks a result takes. Each part takes those on what it is about, and what cannot be attributed takes them all.
import { textOf } from "../handles.ts";
import type { Json, JsonObject } from "../json/json.ts";
import { fillings, valuesAt } from "../json/template.ts";
import { flowsTo, isUntrusted, join, pickedBy, TRUSTED, UNKNOWN, type Label } from "../label.ts";
import { indexOf, isInside, keyOf, ownLabel, wholeServer, type Mark, type MarkIndex, type MarkNow } from "../marks.ts";
import { changedAt } from "../parts.ts";
import { chosenBy } from "../text/own-links.ts";
import { patternOf } from "../text/patterns.ts";
import { joinedWith, labelOf, mapLabels, type Labelled } from "../value.ts";
import { textIn } from "./decode.ts";
import { labelledRuns, namesOf, ownRuns, withTextsMarked } from "./own-parts.ts";
import type { ReplyRules } from "./rules.ts";
import type { LabelledResult, SentCall } from "./types.ts";

/** A writer's reply holds no stored text if its label calls it public, or if the pattern of a success spells all of it. */
export function isReceipt({ isWriter, output, rules: { ok } }: SentCall, reply: JsonObject): boolean {
  if (!isWriter) return false;
  if (output.confidentiality === "public") return true;
  return typeof ok === "string" && reply["structuredContent"] === undefined && patternOf(ok).matches(textIn(reply));
}

/** The mark of the writes that no label could place. Any text that the server stores may be theirs. */
export function markOnFreeText(marks: MarkIndex, call: SentCall, reply: JsonObject): Label {
  const server = wholeServer(call.server);
  const mark = call.isFromPack ? marks.around(server) : marks.on([server]);
  return flowsTo(mark, TRUSTED) || isReceipt(call, reply) ? TRUSTED : mark;
}

/** The files that a text such as a diff is about, or undefined if any of it is not accounted for. */
function filesIn(rule: NonNullable<ReplyRules["sections"]>, text: Json): string[] | undefined {
  if (typeof text !== "string" || (rule.unless && patternOf(rule.unless).matcher(text).lookingAt())) return undefined;
  const [starts, names] = [patternOf(rule.start), patternOf(rule.names)];
  const lines = text.split("\n").slice(rule.after ?? 0);
  const isStart = (line: string) => starts.matcher(line).lookingAt();
  if (lines.join("") !== "" && !isStart(lines[0] ?? "")) return undefined;
  const files = new Set<string>();
  for (const line of lines.filter(isStart)) {
    const matcher = names.matcher(line);
    if (!matcher.matches() || matcher.groupCount() === 0) return undefined;
    for (let group = 1; group <= matcher.groupCount(); group++) files.add(matcher.group(group) ?? "");
  }
  return [...files];
}

/** The resources whose content a result holds. */
function contentOf(marks: MarkIndex, { read, rules }: SentCall, result: LabelledResult): readonly string[] {
  const files = !flowsTo(marks.on(read), TRUSTED) && rules.sections && filesIn(rules.sections, result.data.value);
  return files ? read.flatMap((folder) => files.map((file) => `${folder}/${file}`)) : read;
}

/** Text that was written is no longer as a server made it. */
function joined(item: Labelled, mark: Label): Labelled {
  const { labels, ...rest } = joinedWith(item, mark);
  return { ...rest, labels: chosenBy(isUntrusted(mark) ? { ...labels, origin: undefined } : labels, UNKNOWN) };
}

function joinedByPart(
  marked: readonly Mark[],
  { read, rules, digest }: SentCall,
  data: Labelled,
  all: Label,
): Labelled {
  const loaded = read.map(keyOf);
  const marks = indexOf(marked);
  // A mark that lists its untrusted texts covers only those, though they may have picked the record or its length.
  const besidesTexts = indexOf(marked, (it) => (it.own?.except ? join(ownLabel(it), pickedBy(it.label)) : it.label));
  const texts = new Set(marked.flatMap(({ own }) => own?.except ?? []));
  function withMark(reads: string, part: Labelled): Labelled {
    const resources = fillings(reads, (name) => valuesAt(name, {}, part.value));
    const areLoaded = resources?.every((it) => loaded.some((outer) => isInside(keyOf(it), outer)));
    if (!resources || !areLoaded) return joinedWith(part, all);
    const [whole, rest] = [marks.on(resources), besidesTexts.on(resources)];
    const known = joinedWith(part, rest);
    if (!isUntrusted(whole) || isUntrusted(labelOf(known.labels))) return joinedWith(part, whole);
    return withTextsMarked(known, (text) => (texts.has(digest(text)) ? whole : TRUSTED));
  }
  const changes = (rules.parts ?? []).map(({ each, reads }) => ({
    path: each,
    to: (part: Labelled) => withMark(reads, part),
  }));
  return joined(changedAt({ ...data, labels: { ...data.labels, origin: undefined } }, changes, all), TRUSTED);
}

/** Whatever is untrusted in it may be a sub-agent's own text, read back. */
const asAgents = (item: Labelled): Labelled => ({
  ...item,
  labels: mapLabels(item.labels, (label) => (isUntrusted(label) ? { ...label, byAgent: true } : label)),
});

/**
 * INVARIANT: every part and key takes the mark on what was read, whatever a field's label says. `taken` is the mark that
 * the result's free text has taken already.
 */
function withEveryMark(all: readonly Mark[], call: SentCall, result: LabelledResult, taken: Label): LabelledResult {
  const marks = indexOf(all);
  const onNames = call.listed.length > 0 ? indexOf(all, (it) => it.names).on(call.listed) : TRUSTED;
  const content = contentOf(marks, call, result);
  const onRead = join(marks.on(content), onNames);
  const mark = join(onRead, taken);
  const isMarked = !flowsTo(mark, TRUSTED);
  const holdsAgentsLink = marks.on([wholeServer(call.server)]).byAgent;
  if (!isMarked && !holdsAgentsLink) return result;

  const { tool, error, blocks, facts, attachments, verbatim } = result;
  const isByPart = call.rules.parts && !error && call.listed.length === 0 && onRead.integrity !== "trusted";
  function marked(item: Labelled, byPart = false): Labelled {
    const withMark = byPart ? joinedByPart(all, call, item, onRead) : isMarked ? joined(item, onRead) : item;
    const labels = isUntrusted(taken) ? { ...withMark.labels, origin: undefined } : withMark.labels;
    return holdsAgentsLink ? asAgents({ ...withMark, labels }) : { ...withMark, labels };
  }
  const hides = (it: Mark) =>
    isUntrusted(indexOf([it]).on([...content, ...(isUntrusted(taken) ? [wholeServer(call.server)] : [])])) ||
    isUntrusted(indexOf([it], ({ names }) => names).on(call.listed));
  let data: Labelled | undefined;
  return {
    tool,
    error,
    blocks,
    facts,
    mark: isMarked ? mark : undefined,
    marked: isUntrusted(mark) ? { names: namesOf(all, all.filter(hides), labelOf(result.data.labels)) } : undefined,
    attachments: attachments && marked(attachments),
    verbatim: verbatim && {
      result: verbatim.result,
      label: join(verbatim.label, onRead),
      echoes: isMarked ? undefined : verbatim.echoes,
    },
    // A mark that only makes a result private still lets it pass unparsed.
    get data() {
      return (data ??= marked(result.data, isByPart));
    },
  };
}

/** The same, but the text of a file whose lines are on record keeps the person's own readable. */
export function withMarks(
  all: readonly MarkNow[],
  call: SentCall,
  result: LabelledResult,
  taken: Label,
): LabelledResult {
  if (all.length === 0) return result;
  const isOneText = call.read.length === 1 && call.listed.length === 0 && !result.error && !result.blocks;
  const file = isOneText ? all.find(({ resource, runs }) => runs && resource === call.read[0]) : undefined;
  if (!file) return withEveryMark(all, call, result, taken);
  const { value, text, labels } = result.data;
  const others = all.filter((it) => it !== file);
  const rest = join(labelOf(labels), indexOf(others).on(call.read));
  const own = text !== undefined || typeof value === "string" ? ownRuns(file, textOf(result.data), rest) : undefined;
  if (own?.runs.every(({ isOwn }) => isOwn))
    return withEveryMark([...others, { ...file, label: own.label }], call, result, taken);
  const whole = withEveryMark(all, call, result, taken);
  return own && whole.marked ? { ...whole, marked: { ...whole.marked, runs: labelledRuns(own, file) } } : whole;
}
