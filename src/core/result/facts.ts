// What a label can tell of a result without showing its text: how the call ended, and what it only repeats.
import type { JsonObject } from "../json/json.ts";
import { join, joinAll, withIntegrity, type Label } from "../label.ts";
import { changedAt, partsAt, type Change } from "../parts.ts";
import { patternOf } from "../text/patterns.ts";
import type { OutputLabel } from "../tool-label.ts";
import { joinedWith, labelled, labelOf, objectOf, type Labelled } from "../value.ts";
import { firstMatch, textIn } from "./decode.ts";
import { worstOf } from "./fields.ts";
import type { ReplyRules } from "./rules.ts";
import type { Facts, SentCall } from "./types.ts";

/** A trailer is told from this much of a text's end, and a hash from this much of its start. */
const EDGE = 1024;

function cutIn({ pattern, argument }: { pattern: string; argument: string }, text: string): Facts {
  const matcher = patternOf(`(?:${pattern})\\z`).matcher(text.slice(-EDGE));
  const digits = matcher.find() && matcher.groupCount() > 0 ? matcher.group(1) : null;
  // A page can forge its trailer, so the offset is held to what a bounded answer may say.
  return digits !== null && /^\d{1,7}$/.test(digits) ? { cut: { argument, next: Number(digits) } } : {};
}

function shaIn(pattern: string, text: string): Facts {
  const matcher = patternOf(pattern).matcher(text.slice(0, EDGE));
  const sha = matcher.lookingAt() && matcher.groupCount() > 0 ? matcher.group(1) : null;
  return sha !== null && /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(sha) ? { sha } : {};
}

/** For a result that is not an error. */
export function factsIn({ ok, statuses, cut, sha }: ReplyRules, result: JsonObject): Facts {
  const status = firstMatch(statuses, result);
  return {
    ...(ok === true && { ok: "implied" }),
    ...(typeof ok === "string" && firstMatch({ ok }, result) && { ok: "read" }),
    ...(status !== undefined && { status }),
    ...(cut && cutIn(cut, textIn(result))),
    ...(sha !== undefined && shaIn(sha, textIn(result))),
  };
}

/**
 * Shows the caller its own words, where the label says that they come back. INVARIANT: nothing is compared. A lone
 * argument takes the place of what the server sent. A list of them can only give back the label that the result would have
 * had without the other arguments.
 */
export function withEchoes(data: Labelled, { rules, args, control }: SentCall, output: OutputLabel, onFreeText: Label) {
  const around = join(control, withIntegrity(worstOf(output), "trusted"));
  const changes = Object.entries(rules.echoes ?? {}).flatMap(([path, argument]): Change[] => {
    const sent = partsAt(objectOf(args), `$.${argument}`).map((it) => joinedWith(it, around));
    const [first] = sent;
    if (!first) return [];
    if (!argument.includes("*")) return [{ path, to: () => ({ value: first.value, labels: first.labels }) }];
    const label = joinAll([worstOf(output), onFreeText, ...sent.map((it) => labelOf(it.labels))]);
    return [{ path, to: ({ value }) => labelled(value, label) }];
  });
  return changes.length > 0 ? changedAt(data, changes) : data;
}
