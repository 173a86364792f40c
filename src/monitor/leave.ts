// What the person has allowed in advance: a committed job, and their standing rules.
import type { Config } from "../policy/schema.ts";
import type { Call, Finding } from "../core/decision.ts";
import { pickedPayment } from "../core/rules/payment.ts";
import { spendStanding } from "./standing.ts";
import type { Scope } from "./types.ts";

/** A disclosure names whichever private argument comes first, so it is covered as a whole. */
export const coverKey = ({ rule, argument }: Finding): string =>
  rule === "PRIVATE_DISCLOSURE" ? rule : `${rule}:${argument ?? ""}`;

interface Leave {
  /** Those that still ask. */
  readonly findings: readonly Finding[];
  /** For the audit log. */
  readonly permit?: string;
  /** To be called if the call does not go on after all. */
  readonly giveBack?: () => unknown;
}

/** For a call that asks. INVARIANT: one leave covers all of its findings, or the person is shown them all. */
export async function seekLeave(
  config: Config,
  scope: Scope,
  tool: string,
  call: Call,
  findings: readonly Finding[],
): Promise<Leave> {
  if (findings.every((it) => scope.covered?.includes(coverKey(it)))) return { findings: [], permit: "job" };
  const payment = pickedPayment(call, findings);
  const giveBack = payment && (await spendStanding(config, scope.turn.person, tool, payment, scope.dry !== undefined));
  return giveBack ? { findings: [], permit: "standing_rule", giveBack } : { findings };
}
