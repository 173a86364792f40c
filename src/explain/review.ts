// A review of marks, in words for the person.
import { visible } from "../core/text/visible.ts";

const UNSHOWN = {
  notText: "It is, or holds, something other than text of up to 1 MB.",
  tooMany: "It holds over 500 files or 1 MB.",
  notKept: "Not all that was written there is kept.",
  invisible: "It holds invisible characters, which are spelt out here.",
  twins: "Its mark is shared with another file whose name is alike.",
  history: "Git could not say what its history holds.",
};

interface Item {
  readonly resource: string;
  readonly diff: string;
  readonly unshown?: keyof typeof UNSHOWN | undefined;
  readonly isDerived: boolean;
  readonly hidesNothing: boolean;
}

/** On one line, whatever it holds. */
export const placeName = (resource: string): string =>
  visible(resource.replace(/^file:/, "")).replaceAll("\n", "\\u{a}");

export const whyUnshown = ({ unshown }: Item): string | undefined =>
  unshown &&
  `${UNSHOWN[unshown]} So it stays marked. Change or delete it, or read it where it is and run \`sheepfold reset --resource\` with its name.`;

export const stillCovered = (resource: string): string =>
  `The mark on ${placeName(resource)} still hides what is in it. Review that too.`;

/** It holds hidden text. INVARIANT: each line of a diff has its sign before it, so none can pass for these words. */
export function reviewText(items: readonly Item[]): string {
  const hiding = items.filter((it) => !it.hidesNothing);
  const derived = hiding.filter((it) => it.isDerived).map((it) => `  ${placeName(it.resource)}`);
  const parts = hiding
    .filter((it) => !it.isDerived)
    .map((it) => [`── ${placeName(it.resource)}`, visible(it.diff) || "No line has changed.", whyUnshown(it) ?? []]);
  if (derived.length > 0) parts.push(["── Made from the above by a command, and cleared with it:", ...derived]);
  return parts.map((lines) => lines.flat().join("\n")).join("\n\n");
}
