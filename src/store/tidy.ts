// When what has expired is erased.
import type { Backend } from "./backend.ts";
import { eraseExpired } from "./erase.ts";
import type { Person } from "./types.ts";

const TIDIED = "tidied";

/** Ten minutes, or less where values live less long. */
const intervalOf = (handleDays: number) => Math.max(1000, Math.min(600_000, (handleDays * 86_400_000) / 4));

/** A failure waits for the next time. */
export function regularly(handleDays: number, work: () => Promise<void>): () => void {
  const timer = setInterval(() => void work().catch(() => {}), intervalOf(handleDays)).unref();
  return () => clearInterval(timer);
}

/** Going through the records takes longer as they grow, so a start leaves it out if another process has just done it. */
export function keepTidy(backend: Backend, person: Person, handleDays: number) {
  async function tidy(): Promise<void> {
    await eraseExpired(backend, [person], handleDays);
    await person.records.update(TIDIED, () => Date.now(), false);
  }

  async function atStart(): Promise<void> {
    const since = Date.now() - ((await person.records.get<number>(TIDIED)) ?? 0);
    await (Math.abs(since) < intervalOf(handleDays) ? backend.values.expire() : tidy());
  }

  return { first: atStart().catch(() => {}), stop: regularly(handleDays, tidy) };
}
