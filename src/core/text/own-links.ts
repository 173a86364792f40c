// The links in a text, as values of their own. docs/reference/asking-less.md has the argument.
import { leavesIn } from "../json/json.ts";
import { isPrivate, pickedBy, type Label } from "../label.ts";
import { labelOf, listOf, mapItems, partOf, type Labelled, type LabelTree } from "../value.ts";

/** A choice among this many says two digits at most, which the planner can say anyway. */
const MAX_LINKS = 100;
const MAX_LENGTH = 4096;
const LINK = /(?<![\w.@/-])(?:https?:\/\/|www\.)[^\s\p{Cc}\p{Pi}\p{Pf}<>"'`\\。、，！？（）「」]+/giu;
/** A server may have put the next field of a row, which someone else wrote, behind one of these. */
const SEPARATOR = /[,;|]/;

/** It has a blank, so no party is spelled like it. */
const readerFor = (link: string): string => `link ${link}`;

/** Without the bracket that closes around it, or the end of its sentence. */
function trimmed(text: string): string {
  let [end, depth] = [0, 0];
  for (; end < text.length; end++) {
    if ("([".includes(text.charAt(end))) depth++;
    if (")]".includes(text.charAt(end)) && --depth < 0) break;
  }
  while (/[.,;:!?*]/.test(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}

/** The first `most` different stretches of a text that a pattern for links matches. */
export function linksInText(text: string, pattern: RegExp, most: number): Set<string> {
  const links = new Set<string>();
  for (const [link] of text.matchAll(pattern)) {
    if (link.length <= MAX_LENGTH && links.add(trimmed(link)).size === most) break;
  }
  return links;
}

/** The different links in a value's strings, in order. A server may have wrapped a text, or it may have parsed as JSON. */
export function linksOf({ value, labels }: Labelled): Labelled {
  const [label, { origin }] = [labelOf(labels), labels];
  const texts = leavesIn(value).filter((leaf) => typeof leaf === "string");
  const links = linksInText(texts.join("\n"), LINK, MAX_LINKS);
  const from = origin && { origin: { tool: origin.tool, path: `${origin.path}.links[*]` } };
  const item = (link: string): Labelled => {
    const stands = origin?.isPlain && !label.byAgent && !SEPARATOR.test(link);
    // INVARIANT: a join with any other private label drops this reader, as it does every reader who is not in both.
    const readers = stands && label.readers ? [...label.readers, readerFor(link)] : label.readers;
    return { value: link, labels: { label: { ...label, readers }, ...from } };
  };
  return listOf([...links].map(item), pickedBy(label));
}

/** A value that is nothing but a link, such as an event's `location`, is labelled as its own `.links[0]` is. */
export function withOwnLink(item: Labelled): Labelled {
  const link = typeof item.value === "string" && item.labels.origin?.isPlain ? partOf(linksOf(item), 0) : undefined;
  return link?.value === item.value ? { ...item, labels: { ...item.labels, label: link.labels.label } } : item;
}

/** Whether a value is one link as it stood in a private text, and nothing else that is private has chosen it. */
export const isLinkAsItStood = ({ value, labels }: Labelled): boolean =>
  typeof value === "string" && labels.label.readers?.includes(readerFor(value)) === true;

/** The labels of a value that something with this label has chosen. */
export function chosenBy(labels: LabelTree, label: Label): LabelTree {
  if (!isPrivate(label)) return labels;
  const { origin, keys, items } = labels;
  return {
    ...labels,
    ...(origin && { origin: { ...origin, isPlain: undefined } }),
    ...(keys && { keys: new Map([...keys].map(([key, part]) => [key, chosenBy(part, label)])) }),
    ...(items && { items: mapItems(items, (part) => chosenBy(part, label)) }),
  };
}
