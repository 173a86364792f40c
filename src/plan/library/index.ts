// Everything that a plan can name. INVARIANT: these are maps, so "constructor" is one more unknown name.
import { isText } from "../../core/json/json.ts";
import { toList, toText } from "../runtime/convert.ts";
import { makeError } from "../runtime/machine.ts";
import { Dict, isPrimitive, List, Moment, Pattern, Table, UNDEFINED, Value } from "../runtime/values.ts";
import type { Native, Raw } from "../runtime/values.ts";
import { arrayMethods } from "./arrays.ts";
import { callbackMethods } from "./callbacks.ts";
import { dateMethods, makeDate, parseDate } from "./dates.ts";
import { arg, lifted, named } from "./host.ts";
import { exactFunctions, isFinite, isInteger, longMethods } from "./long-numbers.ts";
import { makeArray, objectFunctions, objectMethods } from "./objects.ts";
import { makePattern, patternMethods } from "./patterns.ts";
import { booleanMethods, numberMethods, spelling, stringMethods } from "./strings.ts";
import { makeTable, mapMethods, setMethods } from "./tables.ts";

const table = (...groups: object[]) => new Map(groups.flatMap((group) => Object.entries(group) as [string, Native][]));

const METHODS = {
  string: table(stringMethods),
  number: table(numberMethods),
  long: table(longMethods),
  boolean: table(booleanMethods),
  list: table(objectMethods, arrayMethods, callbackMethods),
  dict: table(objectMethods),
  map: table(mapMethods),
  set: table(setMethods),
  date: table(dateMethods),
  pattern: table(objectMethods, patternMethods),
};

function methodsOf(raw: Raw): ReadonlyMap<string, Native> | undefined {
  if (typeof raw === "string") return isText(raw) ? METHODS.string : METHODS.long;
  if (raw instanceof List) return METHODS.list;
  if (raw instanceof Dict) return METHODS.dict;
  if (raw instanceof Table) return raw.isSet ? METHODS.set : METHODS.map;
  if (raw instanceof Moment) return METHODS.date;
  if (raw instanceof Pattern) return METHODS.pattern;
  if (typeof raw === "number") return METHODS.number;
  return typeof raw === "boolean" ? METHODS.boolean : undefined;
}

export const methodOf = (raw: Raw, name: string): Native | undefined => methodsOf(raw)?.get(name);
export const isMethod = (name: string): boolean => Object.values(METHODS).some((methods) => methods.has(name));

/** Parts of a host namespace that take and give numbers. */
function numeric(prefix: string, from: object, names: string): Record<string, Raw> {
  const entries = names.split(" ").map((name) => {
    const part = Reflect.get(from, name) as number | (() => number);
    return [prefix + name, typeof part === "number" ? part : lifted(part, { takesNumbers: true })];
  });
  return Object.fromEntries(entries) as Record<string, Raw>;
}

/** For a function that `map` would otherwise hand the whole list to as well. */
const taking =
  (count: number, native: Native): Native =>
  (m, args, self) =>
    native(m, args.slice(0, count), self);

const asking =
  (test: (raw: unknown) => boolean): Native =>
  (_m, args) =>
    new Value(test(arg(args, 0).raw), arg(args, 0).taint);

const errors = named("Error TypeError RangeError SyntaxError", (name): Native => {
  return (m, [message]) => makeError(m, name, message ? toText(m, message) : new Value(""));
});

const globals: Record<string, Raw> = {
  undefined,
  NaN,
  Infinity,
  ...objectFunctions,
  ...errors,
  ...numeric("Math.", Math, "PI E LN2 LN10 SQRT2 sign sqrt cbrt exp log log2 log10"),
  ...numeric("Math.", Math, "sin cos tan asin acos atan atan2 hypot"),
  ...numeric("Number.", Number, "EPSILON MAX_SAFE_INTEGER MIN_SAFE_INTEGER MAX_VALUE MIN_VALUE NaN"),
  ...numeric("Number.", Number, "POSITIVE_INFINITY NEGATIVE_INFINITY"),
  ...numeric("", globalThis, "isNaN isFinite"),
  ...numeric("Date.", Date, "UTC"),
  ...exactFunctions,
  "Number.isInteger": asking(isInteger),
  "Number.isSafeInteger": asking(Number.isSafeInteger),
  "Number.isFinite": asking(isFinite),
  "Number.isNaN": asking(Number.isNaN),
  String: taking(1, lifted(String)),
  Boolean: asking(Boolean),
  RegExp: makePattern,
  "String.fromCharCode": spelling(lifted(String.fromCharCode, { canFail: true })),
  "String.fromCodePoint": spelling(lifted(String.fromCodePoint, { canFail: true })),
  "Date.now": ((m) => new Value(m.powers.now)) satisfies Native,
  "Date.parse": taking(
    1,
    lifted((text: unknown) => parseDate(String(text))),
  ),
  encodeURIComponent: taking(1, lifted(encodeURIComponent, { canFail: true })),
  decodeURIComponent: taking(1, lifted(decodeURIComponent, { canFail: true })),
  encodeURI: taking(1, lifted(encodeURI, { canFail: true })),
  decodeURI: taking(1, lifted(decodeURI, { canFail: true })),
  "Promise.all": ((m, args) => toList(m, arg(args, 0))) satisfies Native,
  "Promise.resolve": ((_m, args) => arg(args, 0)) satisfies Native,
  // There is nowhere for a log to go that the planner could safely read.
  ...named("console.log console.info console.warn console.error console.debug", () => () => UNDEFINED),
} as Record<string, Raw>;

export const GLOBALS: ReadonlyMap<string, Value> = new Map(
  Object.entries(globals).map(([name, raw]) => [name, new Value(raw)]),
);

export const CONSTRUCTORS: ReadonlyMap<string, Native> = table(errors, {
  Map: makeTable(false),
  Set: makeTable(true),
  Date: makeDate,
  RegExp: makePattern,
  Array: makeArray,
});

/** What may stand after `instanceof`. */
export const KINDS: ReadonlyMap<string, (raw: Raw) => boolean> = new Map(
  Object.entries({
    Object: (raw: Raw) => !isPrimitive(raw),
    Array: (raw: Raw) => raw instanceof List,
    Date: (raw: Raw) => raw instanceof Moment,
    RegExp: (raw: Raw) => raw instanceof Pattern,
    Map: (raw: Raw) => raw instanceof Table && !raw.isSet,
    Set: (raw: Raw) => raw instanceof Table && raw.isSet,
    Error: (raw: Raw) => raw instanceof Dict && raw.isError,
  }),
);
