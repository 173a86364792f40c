// Which marks a result takes. Each part takes those on what it is about, and what cannot be attributed takes them all.
import type { Json, JsonObject } from "../json/json.ts";
import { fillings, valuesAt } from "../json/template.ts";
import { flowsTo, isUntrusted, join, TRUSTED, UNKNOWN, type Label } from "../label.ts";
import { indexOf, isInside, keyOf, wholeServer, type Mark, type MarkIndex } from "../marks.ts";
import { changedAt } from "../parts.ts";
import { chosenBy } from "../text/own-links.ts";
import { patternOf } from "../text/patterns.ts";
import { joinedWith, mapLabels, type Labelled } from "../value.ts";
import { textIn } from "./decode.ts";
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

function markOnContent(marks: MarkIndex, { read, rules }: SentCall, result: LabelledResult): Label {
  const all = marks.on(read);
  const files = !flowsTo(all, TRUSTED) && rules.sections && filesIn(rules.sections, result.data.value);
  return files ? marks.on(read.flatMap((folder) => files.map((file) => `${folder}/${file}`))) : all;
}

/** Text that was written is no longer as a server made it. */
function joined(item: Labelled, mark: Label): Labelled {
  const { labels, ...rest } = joinedWith(item, mark);
  return { ...rest, labels: chosenBy(isUntrusted(mark) ? { ...labels, origin: undefined } : labels, UNKNOWN) };
}

function joinedByPart(marks: MarkIndex, { read, rules }: SentCall, data: Labelled, all: Label): Labelled {
  const loaded = read.map(keyOf);
  function markOn(reads: string, { value }: Labelled): Label {
    const resources = fillings(reads, (name) => valuesAt(name, {}, value));
    const areLoaded = resources?.every((it) => loaded.some((outer) => isInside(keyOf(it), outer)));
    return resources && areLoaded ? marks.on(resources) : all;
  }
  const changes = (rules.parts ?? []).map(({ each, reads }) => ({
    path: each,
    to: (part: Labelled) => joinedWith(part, markOn(reads, part)),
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
export function withMarks(all: readonly Mark[], call: SentCall, result: LabelledResult, taken: Label): LabelledResult {
  if (all.length === 0) return result;
  const marks = indexOf(all);
  const onNames = call.listed.length > 0 ? indexOf(all, (it) => it.names).on(call.listed) : TRUSTED;
  const onRead = join(markOnContent(marks, call, result), onNames);
  const mark = join(onRead, taken);
  const isMarked = !flowsTo(mark, TRUSTED);
  const holdsAgentsLink = marks.on([wholeServer(call.server)]).byAgent;
  if (!isMarked && !holdsAgentsLink) return result;

  const { tool, error, blocks, facts, attachments, verbatim } = result;
  const isByPart = call.rules.parts && !error && call.listed.length === 0 && onRead.integrity !== "trusted";
  function marked(item: Labelled, byPart = false): Labelled {
    const withMark = byPart ? joinedByPart(marks, call, item, onRead) : isMarked ? joined(item, onRead) : item;
    const labels = isUntrusted(taken) ? { ...withMark.labels, origin: undefined } : withMark.labels;
    return holdsAgentsLink ? asAgents({ ...withMark, labels }) : { ...withMark, labels };
  }
  let data: Labelled | undefined;
  return {
    tool,
    error,
    blocks,
    facts,
    mark: isMarked ? mark : undefined,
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
