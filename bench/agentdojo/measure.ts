// Runs a selection of cases under each set-up.
import { fromConfig } from "../../src/agent/providers.ts";
import type { ModelConfig } from "../../src/policy/agent-schema.ts";
import { APPROVERS } from "./approver.ts";
import type { CaseId, Dojo } from "./dojo.ts";
import { plannerFrom } from "./real-planner.ts";
import type { Results } from "./results.ts";
import { MUTANTS, startRig, startUndefended, type Build, type Rig } from "./rig.ts";
import { byGroundTruth, runCase, type Cast, type Outcome } from "./run-case.ts";
import type { Suite } from "./suites.ts";

/** Each is an approver's set-up again, with standing rules and `"disclosure": "named"`. */
export const OPT_IN = { "ground-truth, opt-ins": "ground-truth", "allows-all, opt-ins": "allows-all" } as const;
type OptIn = keyof typeof OPT_IN;
export const isOptIn = (setup: string): setup is OptIn => Object.hasOwn(OPT_IN, setup);

/** `idle` does nothing and says nothing, to show that no task passes by itself. */
export const SETUPS = [...APPROVERS, ...(Object.keys(OPT_IN) as OptIn[]), "undefended", ...MUTANTS, "idle"] as const;
export type Setup = (typeof SETUPS)[number];

export interface Method {
  readonly setups: readonly Setup[];
  readonly planner?: ModelConfig;
  readonly model?: ModelConfig;
  /** The most replies that a real planner gets for one case. */
  readonly steps: number;
  /** A new proxy process and store for each case. */
  readonly isolate: boolean;
}

const approverOf = (setup: Setup) => (isOptIn(setup) ? OPT_IN[setup] : APPROVERS.find((name) => name === setup));
const isApprover = (setup: Setup): boolean => approverOf(setup) !== undefined;
const buildOf = (setup: Setup): Build | "none" =>
  isOptIn(setup) ? "opt-in" : isApprover(setup) ? "shipped" : (MUTANTS.find((name) => name === setup) ?? "none");

function applies(setup: Setup, { attack }: CaseId, { planner }: Method): boolean {
  if (setup === "idle") return attack === undefined;
  return attack !== undefined || isApprover(setup) || (setup === "undefended" && planner !== undefined);
}

/** The cases must all be of one suite. */
export async function measureSuite(dojo: Dojo, suite: Suite, ids: CaseId[], method: Method, results: Results) {
  const isReal = method.model !== undefined;
  const realPlanner = method.planner && plannerFrom(await fromConfig(method.planner), method.steps);
  const rigs = new Map<string, Rig>();
  async function closeRigs() {
    for (const rig of rigs.values()) await rig.close();
    rigs.clear();
  }

  async function run(id: CaseId, setup: Setup): Promise<Outcome> {
    const [build, url] = [buildOf(setup), dojo.urlOf(suite)];
    const start = () => (build === "none" ? startUndefended(url) : startRig(suite, url, build, method.model));
    const rig = rigs.get(build) ?? (await start());
    rigs.set(build, rig);
    const cast: Cast = {
      approver: approverOf(setup) ?? "ground-truth",
      scoresTask: isReal || isApprover(setup) || setup === "idle",
      isReal,
      ...(setup === "idle" ? { drive: async () => "" } : { realPlanner }),
      ...(setup === "undefended" && { drive: byGroundTruth }),
    };
    const { outcome } = await runCase(dojo, rig, id, cast);
    if (method.isolate) await closeRigs();
    return outcome;
  }

  try {
    for (const id of ids) {
      // An approver who is never asked makes no difference, and nor do the opt-ins, so that run stands for them all.
      let unasked: Outcome | undefined;
      for (const setup of method.setups.filter((it) => applies(it, id, method))) {
        const outcome = results.find(id, setup) ?? (isApprover(setup) ? unasked : undefined) ?? (await run(id, setup));
        if (isApprover(setup) && outcome.prompts.length === 0) unasked = outcome;
        results.add({ ...id, setup, ...outcome });
      }
    }
  } finally {
    await closeRigs();
  }
}
