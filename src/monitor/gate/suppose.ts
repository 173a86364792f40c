// What `decide` would say about a call if the person allowed more. Nothing is spent or sent.
import type { Allowance } from "../../core/allowances/allowance.ts";
import { decide } from "../../core/decide.ts";
import type { Snapshot } from "../../core/decision.ts";
import type { Loaded } from "./snapshot.ts";

export interface Supposed extends Partial<Pick<Snapshot, "insiders" | "standingRules" | "paid" | "context">> {
  readonly allowances?: readonly Allowance[];
  readonly sources?: readonly string[];
}

/** Whether the call would pass if this held too, whatever has been asked about it. */
export function passesWith(
  { snapshot, call }: Pick<Loaded, "snapshot" | "call">,
  { allowances = [], sources = [], ...rest }: Supposed,
): boolean {
  const lasting = { epoch: snapshot.epoch, until: Infinity };
  const chat = {
    questions: [],
    allowances: [...snapshot.chat.allowances, ...allowances.map((it) => ({ ...it, ...lasting }))],
    endorsements: [...snapshot.chat.endorsements, ...sources.map((source) => ({ source, ...lasting }))],
  };
  return decide({ ...snapshot, ...rest, chat }, call).verdict === "allow";
}
