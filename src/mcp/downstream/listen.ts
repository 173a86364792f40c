import { isList, type Json } from "../../core/json/json.ts";
import type { ForPlanner } from "../../monitor/release/for-planner.ts";
import { fromClient } from "../../monitor/release/from-client.ts";
import { subscribe } from "./channels/subscriptions.ts";
import { objectAt } from "./exchange.ts";
import type { Hub } from "./hub.ts";
import { clientIn } from "./session.ts";
import { plainTurn } from "./turn.ts";

/**
 * The SDK serves a modern client's `subscriptions/listen` by itself, so this subscribes at the servers beside it.
 * Resolves to a function that ends the subscriptions. A URI that cannot be subscribed to reports no changes.
 */
export async function subscribeFor(hub: Hub, params: Json | undefined, updated: (uri: ForPlanner<string>) => void) {
  const uris = objectAt(params, "notifications")?.["resourceSubscriptions"];
  const meta = objectAt(params, "_meta") ?? {};
  const signal = AbortSignal.timeout(hub.proxy.config.limits.startSeconds * 1000);
  const turn = plainTurn(hub.proxy, { client: clientIn(meta), meta: fromClient(meta), signal });
  const ends: (() => void)[] = [];
  for (const uri of new Set(hub.hasChannels && isList(uris) ? uris : [])) {
    if (typeof uri !== "string" || signal.aborted) break;
    const written = fromClient(uri);
    ends.push(await subscribe(hub.proxy, turn, written, () => updated(written)).catch(() => () => {}));
  }
  return () => ends.forEach((end) => end());
}
