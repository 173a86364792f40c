import type { RuleCode } from "../../core/decision.ts";
import { RULE_WORDS } from "../../explain/rule-words.ts";
import type { LoggedLabel } from "../../monitor/types.ts";
import type { Logged } from "./read.ts";

/** Why the gate decided as it did, from the log alone. Backticks mark names. */
export interface Explanation {
  readonly rule: RuleCode;
  readonly why: string;
  /** What would change the decision, the narrowest change first. */
  readonly remedies: readonly string[];
}

export const toolsIn = (...labels: (LoggedLabel | undefined)[]): string[] => [
  ...new Set(labels.flatMap((label) => label?.sources ?? []).map((source) => source.split("#", 1).join(""))),
];

/** A sub-agent's call that is refused before it reaches the gate names its rule as a code. */
export const findingsOf = ({ findings, code = "" }: Logged): NonNullable<Logged["findings"]> =>
  findings ?? (Object.hasOwn(RULE_WORDS, code) ? [{ rule: code as RuleCode }] : []);

/** Each distinct reason for which these entries were asked about or denied. */
export function explainAll(entries: readonly Logged[]): Explanation[] {
  const all = entries.flatMap((entry) =>
    findingsOf(entry).map(({ rule, argument = "an argument" }) => ({
      rule,
      ...RULE_WORDS[rule].forAudit({ entry, tool: `\`${entry.tool}\``, argument, label: entry.args?.[argument] }),
    })),
  );
  return [...new Map(all.map((explanation) => [explanation.why, explanation])).values()];
}
