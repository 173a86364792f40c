import { LRUCache } from "lru-cache";
import type { GatewayConfig } from "../policy/gateway-schema.ts";
import { Refusal } from "../core/refusal.ts";
import { words } from "../core/for-planner.ts";
import { fromSetup, fromSystem } from "../core/known-words.ts";
import { storeFailed, type Backend } from "../store/backend.ts";
import { Rejection } from "./rejection.ts";

const MINUTE = 60_000;
const DAY = 86_400_000;
const MAX_COUNTERS = 100_000;

type Count = NonNullable<Backend["count"]>;

/** For a gateway that is one process. */
function countInMemory(): Count {
  const counters = new LRUCache<string, { total: number; ends: number }>({ max: MAX_COUNTERS });
  return async (key, amount, windowMs) => {
    const [found, now] = [counters.get(key), performance.now()];
    const counter = found && found.ends > now ? found : { total: 0, ends: now + windowMs };
    counter.total += amount;
    counters.set(key, counter);
    return { total: counter.total, leftMs: counter.ends - now };
  };
}

/** Each principal's use of the gateway, over all replicas. */
export function makeMeter(backend: Backend, { requestsPerMinute, modelTokensPerDay }: GatewayConfig["limits"]) {
  const counter = backend.count ?? countInMemory();
  const count: Count = (...args) => counter(...args).catch((error: unknown) => Promise.reject(storeFailed(error)));
  /** Until when each is over the rate, so that the rest of a flood does not reach the store. */
  const barred = new LRUCache<string, number>({ max: MAX_COUNTERS });

  return {
    /** The client and the console have an allowance each: a runaway client must not lock its person out. */
    async countRequest(kind: "mcp" | "console", name: string): Promise<void> {
      const key = `${kind}:${name}`;
      let retryMs = (barred.get(key) ?? 0) - performance.now();
      if (retryMs <= 0) {
        const { total, leftMs } = await count(key, 1, MINUTE);
        if (total <= requestsPerMinute) return;
        barred.set(key, performance.now() + (retryMs = leftMs));
      }
      const message = `Over gateway.limits.requestsPerMinute, which is ${requestsPerMinute}.`;
      throw new Rejection(429, "too_many_requests", message, { retryMs });
    },

    /** Adds the tokens that a model call used, and throws a `Refusal` if the day's are gone. */
    async spendTokens(name: string, tokens: number): Promise<void> {
      if (modelTokensPerDay === undefined) return;
      const { total, leftMs } = await count(`tokens:${name}`, tokens, DAY);
      if (total < modelTokensPerDay) return;
      const next = words`Tell the person. It is renewed in ${fromSystem(Math.ceil(leftMs / MINUTE))} minutes.`;
      throw new Refusal(
        "MODEL_QUOTA",
        words`The daily quota of ${fromSetup(modelTokensPerDay)} model tokens is used up.`,
        next,
      );
    },
  };
}

export type Meter = ReturnType<typeof makeMeter>;
