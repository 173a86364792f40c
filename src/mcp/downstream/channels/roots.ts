import { setTimeout as sleep } from "node:timers/promises";
import { isList, type JsonObject } from "../../../core/json/json.ts";
import type { Proxy } from "../../../monitor/proxy.ts";
import { fixed } from "../../../monitor/release/for-planner.ts";
import { offers, type Exchange } from "../exchange.ts";

/** Servers are told that roots exist before any client has spoken, so a client with none is an empty list. */
export const NO_ROOTS: JsonObject = { roots: [] };

/** A server takes in new roots without saying when it is done. */
const SETTLE_MS = 150;

/** Answers a server that asks for roots outside a call. */
export function makeRoots(proxy: Proxy) {
  let source: (() => Promise<JsonObject>) | undefined;
  let waiting: ((roots: Promise<JsonObject>) => void)[] = [];

  function use(next: () => Promise<JsonObject>): void {
    const hadSource = source !== undefined;
    source = next;
    for (const resolve of waiting) resolve(next());
    waiting = [];
    if (hadSource) proxy.servers.rootsChanged();
  }

  return {
    /** Waits for the first client. */
    list: (): Promise<JsonObject> => source?.() ?? new Promise((resolve) => waiting.push(resolve)),

    /** A legacy client can be asked at any time. The latest one that has roots is the one that servers see. */
    offer(ask: (() => Promise<JsonObject>) | undefined): void {
      if (ask) use(ask);
      else if (!source) use(() => Promise.resolve(NO_ROOTS));
    },

    isAwaited: (): boolean => waiting.length > 0,

    /** A modern client can be asked only during a call, so its first call carries the question. */
    async collect(exchange: Exchange): Promise<void> {
      if (!offers(exchange.client, "roots/list")) return use(() => Promise.resolve(NO_ROOTS));
      const { roots } = await exchange.ask("roots/list", fixed({}));
      use(() => Promise.resolve(isList(roots) ? { roots } : NO_ROOTS));
      // The server may have given up on its first request by now.
      proxy.servers.rootsChanged();
      await sleep(SETTLE_MS);
    },
  };
}
