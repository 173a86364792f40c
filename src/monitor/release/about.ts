// What a view says about the data that it hides. Each note has the label of what it was worked out from.
import { isList, isObject, type Json, type JsonObject } from "../../core/json/json.ts";
import { isUntrusted, join, pickedBy, TRUSTED, type Label } from "../../core/label.ts";
import { labelOf } from "../../core/value.ts";
import { mayShow, type Hidden } from "../../core/view.ts";
import type { LabelledResult } from "../types.ts";

/** A size raises the context, and that of a short text is not worth it. */
const SHORT = 1000;

const LONG_NUMBER =
  "A number is hidden if it has over 7 significant digits, if it is one of over 64 values in an answer, or if it was " +
  "taken from hidden text. The handle works as an argument and in `show`. To see it, ask for it rounded.";
const MARK =
  "A mark is why some of this is hidden: untrusted text was written here earlier. The person can read that text and " +
  "clear the mark, in the console or with `sheepfold marks`.";

export interface Notes {
  readonly notes: JsonObject;
  /** The context must be raised by this before the notes go out. */
  readonly label: Label;
}

/** Gathers notes. INVARIANT: each counts as a bounded answer about its data, and is left out where one would be hidden. */
function makeNotes(hidePrivate: boolean) {
  let label = TRUSTED;
  return {
    admits(this: void, about: Label): boolean {
      if (!mayShow(pickedBy(about), hidePrivate)) return false;
      label = join(label, pickedBy(about));
      return true;
    },
    done: (notes: JsonObject): Notes => ({ notes, label }),
  };
}

/** Rounded down to 1, 2 or 5 of a power of ten. */
function roughly(length: number): number {
  const unit = 10 ** (String(length).length - 1);
  return unit * ([5, 2].find((it) => it * unit <= length) ?? 1);
}

/** A record mixes text with other things. A table by name has several entries of one kind. */
function isKeyedByNames(object: JsonObject): boolean {
  const kinds = Object.values(object).map((it) => (isList(it) ? "list" : it === null ? "null" : typeof it));
  return kinds.length > 1 && kinds.every((kind) => kind === kinds[0]) && kinds[0] !== "string";
}

export interface Wanted {
  readonly hidePrivate: boolean;
  readonly items: number;
  /** The planner asked about this very value. */
  readonly isAskedFor: boolean;
  readonly isFromServer: boolean;
}

export function aboutHidden(hidden: readonly Hidden[], { hidePrivate, items, isAskedFor, isFromServer }: Wanted) {
  const { admits, done } = makeNotes(hidePrivate);
  const notes: Record<string, Record<string, Json>> = {};
  function note(kind: "sizes" | "why" | "entries", { handle, label }: Hidden, said: Json): void {
    // With a prototype, V8 would make a new class for each handle.
    if (admits(label)) (notes[kind] ??= Object.create(null) as Record<string, Json>)[handle] = said;
  }
  for (const it of hidden.slice(0, items)) {
    const { value, label, handle } = it;
    if (typeof value === "string" && value.length >= SHORT)
      note("sizes", it, `over ${roughly(value.length)} characters`);
    if (typeof value === "number" && !isFromServer && (!isAskedFor || label.byAgent)) note("why", it, LONG_NUMBER);
    if (isObject(value) && (isKeyedByNames(value) || (isAskedFor && hidden.length === 1))) {
      const { length } = Object.keys(value);
      note("entries", it, { length, next: `${handle.slice(0, -"}}".length)}[0:${length}]}}` });
    }
  }
  return done(notes);
}

/** The planner caused every mark, or another chat of the same person did. Its resource is not named: that may be hidden text. */
export const aboutMark = (mark: Label | undefined, hidden: readonly Hidden[]): JsonObject =>
  mark && isUntrusted(mark) && hidden.length > 0 ? { marked: MARK } : {};

export function aboutResult({ facts = {}, data }: LabelledResult, hidePrivate: boolean): Notes {
  const { admits, done } = makeNotes(hidePrivate);
  const { ok, status, cut } = facts;
  const mayTell = (ok === "read" || status !== undefined || cut !== undefined) && admits(labelOf(data.labels));
  return done({
    ...((ok === "implied" || (ok && mayTell)) && { ok: true }),
    ...(mayTell && status !== undefined && { status }),
    ...(mayTell &&
      cut && { cut: { ...cut, message: `The text was cut. Repeat the call with ${cut.argument} ${cut.next}.` } }),
  });
}
