// Text and numbers that no server's reply has touched. Each function takes its caller's word for that, so
// test/doors/imports.test.ts lists the files that may call it.
import type { ForPlanner } from "./for-planner.ts";

const known = <T extends string | number>(it: T) => it as ForPlanner<T>;

/** What the person set up: a name, path or limit in the config or the environment, or a name in the pinned tools. */
export const fromSetup = known;

/** What the caller wrote itself before any handle was expanded, or a place in that, such as a line of its plan. */
export const fromRequest = known;

/** A status or a count that holds no text of a reply: an errno, an exit or HTTP status, the time until a retry. */
export const fromSystem = known;

/** What the person typed or ticked for the planner to read. */
export const fromPerson = known;
