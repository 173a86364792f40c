// The person asks for a start in the console, which another process may serve, so the request goes through the store.
import type { Records } from "../backend.ts";
import { digest } from "./pins.ts";

const LOOK_MS = 500;

const keyOf = (config: string, server: string) => `retry/${digest([config, server])}`;

export const askRetry = (records: Records, config: string, server: string) =>
  records.update<number>(keyOf(config, server), () => Date.now());

/** Calls `retry` once: after `ms`, or sooner if the person asks. Clearing the timer that it returns cancels that. */
export function retryIn(ms: number, records: Records, config: string, server: string, retry: () => void) {
  const [since, due] = [Date.now(), performance.now() + ms];
  let isDone = false;
  const timer = setInterval(() => void look(), Math.min(ms, LOOK_MS));
  async function look(): Promise<void> {
    const askedAt = () => records.get<number>(keyOf(config, server)).catch(() => undefined);
    const isTime = ms <= LOOK_MS || performance.now() >= due || ((await askedAt()) ?? 0) >= since;
    if (!isTime || isDone) return;
    isDone = true;
    clearInterval(timer);
    retry();
  }
  return timer;
}
