// The operators on numbers. INVARIANT: with a long number as an operand, a whole result is exact or the plan stops.
import { isText } from "../../core/json/json.ts";
import { asLong, digitsOf, isLong, nearest } from "../../core/json/long.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Primitive } from "./values.ts";

const MAX_DIGITS = 100;

// The host gives the operands the meaning that JavaScript does, be they numbers, strings or big integers.
const ON_PRIMITIVES: Readonly<Record<string, (a: number, b: number) => number | boolean>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "**": (a, b) => a ** b,
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
  "<<": (a, b) => a << b,
  ">>": (a, b) => a >> b,
  ">>>": (a, b) => a >>> b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

const COMPARISONS = ["<", "<=", ">", ">="];
const EXACT = ["+", "-", "*", "/", "%"];

const onHost = (operator: string, a: unknown, b: unknown) => ON_PRIMITIVES[operator]?.(a as number, b as number);

/** A limit like the others, so no `catch` sees it. */
export const inexact = (): Refusal =>
  new Refusal(
    "PLAN_NUMBER_LIMIT",
    "It would have rounded a number above 2^53.",
    "Use only + - * / % and whole numbers on it, or work on its digits with String().",
  );

/** As `Number()`, but a long number stays one, and so does a text that spells one. */
export function numberOf(raw: Primitive): Primitive {
  if (typeof raw !== "string") return Number(raw);
  return isLong(raw) ? raw : ((raw.length <= MAX_DIGITS ? asLong(raw.trim()) : undefined) ?? Number(raw));
}

export function wholeOf(number: Primitive): bigint | undefined {
  if (typeof number !== "string") return Number.isInteger(number) ? BigInt(number as number) : undefined;
  const digits = digitsOf(number).replace(/\.0+$/, "");
  return digits.length > MAX_DIGITS || digits.includes(".") ? undefined : BigInt(digits);
}

/** A fraction is a double, but never a whole one: rounding it down or up must give the right integer. */
function fraction(a: bigint, b: bigint): number {
  const [whole, rest] = [Number(a / b), Number(a % b) / Number(b)];
  const [near, step] = [whole + rest, Math.sign(rest) * Math.max(1, Math.abs(whole)) * Number.EPSILON];
  const inside = !Number.isInteger(near) ? near : near === whole ? near + step : near - step;
  if (Number.isInteger(inside) || Math.trunc(inside) !== whole) throw inexact();
  return inside;
}

function onLong(operator: string, a: Primitive, b: Primitive): Primitive {
  const [x, y] = [wholeOf(a), wholeOf(b)];
  if (COMPARISONS.includes(operator)) return onHost(operator, x ?? nearest(a), y ?? nearest(b));
  if (!EXACT.includes(operator)) throw inexact();
  const near = onHost(operator, nearest(a), nearest(b));
  if (!Number.isFinite(near)) return near;
  if (x === undefined || y === undefined) throw inexact();
  if (operator === "/" && x % y !== 0n) return fraction(x, y);
  const digits = String(onHost(operator, x, y));
  if (digits.length > MAX_DIGITS) throw inexact();
  return numberOf(digits);
}

/** A number as a plan's source spells it. */
export const numberIn = (source: string, value: number): Primitive =>
  Number.isSafeInteger(value) ? value : (asLong(source) ?? value);

/** As `typeof`. */
export const typeOf = (raw: unknown): string => typeof nearest(raw);

/** As `==`. */
export function isLooselyEqual(a: unknown, b: unknown): boolean {
  const [x, y] = isLong(a) || isLong(b) ? [a, b].map((it) => (isText(it) ? numberOf(it as string) : it)) : [a, b];
  // oxlint-disable-next-line eqeqeq -- this is the operator being interpreted
  return x == y;
}

/** Any operator above. For `+`, neither operand is text. */
export function compute(operator: string, a: Primitive, b: Primitive): Primitive {
  if (typeof a !== "string" && typeof b !== "string") return onHost(operator, a, b);
  if (isText(a) && isText(b) && COMPARISONS.includes(operator)) return onHost(operator, a, b);
  const [x, y] = [numberOf(a), numberOf(b)];
  return (isLong(x) || isLong(y) ? onLong : onHost)(operator, x, y);
}
