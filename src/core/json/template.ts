import { isList, type Json } from "./json.ts";
import { selectAll } from "./jsonpath.ts";

const SLOT = /\{([^{}]+)\}/g;
/** Lists in several slots multiply. */
const MAX_FILLINGS = 10_000;

export const isTemplate = (text: string): boolean => text.includes("{");

export const slotsIn = (template: string): string[] => [...template.matchAll(SLOT)].map(([, name = ""]) => name);

/** The argument that a name such as `to` or `to[*].email` starts at. */
export const argumentOf = (name: string): string => name.split(/[.[]/, 1)[0] ?? name;

/** What a name selects: `$.a.b` in the item, `a.b` in the arguments. Lists are spread, and blanks dropped. */
export function valuesAt(name: string, args: Json, item: Json = null): Json[] {
  return (name.startsWith("$") ? selectAll(item, name) : selectAll(args, `$.${name}`))
    .flatMap((value) => (isList(value) ? value : [value]))
    .filter((value) => value !== null && value !== "");
}

/** Every way to fill a template. Undefined if a slot has no value, or one that is not a string or a number. */
export function fillings(template: string, valuesOf: (name: string) => readonly Json[]): string[] | undefined {
  let filled = [""];
  // Splitting on a pattern with one group leaves the slots at the odd places.
  for (const [index, piece] of template.split(SLOT).entries()) {
    const values = index % 2 === 0 ? [piece] : valuesOf(piece);
    const texts = values.filter((value) => typeof value === "string" || typeof value === "number");
    if (texts.length === 0 || texts.length < values.length || filled.length * texts.length > MAX_FILLINGS)
      return undefined;
    filled = filled.flatMap((start) => texts.map((text) => start + String(text)));
  }
  return filled;
}
