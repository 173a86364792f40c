// What an edit makes of the text that a file holds already. Two harmless pieces can form one address.
import { isPrivate, isUntrusted, join, TRUSTED, UNKNOWN, type Label } from "./label.ts";
import { edited, FOREIGN, layoutOf, withPlainBreaks, type Mixed } from "./lines.ts";
import { embedsIn, formulasIn } from "./text/active.ts";
import { newLinksIn, standingIn } from "./text/new-links.ts";
import { labelled } from "./value.ts";

export interface Replacement {
  readonly sought: string;
  readonly text: string;
}

/** In the lines that an edit or an outsider has touched: what loads by itself, and the hosts of links that are new. */
export interface Formed {
  readonly loads: readonly string[];
  readonly hosts: readonly string[];
}

/** One edit of one file. */
export interface Amendment {
  readonly argument: string;
  /** What earlier writes left on the file. */
  readonly mark: Label;
  /** Undefined where pieces could meet, and the result cannot be worked out. */
  readonly formed: Formed | undefined;
}

/** Whether an edit by this writer could bring an outsider's text and private data together. */
export function mayJoin(mark: Label, writer: Label): boolean {
  const both = join(mark, writer);
  return isUntrusted(both) && isPrivate(both) && (isUntrusted(writer) || isPrivate(writer));
}

/** Undefined if a text that is sought is not there exactly, since a server may then match more loosely. */
export function formedBy(file: Mixed, replacements: readonly Replacement[], isTable: boolean): Formed | undefined {
  let after: Mixed | undefined = file;
  for (const { sought, text } of replacements) {
    const old = labelled(withPlainBreaks(sought), TRUSTED);
    if (!after?.text.includes(old.value)) return undefined;
    after = edited(after, [{ old, text: labelled(withPlainBreaks(text), UNKNOWN) }]);
  }
  if (!after) return undefined;
  const layout = layoutOf(after, () => "");
  const touched = after.text
    .split("\n")
    .filter((_line, at) => layout[at] === FOREIGN)
    .join("\n");
  // A link that is whole in the file, or in one of the new texts, was judged when that text was saved.
  let whole: ReadonlySet<string> | undefined;
  const pieces = [file.text, ...replacements.map(({ text }) => text)];
  return {
    loads: [...embedsIn(touched), ...formulasIn(touched, isTable)],
    hosts: newLinksIn(touched, (link) => (whole ??= new Set(pieces.flatMap((it) => [...standingIn(it)]))).has(link)),
  };
}
