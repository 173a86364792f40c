import type { Finding, RuleCode } from "../core/decision.ts";
import { Refusal } from "../core/refusal.ts";
import { RULE_WORDS } from "./rule-words.ts";

/** What a rule means, and what would pass it. */
export function explained(rule: RuleCode): string {
  const { forPlanner, instead } = RULE_WORDS[rule];
  return instead ? `${forPlanner} What would pass: ${instead}.` : forPlanner;
}

export const deniedByGate = ({ rule, argument }: Finding): Refusal =>
  new Refusal(rule, `The call was not made. ${explained(rule)}`, "Go on without it, and say what was left undone.", {
    argument,
    rule,
  });

export const deniedByPerson = ({ rule, argument }: Finding, note?: string): Refusal =>
  new Refusal(
    "DENIED",
    `The person did not allow this call (${rule}). ${explained(rule)}`,
    note
      ? `Do not repeat it. The person says: ${note}`
      : "Do not repeat it, or try another way before they agree. Say what was left undone, and ask what they want.",
    { argument, rule },
  );
