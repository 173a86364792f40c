// How a sub-agent's query went: the tools that it used, the items that failed, the size of input that was too long.
import type { Config } from "../../policy/schema.ts";
import { handleFor } from "../../core/handles.ts";
import type { JsonObject } from "../../core/json/json.ts";
import { isPrivate } from "../../core/label.ts";
import { Refusal } from "../../core/refusal.ts";
import { labelOf, type Labelled } from "../../core/value.ts";
import { mayShow } from "../../core/view.ts";
import { words } from "../../core/for-planner.ts";
import type { ForPlanner } from "./for-planner.ts";
import { readsUnhidden, type Planner } from "./release.ts";
import { seal } from "./seal.ts";
import { jsonResult } from "./words.ts";

type Summary = Labelled<JsonObject> | undefined;

async function told({ hidePrivate }: Config, to: Planner, summary: Summary): Promise<JsonObject> {
  if (!summary || !mayShow(labelOf(summary.labels), hidePrivate)) return {};
  await readsUnhidden(to, labelOf(summary.labels));
  return summary.value;
}

/**
 * The view of an answer, with the summary where it may be shown. A planner that is browsing, and has seen nothing
 * private, gets a handle to a private summary: to see it would make its next visit ask.
 */
export async function accounted(config: Config, to: Planner, view: ForPlanner, summary: Summary, isBrowsing: boolean) {
  const mayWait = isBrowsing && summary && isPrivate(labelOf(summary.labels));
  if (mayWait && !isPrivate((await to.person.contexts.get(to.context)).label)) {
    return jsonResult(seal({ ...view, account: handleFor(await to.person.vault.put(summary), "") }));
  }
  return jsonResult(seal({ ...view, ...(await told(config, to, summary)) }));
}

/** The refusal, with the size where it may be shown. */
export async function tooLong(config: Config, to: Planner, refusal: Refusal, summary: Summary): Promise<Refusal> {
  const size = (await told(config, to, summary))["size"] as { tokens: number; limit: number } | undefined;
  if (!size) return refusal;
  const { code, message, next, cause } = refusal;
  return new Refusal(
    code,
    words`${message} It is about ${seal(size.tokens)} tokens, and the limit is ${seal(size.limit)}.`,
    next,
    {
      cause,
    },
  );
}
