import { RE2JS } from "re2js";

/** Patterns come only from labels, so there are few. */
const compiled = new Map<string, RE2JS>();
export const patternOf = (source: string): RE2JS =>
  compiled.get(source) ?? (compiled.set(source, RE2JS.compile(source)).get(source) as RE2JS);
