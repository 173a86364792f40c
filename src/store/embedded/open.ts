import { chmodSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Backend, Records } from "../backend.ts";
import { olderStore } from "../migration/from-lmdb.ts";
import { migrated } from "../migration/migrate.ts";
import { makeValues } from "../values.ts";
import { keyFiles } from "./key-files.ts";
import { hasState, openState, type State } from "./state.ts";
import { valueFile } from "./value-file.ts";

/** The default store: two SQLite files and their keys, which any number of this OS user's processes share. */
export async function openEmbedded(home: string, maxBytes: number, warn: (message: string) => void): Promise<Backend> {
  const folder = join(home, "store");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const path of [home, folder]) chmodSync(path, 0o700);
  const keys = keyFiles(join(folder, "keys", "values"));
  const older = await olderStore(folder, keys, warn);

  // Opening needs a little room. Without it, values can still be deleted, and any other use tries again.
  let opened: State | undefined;
  const state = () => (opened ??= openState(folder, older?.begin()));
  const records: Records = {
    get: async (key) => state().records.get(key),
    list: async (prefix) => state().records.list(prefix),
    update: async (key, change, isSynced) => state().records.update(key, change, isSynced),
  };
  const file = valueFile(folder, { state, keys, maxBytes, warn });
  const backend: Backend = {
    records,
    values: makeValues(file.blobs, keys),
    renewKey: (ageMs) => state().renewKey(ageMs),
    close: async () => (older?.close(), file.close(), opened?.close()),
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
