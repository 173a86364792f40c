import { leavesIn } from "../../core/json/json.ts";
import { digitsOf, isLong, nearest } from "../../core/json/long.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Args } from "../../core/value.ts";

/** Past this a double is written with an exponent, and passes for no id. */
const MAX_IN_DIGITS = 1e21;

const isRounded = (value: unknown): boolean =>
  typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < MAX_IN_DIGITS;

/** Some providers' libraries parse a model's call and write it out again. What that gives is spelled as a double is. */
const looksRounded = (value: unknown): boolean => isLong(value) && String(nearest(value)) === digitsOf(value as string);

/** Refuses a call with a number that has been through a double, and so may be another id than was meant. */
export function checkExact(args: Args, isFromAgent: boolean): void {
  const leaves = Object.values(args).flatMap(({ value }) => leavesIn(value));
  if (!leaves.some((it) => isRounded(it) || (isFromAgent && looksRounded(it)))) return;
  const next = "Write it out in digits with no arithmetic, or pass it as a string.";
  throw new Refusal("BAD_ARGUMENTS", "An integer above 2^53 may have been rounded. The call was not made.", next);
}
