import { readJson, wrapperKey, type Json } from "../core/json/json.ts";
import type { Label } from "../core/label.ts";
import { LONG_JSON, parseLongJson, writeLongJson } from "./long-json.ts";
import { Rows } from "../core/rows.ts";
import type { Labelled, LabelTree, Origin } from "../core/value.ts";

/** A label tree as stored. Labels are positions in a table, and a tree that is only a label is that position alone. */
type Packed =
  | number
  | {
      readonly l: number;
      readonly k?: readonly (readonly [string, Packed])[];
      readonly i?: readonly Packed[];
      /** In place of `i`: forms, each item's form, each item's readers, and the join of all. */
      readonly r?: readonly [readonly Packed[], readonly number[], readonly string[], number];
      readonly h?: true;
      readonly n?: true;
      readonly o?: Origin;
      readonly c?: string;
      readonly s?: readonly (readonly [number, number, number])[];
    };

/** In a list, the same tree as the item before. */
const REPEAT = -1;

interface Header {
  readonly labels: readonly Label[];
  /** The label tree, under the name that the stored format gives it. */
  readonly marks: Packed;
  /** `string`: the body is the value. `text`: it is JSON as an upstream wrote it. `json`: it is the value's JSON. */
  readonly body: "string" | "text" | "json";
  /** Where the text is not JSON, but the value's one member: its key. */
  readonly key?: string | undefined;
  readonly source?: Labelled["source"];
  readonly about?: Labelled["about"];
}

// UTF-8 cannot hold half of a surrogate pair, and JSON escapes it.
const isWellFormed = (text: string): boolean => (text as unknown as { isWellFormed(): boolean }).isWellFormed();

/** A value with a list of this many items is written with pauses. */
const LONG_LIST = 2000;

/** One line of JSON for the labels, then the value. A large string is stored as it is, with no escaping. */
export function* encode({ value, labels, text, source, about }: Labelled): Generator<void, string> {
  let hasLongList = false;
  const table = new Map<Label, number>();
  const at = (label: Label): number => table.get(label) ?? table.set(label, table.size).size - 1;
  function pack({ label, keys, items, hiddenKey, notText, origin, spans, conversation }: LabelTree): Packed {
    if (!keys && !items && !hiddenKey && !notText && !origin && !spans && !conversation) return at(label);
    const k = keys && [...keys].map(([key, part]) => [key, pack(part)] as const);
    const s = spans?.map((span) => [span.from, span.to, at(span.label)] as const);
    const rows = items instanceof Rows ? items.table : undefined;
    hasLongList ||= items !== undefined && items.length >= LONG_LIST;
    const r = rows && ([rows.forms.map(pack), rows.formAt, rows.readersAt, at(rows.all)] as const);
    const i = rows
      ? undefined
      : items?.slice().map((item, index, all) => (item === all[index - 1] ? REPEAT : pack(item)));
    return { l: at(label), k, i, r, h: hiddenKey, n: notText, o: origin, s, c: conversation };
  }
  const raw = typeof value === "string" ? value : text;
  const isRaw = raw !== undefined && isWellFormed(raw);
  const body = !isRaw ? "json" : typeof value === "string" ? "string" : "text";
  const key = body === "text" ? wrapperKey(value, text) : undefined;
  const header: Header = { marks: pack(labels), labels: [...table.keys()], body, key, source, about };
  if (hasLongList) return `${yield* writeLongJson(header)}\n${isRaw ? raw : yield* writeLongJson(value)}`;
  return `${JSON.stringify(header)}\n${isRaw ? raw : JSON.stringify(value)}`;
}

/** What a plan builds may be nested more deeply than a result. */
function* parse(text: string): Generator<void, unknown> {
  return (text.length > LONG_JSON ? yield* parseLongJson(text) : undefined) ?? readJson(text);
}

/** It yields wherever it can pause. */
export function* decode(stored: string): Generator<void, Labelled> {
  const end = stored.indexOf("\n");
  const { labels, marks, body, key: wrapper, source, about } = (yield* parse(stored.slice(0, end))) as Header;
  const text = stored.slice(end + 1);
  const plain = labels.map((label) => ({ label }));
  function at(position: number): LabelTree {
    const found = plain[position];
    if (!found) throw new Error("a stored value is damaged");
    return found;
  }
  function unpack(packed: Packed): LabelTree {
    if (typeof packed === "number") return at(packed);
    const { l, k, i, r, h, n, o, s, c } = packed;
    let last = at(l);
    return {
      ...at(l),
      ...(k && { keys: new Map(k.map(([key, part]) => [key, unpack(part)])) }),
      ...(i && { items: i.map((item) => (last = item === REPEAT ? last : unpack(item))) }),
      ...(r && { items: new Rows({ forms: r[0].map(unpack), formAt: r[1], readersAt: r[2], all: at(r[3]).label }) }),
      ...(h && { hiddenKey: h }),
      ...(n && { notText: n }),
      ...(o && { origin: o }),
      ...(c && { conversation: c }),
      ...(s && { spans: s.map(([from, to, label]) => ({ from, to, ...at(label) })) }),
    };
  }
  const value = body === "string" ? text : wrapper !== undefined ? { [wrapper]: text } : ((yield* parse(text)) as Json);
  return {
    value,
    labels: unpack(marks),
    ...(body === "text" && { text }),
    ...(source && { source }),
    ...(about && { about }),
  };
}
