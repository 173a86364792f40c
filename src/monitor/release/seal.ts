import type { ForPlanner } from "./for-planner.ts";

/** INVARIANT: no file outside this folder imports this. */
export const seal = <T>(value: T) => value as ForPlanner<T>;
