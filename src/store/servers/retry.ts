// The person asks for a start in the console, which another process may serve, so the request goes through the store.
import type { Records } from "../backend.ts";
import { digest } from "./pins.ts";

const LOOK_MS = 500;

const keyOf = (config: string, server: string) => `retry/${digest([config, server])}`;

export const askRetry = (records: Records, config: string, server: string) =>
  records.update<number>(keyOf(config, server), () => Date.now());

/** Tells one server's supervisor when the person has asked. */
export function makeRetries(records: Records, config: string, server: string) {
  let handled = Date.now();
  const askedAt = async () => (await records.get<number>(keyOf(config, server)).catch(() => undefined)) ?? 0;

  return {
    /** Whether the person has asked since this was last true. */
    async takeRequest(): Promise<boolean> {
      const [before, at] = [handled, await askedAt()];
      handled = Math.max(before, at);
      return at > before;
    },

    /** Calls `retry` once: after `ms`, or sooner if the person asks. Clearing the timer that it returns cancels that. */
    after(ms: number, retry: () => void) {
      const due = performance.now() + ms;
      let isDone = false;
      const timer = setInterval(() => void look(), Math.min(ms, LOOK_MS));
      async function look(): Promise<void> {
        const isTime = ms <= LOOK_MS || performance.now() >= due || (await askedAt()) > handled;
        if (!isTime || isDone) return;
        isDone = true;
        clearInterval(timer);
        retry();
      }
      return timer;
    },
  };
}
