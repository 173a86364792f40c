// What loads or runs by itself when a saved text is opened: an image, an embed, a script or a formula.
import { asWritten } from "./hosts.ts";

const EXCERPT = 80;

const TAGS =
  "img|image|picture|video|audio|source|track|bgsound|iframe|frame|object|embed|applet|script|style|link|meta|base|svg|math|form|input";

const MARKUP = [
  // Markdown's images, inline or by reference, and the embeds of note-taking programs.
  /!\[/,
  new RegExp(String.raw`<(?:\w+:)?(?:${TAGS})(?![\w@.-])`, "i"),
  // Templates, and XML's own imports.
  /<(?:%|\?[a-z=]|!entity)/i,
  /\b(?:url|image-set)\(|@import\b/i,
  // reStructuredText and AsciiDoc.
  /\b(?:image|figure|video|audio|include|raw|csv-table) ?::|\bimage:[^\s[]{1,2000}\[/i,
  // A file format that can hold all of these in an encoded form: RTF, PDF, a mail.
  /\{\\rtf|%PDF-|^content-transfer-encoding *:/im,
];

/** These load or run on any tag. A style is harmless only if it is too plain to spell an address. */
const ATTRIBUTE =
  /[\s"'/](?:(?:src|srcset|background|poster|ping|on[a-z]{3,30})\s*=|style\s*=(?!(["'])[\w :;#.,%-]{0,500}\1))/i;

const CELL = String.raw`(?<=^|[,;\t]) {0,20}`;
const cell = (start: string) => new RegExp(CELL + start, "im");

/** A spreadsheet computes a cell that starts with `=`, `+`, `-` or `@`. */
const FORMULA = cell(String.raw`"? {0,20}=(?![=>]|\s*$(?![^]))`);
/** The last three also start a number or an item of a list. In prose, they count only before a call on a string or a cell. */
const SIGNED_IN_PROSE = cell(
  String.raw`"?[+@-][^,;\t\n(|]*(?:\w\(\s*(?:["(]|\$?[a-z]{1,3}\$?\d+[^\s.]|[\w.]+\()|\w\|')`,
);
const SIGNED_IN_TABLE = cell(String.raw`(?:[+@-][^,;\t\n(|["{]*[(|["{]|"[+@-][^(|["]*(?:[(|[]|""))`);

function excerptsOf(text: string, patterns: readonly RegExp[]): string[] {
  return patterns.flatMap((pattern) => {
    const at = text.search(pattern);
    return at < 0 ? [] : [asWritten(text.slice(at, at + EXCERPT).trim())];
  });
}

export const isTableFile = (name: string): boolean => /\.(csv|tsv)$/i.test(name);

/** The start of the first formula in a text. `isTable`: the text is known to be saved as CSV or the like. */
export const formulasIn = (text: string, isTable: boolean): string[] =>
  excerptsOf(text, [FORMULA, isTable ? SIGNED_IN_TABLE : SIGNED_IN_PROSE]);

/** The start of the first image, embed or script of each kind in a text. */
export function embedsIn(text: string): string[] {
  const firstTag = text.search(/<[a-z]/i);
  const found = excerptsOf(text, MARKUP);
  return found.length > 0 || firstTag < 0 ? found : excerptsOf(text.slice(firstTag), [ATTRIBUTE]);
}
