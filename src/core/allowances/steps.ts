// The planner's own allowances: the steps that it committed to before it read untrusted text.
import type { Lasting } from "../chat-state.ts";
import type { Call, Judged, Snapshot } from "../decision.ts";
import { own, type JsonObject } from "../json/json.ts";
import { meets, type Allowance, type CommittedStep } from "./allowance.ts";

export type Step = Allowance & Lasting & { readonly step: CommittedStep };

export const isStep = (it: Allowance & Lasting): it is Step => it.step !== undefined && it.uses === 1;

/** A step's `args` name its free arguments. The others are fixed. */
export const fixedOf = (written: JsonObject, free: Allowance["args"]): JsonObject =>
  Object.fromEntries(Object.entries(written).filter(([name]) => !Object.hasOwn(free, name)));

/** The steps that a call would use up, ending with the one that it is. Only steps that change nothing are passed over. */
export function stepsTaken(
  steps: readonly Step[],
  { name, written, caller }: Call,
  digest: Snapshot["digest"],
): Step[] {
  if (!written || caller !== "planner") return [];
  for (const [at, { tool, args, step }] of steps.entries()) {
    if (tool === name && digest(fixedOf(written, args)) === step.digest) return steps.slice(0, at + 1);
    if (!step.onlyReads) break;
  }
  return [];
}

/** What a call gains by being this step: its old control for what was fixed, and a pick for what is inside its bound. */
export function gainedBy({ args, step }: Step, call: Call, snapshot: Snapshot): Judged["committed"] {
  const bounded = Object.entries(args).filter(([, { within }]) => within !== undefined);
  return {
    context: step.context,
    fixed: Object.keys(fixedOf(call.written ?? {}, args)),
    free: Object.keys(args),
    inside: bounded.filter(([name, bound]) => meets(bound, name, own(call.args, name), snapshot)).map(([name]) => name),
  };
}
