// Which lines of a file are the person's, once untrusted text has been written into it. docs/reference/labels.md has the argument.
import { textOf } from "./handles.ts";
import { isSteered, joinAll, type Label } from "./label.ts";
import { labelOf, type Labelled } from "./value.ts";

/** A digest for each line of a file. That of a line which is not the person's starts with `FOREIGN`. */
export type Layout = readonly string[];
export const FOREIGN = "!";

type Range = readonly [from: number, to: number];

/** A text, with the stretches of it that are not the person's. An empty stretch counts too: someone chose that. */
export interface Mixed {
  readonly text: string;
  readonly foreign: readonly Range[];
}

/** One change to a file. Without `old`, it replaces the whole text. */
export interface Edit {
  readonly text: Labelled;
  readonly old?: Labelled | undefined;
  readonly isEverywhere?: boolean | undefined;
}

/** Lines in a row that are all the person's, or all not. */
export interface Run {
  readonly text: string;
  readonly isOwn: boolean;
}

/** Each replacement costs a pass over the text. */
const MAX_REPLACED = 200;

export const withPlainBreaks = (text: string): string => text.replaceAll("\r\n", "\n");

const moved = (ranges: readonly Range[], by: number): Range[] => ranges.map(([from, to]) => [from + by, to + by]);

export function mixedOf(runs: readonly Run[]): Mixed {
  const foreign: Range[] = [];
  let at = 0;
  for (const { text, isOwn } of runs) {
    if (!isOwn) foreign.push([at, at + text.length]);
    at += text.length + 1;
  }
  return { text: runs.map(({ text }) => text).join("\n"), foreign };
}

export function runsOf(lines: readonly string[], areOwn: readonly boolean[]): Run[] {
  const starts = [...lines.keys()].filter((at) => at === 0 || areOwn[at] !== areOwn[at - 1]);
  return starts.map((from, at) => ({
    text: lines.slice(from, starts[at + 1]).join("\n"),
    isOwn: areOwn[from] === true,
  }));
}

/** INVARIANT: a line that a foreign stretch only touches is foreign, since that stretch chose where the line ends. */
export function layoutOf({ text, foreign }: Mixed, digest: (line: string) => string): Layout {
  const ranges = foreign.toSorted(([a], [b]) => a - b);
  let [start, next, reach] = [0, 0, -1];
  return text.split("\n").map((line) => {
    const end = start + line.length;
    for (let range = ranges[next]; range && range[0] <= end; range = ranges[++next]) reach = Math.max(reach, range[1]);
    const isForeign = reach >= start;
    start = end + 1;
    return (isForeign ? FOREIGN : "") + digest(line);
  });
}

/** Only in a string that the planner wrote in this very call is the text between the handles known to be its own. */
function partsIn(item: Labelled): readonly { from: number; to: number; label: Label }[] {
  const { spans = [], isPlanners } = item.labels;
  return isPlanners ? spans : [{ from: 0, to: textOf(item).length, label: labelOf(item.labels) }];
}

/** A handle that stands for exactly what the file holds now changes nobody's lines. */
function written(item: Labelled, file: Mixed): Mixed {
  const text = textOf(item);
  const foreign = partsIn(item).flatMap(({ from, to, label }): Range[] => {
    if (!isSteered(label)) return [];
    const isCopy = to > from && [file.text, file.text.replace(/\n$/, "")].includes(text.slice(from, to));
    return isCopy ? moved(file.foreign, from) : [[from, to]];
  });
  return { text, foreign };
}

/** What replaces a part of a foreign stretch is foreign: that stretch may have drawn the match to itself. */
function replaced({ text, foreign }: Mixed, start: number, end: number, by: Mixed): Mixed {
  const growth = by.text.length - (end - start);
  const kept = foreign.map(([from, to]): Range => {
    if (to <= start) return [from, to];
    return from >= end ? [from + growth, to + growth] : [Math.min(from, start), Math.max(to, end) + growth];
  });
  return { text: text.slice(0, start) + by.text + text.slice(end), foreign: [...kept, ...moved(by.foreign, start)] };
}

/** The text that is sought is not there. A server may match more loosely, so lines that are like it count as foreign. */
function withoutLinesLike(file: Mixed, sought: string): Mixed {
  const alike = new Set(sought.split("\n").map((line) => line.trim()));
  const lines = file.text.split("\n").map((text) => ({ text, isOwn: !alike.has(text.trim()) }));
  return { text: file.text, foreign: [...file.foreign, ...mixedOf(lines).foreign] };
}

function withEdit(file: Mixed, { text, old, isEverywhere }: Edit): Mixed | undefined {
  if (!old) return written(text, file);
  const sought = old.value;
  if (typeof sought !== "string" || isSteered(labelOf(old.labels))) return undefined;
  const found: number[] = [];
  for (let at = file.text.indexOf(sought); at >= 0; at = file.text.indexOf(sought, at + sought.length)) {
    if (found.push(at) > MAX_REPLACED) return undefined;
    if (!isEverywhere || sought === "") break;
  }
  if (found.length === 0) return withoutLinesLike(file, sought);
  const by = written(text, file);
  return found.reduceRight((mixed, at) => replaced(mixed, at, at + sought.length, by), file);
}

/** A file after edits that trusted control made. Undefined if an untrusted value chose what one of them removes. */
export const edited = (file: Mixed, edits: readonly Edit[]): Mixed | undefined =>
  edits.reduce<Mixed | undefined>((mixed, edit) => mixed && withEdit(mixed, edit), file);

/** Covers what the edits add to the person's own lines, and what chose their places. */
export const labelOfOwn = (edits: readonly Edit[]): Label =>
  joinAll(
    edits
      .flatMap(({ text, old }) => [...partsIn(text).map(({ label }) => label), ...(old ? [labelOf(old.labels)] : [])])
      .filter((label) => !isSteered(label)),
  );

/**
 * The runs of a text that was read from a file. INVARIANT: it stands in the file once, as whole lines. Otherwise a
 * foreign copy of some of the person's lines, such as the file's last lines, could pass for them.
 */
export function runsRead(file: readonly Run[], read: string): Run[] | undefined {
  const text = withPlainBreaks(mixedOf(file).text);
  const [whole, sought] = [`\n${text}\n`, `\n${withPlainBreaks(read)}\n`];
  const at = whole.indexOf(sought);
  if (at < 0 || at !== whole.lastIndexOf(sought)) return undefined;
  const areOwn = file.flatMap((run) => run.text.split("\n").map(() => run.isOwn));
  return runsOf(read.split("\n"), areOwn.slice(text.slice(0, at).split("\n").length - 1));
}
