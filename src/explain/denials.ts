import type { Finding, RuleCode } from "../core/decision.ts";
import { Refusal } from "../core/refusal.ts";
import { words, type Words } from "../core/for-planner.ts";
import { fromPerson, fromRequest } from "../core/known-words.ts";
import { RULE_WORDS } from "./rule-words.ts";

/** What a rule means, and what would pass it. */
export function explained(rule: RuleCode): Words {
  const { forPlanner, instead } = RULE_WORDS[rule];
  return instead ? words`${forPlanner} What would pass: ${instead}.` : forPlanner;
}

const named = (argument: string | undefined) => (argument === undefined ? undefined : fromRequest(argument));

export const deniedByGate = ({ rule, argument }: Finding): Refusal =>
  new Refusal(
    rule,
    words`The call was not made. ${explained(rule)}`,
    "Go on without it, and say what was left undone.",
    {
      argument: named(argument),
      rule,
    },
  );

export const deniedByPerson = ({ rule, argument }: Finding, note?: string): Refusal =>
  new Refusal(
    "DENIED",
    words`The person did not allow this call (${rule}). ${explained(rule)}`,
    note
      ? words`Do not repeat it. The person says: ${fromPerson(note)}`
      : "Do not repeat it, or try another way before they agree. Say what was left undone, and ask what they want.",
    { argument: named(argument), rule },
  );
