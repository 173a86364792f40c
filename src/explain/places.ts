// Where a value stands in a text, and what else of its kind stands there. Every pattern takes linear time.
import { quote, type Quoted } from "./sentence.ts";

/** How much of a text is quoted around a value. */
const EXCERPT = 260;

export interface Stretch {
  readonly from: number;
  readonly to: number;
}

// A value is a whole token: "kim@a.example" does not stand in "kim@a.example.org", nor 98 in "98.70" or "1998".
const STARTS = String.raw`(?<![\p{L}\p{N}_]|[\p{L}\p{N}][.@+/-])`;
const ENDS = String.raw`(?![\p{L}\p{N}_]|[.@/-][\p{L}\p{N}])`;
const token = (pattern: string, flags = "gu"): RegExp => new RegExp(`${STARTS}(?:${pattern})${ENDS}`, flags);

const NUMBER = token(String.raw`(?<!\d[,:])\d{1,18}(?:[.,]\d{1,9}){0,5}(?![,:]\d)`);
const KINDS = {
  address: token(String.raw`[\p{L}\p{N}_.+-]{1,64}@[\p{L}\p{N}-]{1,63}(?:\.[\p{L}\p{N}-]{1,63}){1,8}`),
  account: token(String.raw`[A-Z]{2}\d\d(?:[A-Z\d]{4,30}|(?: (?=[A-Z]{0,3}\d|[A-Z]{4} \d)[A-Z\d]{1,4}){2,8})`),
  "account number": token(String.raw`\d{8,20}`),
  link: /(?:https?:\/\/|\bwww\.)[^\s<>"')\]]{0,2000}[^\s<>"')\].,;:!?]/gu,
  "phone number": token(String.raw`\+\d(?:[ ()-]{0,2}\d){6,14}`),
  amount: token(
    String.raw`(?<=[$€£¥] ?|(?:USD|EUR|GBP|CHF) )\d{1,12}(?:[.,]\d{1,3}){0,4}|\d{1,12}(?:[.,]\d{3}){0,3}[.,]\d\d|\d{1,12}(?= ?(?:[$€£]|USD|EUR|GBP|CHF))`,
  ),
};

export type Kind = keyof typeof KINDS;

const stretchOf = (match: RegExpExecArray): Stretch => ({ from: match.index, to: match.index + match[0].length });

/** "1,200.50" and "1.200,50" are both 1200.5. */
const numberIn = (text: string): number =>
  Number(/,\d{1,2}$/.test(text) ? text.replaceAll(".", "").replace(",", ".") : text.replaceAll(",", ""));

/** Equal for two spellings of one value. */
export const folded = (text: string): string =>
  /^\d[\d.,]{0,14}$/.test(text) ? String(numberIn(text)) : text.toLowerCase().replace(/\s/g, "");

export function kindOf(value: string): Kind | undefined {
  const isWhole = (kind: Kind) => value.match(KINDS[kind])?.[0] === value;
  return (["address", "account", "account number", "link", "phone number"] as const).find(isWhole);
}

/** Gives a search for the first place at which a value stands. An account may be written in groups. */
export function searchFor(value: string | number): (text: string) => Stretch | undefined {
  if (typeof value === "number") {
    return (text) => {
      for (const match of text.matchAll(NUMBER)) if (numberIn(match[0]) === Math.abs(value)) return stretchOf(match);
      return undefined;
    };
  }
  const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const isGrouped = ["account", "account number", "phone number"].includes(kindOf(value) ?? "");
  const pieces = isGrouped ? Array.from(value.replace(/[ ()-]/g, "")) : value.trim().split(/\s+/);
  const pattern = token(pieces.map(escaped).join(isGrouped ? "[ ()-]{0,2}" : String.raw`\s{1,9}`), "iu");
  return (text) => {
    const match = pattern.exec(text);
    return match ? stretchOf(match) : undefined;
  };
}

export const allOfKind = (kind: Kind, text: string): Stretch[] => Array.from(text.matchAll(KINDS[kind]), stretchOf);

/** The sentence around a stretch, with as many of its neighbours as fit. `shown` is the part of the text that it covers. */
export function excerpt(text: string, { from, to }: Stretch): { quoted: Quoted; shown: Stretch } {
  const room = Math.max(40, EXCERPT - (to - from));
  const before = Math.min(from, Math.max(Math.floor(room * 0.6), room - (text.length - to)));
  let [start, end] = [from - before, Math.min(text.length, to + room - before)];
  const [head, tail] = [text.slice(start, from), text.slice(to, end)];
  if (start > 0) {
    const edge = /[.!?]\s|\n/.exec(head) ?? /\s/.exec(head);
    start += edge ? edge.index + edge[0].length : 0;
  }
  if (end < text.length) end = to + ((/^.*(?:[.!?](?=\s)|\n)/s.exec(tail) ?? /^.*\s/s.exec(tail))?.[0] ?? tail).length;
  const marked = `${start > 0 ? "… " : ""}${text.slice(start, end)}${end < text.length ? " …" : ""}`;
  return { quoted: quote(marked, undefined, 2 * EXCERPT), shown: { from: start, to: end } };
}
