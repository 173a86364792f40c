import { asText, type JsonObject } from "../../../core/json/json.ts";
import { completionArguments } from "../../../monitor/channels/arguments.ts";
import { serversWith, type Entry } from "../../../monitor/channels/listings.ts";
import type { Turn } from "../../../monitor/types.ts";
import type { Proxy } from "../../../monitor/proxy.ts";
import { fixed, type ForPlanner } from "../../../monitor/release/for-planner.ts";
import { objectAt } from "../exchange.ts";
import { consult } from "./outcomes.ts";
import { findPrompt } from "./prompts.ts";

const NONE = fixed({ completion: { values: [] } });

async function findReferent(proxy: Proxy, ref: JsonObject): Promise<Entry | undefined> {
  if (ref["type"] === "ref/prompt") return findPrompt(proxy, asText(ref["name"] ?? ""));
  const { listings, channels } = proxy.monitor;
  const isIt = (entries: readonly Entry[]) => entries.find((it) => channels.isShown(it) && it.id === ref["uri"]);
  return (await listings.find("resourceTemplates", isIt)) ?? isIt(await listings.known("resources"));
}

/**
 * A suggestion that cannot be read is no use, so a server whose answers would be hidden is not asked. Handles are not
 * expanded, and since this runs at every keystroke, a request that the gate would ask about gets no suggestions.
 */
export async function complete(proxy: Proxy, turn: Turn, params: ForPlanner): Promise<ForPlanner> {
  const ref = objectAt(params, "ref") ?? {};
  const entry = await findReferent(proxy, ref);
  if (!entry || !proxy.monitor.channels.isShown(entry)) return NONE;
  const { server } = entry;
  if (!serversWith(proxy.servers.states(), "completions").some(({ name }) => name === server)) return NONE;
  const isPrompt = ref["type"] === "ref/prompt";
  const args = completionArguments(params, isPrompt ? entry : undefined);
  const what = { server, channel: isPrompt ? "prompts" : "resources", method: "completion/complete", args } as const;
  const outcome = await consult(proxy, turn, what, { unattended: true });
  return (outcome.status === "done" && (await outcome.result.whole())) || NONE;
}
