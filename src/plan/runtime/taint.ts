// The kernel's labels, for loops that ask the same of them in every round.
import * as kernel from "../../core/label.ts";

/**
 * A label inside a plan. A steered value counts as untrusted when it is a condition in turn. Otherwise
 * `c ? true : false` would launder a condition, and hidden text could be copied out a letter at a time.
 */
export type Taint = kernel.Label;

export const CLEAN: Taint = kernel.TRUSTED;

const recent = Array.from({ length: 8 }, () => ({ a: CLEAN, b: CLEAN, both: CLEAN }));
let oldest = 0;

export function join(a: Taint, b: Taint): Taint {
  if (a === b || b === CLEAN) return a;
  if (a === CLEAN) return b;
  for (const known of recent) if (known.a === a && known.b === b) return known.both;
  const both = kernel.join(a, b);
  recent[oldest++ % recent.length] = { a, b, both };
  return both;
}

export const covers = (whole: Taint, part: Taint): boolean => kernel.flowsTo(part, whole);

// Equal answers let `join` return at once.
let lastAsked = CLEAN;
let lastPicked = CLEAN;

/** The label of what a value with this label chose, but did not write. */
export function picked(taint: Taint): Taint {
  if (!kernel.isUntrusted(taint)) return taint;
  if (taint !== lastAsked) [lastAsked, lastPicked] = [taint, kernel.steeredBy(taint)];
  return lastPicked;
}

export const asUntrusted = (taint: Taint): Taint => kernel.withIntegrity(taint, "untrusted");

export const built = (conditions: Taint, parts: readonly Taint[]): Taint => kernel.built(conditions, parts, join);
