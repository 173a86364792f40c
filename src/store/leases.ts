// Writes to overlapping resources take turns, in the order in which they came, across all processes that share a store.
import { EventEmitter, once } from "node:events";
import { isInside, keyOf, keysAround } from "../core/marks.ts";
import { Refusal } from "../core/refusal.ts";
import type { Records } from "./backend.ts";
import { newId } from "./ids.ts";

const QUEUE = "leases";
/** A process that is killed stops renewing its leases, and holds up the others for this long. */
export const LEASE_MS = 10_000;
const RENEW_MS = 3000;
/** How often a waiting write looks for the end of another process's turn. */
const POLL_MS = 20;
const MAX_WAIT_MS = 60_000;
/** A write to more resources than this takes its turn on their outermost names, so that the queue stays small. */
const MAX_KEYS = 32;

/** A write's turn on some resources. */
export interface Lease {
  end(): Promise<void>;
  /** Stops renewing it, so that it runs out as if this process had been killed. */
  abandon(): void;
}

interface Place {
  readonly id: string;
  readonly keys: readonly string[];
  readonly until: number;
}

const ended = new EventEmitter().setMaxListeners(0);

const overlap = (a: Place, b: Place): boolean =>
  a.keys.some((one) => b.keys.some((other) => isInside(one, other) || isInside(other, one)));

const live = (queue: readonly Place[] = []): Place[] => queue.filter(({ until }) => until > Date.now());

function isFirst(id: string, queue: readonly Place[]): boolean {
  const at = queue.findIndex((it) => it.id === id);
  const own = queue[at];
  return own !== undefined && !queue.slice(0, at).some((it) => overlap(it, own));
}

function keysOf(resources: readonly string[]): string[] {
  const keys = [...new Set(resources.map(keyOf))];
  return keys.length > MAX_KEYS ? [...new Set(keys.flatMap((key) => keysAround(key).slice(0, 1)))] : keys;
}

/** Waits until no earlier write to any of these resources is under way. */
export async function takeLease(records: Records, resources: readonly string[], signal?: AbortSignal): Promise<Lease> {
  const [id, keys] = [newId("c"), keysOf(resources)];
  let isKept = true;
  const edit = (change: (old?: Place[]) => Place[] | undefined) => records.update(QUEUE, change, false);
  /** Joins the queue, or keeps its place there. */
  const renew = () =>
    edit((old) => {
      if (!isKept) return old;
      const [queue, own] = [live(old), { id, keys, until: Date.now() + LEASE_MS }];
      return queue.some((it) => it.id === id) ? queue.map((it) => (it.id === id ? own : it)) : [...queue, own];
    });
  let queue = await renew();
  const renewing = setInterval(() => void renew().catch(() => {}), RENEW_MS).unref();

  function abandon(): void {
    isKept = false;
    clearInterval(renewing);
  }

  async function end(): Promise<void> {
    abandon();
    const without = (old?: Place[]) => live(old).filter((it) => it.id !== id);
    // If the store fails here, the lease runs out by itself.
    await edit((old) => without(old)).catch(() => {});
    ended.emit("end");
  }

  try {
    for (const started = Date.now(); !isFirst(id, live(queue)); queue = await records.get<Place[]>(QUEUE)) {
      if (signal?.aborted)
        throw new Refusal("CANCELLED", "The call was cancelled before it was made.", "Nothing to do.");
      if (Date.now() - started > MAX_WAIT_MS) {
        throw new Refusal("BUSY", "An earlier write to the same place has not ended.", "Nothing was done. Try again.");
      }
      await once(ended, "end", { signal: AbortSignal.timeout(POLL_MS) }).catch(() => {});
    }
  } catch (error) {
    await end();
    throw error;
  }
  return { end, abandon };
}
