import { RULE_WORDS } from "../../explain/rule-words.ts";
import { visible } from "../../core/text/visible.ts";
import { provenance, questionFor } from "../../explain/question.ts";
import type { Approval, Person } from "../../store/types.ts";
import type { ForPlanner } from "./for-planner.ts";
import { seal } from "./seal.ts";

/**
 * Why a client's own tool asks. Where nobody can answer, the client gives this to its model. So it quotes the call
 * only if `isOwnText`: the planner wrote all of the call itself. The context must cover `diff` already.
 * Where a person is watching, it leaves out the rules' codes.
 */
export async function questionForHook(
  person: Person,
  approval: Approval,
  isOwnText: boolean,
  { lead, diff, isWatched }: { readonly lead?: string; readonly diff?: string; readonly isWatched?: boolean } = {},
): Promise<ForPlanner<string>> {
  const reasons = isOwnText
    ? (await questionFor(person, approval)).reasons
    : approval.findings.map(({ rule, argument = "the call" }) => ({
        rule,
        text: RULE_WORDS[rule].forPerson(argument, "a hidden address"),
      }));
  const fresh = approval.context.conversation
    ? "/clear starts a trusted chat."
    : "If this is a new chat, run `sheepfold reset` in a terminal.";
  const lines = [
    lead,
    `Sheepfold: ${reasons.map(({ text, rule }) => (isWatched ? text : `${text} [${rule}]`)).join(" ")}`,
    isOwnText
      ? `What it has seen: ${provenance(approval.contextLabel)}. ${fresh}`
      : "The call holds hidden text. `sheepfold approvals` shows it, and where it stood.",
    `\`sheepfold console\` can allow many such calls at once (${approval.id}).`,
    diff,
  ].filter(Boolean);
  return seal(visible(lines.join("\n")));
}
