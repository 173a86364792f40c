// Which marks a result takes. Each part takes those on what it is about, and what cannot be attributed takes them all.
import type { WrittenLabel } from "../../policy/label-schema.ts";
import type { Json, JsonObject } from "../../core/json/json.ts";
import { flowsTo, isUntrusted, join, joinAll, TRUSTED, type Label } from "../../core/label.ts";
import { changedAt, partsAt } from "../../core/parts.ts";
import { fillings, valuesAt } from "../../core/json/template.ts";
import { joinedWith, type Labelled } from "../../core/value.ts";
import type { Resources } from "../../store/types.ts";
import { patternOf } from "../../policy/patterns.ts";
import { marksOn, named } from "./leave.ts";
import type { LabelledResult } from "../types.ts";

type Output = NonNullable<WrittenLabel["output"]>;

/** Each is a look-up in the store. A result about more things than this takes every mark. */
const MAX_ATTRIBUTED = 20_000;

/** The files that a text such as a diff is about, or undefined if any of it is not accounted for. */
function filesIn(rule: NonNullable<Output["sections"]>, text: Json): string[] | undefined {
  if (typeof text !== "string") return undefined;
  const [starts, names] = [patternOf(rule.start), patternOf(rule.names)];
  const lines = text.split("\n").slice(rule.after ?? 0);
  const isStart = (line: string) => starts.matcher(line).lookingAt();
  if (lines.join("") !== "" && !isStart(lines[0] ?? "")) return undefined;
  const files = new Set<string>();
  for (const line of lines.filter(isStart)) {
    const matcher = names.matcher(line);
    if (!matcher.matches() || matcher.groupCount() === 0 || files.size > MAX_ATTRIBUTED) return undefined;
    for (let group = 1; group <= matcher.groupCount(); group++) files.add(matcher.group(group) ?? "");
  }
  return [...files];
}

/** Text that was written is no longer as a server made it. */
function withMark(item: Labelled, mark: Label): Labelled {
  const { labels, ...rest } = joinedWith(item, mark);
  return { ...rest, labels: isUntrusted(mark) ? { ...labels, origin: undefined } : labels };
}

async function byPart(store: Resources, rules: NonNullable<Output["parts"]>, data: Labelled, all: Label) {
  const resourcesOf = (reads: string, { value }: Labelled) => fillings(reads, (name) => valuesAt(name, {}, value));
  const resources = new Set(
    rules.flatMap(({ each, reads }) => partsAt(data, each).flatMap((part) => resourcesOf(reads, part) ?? [])),
  );
  if (resources.size > MAX_ATTRIBUTED) return withMark(data, all);
  const marks = new Map(await Promise.all([...resources].map(async (it) => [it, await store.labelOf(it)] as const)));
  const markOn = (reads: string, part: Labelled) =>
    joinAll(resourcesOf(reads, part)?.map((it) => marks.get(it) ?? all) ?? [all]);
  const changes = rules.map(({ each, reads }) => ({
    path: each,
    to: (part: Labelled) => joinedWith(part, markOn(reads, part)),
  }));
  return withMark(changedAt({ ...data, labels: { ...data.labels, origin: undefined } }, changes, all), TRUSTED);
}

/** Refuses, before the call is made, arguments that cannot name a resource. Gives what joins the marks afterwards. */
export function readsOf({ output = {} }: WrittenLabel, real: JsonObject) {
  const [read = [], listed = []] = [output.reads, output.lists].map((all) => all?.flatMap((it) => named(it, real)));

  /** INVARIANT: every part and key takes its mark, whatever a field's label says. */
  async function withMarks(store: Resources, result: LabelledResult): Promise<LabelledResult> {
    let mark = await marksOn(store, read);
    const files = !flowsTo(mark, TRUSTED) && output.sections && filesIn(output.sections, result.data.value);
    if (files) {
      const inside = read.flatMap((folder) => files.map((file) => `${folder}/${file}`));
      mark = await marksOn(store, inside);
    }
    const ofNames = joinAll(await Promise.all(listed.map((it) => store.labelOfNames(it))));
    mark = join(mark, ofNames);
    if (flowsTo(mark, TRUSTED)) return result;

    const { verbatim, attachments, error } = result;
    const rules = !error && listed.length === 0 && mark.integrity !== "trusted" ? output.parts : undefined;
    return {
      ...result,
      mark,
      data: rules ? await byPart(store, rules, result.data, mark) : withMark(result.data, mark),
      attachments: attachments && withMark(attachments, mark),
      verbatim: verbatim && { ...verbatim, label: join(verbatim.label, mark) },
    };
  }

  return { mayBeMarked: read.length + listed.length > 0, withMarks };
}
