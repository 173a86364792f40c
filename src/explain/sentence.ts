// The proxy's words, with outsiders' text kept apart from them.
import { withPlainDigits } from "../core/json/long.ts";
import { inert, visible, visibleAddress } from "../core/text/visible.ts";

const MAX_QUOTED = 120;

export interface Quoted {
  /** One line, with no quotation mark in it. */
  readonly quoted: string;
}

export type Sentence = readonly (string | Quoted)[];

/** INVARIANT: nothing in it can end the quotation, start a line, hide or reorder text. */
export function quote(text: string, spell = visible, most = MAX_QUOTED): Quoted {
  const line = spell(
    withPlainDigits(text)
      .slice(0, 4 * most)
      .replace(/[\t\n\r ]+/g, " "),
  ).trim();
  const characters = Array.from(line.replace(/["\p{Pi}\p{Pf}„‚″‶〝-〟＂ʺ˝ˮ״❝❞⹂]/gu, "'").replace(/'{2,}/g, "'"));
  const isCut = characters.length > most || text.length > 4 * most;
  return { quoted: characters.slice(0, most).join("") + (isCut ? "…" : "") };
}

/** For addresses, accounts and hosts, where a look-alike letter must show. */
export const quoteAddress = (text: string): Quoted => quote(text, visibleAddress);

export const asLine = (sentence: Sentence): string =>
  inert(sentence.map((it) => (typeof it === "string" ? it : `"${it.quoted}"`)).join(""));

/** "a, b and c", or the first few and a count of the rest. */
export function listed(items: readonly Sentence[], most = 3): Sentence {
  const all = items.length > most + 1 ? [...items.slice(0, most), [`${items.length - most} more`]] : items;
  return all.flatMap((it, at) => [...(at === 0 ? [] : [at === all.length - 1 ? " and " : ", "]), ...it]);
}

/** Each sentence once. */
export const distinct = (all: readonly (Sentence | undefined)[]): Sentence[] => [
  ...new Map(all.flatMap((it) => (it ? [[asLine(it), it] as const] : []))).values(),
];
