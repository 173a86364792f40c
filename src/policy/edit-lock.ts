// Commands, consoles and proxies may all edit one config at once, so each edit reads and writes under a lock.
import { lockSync } from "proper-lockfile";
import { words } from "../core/for-planner.ts";
import { fromSetup, fromSystem } from "../core/known-words.ts";
import { Refusal } from "../core/refusal.ts";

/** The lock of a process that was killed is taken over after this long. */
const STALE_MS = 10_000;
const PAUSE_MS = 10;

let isEditing = false;

export const unwritable = (file: string, error: unknown): Refusal =>
  new Refusal(
    "BAD_CONFIG",
    words`${fromSetup(file)} cannot be written (${fromSystem(String((error as NodeJS.ErrnoException).code))}).`,
    "Make it writable, and try again.",
  );

function lock(file: string): () => void {
  for (const end = performance.now() + 1.5 * STALE_MS; ;) {
    try {
      return lockSync(file, { stale: STALE_MS, onCompromised() {} });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED" || performance.now() > end) throw unwritable(file, error);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MS);
    }
  }
}

/** `edit` must not wait for anything, and may touch only this file. */
export function whileEditing<T>(file: string, edit: () => T): T {
  if (isEditing) return edit();
  const unlock = lock(file);
  isEditing = true;
  try {
    return edit();
  } finally {
    isEditing = false;
    unlock();
  }
}
