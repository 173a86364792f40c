// The array methods that take no function.
import { MAX_DEPTH } from "../../core/json/json.ts";
import { tooDeep } from "../runtime/budget.ts";
import { joinItems, taintOf, toText } from "../runtime/convert.ts";
import { makeList, type Machine } from "../runtime/machine.ts";
import { CLEAN, join, picked, type Taint } from "../runtime/taint.ts";
import { holds, List, UNDEFINED, Value, type Native } from "../runtime/values.ts";
import { arg, named, primitives, risky, type Methods } from "./host.ts";

type Self = Value<List>;

/** Arguments that are places in a list, as the host's own methods take them, and their label. */
function places(m: Machine, args: Value[]): [[number, number], Taint] {
  const values = primitives(m, args, true);
  return [values.map(({ raw }) => raw) as [number, number], taintOf(values)];
}

/** The items of a list that is about to change. Where things land depends on how long it is. */
export function changing(m: Machine, self: Self, how = CLEAN): Value[] {
  const { items } = self.raw;
  m.flow.change(self, join(self.raw.shape, how));
  return items;
}

const lengthOf = (m: Machine, self: Self) => new Value(self.raw.items.length, picked(m.flow.extent(self)));
const taken = (m: Machine, self: Self, item: Value | undefined) => (item ?? UNDEFINED).through(m.flow.extent(self));
const copy = (m: Machine, self: Self, items: Value[], how = CLEAN) =>
  makeList(m, items, join(m.flow.extent(self), how));

/** Puts the items of each list among the values in its place. Returns a label for how the result is laid out. */
export function flatten(m: Machine, values: readonly Value[], depth: number, into: Value[], room = MAX_DEPTH): Taint {
  if (room === 0) throw tooDeep();
  m.budget.spend(1 + values.length);
  let layout = CLEAN;
  for (const value of values) {
    if (depth >= 1) layout = join(layout, picked(value.taint));
    if (depth < 1 || !holds(value, List)) m.budget.allowItems(into.push(value));
    else layout = join(join(layout, m.flow.extent(value)), flatten(m, value.raw.items, depth - 1, into, room - 1));
  }
  return layout;
}

function searching(name: "includes" | "indexOf" | "lastIndexOf"): Native<List> {
  return (m, args, self) => {
    const { items } = self.raw;
    const sought = arg(args, 0);
    const [start, how] = places(m, args.slice(1, 2));
    m.budget.handle(items.length);
    if (typeof sought.raw === "string") m.budget.scan(sought.raw.length * items.length);
    const found = items.map(({ raw }) => raw)[name](sought.raw, ...(start as number[] as [number]));
    return new Value(found, join(join(m.flow.extent(self), how), join(sought.taint, taintOf(items))));
  };
}

function splice(m: Machine, args: Value[], self: Self): Value {
  const [[start, count], how] = places(m, args.slice(0, 2));
  const items = changing(m, self, how);
  m.budget.handle(items.length + args.length);
  const from = items.length - items.slice(start).length;
  const removed = args.length === 0 ? [] : items.splice(from, args.length === 1 ? Infinity : count);
  const rest = items.splice(from);
  for (const item of [...args.slice(2), ...rest]) items.push(item);
  return copy(m, self, removed);
}

const reshaping = (m: Machine, self: Self, how = CLEAN): Value[] => {
  m.budget.spend(self.raw.items.length / 64);
  return changing(m, self, how);
};

const indices = (self: Self) => self.raw.items.map((_, index) => new Value(index));

export const arrayMethods: Methods<List> = {
  push(m, args, self) {
    const items = changing(m, self);
    for (const item of args) m.budget.allowItems(items.push(item));
    return lengthOf(m, self);
  },
  unshift(m, args, self) {
    splice(m, [new Value(0), new Value(0), ...args], self);
    return lengthOf(m, self);
  },
  pop: (m, _args, self) => taken(m, self, changing(m, self).pop()),
  shift: (m, _args, self) => taken(m, self, reshaping(m, self).shift()),
  splice,
  reverse(m, _args, self) {
    reshaping(m, self).reverse();
    return self;
  },
  fill(m, args, self) {
    const [range, how] = places(m, args.slice(1));
    reshaping(m, self, how).fill(arg(args, 0), ...range);
    return self;
  },
  at(m, args, self) {
    const [[index], how] = places(m, args);
    return taken(m, self, self.raw.items.at(index)).through(how);
  },
  slice(m, args, self) {
    const [range, how] = places(m, args);
    return copy(m, self, self.raw.items.slice(...range), how);
  },
  with(m, args, self) {
    const [[index], how] = places(m, args.slice(0, 1));
    const items = risky(m, join(m.flow.extent(self), how), () => self.raw.items.with(index, arg(args, 1)));
    return copy(m, self, items, how);
  },
  toSpliced(m, args, self) {
    const result = copy(m, self, [...self.raw.items]);
    splice(m, args, result);
    return result;
  },
  toReversed: (m, _args, self) => copy(m, self, self.raw.items.toReversed()),
  concat(m, args, self) {
    const items: Value[] = [];
    return makeList(m, items, flatten(m, [self, ...args], 1, items));
  },
  flat(m, args, self) {
    const [[given], how] = places(m, args);
    const depth = arg(args, 0).raw === undefined ? 1 : given;
    const items: Value[] = [];
    return copy(m, self, items, join(how, flatten(m, self.raw.items, Number(depth) || 0, items)));
  },
  join(m, args, self) {
    const separator = arg(args, 0);
    return joinItems(m, self, separator.raw === undefined ? new Value(",", separator.taint) : toText(m, separator));
  },
  toString: (m: Machine, _args: Value[], self: Self) => toText(m, self),
  ...named("includes indexOf lastIndexOf", (name) => searching(name as "includes")),
  keys: (m, _args, self) => copy(m, self, indices(self)),
  values: (m, _args, self) => copy(m, self, [...self.raw.items]),
  entries(m, _args, self) {
    const pairs = self.raw.items.map((item, index) => makeList(m, [new Value(index), item]));
    return copy(m, self, pairs);
  },
};
