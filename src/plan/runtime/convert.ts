// JavaScript's conversions between kinds of value, with their labels.
import { MAX_DEPTH } from "../../core/json/json.ts";
import { digitsOf, isLong, nearest } from "../../core/json/long.ts";
import { isAsItCame, type Labelled, type Span } from "../../core/value.ts";
import { STEPS_PER_PART, tooDeep } from "./budget.ts";
import { typeError } from "./errors.ts";
import { exportValue } from "./export.ts";
import { makeList, type Machine } from "./machine.ts";
import { built, CLEAN, join, picked, type Taint } from "./taint.ts";
import { Box, Dict, holds, isNullish, isPrimitive, List, Moment, Pattern, Table, Value } from "./values.ts";
import type { Primitive } from "./values.ts";

/** Past this, a string keeps one label for all of its text. */
const MAX_SPANS = 64;

export const taintOf = (values: readonly Value[]): Taint => values.reduce((all, { taint }) => join(all, taint), CLEAN);

/** Covers the content of a date or a pattern. */
export const contentOf = (m: Machine, value: Value<Box>): Taint => join(value.raw.shape, m.flow.placing(value));

export const dateText = (time: number): string =>
  new Date(time).toUTCString().replace(/^(\w+), (\d+) (\w+) (.*)$/, "$1 $3 $2 $4+0000 (Coordinated Universal Time)");

/**
 * The text of a list or an object, with a note of the value itself. In a prompt the sub-agent gets that value, so that
 * `Read ${file}` hands it the file and not "[object Object]".
 */
export function standingFor(text: string, label: Taint, item: Labelled): Value<string> {
  const spans = [{ from: 0, to: text.length, label, item }];
  return new Value(text, label, CLEAN, { value: text, labels: { label, spans } });
}

function withValue(m: Machine, box: Value<Box>, text: Value<string>): Value<string> {
  const { item, taint } = exportValue(m, box);
  return standingFor(text.raw, built(m.flow.pc, [text.taint, taint]), item);
}

const isObjectText = ({ note }: Value): boolean => note?.labels.spans?.some(({ item }) => item) ?? false;

export function joinItems(m: Machine, list: Value<List>, separator: Value<string>, depth = 0): Value<string> {
  if (depth > MAX_DEPTH) throw tooDeep();
  m.budget.spend(STEPS_PER_PART + list.raw.items.length * 2);
  const parts = list.raw.items.map((item) =>
    isNullish(item) ? new Value("", item.taint) : toText(m, item, depth + 1),
  );
  const length = parts.reduce((sum, part) => sum + part.raw.length + separator.raw.length, 0);
  m.budget.allowText(length);
  m.budget.scan(length);
  const extent = m.flow.extent(list);
  const taint = built(join(m.flow.pc, extent), [extent, separator.taint, ...parts.map((part) => part.taint)]);
  if (!parts.some(isObjectText)) return new Value(parts.map((part) => part.raw).join(separator.raw), taint);
  // Whatever arranged the list has picked the words in it, so they are not the planner's own.
  const pieces = parts.flatMap((part, at) => (at > 0 ? [separator, part] : [part]));
  const { raw, note } = concat(
    m,
    pieces.map((piece) => (isObjectText(piece) ? piece : piece.through(extent))),
  );
  return new Value(raw, taint, CLEAN, note && { value: raw, labels: { ...note.labels, label: taint } });
}

/** With `asNumber`, a date gives its time, and a long number the nearest double in place of its digits. */
export function toPrimitive(m: Machine, value: Value, asNumber = false, depth = 0): Value<Primitive> {
  if (isLong(value.raw))
    return new Value(asNumber ? nearest(value.raw as string) : digitsOf(value.raw as string), value.data, value.via);
  if (isPrimitive(value.raw)) return value as Value<Primitive>;
  if (holds(value, List)) {
    const text = joinItems(m, value, new Value(","), depth);
    return value.raw.items.some((item) => holds(item, Dict)) ? withValue(m, value, text) : text;
  }
  if (!holds(value, Box)) return new Value("function", value.taint);
  const { raw } = value;
  const taint = contentOf(m, value);
  if (raw instanceof Moment) return new Value(asNumber ? raw.time : dateText(raw.time), taint);
  if (raw instanceof Pattern) return new Value(`/${raw.text}/${raw.flags}`, taint);
  if (raw instanceof Dict && raw.isError) {
    const parts = ["name", "message"].flatMap((key) => raw.get(key) ?? []);
    return joinItems(m, makeList(m, parts, taint), new Value(": "), depth);
  }
  if (raw instanceof Table) return new Value(`[object ${raw.isSet ? "Set" : "Map"}]`, value.taint);
  return withValue(m, value, new Value("[object Object]", value.taint));
}

/** What arithmetic starts from. A long number is left as it is. */
export const toOperand = (m: Machine, value: Value): Value<Primitive> =>
  isLong(value.raw) ? (value as Value<string>) : toPrimitive(m, value, true);

export function toText(m: Machine, value: Value, depth = 0): Value<string> {
  if (typeof value.raw === "string" && !isLong(value.raw)) return value as Value<string>;
  const primitive = toPrimitive(m, value, false, depth);
  return isObjectText(primitive) ? (primitive as Value<string>) : new Value(String(primitive.raw), primitive.taint);
}

export function toNumber(m: Machine, value: Value): Value<number> {
  if (typeof value.raw === "number") return value as Value<number>;
  const { raw, taint } = toPrimitive(m, value, true);
  if (typeof raw === "string") m.budget.scan(raw.length);
  return new Value(Number(raw), taint);
}

/** Joins strings, and notes whose each stretch is, so that the person and a sub-agent can tell words from data. */
export function concat(m: Machine, parts: readonly Value<string>[]): Value<string> {
  let text = "";
  const spans: Span[] = [];
  for (const { raw, taint, via, note } of parts) {
    const from = text.length;
    m.budget.allowText(from + raw.length);
    text += raw;
    const inner = via === CLEAN ? note?.labels.spans : undefined;
    if (inner) for (const span of inner) spans.push({ ...span, from: from + span.from, to: from + span.to });
    else if (taint !== CLEAN && raw !== "") {
      const isUnchanged = via === CLEAN && note?.value === raw && isAsItCame(note.labels);
      spans.push({ from, to: text.length, label: taint, ...(isUnchanged && { isUnchanged }) });
    }
  }
  const label = built(
    m.flow.pc,
    parts.map((part) => part.taint),
  );
  const isNoted = spans.length > 0 && spans.length <= MAX_SPANS;
  return new Value(text, label, CLEAN, isNoted ? { value: text, labels: { label, spans } } : undefined);
}

/** What `for…of` and spreading go through. A list is returned as it is. */
export function toList(m: Machine, value: Value): Value<List> {
  m.flow.mayFail(value.via, value.data);
  if (holds(value, List)) return value;
  if (holds(value, Table)) {
    const rows = [...value.raw.rows.values()];
    const items = rows.map((row) => (value.raw.isSet ? row[0] : makeList(m, [...row])));
    return makeList(m, items, m.flow.extent(value));
  }
  const { raw, taint } = value;
  if (typeof raw !== "string" || isLong(raw)) throw typeError();
  m.budget.allowItems(raw.length);
  return makeList(
    m,
    Array.from(raw, (letter) => new Value(letter, taint)),
    picked(taint),
  );
}
