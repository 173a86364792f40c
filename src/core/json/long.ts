// A long number is one above 2⁵³, such as a 64-bit id, which a double would turn into another. Between the wires it is
// a string of its digits inside two noncharacters, so all that stores or copies JSON keeps it whole. Text that imitates
// one gains nothing: it is labelled as any string is, and goes out as those same digits.

const [OPEN, CLOSE] = ["\uFDD0", "\uFDD1"];
const DIGITS = String.raw`-?[1-9]\d{15,}(?:\.\d+)?`;
const WHOLE = new RegExp(`^${OPEN}${DIGITS}${CLOSE}$`);
const SCALED = String.raw`-?(?:0|[1-9]\d*)(?:\.\d+)?[eE][+-]?\d+`;
const IS_SCALED = new RegExp(`^${SCALED}$`);
/** A number that ends in more zeros than this is a measure, and no id. */
const MAX_ZEROS = 24;
/** A number with more digits than this is read as a double. */
const MAX_LENGTH = 10_000;
const IN_SOURCE = new RegExp(String.raw`(?<![\w.+-])(?:${DIGITS}|${SCALED})(?=\s*(?:[,}\]]|$))`, "g");
// A quote inside a string follows a backslash, and a key is followed by a colon.
const IN_JSON = new RegExp(String.raw`(?<!\\)"${OPEN}(${DIGITS})${CLOSE}"(?!:)`, "g");

/** The length comes first: reading a character of a string that `+=` has built makes the engine copy all of it. */
export const isLong = (value: unknown): boolean =>
  typeof value === "string" && value.length <= MAX_LENGTH && value[0] === OPEN && WHOLE.test(value);

export const digitsOf = (long: string): string => long.slice(1, -1);

/** A large number with an exponent, written out if a double would lose any of its digits. Otherwise the same text. */
function writtenOut(text: string): string {
  const [mantissa = "", exponent] = text.split(/e/i);
  const [whole = "", fraction = ""] = mantissa.replace("-", "").split(".");
  const digits = (whole + fraction).replace(/^0+/, "");
  const zeros = Number(exponent) - fraction.length;
  const kept = Number(text)
    .toExponential()
    .replace(/e.*|\D/g, "");
  if (zeros > MAX_ZEROS || digits === kept.padEnd(digits.length, "0")) return text;
  const plain = zeros < 0 ? `${digits.slice(0, zeros)}.${digits.slice(zeros)}` : digits + "0".repeat(zeros);
  return (text.startsWith("-") ? "-" : "") + plain.replace(/\.0+$/, "");
}

/** The long number that this text spells, if it is one. */
export function asLong(text: string): string | undefined {
  if (!(Math.abs(Number(text)) > Number.MAX_SAFE_INTEGER)) return undefined;
  const long = OPEN + (IS_SCALED.test(text) ? writtenOut(text) : text) + CLOSE;
  return isLong(long) ? long : undefined;
}

/** The nearest double to a long number. Anything else is left as it is. */
export const nearest = <T>(value: T): T | number => (isLong(value) ? Number(digitsOf(value as string)) : value);

function isEscaped(text: string, at: number): boolean {
  let before = at;
  while (text[before - 1] === "\\") before--;
  return (at - before) % 2 === 1;
}

/** JSON text with its long numbers as strings. Most text has none, and costs one search. */
export function markLongs(text: string): string {
  // Sixteen digits, or eight on one side of the point and then an exponent. V8 skips ahead only on the first form.
  if (!/\d\d\d\d\d\d\d\d/.test(text) || !/\d{8}(?:\d{8}|(?:\.\d+)?[eE])/.test(text)) return text;
  let quote = text.indexOf('"');
  let isInString = false;
  return text.replace(IN_SOURCE, (digits: string, at: number) => {
    for (; quote !== -1 && quote < at; quote = text.indexOf('"', quote + 1)) {
      if (!isEscaped(text, quote)) isInString = !isInString;
    }
    const long = isInString ? undefined : asLong(digits);
    return long === undefined ? digits : `"${long}"`;
  });
}

/** JSON text with its long numbers as numbers again. */
export const unmarkLongs = (text: string): string => (text.includes(OPEN) ? text.replace(IN_JSON, "$1") : text);

const IN_TEXT = new RegExp(`${OPEN}(${DIGITS})${CLOSE}`, "g");

/** Text that a template has filled with long numbers, with each as plain digits. */
export const withPlainDigits = (text: string): string => text.replace(IN_TEXT, "$1");
