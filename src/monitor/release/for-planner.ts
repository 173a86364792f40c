// The types that the wire accepts. Their members are not public, so a spread or a changed copy loses them.
import type { Json, JsonObject } from "../../core/json/json.ts";

declare class Released {
  protected readonly released: never;
}
declare class SetAside {
  protected readonly setAside: never;
}

/** What the planner may read. Only this folder makes one, apart from `fixed` and `words`. */
export type ForPlanner<T = JsonObject> = T & Released;

/** What crosses the client without being for its planner. */
export type Aside = JsonObject & SetAside;

export type Outgoing = ForPlanner | Aside;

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

/** The same for a sentence, as a template's tag. */
export const words = (texts: TemplateStringsArray, ...parts: ForPlanner<string | number>[]) =>
  String.raw({ raw: texts }, ...parts) as ForPlanner<string>;

/** For text that the client passes to someone else: a form, the frame's content, or a sub-agent's sampling request. */
export const unsafeAside = (content: { readonly [key: string]: Json | undefined }) => content as Aside;
