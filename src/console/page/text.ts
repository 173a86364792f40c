import { isPrivate, type Label } from "../../core/label.ts";
import { visible, visibleAddress } from "../../core/text/visible.ts";
import type { Sentence } from "../../explain/sentence.ts";
import { h, type Child } from "./dom.ts";

// Emoji are built with joiners and selectors, which would otherwise be spelled out.
const EMOJI = new RegExp(String.raw`(\p{RGI_Emoji})`, "v");
// Scripts that are written without spaces are left out, or one decimal point would make a sentence an address.
const WORD = String.raw`[[\p{L}\p{M}\p{N}_+\-]--[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}]]{1,64}`;
const ADDRESS = new RegExp(String.raw`((?<![\p{sc=Latn}\d])${WORD}(?:[@.]${WORD})+)`, "v");
const SPELLED = /\\u\{([0-9a-f]{1,6})\}/;
const PLAIN_ASCII = /^[ -~\n\t]*$/;

/** Splits on a pattern with one group, and treats the matches and the rest differently. */
const around = (text: string, pattern: RegExp, match: (part: string) => Child, rest: (part: string) => Child) =>
  text.split(pattern).map((part, index) => (index % 2 ? match(part) : rest(part)));

const codePoint = (hex: string) =>
  h(
    "span",
    { class: "code-point", title: "An invisible or look-alike character" },
    `U+${hex.toUpperCase().padStart(4, "0")}`,
  );

const spelled = (text: string): Child => around(text, SPELLED, codePoint, String);

/** A recipient or link, with everything but printable ASCII spelled out. */
export const address = (text: string): Child => spelled(visibleAddress(text));

/** Anyone's text, with the characters that hide or reorder it spelled out. */
export const prose = (text: string): Child =>
  PLAIN_ASCII.test(text) ? text : around(text, EMOJI, String, (part) => spelled(visible(part)));

/** Prose in which whatever looks like an address or a host is treated as one. */
export const proseWithAddresses = (text: string): Child =>
  PLAIN_ASCII.test(text) ? text : around(text, ADDRESS, address, prose);

/** The proxy's own sentence, in which backticks mark names. Never for anyone else's text. */
export const sentence = (text: string): Child =>
  text.split("`").map((part, index) => (index % 2 ? h("code", {}, prose(part)) : prose(part)));

/** The proxy's words, with each outsider's set apart as a quotation. */
export const worded = (words: Sentence): Child =>
  words.map((it) => (typeof it === "string" ? prose(it) : h("q", { title: "Quoted" }, proseWithAddresses(it.quoted))));

const MEANING = {
  trusted: "Written by you, or by a source that you trust",
  constrained: "An outsider may have picked this, but could not write in it",
  untrusted: "An outsider may have written this",
};

export const chip = (tone: string, text: Child, title?: string) => h("span", { class: `chip ${tone}`, title }, text);

export const labelChips = (label: Label): Child => [
  chip(label.integrity, label.integrity, MEANING[label.integrity]),
  isPrivate(label) &&
    chip("private", "private", `Already known to: ${visible(label.readers?.join(", ") || "only you")}`),
];

export const toolsOf = ({ sources }: Label): string[] => [...new Set(sources.map((it) => it.replace(/#.*/, "")))];

export function describeLabel(label: Label): string {
  const tools = toolsOf(label);
  return `${MEANING[label.integrity]}${tools.length > 0 ? `. From ${tools.join(", ")}` : ""}.`;
}
