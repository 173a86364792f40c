import { isList, type JsonObject } from "../core/json/json.ts";
import type { Label } from "../core/label.ts";
import { asRefusal } from "../core/refusal.ts";
import type { Args, Labelled } from "../core/value.ts";
import { openQuery, type Job, type Query } from "../monitor/queries.ts";
import type { Outcome, OwnTool, Scope, Turn } from "../monitor/types.ts";
import { tooLong } from "../monitor/release/account.ts";
import { showToPerson } from "../monitor/release/show.ts";
import { followedBy, jsonResult, withNotice } from "../monitor/release/words.ts";
import { makeAccount, sizeOf } from "./account.ts";
import { QUERY_LLM, QUERY_LLM_STRUCTURED } from "./definitions.ts";
import { TooLong } from "./failures.ts";
import type { AgentParts, makeQueries } from "./query.ts";
import { jobFromPlan, jobFromPlanner, wantsShown } from "./request.ts";

export type { SdkModel } from "./model.ts";

/** `dependsOn` covers whether and how a query failed. It is absent if the query never started. */
type Ended = Outcome<Labelled> & { readonly dependsOn?: Label };

export interface Agent {
  readonly tools: readonly OwnTool[];
  /** A query from a plan. Never throws, and is pending only before any model has been called. */
  query(scope: Scope, request: { readonly tool: string; readonly args: Args }): Promise<Ended>;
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

  async function run(scope: Scope, job: Job, query: Query, account = makeAccount()): Promise<Outcome<Labelled>> {
    return (await load())(scope, job, query, account);
  }

  async function attempt(scope: Scope, job: Job): Promise<Ended> {
    const query = await openQuery(monitor, scope, job);
    return { ...(await run(scope, job, query).catch(refused)), dependsOn: query.outcome() };
  }

  return {
    tools: [QUERY_LLM, QUERY_LLM_STRUCTURED].map((definition) => ({
      definition,
      async run(turn: Turn, args: JsonObject) {
        const isShown = wantsShown(args["show"]);
        const job = await jobFromPlanner(monitor, turn, definition.name, args);
        const scope = { turn, caller: "planner" } as const;
        const [query, account] = [await openQuery(monitor, scope, job), makeAccount()];
        const outcome = await run(scope, job, query, account).catch(async (error: unknown) => {
          throw error instanceof TooLong
            ? await tooLong(parts.config, turn, error, sizeOf(error), query.outcome())
            : error;
        });
        if (outcome.status !== "done") return outcome;
        const { result } = outcome;
        // A planner can only filter and sum answers that it sees. Plain answers are all handles, so a page will do.
        const items = job.each && job.schema && isList(result.value) ? result.value.length : 0;
        const options = items > parts.config.limits.viewItems ? { items } : {};
        const facts = query.account(account.summary());
        const view = await release.view(turn, result, { tool: definition.name, facts, ...options });
        if (!isShown) return { status: "done", result: jsonResult(view) };
        const shown = await showToPerson(monitor, turn, definition.name, result);
        return { status: "done", result: withNotice(followedBy(jsonResult(view), shown), shown.notice) };
      },
    })),

    async query(scope, { tool, args }) {
      try {
        return await attempt(scope, jobFromPlan(tool, args));
      } catch (error) {
        return refused(error);
      }
    },

    async reply(turn, { tool, instruction, data }) {
      const job = { tool, isOperators: true, prompt: [instruction, "\n\n", data], tools: [] };
      const outcome = await attempt({ turn, caller: "plan" }, job).catch(refused);
      // A job without a schema is answered in text.
      return outcome as Outcome<Labelled<string>>;
    },
  };
}
