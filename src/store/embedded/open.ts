import { LRUCache } from "lru-cache";
import { chmodSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Backend, Listed, Records } from "../backend.ts";
import { olderStore } from "../migration/from-lmdb.ts";
import { migrated } from "../migration/migrate.ts";
import { makeValues } from "../values.ts";
import { removed } from "./damage.ts";
import { keyFiles } from "./key-files.ts";
import { hasState, openState, type State } from "./state.ts";
import { valueFile } from "./value-file.ts";

export interface EmbeddedOptions {
  readonly vaultBytes: number;
  /** Tells the person of something that befell the store. */
  readonly warn: (message: string) => void;
  /** A gateway has a store for each person. Its files are closed while it is idle, and opened again when it is used. */
  readonly isOneOfMany?: boolean | undefined;
}

/** What closes each of those that are open. One takes seven file descriptors. No use of a store waits midway, so none is cut off. */
const inUse = new LRUCache<() => void, true>({
  max: 32,
  ttl: 60_000,
  ttlAutopurge: true,
  disposeAfter: (_isOpen, closeFiles) => closeFiles(),
});

/** The default store: two SQLite files and their keys, which any number of this OS user's processes share. */
export async function openEmbedded(
  home: string,
  { vaultBytes: maxBytes, warn, isOneOfMany }: EmbeddedOptions,
): Promise<Backend> {
  const folder = join(home, "store");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const path of [home, folder]) chmodSync(path, 0o700);
  const keys = keyFiles(join(folder, "keys", "values"));
  const older = await olderStore(folder, keys, warn);

  // Opening needs a little room. Without it, values can still be deleted, and any other use tries again.
  let opened: State | undefined;
  let inode: number | undefined;
  let isClosed = false;

  function state(): State {
    if (isClosed) throw new Error("the store is closed");
    if (isOneOfMany) inUse.set(closeFiles, true);
    if (opened) return opened;
    if (inode === undefined) opened = openState(folder, older?.begin());
    else if (statSync(join(folder, "state.db"), { throwIfNoEntry: false })?.ino !== inode) throw removed();
    opened ??= openState(folder);
    inode = opened.inode;
    return opened;
  }

  function closeFiles(): void {
    file.close();
    opened?.close();
    opened = undefined;
  }

  const records: Records = {
    get: async <T>(key: string) => state().records.get(key) as T | undefined,
    list: async <T>(prefix: string) => state().records.list(prefix) as Listed<T>,
    update: async (key, change, isSynced) => state().records.update(key, change, isSynced),
  };
  const file = valueFile(folder, { state, keys, maxBytes, warn });
  const backend: Backend = {
    records,
    values: makeValues(file.blobs, keys),
    renewKey: (ageMs) => state().renewKey(ageMs),
    async close() {
      isClosed = true;
      older?.close();
      inUse.delete(closeFiles);
      closeFiles();
    },
  };
  try {
    // A new store has no values to delete, so a full disk ends the start.
    if (!older && !hasState(folder)) state();
    const first = () => (older?.erase(), state().renewKey(Infinity));
    return await migrated(backend, { first, together: (write) => state().locked(write) });
  } catch (error) {
    await backend.close();
    throw error;
  }
}
