// The library's functions on numbers, where the host's would round a long one.
import { digitsOf, isLong, nearest } from "../../core/json/long.ts";
import { compute, inexact, numberOf, wholeOf } from "../runtime/arithmetic.ts";
import { taintOf, toOperand } from "../runtime/convert.ts";
import type { Machine } from "../runtime/machine.ts";
import { UNDEFINED, Value, type Native, type Primitive } from "../runtime/values.ts";
import { derived, inLocale, lifted, named, primitives, risky, type Methods } from "./host.ts";
import { spelling } from "./strings.ts";

function whole(long: Primitive): bigint {
  const number = wholeOf(long);
  if (number === undefined) throw inexact();
  return number;
}

/** A function of `count` arguments that takes and gives long numbers as they are. */
const exact =
  (count: number, action: (...given: Primitive[]) => Primitive): Native =>
  (m, args) => {
    const values = args.slice(0, count).map((value) => toOperand(m, value));
    for (const { raw } of values) if (typeof raw === "string") m.budget.scan(raw.length);
    return new Value(action(...values.map(({ raw }) => raw)), taintOf(values));
  };

const ofOne = (onDouble: (x: number) => number, onLong: (long: Primitive) => Primitive): Native =>
  exact(1, (raw) => (isLong(numberOf(raw)) ? onLong(numberOf(raw)) : onDouble(raw as number)));

const rounding = (name: string): Native =>
  ofOne(Reflect.get(Math, name.slice("Math.".length)) as Math["round"], (long) => numberOf(String(whole(long))));

/** The host's version takes its numbers as arguments, of which a long list has too many. */
function extreme(pick: (a: number, b: number) => number, beats: string, start: number): Native {
  const step = exact(2, (best, raw) => {
    const next = numberOf(raw);
    if (!isLong(best) && !isLong(next)) return pick(best as number, next as number);
    return Number.isNaN(next) || compute(beats, next, best) ? next : best;
  });
  return (m, args, self) => args.reduce((best, next) => step(m, [best, next], self) as Value, new Value(start));
}

/** `start` finds the digits of a long number that the host would read. */
const parsing =
  (parse: (text: string, radix: number) => number, count: number, start: RegExp): Native =>
  (m, args) => {
    const values = primitives(m, args.slice(0, count));
    const [text, radix] = [String(values[0]?.raw), Number(values[1]?.raw)];
    const number = parse(text, radix);
    const isRounded = Number.isFinite(number) && Math.abs(number) > Number.MAX_SAFE_INTEGER;
    if (isRounded && radix && radix !== 10) throw inexact();
    return new Value(isRounded ? numberOf(start.exec(text)?.[0] ?? number) : number, taintOf(values));
  };

export const exactFunctions: Record<string, Native> = {
  ...named("Math.ceil Math.floor Math.round Math.trunc", rounding),
  "Math.abs": ofOne(Math.abs, (long) => numberOf(digitsOf(long as string).replace("-", ""))),
  "Math.pow": exact(2, (a, b) => compute("**", a, b)),
  "Math.min": extreme(Math.min, "<", Infinity),
  "Math.max": extreme(Math.max, ">", -Infinity),
  ...named("parseFloat Number.parseFloat", () => parsing(parseFloat, 1, /^\s*-?\d{16,}(\.\d+)?(?![\d.e])/i)),
  ...named("parseInt Number.parseInt", () => parsing(parseInt, 2, /^\s*-?\d{16,}/)),
  Number: exact(1, (...given) => numberOf(given.length === 0 ? 0 : given[0])),
};

export const isInteger = (raw: unknown): boolean =>
  isLong(raw) ? wholeOf(raw as string) !== undefined : Number.isInteger(raw);

export const isFinite = (raw: unknown): boolean => Number.isFinite(nearest(raw));

/** A method that writes a whole long number as text. Whether it fails does not depend on that number. */
const writing =
  (write: (number: bigint, first: number) => string): Native =>
  (m, args, self) => {
    const number = whole(self.raw as string);
    const [first = UNDEFINED] = primitives(m, args.slice(0, 1), true);
    const text = risky(m, first.taint, () => write(number, first.raw as number));
    return derived(m, text, [self, first]);
  };

const inBase = spelling(writing((number, radix) => number.toString(radix)));

export const longMethods: Methods<string> = {
  valueOf: (_m: Machine, _args: Value[], self: Value) => self,
  toString: (m: Machine, args: Value[], self: Value) =>
    args.length > 0 ? inBase(m, args, self) : lifted(String)(m, [self], self),
  toFixed: writing((number, places) => number + (0).toFixed(places).slice(1)),
  ...named("toPrecision toExponential", () => () => {
    throw inexact();
  }),
  toLocaleString(m: Machine, args: Value[], self: Value<string>) {
    const number = whole(self.raw);
    return inLocale(m, args, [self], (locale, options) => number.toLocaleString(locale, options));
  },
};
