import { asText, isList, isObject, mapValues, parseJson, type Json, type JsonObject } from "./json/json.ts";
import { built, TRUSTED, type Label } from "./label.ts";
import { linksOf } from "./text/own-links.ts";
import { entriesOf } from "./parts.ts";
import { Refusal } from "./refusal.ts";
import {
  isAsItCame,
  labelled,
  labelOf,
  listOf,
  objectOf,
  partOf,
  type Args,
  type Labelled,
  type Span,
} from "./value.ts";
import { words, type Words } from "./for-planner.ts";
import { fromRequest, fromSetup } from "./known-words.ts";

export type Step = string | number | { readonly from: number; readonly to: number | undefined };

/** Finds a stored value by its id. It is also asked for `item`, which stays text unless it answers. */
export type Lookup = (id: string) => Labelled | undefined;

// The path is matched loosely and parsed apart, so that a mistyped one is an error and is not sent on as text.
const HANDLE = /\{\{ *(h_[a-z0-9]{8,64}|item)(?![a-z0-9_])((?:"(?:[^"\\]|\\.){0,500}"|[^{}"]){0,500})\}\}/g;
const STEP = /\.([^.[\]"]+)|\[(\d+)\]|\[(\d*):(\d*)\]|\[("(?:[^"\\]|\\.)*")\]/y;

export const handleFor = (id: string, path = ""): string => `{{${id}${path}}}`;

export function writeStep(step: string | number): string {
  if (typeof step === "number") return `[${step}]`;
  return /^[\w$@-]+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`;
}

const badPath = (handle: string, problem: Words) =>
  new Refusal(
    "BAD_PATH",
    words`${fromRequest(handle)} ${problem}.`,
    'Copy a handle as shown, or extend one by .key, ["key"], [n] or [from:to].',
  );

function parsePath(id: string, path: string): Step[] {
  const steps: Step[] = [];
  for (STEP.lastIndex = 0; STEP.lastIndex < path.length;) {
    const [whole, key, index, from, to, quoted] = STEP.exec(path) ?? [];
    const name = quoted === undefined ? key : parseJson(quoted);
    if (typeof name === "string") steps.push(name);
    else if (index !== undefined) steps.push(Number(index));
    else if (whole !== undefined && from !== undefined)
      steps.push({ from: Number(from), to: to ? Number(to) : undefined });
    else throw badPath(handleFor(id, path), words`has a path that does not parse`);
  }
  return steps;
}

/** One handle on its own, with or without its braces. */
export function parseHandle(text: string): { id: string; steps: Step[] } {
  const written = text.trim().startsWith("{{") ? text.trim() : handleFor(text.trim());
  const [whole, id, path = ""] = [...written.matchAll(HANDLE)][0] ?? [];
  if (whole === written && id !== undefined && id !== "item") return { id, steps: parsePath(id, path.trim()) };
  throw new Refusal("UNKNOWN_HANDLE", "That is not a handle.", "Pass one handle exactly as a result showed it.");
}

function slice(whole: Labelled, from: number, to: number | undefined): Labelled | undefined {
  const { value, labels } = whole;
  if (!isList(value)) return undefined;
  return {
    value: value.slice(from, to),
    first: (whole.first ?? 0) + from,
    labels: { ...labels, ...(labels.items && { items: labels.items.slice(from, to) }) },
  };
}

/** The part of a stored value that a handle names. */
export function follow(id: string, steps: readonly Step[], lookup: Lookup): Labelled {
  let found = lookup(id);
  if (!found) {
    throw new Refusal(
      "UNKNOWN_HANDLE",
      words`${fromRequest(handleFor(id))} is unknown or has expired.`,
      "Repeat the call that gave it, and use the new handle.",
    );
  }
  let path = "";
  for (const step of steps) {
    const isSlice = typeof step === "object";
    path += isSlice ? `[${step.from}:${step.to ?? ""}]` : writeStep(step);
    if (typeof step !== "string") found = entriesOf(found);
    found = isSlice
      ? slice(found, step.from, step.to)
      : (partOf(found, step) ?? (step === "links" ? linksOf(found) : undefined));
    if (!found) throw badPath(handleFor(id, path), words`names nothing in that value`);
  }
  return found;
}

/** The ids that a value's strings mention, each with the paths that follow it, so that they can be loaded before it is expanded. */
export function pathsIn(value: Json, found = new Map<string, string>()): Map<string, string> {
  if (typeof value === "string" && value.includes("{{")) {
    for (const [, id, path] of value.matchAll(HANDLE))
      if (id && id !== "item") found.set(id, `${found.get(id) ?? ""}${path}`);
  } else if (typeof value === "object" && value !== null) {
    for (const part of isList(value) ? value : Object.values(value)) pathsIn(part, found);
  }
  return found;
}

export const handlesIn = (value: Json): Set<string> => new Set(pathsIn(value).keys());

/** Splits text into its own stretches and the values of its handles. INVARIANT: a value is never searched for handles. */
export function fill(text: string, lookup: Lookup): (string | Labelled)[] {
  if (!text.includes("{{")) return [text];
  const pieces: (string | Labelled)[] = [];
  let end = 0;
  for (const { 0: whole, 1: id = "", 2: path = "", index } of text.matchAll(HANDLE)) {
    if (id === "item" && !lookup(id)) continue;
    if (index > end) pieces.push(text.slice(end, index));
    pieces.push(follow(id, parsePath(id, path.trim()), lookup));
    end = index + whole.length;
  }
  if (end < text.length) pieces.push(text.slice(end));
  return pieces;
}

/** The planner's handles as they are written, in the order in which `fill` gives their values. */
export const handlesWritten = (text: string): string[] =>
  [...text.matchAll(HANDLE)].flatMap(([whole, id]) => (id === "item" ? [] : [whole]));

/** A value as it reads inside a longer string. */
export const textOf = (item: Labelled): string => item.text ?? asText(item.value);

/** One string from text and values. `write` gives a value's text. */
export function concat(pieces: readonly (string | Labelled)[], write = textOf): Labelled<string> {
  let value = "";
  const parts: Label[] = [];
  const spans: Span[] = [];
  for (const piece of pieces) {
    const from = value.length;
    value += typeof piece === "string" ? piece : write(piece);
    if (typeof piece === "string") continue;
    const isContainer = typeof piece.value === "object" && piece.value !== null;
    const span: Span = {
      from,
      to: value.length,
      label: labelOf(piece.labels),
      ...(isAsItCame(piece.labels) && { isUnchanged: true }),
      ...(isContainer && { item: piece }),
    };
    parts.push(span.label);
    // The text of a list or an object is itself put together from parts.
    if (isContainer) parts.push(span.label);
    spans.push(span);
  }
  return { value, labels: { label: built(TRUSTED, parts), ...(spans.length > 0 && { spans }) } };
}

/** Replaces the handles in what the planner wrote, once. Their values may add up to `maxLength` characters. */
export function expand(args: JsonObject, lookup: Lookup, maxLength = Infinity): Args {
  let room = maxLength;
  const counted = (item: Labelled): string => {
    const text = textOf(item);
    if ((room -= text.length) >= 0) return text;
    throw new Refusal(
      "TOO_LARGE",
      words`With its handles expanded, the call is over ${fromSetup(maxLength)} bytes.`,
      "Pass a part of the value: a path or a slice.",
    );
  };
  const stored = new Set<Labelled>();
  const withHoles = (whole: Labelled, parts: [string | number, Labelled][]): Labelled => {
    const filled = parts.filter(([, part]) => part.holes ?? stored.has(part));
    if (filled.length === 0) return whole;
    return { ...whole, holes: new Map(filled.map(([step, { text, holes }]) => [step, { text, holes }])) };
  };
  const visit = (value: Json): Labelled => {
    if (isList(value)) {
      const items = value.map(visit);
      return withHoles(listOf(items), [...items.entries()]);
    }
    if (isObject(value)) {
      const parts = mapValues(value, visit);
      return withHoles(objectOf(parts), Object.entries(parts));
    }
    if (typeof value !== "string") return labelled(value, TRUSTED);
    const pieces = fill(value, lookup);
    const [only] = pieces;
    if (pieces.length !== 1 || typeof only !== "object") {
      const text = concat(pieces, counted);
      return text.labels.spans ? { value: text.value, labels: { isPlanners: true, ...text.labels } } : text;
    }
    counted(only);
    stored.add(only);
    return only;
  };
  return mapValues(args, visit);
}
