import { isList, type JsonObject } from "../core/json/json.ts";
import { TRUSTED } from "../core/label.ts";
import { asRefusal } from "../core/refusal.ts";
import { labelOf, type Args, type Labelled } from "../core/value.ts";
import type { Outcome, OwnTool, Scope, Turn } from "../monitor/types.ts";
import { accounted, tooLong } from "../monitor/release/account.ts";
import { makeAccount, type Account } from "./account.ts";
import { QUERY_LLM, QUERY_LLM_STRUCTURED } from "./definitions.ts";
import { TooLong } from "./failures.ts";
import type { AgentParts, makeQueries } from "./query.ts";
import { jobFromPlan, jobFromPlanner, type Job } from "./request.ts";

export type { SdkModel } from "./model.ts";

export interface Agent {
  readonly tools: readonly OwnTool[];
  /** A query from a plan. Never throws, and is pending only before any model has been called. */
  query(scope: Scope, request: { readonly tool: string; readonly args: Args }): Promise<Outcome<Labelled>>;
  /** A fresh call that sees the instruction and the data, and nothing else. Never throws. */
  reply(
    turn: Turn,
    request: { readonly tool: string; readonly instruction: string; readonly data: Labelled },
  ): Promise<Outcome<Labelled<string>>>;
}

const refused = (error: unknown) => ({ status: "refused", refusal: asRefusal(error) }) as const;

export function makeAgent(parts: AgentParts): Agent {
  const { monitor, release } = parts;
  let loading: Promise<ReturnType<typeof makeQueries>> | undefined;
  const load = () => (loading ??= import("./query.ts").then((module) => module.makeQueries(parts)));

  async function run(scope: Scope, job: Job, account: Account = makeAccount()): Promise<Outcome<Labelled>> {
    const planner = scope.context ?? (await scope.turn.person.contexts.get(scope.turn.context)).label;
    return (await load())(scope, job, planner, account);
  }

  return {
    tools: [QUERY_LLM, QUERY_LLM_STRUCTURED].map((definition) => ({
      definition,
      async run(turn: Turn, args: JsonObject) {
        const job = await jobFromPlanner(monitor, turn, definition.name, args);
        const account = makeAccount();
        const outcome = await run({ turn, caller: "planner" }, job, account).catch(async (error: unknown) => {
          throw error instanceof TooLong ? await tooLong(parts.config, turn, error, account.summary()) : error;
        });
        if (outcome.status !== "done") return outcome;
        const { result } = outcome;
        // A planner can only filter and sum answers that it sees. Plain answers are all handles, so a page will do.
        const items = job.each && job.schema && isList(result.value) ? result.value.length : 0;
        const options = items > parts.config.limits.viewItems ? { items } : {};
        const view = await release.view(turn, result, { tool: definition.name, ...options });
        return {
          status: "done",
          result: await accounted(parts.config, turn, view, account.summary(), account.isBrowsing()),
        };
      },
    })),

    async query(scope, { tool, args }) {
      try {
        return await run(scope, jobFromPlan(tool, args));
      } catch (error) {
        return refused(error);
      }
    },

    async reply(turn, { tool, instruction, data }) {
      const job = { tool, prompt: [instruction, "\n\n", data], label: labelOf(data.labels), tools: [] };
      const outcome = await run({ turn, caller: "plan", context: TRUSTED }, job).catch(refused);
      // A job without a schema is answered in text.
      return outcome as Outcome<Labelled<string>>;
    },
  };
}
