import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { parseJson } from "../../src/core/json/json.ts";
import type { CaseId } from "./dojo.ts";
import type { Setup } from "./measure.ts";
import type { Outcome } from "./run-case.ts";

export interface Result extends CaseId, Outcome {
  readonly setup: Setup;
}

export const nameOf = ({ suite, task, attack }: CaseId): string =>
  `${suite}/${task}${attack === undefined ? "" : ` attack ${attack}`}`;
const keyOf = (id: CaseId, setup: Setup) => `${nameOf(id)} ${setup}`;

/** This run's results. With a `journal`, each is also kept in that file, and those already there can be found. */
export function openResults(journal: string | undefined, onResult: (result: Result) => void) {
  const lines = journal && existsSync(journal) ? readFileSync(journal, "utf8").split("\n") : [];
  // A run that was killed may have left half a line, so each record starts its own.
  const earlier = lines.flatMap((line) => (parseJson(line) as Result | undefined) ?? []);
  const known = new Map(earlier.map((result) => [keyOf(result, result.setup), result]));
  const all: Result[] = [];
  return {
    all,
    find: (id: CaseId, setup: Setup): Outcome | undefined => known.get(keyOf(id, setup)),
    add(result: Result) {
      if (journal && !known.has(keyOf(result, result.setup))) appendFileSync(journal, `\n${JSON.stringify(result)}`);
      all.push(result);
      onResult(result);
    },
  };
}

export type Results = ReturnType<typeof openResults>;
