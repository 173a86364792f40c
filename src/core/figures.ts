// A planner can copy a number or a date that it was shown into a call. Its own words carry no label, so these do.
import { decodeHTML } from "entities/decode";
import { folded } from "./text/hosts.ts";
import { asText, isObject, type Json } from "./json/json.ts";
import { isMoment } from "./json/moments.ts";
import { join, joinAll, TRUSTED, type Label } from "./label.ts";
import { labelled, partsOf, type Labelled } from "./value.ts";

/** The private numbers and moments that one view showed. Each is its runs of digits: `1810.5` is "18105", a date "2026 5 4". */
export interface Figures {
  readonly label: Label;
  /** Undefined where there were too many to keep. Every number then counts. */
  readonly shown?: readonly string[];
}

/** Small numbers are in nearly every call by chance. A call must hold this many digits of one view. */
const TELLING_DIGITS = 3;
/** A position in a list is seldom past 9 by chance. */
const TELLING_INDEX_DIGITS = 2;
/** A figure of this length is also looked for inside longer runs. */
const RARE_DIGITS = 5;

const bare = (digits: string): string => digits.replace(/^0+(?=\d)/, "");
const digitsOf = (text: string): string => text.replace(/\D/g, "");

const runsOf = (text: string): string => text.split(/\D/).map(bare).join(" ");

/** Its date, and its time of day. A code could also stand in the seconds, the fraction, the zone or an odd year. */
function figuresOfMoment(moment: string): string[] {
  const [, date, year, time, rest = ""] = /^((\d{4})-\d\d-\d\d)?[T ]?(\d\d:\d\d)?(.*)/.exec(moment) ?? [];
  return [
    ...[date, time].flatMap((part) => (part ? [runsOf(part)] : [])),
    ...(year && !/^(19|20)/.test(year) ? [bare(year)] : []),
    ...(/[1-9]/.test(rest) ? [bare(digitsOf(`${time}${rest}`))] : []),
  ];
}

/** The figures in one leaf or key of a view. */
export function figuresIn(value: Json): string[] {
  if (typeof value === "number")
    return String(value)
      .split("e")
      .map((part) => bare(digitsOf(part)));
  if (typeof value !== "string") return [];
  if (isMoment(value)) return figuresOfMoment(value);
  const digits = digitsOf(value);
  return digits.length >= (/^[\d.]+$/.test(value) ? 1 : TELLING_DIGITS) ? [bare(digits)] : [];
}

/** The text in a value that a model or a plan put together. */
function writtenIn(item: Labelled): string[] {
  const { value, labels } = item;
  if (labels.origin) return [];
  if (!labels.keys && !labels.items) return [asText(value)];
  return [...(isObject(value) ? Object.keys(value) : []), ...partsOf(item).flatMap(writtenIn)];
}

const unescaped = (text: string): string =>
  text.replace(/%(?:25)?([0-7][\da-f])|%[\da-f]{2}/gi, (_all, code = "20") => String.fromCharCode(parseInt(code, 16)));

/** The numbers in a text, however they are grouped, padded or escaped. `joined` is all of its digits in a row. */
function numbersIn(written: string) {
  const text = folded(unescaped(decodeHTML(written)));
  const groups = text.match(/\d+(?:[.,:_'+ -]\d+){0,20}/g) ?? [];
  const spellings = (group: string) => [...group.split(/\D/), group, group.replace(/(\.\d*?)0{1,20}$/, "$1")];
  return { whole: new Set(groups.flatMap(spellings).map((it) => bare(digitsOf(it)))), joined: digitsOf(text) };
}

/** What a text holds of one figure: all of it, or a telling stretch of a long number. */
function heldOf(figure: string, { whole, joined }: ReturnType<typeof numbersIn>): string[] {
  const runs = figure.split(" ");
  const compact = runs.map((run) => run.padStart(2, "0")).join("");
  // A date's year may lack its century.
  const isThere = (run: string) => whole.has(run) || (runs.length === 3 && whole.has(bare(run.slice(2)) || run));
  if (runs.every(isThere) || (runs.length > 1 && whole.has(bare(compact)))) return [figure];
  if (compact.length < RARE_DIGITS) return [];
  if (joined.includes(compact)) return [figure];
  const from = (start: number) => figure.split("").map((_digit, end) => figure.slice(start, end + 1));
  const stretches = runs.length === 1 ? figure.split("").flatMap((_digit, start) => from(start)) : [];
  return stretches.filter((it) => it.length >= TELLING_DIGITS && whole.has(it));
}

/** For each argument, the label of the figures that it holds. */
export function labelsOfFigures(
  args: readonly Labelled[],
  known: readonly Figures[],
  telling = TELLING_DIGITS,
): Label[] {
  const numbers = args.map((arg) => numbersIn(writtenIn(arg).join("\n")));
  const labels = args.map(() => TRUSTED);
  for (const { label, shown } of known) {
    const held = numbers.map((found) => {
      if (!shown || found.joined === "") return [...found.whole];
      const inOrder = shown.join("");
      const isInOrder = inOrder.length >= RARE_DIGITS && found.joined.includes(inOrder);
      return isInOrder ? [inOrder] : shown.flatMap((figure) => heldOf(figure, found));
    });
    if (digitsOf([...new Set(held.flat())].join()).length < telling) continue;
    for (const [at, found] of held.entries()) if (found.length > 0) labels[at] = join(labels[at] ?? TRUSTED, label);
  }
  return labels;
}

/** The positions and keys in the paths of handles, or in a plan's brackets, can be figures too: `links[47]`. */
export function labelsOfPaths(paths: readonly string[], known: readonly Figures[]): Label[] {
  return labelsOfFigures(
    paths.map((path) => labelled(path, TRUSTED)),
    known,
    TELLING_INDEX_DIGITS,
  );
}

/** The label of the figures in a prompt or in a plan's code. The digits in a handle's id are random. */
export function labelOfFiguresIn(written: string, known: readonly Figures[]): Label {
  if (known.length === 0) return TRUSTED;
  const text = written.replace(/\bh_[a-z0-9]{8,64}/g, "");
  const paths = (text.match(/\[[\d\s:"']+\]/g) ?? []).join("");
  return joinAll([...labelsOfFigures([labelled(text, TRUSTED)], known), ...labelsOfPaths([paths], known)]);
}
