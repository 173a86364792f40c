import type { Records } from "../../store/backend.ts";
import { healthOf } from "../../store/servers/health.ts";
import type { UpstreamState } from "../../monitor/upstream-types.ts";
import { note, type Check } from "./report.ts";

const LINES = 12;

/** What each server that is down last printed. It may hold a secret or an outsider's text, so only a person gets it. */
export async function lastWords(
  records: Records,
  config: string,
  states: readonly UpstreamState[],
  isForPerson: boolean,
) {
  const checks: Check[] = [];
  for (const { name } of states.filter(({ status }) => status !== "up")) {
    const output = (await healthOf(records, config, name))?.unsafeOutput.trim();
    if (!output) continue;
    const lines = output.split(/\r?\n/).slice(-LINES);
    checks.push(
      isForPerson
        ? note([`${name} last printed:`, ...lines].join("\n        | "))
        : note(`${name} printed something. Run \`sheepfold doctor\` in a terminal to read it.`),
    );
  }
  return checks;
}
