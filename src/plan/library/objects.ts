// The functions of Object, Array and JSON.
import { isTooDeep, MAX_DEPTH, readJson, writeJson } from "../../core/json/json.ts";
import { labelled } from "../../core/value.ts";
import { STEPS_PER_PART, tooDeep } from "../runtime/budget.ts";
import { standingFor, toList, toNumber, toPrimitive, toText } from "../runtime/convert.ts";
import { rangeError, typeError } from "../runtime/errors.ts";
import { exportValue, isAbsent } from "../runtime/export.ts";
import { makeDict, makeList, type Machine } from "../runtime/machine.ts";
import { copyInto, entriesOf, getMember, hasMember, toKey } from "../runtime/members.ts";
import { built, CLEAN, join, picked } from "../runtime/taint.ts";
import {
  Box,
  Dict,
  Moment,
  holds,
  isCallable,
  isNullish,
  List,
  Table,
  uncertain,
  UNDEFINED,
  Value,
  wrap,
} from "../runtime/values.ts";
import type { Native } from "../runtime/values.ts";
import { map } from "./callbacks.ts";
import { arg, risky, type Methods } from "./host.ts";

const listing =
  (pick: (m: Machine, key: Value, part: Value) => Value): Native =>
  (m, args) => {
    if (isNullish(arg(args, 0))) throw typeError();
    const { entries, extent } = entriesOf(m, arg(args, 0));
    const items = entries.map(([key, part]) => pick(m, key, part));
    return makeList(m, items, extent);
  };

function put(m: Machine, { raw: dict }: Value<Dict>, name: Value, part: Value): void {
  const key = toKey(m, name);
  dict.set(String(key.raw), part, key.taint).over = join(dict.over, picked(key.taint));
}

function blanks(m: Machine, size: Value): Value<List> {
  const length = toNumber(m, size);
  m.budget.handle(Math.max(0, length.raw || 0));
  return makeList(
    m,
    Array.from({ length: length.raw }, () => UNDEFINED),
    picked(length.taint),
  );
}

export const makeArray: Native = (m, args) => {
  const [size] = args;
  if (!size || args.length > 1) return makeList(m, args);
  m.flow.mayFail(size.taint);
  if (typeof size.raw !== "number") return makeList(m, args, picked(size.taint));
  if (size.raw !== size.raw >>> 0) throw rangeError();
  return blanks(m, size);
};

const stringify: Native = (m, args) => {
  const [value, replacer] = [arg(args, 0), arg(args, 1)];
  if (isCallable(replacer.raw)) throw typeError();
  const indent = toPrimitive(m, arg(args, 2));
  const kept = exportValue(m, replacer);
  const { item, taint } = exportValue(m, value, { dropTables: true });
  const all = join(join(taint, kept.taint), indent.taint);
  if (isAbsent(value)) return uncertain(undefined, all);
  const text = risky(m, CLEAN, () => writeJson(item.value, indent.raw as number, kept.item.value as string[]));
  m.budget.allowText(text.length);
  m.budget.scan(text.length);
  // The text is put together from every part, so any part that was steered counts as a condition.
  const label = built(join(m.flow.pc, all), [all]);
  const isWholeData = label !== CLEAN && value.raw instanceof Box && isNullish(replacer);
  const result = isWholeData ? standingFor(text, label, item) : new Value(text, label);
  return result.through(picked(value.via));
};

/** How many values JSON could hold. Parsing cannot pause, so they are paid for first. */
function mostParts(text: string): number {
  let count = 1;
  for (const mark of ",[{") for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + 1)) count++;
  return count;
}

const parse: Native = (m, args) => {
  const text = toText(m, arg(args, 0));
  if (args.length > 1 && isCallable(arg(args, 1).raw)) throw typeError();
  m.budget.scan(text.raw.length * 4);
  m.budget.spend((mostParts(text.raw) * STEPS_PER_PART) / 2);
  const json = risky(m, text.taint, () => readJson(text.raw));
  if (isTooDeep(json)) throw tooDeep();
  return wrap(labelled(json, text.taint), m.flow.era).through(picked(text.taint));
};

function clone(m: Machine, value: Value, depth = 0): Value {
  if (depth > MAX_DEPTH) throw tooDeep();
  m.budget.spend(STEPS_PER_PART);
  if (!holds(value, Box)) return value;
  const { raw } = value;
  const copy = (part: Value) => clone(m, part, depth + 1);
  let made: Value<Box> | undefined;
  if (raw instanceof List) made = makeList(m, raw.items.map(copy));
  if (raw instanceof Moment) made = new Value(Object.assign(new Moment(m.flow.era), { time: raw.time }));
  if (raw instanceof Dict) {
    const dict = (made = makeDict(m)).raw;
    for (const [key, part] of entriesOf(m, value).entries) dict.set(key.raw, copy(part), key.taint);
  }
  if (raw instanceof Table) {
    const table = new Table(m.flow.era, raw.isSet);
    m.budget.handle(raw.rows.size);
    for (const [key, part] of raw.rows.values()) table.rows.set(key.raw, [key, copy(part)]);
    made = new Value(table);
  }
  if (!made) return value;
  Object.assign(made.raw, { shape: raw.shape, over: m.flow.placing(value) });
  return new Value(made.raw, value.data, value.via);
}

export const objectFunctions: Methods<undefined> = {
  "Object.keys": listing((_m, key) => key),
  "Object.values": listing((_m, _key, part) => part),
  "Object.entries": listing((m, key, part) => makeList(m, [key, part])),
  "Object.hasOwn": (m, args) => hasMember(m, arg(args, 0), toKey(m, arg(args, 1))),
  "Object.freeze": (_m, args) => arg(args, 0),
  "Object.is": (_m, args) =>
    new Value(Object.is(arg(args, 0).raw, arg(args, 1).raw), join(arg(args, 0).taint, arg(args, 1).taint)),
  "Object.assign"(m, [target = UNDEFINED, ...sources]) {
    if (!holds(target, Dict)) throw typeError();
    for (const source of sources) copyInto(m, target, source);
    if (sources.length > 0) m.flow.change(target);
    return target;
  },
  "Object.fromEntries"(m, args) {
    const list = toList(m, arg(args, 0));
    const made = makeDict(m);
    made.raw.over = m.flow.extent(list);
    m.budget.handle(list.raw.items.length);
    m.flow.mayFail(m.flow.placing(list), list.raw.shape);
    // Keys are shown to the planner, so the label of the list has to reach them too.
    for (const pair of list.raw.items)
      put(m, made, getMember(m, pair, 0).through(made.raw.over), getMember(m, pair, 1));
    return made;
  },
  *"Object.groupBy"(m, args) {
    const source = toList(m, arg(args, 0));
    const list = makeList(m, [...source.raw.items], m.flow.extent(source));
    const items = [...list.raw.items];
    const made = makeDict(m);
    for (const [index, name] of (yield* map(m, args.slice(1), list)).raw.items.entries()) {
      const group = made.raw.get(String(toKey(m, name).raw)) ?? makeList(m, []);
      (group.raw as List).items.push((items[index] ?? UNDEFINED).through(list.raw.over));
      put(m, made, name, group);
    }
    return made;
  },
  Array: makeArray,
  "Array.of": (m, args) => makeList(m, args),
  "Array.isArray": (_m, args) => new Value(arg(args, 0).raw instanceof List, arg(args, 0).taint),
  *"Array.from"(m, args) {
    const from = arg(args, 0);
    const isIterable = typeof from.raw === "string" || from.raw instanceof List || from.raw instanceof Table;
    const source = isIterable ? toList(m, from) : blanks(m, getMember(m, from, "length"));
    const list = makeList(m, [...source.raw.items], m.flow.extent(source));
    m.flow.raise(arg(args, 1).via);
    return arg(args, 1).raw === undefined ? list : yield* map(m, args.slice(1), list);
  },
  "JSON.stringify": stringify,
  "JSON.parse": parse,
  structuredClone: (m, args) => clone(m, arg(args, 0)),
};

export const objectMethods: Methods<undefined> = {
  hasOwnProperty: (m: Machine, args: Value[], self: Value) => hasMember(m, self, toKey(m, arg(args, 0))),
  toString: (m: Machine, _args: Value[], self: Value) => toText(m, self),
};
