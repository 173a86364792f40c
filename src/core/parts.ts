// Reaching the parts of a labelled value by a label's path, or by position.
import { isList, isObject } from "./json/json.ts";
import { parseJsonPath, type PathStep } from "./json/jsonpath.ts";
import { pickedBy, join, TRUSTED, type Label } from "./label.ts";
import { joinedWith, labelled, listOf, objectOf, partOf, partsOf, type Labelled } from "./value.ts";

function stepsOf(path: string): PathStep[] {
  const steps = parseJsonPath(path);
  if (!steps) throw new Error("unsupported JSONPath");
  return steps;
}

function leadsTo(step: PathStep, place: string | number): boolean {
  if (typeof step === "string") return typeof place === (step === "anyKey" ? "string" : "number");
  return place === ("key" in step ? step.key : step.index);
}

const placesIn = ({ value }: Labelled): (string | number)[] =>
  isList(value) ? [...value.keys()] : isObject(value) ? Object.keys(value) : [];

/** Every part that a path names, with its labels. */
export const partsAt = (whole: Labelled, path: string): Labelled[] =>
  stepsOf(path).reduce(
    (found, step) =>
      found.flatMap((it) => placesIn(it).flatMap((place) => (leadsTo(step, place) && partOf(it, place)) || [])),
    [whole],
  );

export interface Change {
  readonly path: string;
  readonly to: (part: Labelled) => Labelled;
}

/**
 * Changes the parts at some paths. INVARIANT: all that no path leads to is joined with `rest`, keys included. What leads
 * to those parts only holds them, so `rest` may have picked its length and order, and wrote none of it.
 */
export function changedAt(whole: Labelled, changes: readonly Change[], rest: Label = TRUSTED): Labelled {
  function visit(item: Labelled, ways: readonly { steps: readonly PathStep[]; to: Change["to"] }[]): Labelled {
    const arrived = ways.filter(({ steps }) => steps.length === 0);
    if (arrived.length > 0) return arrived.reduce((part, { to }) => to(part), item);
    const { value, labels } = item;
    if (ways.length === 0 || typeof value !== "object" || value === null) return joinedWith(item, rest);
    const onward = (place: string | number) =>
      ways.flatMap(({ steps: [step, ...steps], to }) => (step && leadsTo(step, place) ? [{ steps, to }] : []));
    const bare = { value, labels: { ...labels, origin: undefined } };
    const parts = partsOf(bare);
    if (isList(value)) {
      const list = listOf(parts.map((part, at) => visit(part, onward(at))));
      return { value: list.value, labels: { ...labels, ...list.labels, label: join(labels.label, pickedBy(rest)) } };
    }
    const isDeclared = (key: string) =>
      ways.some(({ steps: [step] }) => typeof step === "object" && leadsTo(step, key)) ||
      (labels.keys?.has(key) === true && !labels.keys.get(key)?.hiddenKey);
    const entries = Object.keys(value).map((key, at) => [key, visit(parts[at] as Labelled, onward(key))] as const);
    const object = objectOf(Object.fromEntries(entries));
    const keys = [...(object.labels.keys ?? [])].map(
      ([key, part]) => [key, isDeclared(key) ? part : { ...part, hiddenKey: true as const }] as const,
    );
    const label = join(labels.label, Object.keys(value).every(isDeclared) ? pickedBy(rest) : rest);
    return { value: object.value, labels: { ...labels, label, keys: new Map(keys) } };
  }
  return visit(
    whole,
    changes.map(({ path, to }) => ({ steps: stepsOf(path), to })),
  );
}

/** An object as a list of `{ key, value }`, so that a position can stand for a hidden key. Anything else is unchanged. */
export function entriesOf(whole: Labelled): Labelled {
  const { value, labels } = whole;
  if (!isObject(value)) return whole;
  const [parts, picked] = [partsOf(whole), pickedBy(labels.label)];
  const entry = (key: string, at: number) =>
    objectOf({ key: labelled(key, labels.label), value: parts[at] as Labelled }, picked);
  return listOf(Object.keys(value).map(entry), picked);
}
