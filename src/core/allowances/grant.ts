// A grant: more calls like the one that asked.
import type { Finding, Snapshot } from "../decision.ts";
import type { Args } from "../value.ts";
import { findingKey, type Allowance } from "./allowance.ts";

export const GRANT_CALLS = 20;
export const GRANT_MINUTES = 60;

/** The call that asked. `free` are the arguments that may take any value. */
interface Granted {
  readonly tool: string;
  readonly basis?: string | undefined;
  readonly findings: readonly Finding[];
  readonly free?: readonly string[] | undefined;
}

export function grantFor(
  id: string,
  { tool, basis, findings, free = [] }: Granted,
  given: Args,
  digest: Snapshot["digest"],
) {
  const args: Allowance["args"] = Object.fromEntries([
    ...Object.entries(given).map(([name, { value }]) => [name, { digest: digest(value) }] as const),
    ...free.map((name) => [name, {}] as const),
  ]);
  const discloses = findings.flatMap(({ carriers = [] }) => carriers);
  // A disclosure's `argument` is only the first that tells something, and the planner chooses their order.
  const passes = findings.map((it) => (it.carriers ? `${it.rule}:*` : findingKey(it)));
  const grant: Allowance = { id, kind: "grant", tool, basis, args, passes, uses: GRANT_CALLS };
  return discloses.length > 0 ? { ...grant, discloses } : grant;
}
