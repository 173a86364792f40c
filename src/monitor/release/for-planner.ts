import type { ForPlanner } from "../../core/for-planner.ts";
import type { Json, JsonObject } from "../../core/json/json.ts";

export { fixed, words, type ForPlanner } from "../../core/for-planner.ts";

declare class SetAside {
  protected readonly setAside: never;
}

/** What crosses the client without being for its planner. */
export type Aside = JsonObject & SetAside;

export type Outgoing = ForPlanner | Aside;

/** For text that the client passes to someone else: a form, the frame's content, or a sub-agent's sampling request. */
export const unsafeAside = (content: { readonly [key: string]: Json | undefined }) => content as Aside;
