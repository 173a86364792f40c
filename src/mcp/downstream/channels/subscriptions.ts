import { INVALID_PARAMS } from "@modelcontextprotocol/server";
import { serversWith } from "../../../monitor/channels/listings.ts";
import type { Turn } from "../../../monitor/types.ts";
import type { Proxy } from "../../../monitor/proxy.ts";
import { fixed, words, type ForPlanner } from "../../../monitor/release/for-planner.ts";
import { objectAt, RpcFailure } from "../exchange.ts";
import { orFailure } from "./outcomes.ts";
import { locate } from "./uris.ts";

const MAX_SUBSCRIPTIONS = fixed(1024);

/** Returns a function that ends the subscription. */
export async function subscribe(proxy: Proxy, turn: Turn, written: ForPlanner<string>, onUpdate: () => void) {
  const { channels } = proxy.monitor;
  if (channels.subscriptionCount() >= MAX_SUBSCRIPTIONS) {
    throw new RpcFailure(INVALID_PARAMS, words`There are ${MAX_SUBSCRIPTIONS} subscriptions already.`);
  }
  const { server, uri } = await locate(proxy, turn, written);
  const { capabilities } = serversWith(proxy.servers.states(), "resources").find(({ name }) => name === server) ?? {};
  // The proxy offers subscriptions for all servers or none. One that has none simply never reports a change.
  if (objectAt(capabilities, "resources")?.["subscribe"] !== true) return () => {};
  const { outcome, end } = await channels.subscribe(turn, server, uri, onUpdate);
  if (outcome.status === "refused") throw outcome.refusal;
  await orFailure(proxy, server, outcome);
  return end;
}
