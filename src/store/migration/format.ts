// The record that says which format a store has. Every release reads it first, and refuses one that it does not know.
import { setTimeout as sleep } from "node:timers/promises";
import { words } from "../../core/for-planner.ts";
import { fromSystem } from "../../core/known-words.ts";
import { Refusal } from "../../core/refusal.ts";

/** The format of everything that is stored. A change to it needs a migration, and a test that opens the old one. */
export const FORMAT_VERSION = 3;
/** Stands in its place from a migration's first step to its last, so no older release can start in between. */
export const MIGRATING = "migrating to 3";

/** Long enough for a hook to end, or for another new process to begin the migration. */
const PATIENCE_MS = 2000;

export const isOlderFormat = (found: unknown): boolean => found === 1 || found === 2;

export function checkFormat(found: unknown): void {
  if (found === undefined || found === FORMAT_VERSION || found === MIGRATING || isOlderFormat(found)) return;
  throw new Refusal(
    "STORE_FORMAT",
    words`The store has format ${fromSystem(JSON.stringify(found))}, and this release reads formats 1 to ${FORMAT_VERSION}.`,
    "Update Sheepfold. Nothing was changed.",
  );
}

/** Repeats `attempt` for a short while. It gives undefined as long as an older release has the store open. */
export async function onceOlderHaveEnded<T>(attempt: () => Promise<T | undefined>): Promise<T> {
  // The pause is random because two new processes that look at the same moment take each other for older ones.
  for (const end = performance.now() + PATIENCE_MS; performance.now() < end; await sleep(Math.random() * 200)) {
    const opened = await attempt();
    if (opened !== undefined) return opened;
  }
  throw new Refusal(
    "STORE_IN_USE",
    "An older release of Sheepfold has the store open, so this release cannot convert it. Nothing was changed.",
    "Quit every client, console and gateway that runs the older release, and start again.",
  );
}
