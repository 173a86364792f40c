// What a view says about the parts that it hides. The monitor puts it into words.
import { isList, isObject, type Json, type JsonObject } from "./json/json.ts";
import type { Label } from "./label.ts";

/** A part that a view gives as a handle. */
export interface Hidden {
  readonly handle: string;
  readonly value: Json;
  readonly label: Label;
}

export type Note =
  /** A text of over `length` characters, or an object with `length` entries. */
  | { readonly kind: "size" | "entries"; readonly handle: string; readonly length: number }
  /** A number that the planner may have expected to see. */
  | { readonly kind: "number"; readonly handle: string };

/** A size raises the context, and that of a short text is not worth it. */
const SHORT = 1000;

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

interface Occasion {
  readonly isAskedFor: boolean;
  readonly isFromServer: boolean;
  /** The view hides nothing else. */
  readonly isAlone: boolean;
}

export function noteOn(
  { handle, value, label }: Hidden,
  { isAskedFor, isFromServer, isAlone }: Occasion,
): Note | undefined {
  if (typeof value === "string" && value.length >= SHORT)
    return { kind: "size", handle, length: roughly(value.length) };
  if (typeof value === "number" && !isFromServer && (!isAskedFor || label.byAgent)) return { kind: "number", handle };
  const hasEntries = isObject(value) && (isKeyedByNames(value) || (isAskedFor && isAlone));
  return hasEntries ? { kind: "entries", handle, length: Object.keys(value).length } : undefined;
}
