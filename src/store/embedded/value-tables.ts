// What values.mdb holds: the values by name, and their names in order of expiry. All of this runs in a transaction.
import type { StoreFile } from "./file.ts";

const HOUR = 3_600_000;
/** One transaction of a sweep deletes this many values, so that other processes are not kept waiting. */
const SWEEP_BATCH = 500;
const NOTHING = Buffer.alloc(0);

export interface Entry {
  readonly name: string;
  readonly stored: Buffer;
  readonly expires: number;
}

type Stats = Record<"pageSize" | "treeLeafPageCount" | "overflowPages" | "entryCount", number>;

export function openTables(file: StoreFile, maxBytes: number) {
  const texts = file.db.openDB<Buffer, string>("texts", { encoding: "binary" });
  const queue = file.db.openDB<Buffer, [number, string]>("queue", { encoding: "binary" });
  let [unswept, sweptAt] = [0, -Infinity];

  function bytesUsed(): number {
    const { pageSize, treeLeafPageCount, overflowPages } = texts.getStats() as Stats;
    return pageSize * (treeLeafPageCount + overflowPages);
  }

  return {
    file,
    texts,
    count: () => (texts.getStats() as Stats).entryCount,

    get(name: string, bytes = Infinity): Buffer | undefined {
      // This buffer is lmdb's own, and longer than its `length` says.
      const found = texts.getBinaryFast(name);
      return found && Buffer.from(found.subarray(0, Math.min(bytes, found.length)));
    },

    put: ({ name, stored, expires }: Entry): void => {
      unswept += stored.length;
      texts.putSync(name, stored);
      queue.putSync([expires, name], NOTHING);
    },

    isDueToSweep: (needed: number) => unswept + needed > maxBytes / 64 || performance.now() - sweptAt > HOUR,

    /** Deletes what has expired, and then the oldest values until `needed` more bytes fit. True if there is more to do. */
    sweep(needed: number): boolean {
      [unswept, sweptAt] = [0, performance.now()];
      // A reader that was killed keeps freed pages from being used.
      file.db.readerCheck();
      const [now, oldest] = [Date.now(), [...queue.getKeys({ limit: SWEEP_BATCH })]];
      for (const [expires, name] of oldest) {
        if (expires > now && bytesUsed() + needed <= maxBytes) return false;
        texts.removeSync(name);
        queue.removeSync([expires, name]);
      }
      return oldest.length === SWEEP_BATCH;
    },
  };
}

export type Tables = ReturnType<typeof openTables>;
