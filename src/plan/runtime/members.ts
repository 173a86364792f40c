// Reading and writing the parts of a value.
import { isText } from "../../core/json/json.ts";
import { linksOf } from "../../core/text/own-links.ts";
import { labelled, type Labelled } from "../../core/value.ts";
import { toNumber, toPrimitive, toText } from "./convert.ts";
import { rangeError, typeError } from "./errors.ts";
import type { Machine } from "./machine.ts";
import { CLEAN, join, picked, type Taint } from "./taint.ts";
import { Box, Dict, holds, isNullish, List, Pattern, Table, uncertain, UNDEFINED, Value, wrap } from "./values.ts";

export type Key = Value<string | number>;

export function toKey(m: Machine, value: Value): Key {
  const key = toPrimitive(m, value);
  if (typeof key.raw === "number") return key as Key;
  const text = toText(m, key);
  m.budget.scan(text.raw.length);
  return text;
}

function indexOf(key: string | number): number | undefined {
  const index = Number(key);
  return Number.isInteger(index) && index >= 0 && (typeof key === "number" || String(index) === key)
    ? index
    : undefined;
}

function partOf(m: Machine, owner: Value<Box>, key: string | number): Value | undefined {
  const box = owner.raw;
  if (box instanceof Dict) return box.get(String(key));
  if (box instanceof List) {
    if (key === "length") return new Value(box.length, picked(box.shape));
    const index = indexOf(key);
    return index === undefined ? box.extras?.get(String(key)) : box.first(index + 1)[index];
  }
  if (box instanceof Table) return key === "size" ? new Value(box.rows.size) : undefined;
  if (!(box instanceof Pattern)) return undefined;
  if (key === "lastIndex") return new Value(box.lastIndex, m.flow.cursors);
  return key === "source" || key === "flags"
    ? new Value(key === "source" ? box.text : box.flags, box.shape)
    : undefined;
}

/** The images and files that came beside a tool's data, which a plan reads as that result's `attachments`. */
export const ATTACHMENTS = new WeakMap<Labelled, Labelled>();

function attachmentsOf(m: Machine, result: Labelled | undefined, key: string | number): Value | undefined {
  const found = key === "attachments" && result && ATTACHMENTS.get(result);
  return found ? wrap(found, m.flow.era) : undefined;
}

/** `keyTaint` reaches the result whole: looking up hidden text in a table must not make a clean copy of it. */
export function getMember(m: Machine, owner: Value, key: string | number, keyTaint: Taint = CLEAN): Value {
  m.flow.mayFail(owner.via, owner.data);
  if (holds(owner, Box)) {
    const part =
      partOf(m, owner, key) ?? attachmentsOf(m, owner.raw.source, key) ?? new Value(undefined, owner.raw.shape);
    return part.through(join(m.flow.placing(owner), keyTaint));
  }
  if (isNullish(owner)) throw typeError();
  const taint = join(owner.taint, keyTaint);
  if (typeof owner.raw !== "string" || !isText(owner.raw)) return new Value(undefined, taint);
  if (key === "length") return new Value(owner.raw.length, taint, picked(join(owner.via, keyTaint)));
  m.budget.scan(key === "links" ? owner.raw.length : Math.min(owner.raw.length, 4096));
  const part =
    key === "links"
      ? wrap(linksOf(owner.note ?? labelled(owner.raw, owner.data)), m.flow.era)
      : attachmentsOf(m, owner.note, key);
  if (part) return part.through(join(owner.via, keyTaint));
  return uncertain(owner.raw[indexOf(key) ?? -1], taint);
}

export function hasMember(m: Machine, owner: Value, key: Key): Value {
  if (!holds(owner, Box)) return new Value(false, join(owner.taint, key.taint));
  const taint = join(join(owner.raw.shape, m.flow.placing(owner)), key.taint);
  return new Value(partOf(m, owner, key.raw) !== undefined, taint);
}

function resize(m: Machine, { items }: List, length: number): void {
  m.budget.allowItems(length);
  m.budget.spend(Math.max(0, length - items.length));
  while (items.length < length) items.push(UNDEFINED);
  items.length = length;
}

function setItem(m: Machine, list: Value<List>, key: Key, value: Value): void {
  const { items } = list.raw;
  const length = key.raw === "length" ? toNumber(m, value) : undefined;
  const how = join(key.taint, length?.taint ?? CLEAN);
  const index = indexOf(length?.raw ?? key.raw);
  m.flow.mayFail(how);
  if (index === undefined) throw length ? rangeError() : typeError();
  m.flow.change(list, how);
  resize(m, list.raw, length ? index : Math.max(items.length, index + 1));
  if (!length) items[index] = value;
}

export function setMember(m: Machine, owner: Value, key: Key, value: Value): void {
  m.flow.mayFail(owner.via, owner.data);
  if (holds(owner, List)) return setItem(m, owner, key, value);
  if (holds(owner, Dict)) {
    m.budget.allowItems(owner.raw.set(String(key.raw), value, key.taint).all.size);
    return m.flow.change(owner, key.taint);
  }
  m.flow.mayFail(key.taint);
  if (!holds(owner, Pattern) || key.raw !== "lastIndex") throw typeError();
  const { raw, taint } = toNumber(m, value);
  owner.raw.lastIndex = raw;
  m.flow.change(owner, join(taint, key.taint));
}

export function deleteMember(m: Machine, owner: Value, key: Key): void {
  m.flow.mayFail(owner.via, owner.data);
  if (!holds(owner, Dict)) throw typeError();
  owner.raw.all.delete(String(key.raw));
  m.flow.change(owner, key.taint);
}

/** A value's own keys and parts, and a label that covers which there are. */
export function entriesOf(m: Machine, owner: Value): { entries: [Value<string>, Value][]; extent: Taint } {
  const { raw } = owner;
  if (typeof raw === "string" && isText(raw)) {
    m.budget.handle(raw.length);
    const entry = (letter: string, at: number): [Value<string>, Value] => [
      new Value(String(at)),
      new Value(letter, owner.taint),
    ];
    return { entries: raw.split("").map(entry), extent: picked(owner.taint) };
  }
  if (!holds(owner, Box)) return { entries: [], extent: picked(owner.taint) };
  const entries: [Value<string>, Value][] =
    raw instanceof Dict
      ? raw.entries.map(([key, part]) => [new Value(key, raw.keyTaint(key)), part])
      : (raw instanceof List ? raw.items : []).map((item, at) => [new Value(String(at)), item]);
  m.budget.handle(entries.length);
  return { entries, extent: m.flow.extent(owner) };
}

/** Copies one value's parts into an object, as spreading does. */
export function copyInto(m: Machine, target: Value<Dict>, from: Value, except?: ReadonlySet<string>): void {
  const { entries, extent } = entriesOf(m, from);
  const dict = target.raw;
  // Whether a key that is already there keeps its value depends on which keys arrive.
  const placing = dict.all.size === 0 && holds(from, Dict) ? m.flow.placing(from) : extent;
  dict.over = join(dict.over, placing);
  dict.shape = join(dict.shape, extent);
  for (const [key, part] of entries) if (!except?.has(key.raw)) dict.set(key.raw, part, key.taint);
}
