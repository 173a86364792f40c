// The type that the wire and a refusal accept. Its member is not public, so a spread or a changed copy loses it.
import type { JsonObject } from "./json/json.ts";

declare class Released {
  protected readonly released: never;
}

/** What the planner may read. Only monitor/release/ and known-words.ts make one out of free text. */
export type ForPlanner<T = JsonObject> = T & Released;

/** Includes `false` if `T` holds anything but literals of the source and what has been released. */
type IsFixed<T> = [T] extends [never]
  ? true
  : T extends Released | boolean | null | undefined
    ? true
    : T extends string | number
      ? {} extends Record<T, true>
        ? false
        : true
      : T extends readonly (infer Item)[]
        ? IsFixed<Item>
        : string extends keyof T
          ? false
          : unknown extends T
            ? false
            : IsFixed<T[keyof T]>;

/** Puts the proxy's own words round what has been released. */
export const fixed = <const T>(parts: T, ..._nothingElse: false extends IsFixed<T> ? [never] : []) =>
  parts as ForPlanner<T extends string | number ? T : JsonObject>;

/** A literal of the source, or something released. */
export type Fixed<T> = T & (false extends IsFixed<T> ? never : unknown);

/** Text that the planner may read. */
export type Words = ForPlanner<string>;

/** The same as `fixed` for a sentence, as a template's tag. */
export const words = <const Parts extends readonly (string | number)[]>(
  texts: TemplateStringsArray,
  ...parts: Fixed<Parts>
) => String.raw({ raw: texts }, ...parts) as Words;

/** The items, with commas between them. */
export const wordList = <const T extends string | number>(items: readonly Fixed<T>[]) => items.join(", ") as Words;
