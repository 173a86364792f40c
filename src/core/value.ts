import { isList, isObject, mapValues, own, type Json, type JsonObject } from "./json/json.ts";
import { join, TRUSTED, type Label } from "./label.ts";
import { Rows } from "./rows.ts";

/** Where an unmodified upstream value stood: the tool as the client names it, and a path such as `$.files[*].name`. */
export interface Origin {
  readonly tool: string;
  readonly path: string;
  /** For a listing whose items outsiders can forge: the real paths that were listed. */
  readonly folders?: readonly string[];
  /** Nothing private chose it, and no write has marked it. */
  readonly isPlain?: true | undefined;
}

/** A stretch of a string that was filled in from a handle. */
export interface Span {
  readonly from: number;
  readonly to: number;
  readonly label: Label;
  /** It is one upstream value as it came. The store does not keep this. */
  readonly isUnchanged?: true;
  /** The list or object that it stands for, which a sub-agent gets in its place. The store does not keep this. */
  readonly item?: Labelled;
}

/** The labels of a list's items: an array, or `Rows` for a long list. */
export interface ItemLabels extends Iterable<LabelTree> {
  readonly length: number;
  at(index: number): LabelTree | undefined;
  slice(from?: number, to?: number): LabelTree[];
  map(change: (item: LabelTree, index: number) => LabelTree): ItemLabels;
}

/** The labels of one value: a tree that follows the value only as deep as they differ or keys may be shown. */
export interface LabelTree {
  /** Covers a leaf. On a container it covers the structure, and every key and part that has no labels of its own. */
  readonly label: Label;
  readonly keys?: ReadonlyMap<string, LabelTree>;
  readonly items?: ItemLabels;
  /** Nobody declared this part's key, so it is data: it has the container's label, and is shown only if that may be. */
  readonly hiddenKey?: true;
  /** It is private, but only an id, a number or an option that a schema or a plan's code allowed for. */
  readonly notText?: true;
  /** Present only while the value is exactly what an upstream returned. Its parts inherit it. */
  readonly origin?: Origin;
  /** For showing the person which stretches of a string are whose. `label` already covers them. */
  readonly spans?: readonly Span[];
  /** The planner wrote this string in the call at hand, all but its `spans`. The store does not keep this. */
  readonly isPlanners?: true;
  /** On a sub-agent's whole answer: the vault id of the conversation that gave it. */
  readonly conversation?: string;
}

/** A source as the person knows it. `by` and `title` are outsiders' text. */
export interface SourceName {
  readonly kind?: string | undefined;
  readonly by?: string | undefined;
  readonly title?: string | undefined;
}

/** The name of a stored result and, for a list, those of its items. */
export interface About extends SourceName {
  readonly tool: string;
  /** The short text that the call asked for, such as a file's name. */
  readonly asked?: string | undefined;
  readonly count?: number;
  readonly items?: readonly (SourceName & { readonly place: readonly (string | number)[] })[];
}

export interface Labelled<T extends Json = Json> {
  readonly value: T;
  readonly labels: LabelTree;
  /** The text that `value` was parsed from or only wraps, so that copying a file changes no byte. */
  readonly text?: string;
  /** For a list or an object that the planner wrote: the parts that are, or hold, a whole handle, with their `text`. */
  readonly holes?: ReadonlyMap<string | number, Pick<Labelled, "text" | "holes">>;
  /** For a slice, the position of its first item in the whole list. */
  readonly first?: number;
  /** For a whole result: a digest of where it came from, and the entry of `trusted` that would have shown it. */
  readonly source?: { readonly id: string; readonly entry?: string | undefined };
  readonly about?: About;
}

/** A call's arguments by name, with handles already expanded. */
export type Args = Readonly<Record<string, Labelled>>;

export const labelled = <T extends Json>(value: T, label: Label): Labelled<T> => ({ value, labels: { label } });

export const plainArgs = (args: Args): JsonObject => mapValues(args, (arg) => arg.value);

/** The join of every label in a value. */
export function labelOf({ label, keys, items }: LabelTree): Label {
  if (items instanceof Rows) return join(label, items.table.all);
  let all = label;
  let last: LabelTree | undefined;
  for (const part of keys?.values() ?? items ?? []) if (part !== last) all = join(all, labelOf((last = part)));
  return all;
}

/** Whether a value stands as a server returned it. */
export const isAsItCame = (labels: LabelTree): boolean => labels.origin !== undefined && !labelOf(labels).byAgent;

/** One key or item of a value, with its labels; undefined where there is none. */
export function partOf({ value, labels }: Labelled, step: string | number): Labelled | undefined {
  const isKey = typeof step === "string";
  const part = isKey ? (isObject(value) ? own(value, step) : undefined) : isList(value) ? value[step] : undefined;
  if (part === undefined) return undefined;
  const found = (isKey ? labels.keys?.get(step) : labels.items?.at(step)) ?? { label: labels.label };
  if (!labels.origin) return { value: part, labels: found };
  const origin = { ...labels.origin, path: labels.origin.path + (isKey ? `.${step}` : "[*]") };
  return { value: part, labels: { ...found, origin } };
}

/** The items of a list, or the values of an object. */
export function partsOf(whole: Labelled): Labelled[] {
  const { value } = whole;
  const steps = isList(value) ? [...value.keys()] : isObject(value) ? Object.keys(value) : [];
  return steps.flatMap((step) => partOf(whole, step) ?? []);
}

/** A list of labelled values. `label` covers its length and order. */
export const listOf = (items: readonly Labelled[], label: Label = TRUSTED): Labelled<readonly Json[]> => ({
  value: items.map((item) => item.value),
  labels: { label, items: items.map((item) => item.labels) },
});

/** An object of labelled values, under keys that the planner may see. */
export const objectOf = (parts: Args, label: Label = TRUSTED): Labelled<JsonObject> => ({
  value: plainArgs(parts),
  labels: { label, keys: new Map(Object.entries(parts).map(([key, { labels }]) => [key, withShownKey(labels)])) },
});

function withShownKey(labels: LabelTree): LabelTree {
  const { hiddenKey, ...rest } = labels;
  return hiddenKey ? rest : labels;
}

/** The parts of an object that a protocol defines, so that the planner can name them in a handle. */
export function knownParts(item: JsonObject, keys: readonly string[], label: Label): Labelled {
  const parts = keys.flatMap((key) => (item[key] === undefined ? [] : [[key, labelled(item[key], label)] as const]));
  return objectOf(Object.fromEntries(parts), label);
}

/** Items in a row that shared a tree still do. */
export function mapItems(items: ItemLabels, change: (item: LabelTree) => LabelTree): ItemLabels {
  let last: { from: LabelTree; to: LabelTree } | undefined;
  return items.map((item) => (last = last?.from === item ? last : { from: item, to: change(item) }).to);
}

/** The same tree with every label changed. */
export function mapLabels(labels: LabelTree, change: (label: Label) => Label): LabelTree {
  const { keys, items } = labels;
  return {
    ...labels,
    label: change(labels.label),
    ...(keys && { keys: new Map([...keys].map(([key, part]) => [key, mapLabels(part, change)])) }),
    ...(items && { items: mapItems(items, (part) => mapLabels(part, change)) }),
  };
}

/** The same value, with a label joined to every part and key. */
export const joinedWith = <T extends Json>(item: Labelled<T>, label: Label = TRUSTED): Labelled<T> =>
  label === TRUSTED ? item : { ...item, labels: mapLabels(item.labels, (own) => join(own, label)) };
