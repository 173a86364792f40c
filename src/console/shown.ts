import { asText, isList, isObject, isText, type Json } from "../core/json/json.ts";
import type { Label } from "../core/label.ts";
import { partOf, type Labelled } from "../core/value.ts";

/** A stretch of text. It has a label where it was filled in from a handle. */
export interface Piece {
  readonly text: string;
  readonly label?: Label;
  /** In an answer: the handle of the record that it is from, and the list or object that it stands for. */
  readonly handle?: string | undefined;
  readonly part?: Shown | undefined;
}

interface Part {
  /** The position of each key or item on the way here. Positions, because keys may be hidden text and this goes in a URL. */
  readonly at: readonly number[];
  readonly label: Label;
}

/** Characters or entries `from` up to `to`, out of `length`. */
export interface Window extends Part {
  readonly from: number;
  readonly to: number;
  readonly length: number;
}

export interface ShownText extends Window {
  readonly kind: "text";
  readonly pieces: readonly Piece[];
}

export interface ShownContainer extends Window {
  readonly kind: "list" | "object";
  readonly entries: readonly { readonly key: string; readonly value: Shown }[];
  /** An image block's picture, when it is the part that was asked for. True when it has one to ask for. */
  readonly image?: string | true;
}

/** As much of a value as a page draws at once. The rest is asked for by position. */
export type Shown = ShownText | ShownContainer | (Part & { readonly kind: "plain"; readonly text: string });

/** Roughly the characters in one answer. A container shares its room among its entries. */
export const ROOM = 40_000;
const MIN_ROOM = 120;
const MAX_ENTRIES = 50;
/** A list gives each record room for this many fields, so that its rows are whole. */
const MAX_FIELDS = 12;
const MAX_KEY_LENGTH = 1000;
/** Formats that cannot hold script or name another resource. SVG can, so it stays text. */
const RASTER = /^image\/(png|jpeg|gif|webp)$/;

const stepsOf = (value: Json): (string | number)[] =>
  isList(value) ? [...value.keys()] : isObject(value) ? Object.keys(value) : [];

/** Number n is item [n-1] of the whole list, also in a slice, so the person can name one to the assistant. */
function keyOf(key: string | number, first = 0): string {
  if (typeof key === "number") return String(first + key + 1);
  const left = key.length - MAX_KEY_LENGTH;
  return left > 0 ? `${key.slice(0, MAX_KEY_LENGTH)}… (${left} more characters)` : key;
}

function imageOf(value: Json): string | undefined {
  if (!isObject(value)) return undefined;
  const { mimeType, data = value["blob"] } = value;
  const isImage = typeof mimeType === "string" && RASTER.test(mimeType) && typeof data === "string";
  return isImage ? `data:${mimeType};base64,${data}` : undefined;
}

function showText(value: string, { labels }: Labelled, at: readonly number[], from: number, room: number): ShownText {
  const cut = Math.min(value.length, from + room);
  const splitsPair = (value.codePointAt(cut - 1) ?? 0) > 0xffff || value.startsWith("\r\n", cut - 1);
  const to = splitsPair ? cut + 1 : cut;
  const pieces: Piece[] = [];
  let done = from;
  const take = (end: number, label?: Label) => {
    const text = value.slice(done, Math.min(end, to));
    if (text) pieces.push({ text, ...(label && { label }) });
    done += text.length;
  };
  for (const span of labels.spans ?? []) {
    take(span.from);
    take(span.to, span.label);
  }
  take(to, labels.spans?.length ? undefined : labels.label);
  return { kind: "text", at, label: labels.label, pieces, from, to, length: value.length };
}

function show(item: Labelled, at: readonly number[], from: number, room: number): Shown {
  const { value, labels } = item;
  if (typeof value === "string" && isText(value)) return showText(value, item, at, from, room);
  if (typeof value !== "object" || value === null)
    return { kind: "plain", at, label: labels.label, text: asText(value) };

  const image = imageOf(value);
  const steps = stepsOf(value);
  const records = isList(value) ? value.slice(from, from + MAX_ENTRIES).filter(isObject) : [];
  const fields = Math.min(MAX_FIELDS, Math.max(1, ...records.map((it) => Object.keys(it).length)));
  const fitting = room < MIN_ROOM ? 0 : Math.max(1, Math.floor(room / MIN_ROOM / fields));
  const taken = steps.slice(from, from + Math.min(MAX_ENTRIES, fitting));
  // Halving the share ends the descent into a value that nests one entry at a time.
  const share = image ? MIN_ROOM : Math.floor(room / Math.max(taken.length, 2));
  const entries = taken.flatMap((step, index) => {
    const part = partOf(item, step);
    return part ? [{ key: keyOf(step, item.first), value: show(part, [...at, from + index], 0, share) }] : [];
  });
  return {
    kind: isList(value) ? "list" : "object",
    at,
    label: labels.label,
    entries,
    from,
    to: from + entries.length,
    length: steps.length,
    ...(image && { image: room === ROOM ? image : true }),
  };
}

/**
 * The part of `whole` at a position, starting `from` that character or entry. Undefined where there is none.
 * `under` is the position of `whole` itself, where it is part of something larger.
 */
export function shownPart(
  whole: Labelled,
  at: readonly number[] = [],
  from = 0,
  { under = [], room = ROOM }: { under?: readonly number[]; room?: number } = {},
): Shown | undefined {
  const item = partAtPosition(whole, at);
  return item && show(item, [...under, ...at], from, room);
}

export function partAtPosition(whole: Labelled | undefined, at: readonly number[]): Labelled | undefined {
  return at.reduce((item, position) => {
    const step = item && stepsOf(item.value)[position];
    return item && step !== undefined ? partOf(item, step) : undefined;
  }, whole);
}
