// What the planner may be told in spite of a mark: where the mark is, and the parts that are still the person's.
import { isList, isObject } from "../json/json.ts";
import { isUntrusted, join, joinAll, pickedBy, TRUSTED, type Label } from "../label.ts";
import { mixedOf, runsRead, withPlainBreaks, type Run } from "../lines.ts";
import { indexOf, ownLabel, type Mark, type MarkNow } from "../marks.ts";
import { labelled, listOf, objectOf, partsOf, type Labelled } from "../value.ts";

/** What there is to tell of the marks that hide a result. */
export interface Marked {
  /** The names of the marked files or records. */
  readonly names: Labelled;
  /** For a file's text: its runs of lines, of which the person's own may be shown. */
  readonly runs?: Labelled | undefined;
}

const MAX_NAMES = 5;

/**
 * The places of the marks that hide a result. `ofRead` is the result's label without them. INVARIANT: a name is shown
 * only if a listing would show it.
 */
export function namesOf(all: readonly Mark[], hiding: readonly Mark[], ofRead: Label): Labelled {
  const names = indexOf(all, (it) => it.names);
  const written = hiding.filter((it) => !it.causes);
  const told = (written.length > 0 ? written : hiding).slice(0, MAX_NAMES);
  return listOf(
    told.map(({ resource }) => labelled(resource.replace(/^file:/, ""), join(ofRead, names.around(resource)))),
  );
}

/** The runs of a text that was read from a marked file, and the label of the person's. `rest` is its label without that mark. */
export function ownRuns(mark: MarkNow, text: string, rest: Label): { runs: Run[]; label: Label } | undefined {
  const runs = mark.runs && !isUntrusted(rest) ? runsRead(mark.runs, text) : undefined;
  if (!runs?.some(({ isOwn }) => isOwn)) return undefined;
  const isWhole = withPlainBreaks(mixedOf(mark.runs ?? []).text).trimEnd() === withPlainBreaks(text).trimEnd();
  // The other lines decide which of the person's fall into a part of the file.
  return { runs, label: joinAll([rest, ownLabel(mark), isWhole ? TRUSTED : pickedBy(mark.label)]) };
}

export const labelledRuns = ({ runs, label }: { runs: readonly Run[]; label: Label }, mark: Mark): Labelled =>
  listOf(
    runs.map(({ text, isOwn }) => labelled(text, isOwn ? label : join(label, mark.label))),
    label,
  );

/** Joins a label to each text for which there is one. */
export function withTextsMarked(item: Labelled, markOn: (text: string) => Label): Labelled {
  const { value, labels } = item;
  if (typeof value === "string") return labelled(value, join(labels.label, markOn(value)));
  const parts = partsOf(item).map((part) => withTextsMarked(part, markOn));
  if (isList(value)) return listOf(parts, labels.label);
  if (!isObject(value)) return item;
  const entries = Object.keys(value).map((key, at) => [key, parts[at] as Labelled] as const);
  return objectOf(Object.fromEntries(entries), labels.label);
}
