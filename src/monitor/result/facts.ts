// What a label can tell of a result without showing its text: how the call ended, and what it only repeats.
import type { WrittenLabel } from "../../policy/label-schema.ts";
import type { JsonObject } from "../../core/json/json.ts";
import { join, joinAll, withIntegrity, type Label } from "../../core/label.ts";
import { changedAt, partsAt, type Change } from "../../core/parts.ts";
import { worstOf } from "../../core/result/fields.ts";
import type { OutputLabel } from "../../core/tool-label.ts";
import { joinedWith, labelled, labelOf, objectOf, type Args, type Labelled } from "../../core/value.ts";
import { patternOf } from "../../policy/patterns.ts";
import { firstMatch, textIn } from "./decode.ts";
import type { Facts } from "../types.ts";

/** A page's trailer is told from this much of its end. */
const TRAILER = 1024;

function cutIn({ pattern, argument }: { pattern: string; argument: string }, text: string): Facts {
  const matcher = patternOf(`(?:${pattern})\\z`).matcher(text.slice(-TRAILER));
  const digits = matcher.find() && matcher.groupCount() > 0 ? matcher.group(1) : null;
  // A page can forge its trailer, so the offset is held to what a bounded answer may say.
  return digits !== null && /^\d{1,7}$/.test(digits) ? { cut: { argument, next: Number(digits) } } : {};
}

/** For a result that is not an error. */
export function factsIn({ output: { ok, statuses, cut } = {} }: WrittenLabel, result: JsonObject): Facts {
  const status = firstMatch(statuses, result);
  return {
    ...(ok === true && { ok: "implied" }),
    ...(typeof ok === "string" && firstMatch({ ok }, result) && { ok: "read" }),
    ...(status !== undefined && { status }),
    ...(cut && cutIn(cut, textIn(result))),
  };
}

/**
 * Shows the caller its own words, where the label says that they come back. INVARIANT: nothing is compared. A lone
 * argument takes the place of what the server sent. A list of them can only give back the label that the result would have
 * had without the other arguments.
 */
export function withEchoes(data: Labelled, written: WrittenLabel, output: OutputLabel, args: Args, control: Label) {
  const around = join(control, withIntegrity(worstOf(output), "trusted"));
  const changes = Object.entries(written.output?.echoes ?? {}).flatMap(([path, argument]): Change[] => {
    const sent = partsAt(objectOf(args), `$.${argument}`).map((it) => joinedWith(it, around));
    const [first] = sent;
    if (!first) return [];
    if (!argument.includes("*")) return [{ path, to: () => ({ value: first.value, labels: first.labels }) }];
    const label = join(worstOf(output), joinAll(sent.map((it) => labelOf(it.labels))));
    return [{ path, to: ({ value }) => labelled(value, label) }];
  });
  return changes.length > 0 ? changedAt(data, changes) : data;
}
