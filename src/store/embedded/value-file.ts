// values.db. It holds nothing that cannot be lost, so it is replaced when it is damaged or forgotten.
import { closeSync, existsSync, ftruncateSync, openSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { isFull, overQuota } from "../backend.ts";
import { OLD_VALUE_FILES } from "../migration/from-lmdb.ts";
import type { Blobs } from "../values.ts";
import { handlesLost } from "./damage.ts";
import { isCorruption, removeFile } from "./file.ts";
import type { KeyFiles } from "./key-files.ts";
import type { State } from "./state.ts";
import { openValueTable, type StoredValue, type ValueTable } from "./value-table.ts";

const MAX_REOPENINGS = 3;

/** Deleting rows needs room and gives none back. This gives it back at once, whoever has the file open. */
function discard(path: string): void {
  const files = [path, `${path}-wal`].filter((it) => existsSync(it)).map((it) => openSync(it, "r+"));
  try {
    removeFile(path);
    for (const file of files) ftruncateSync(file);
  } finally {
    for (const file of files) closeSync(file);
  }
}

export interface ValueFileOptions {
  readonly state: () => State;
  readonly keys: KeyFiles;
  readonly maxBytes: number;
  readonly warn: (message: string) => void;
}

export function valueFile(folder: string, { state, keys, maxBytes, warn }: ValueFileOptions) {
  const path = join(folder, "values.db");
  let open: ValueTable | undefined;

  function close(): void {
    open?.close();
    open = undefined;
  }

  function setAside(): void {
    // Moved first, or closing would copy the log into it.
    if (process.platform === "win32") close();
    renameSync(path, `${path}.damaged`);
    close();
    warn(handlesLost(path));
  }

  function openAnew(): ValueTable {
    // A log belongs to one file, and other processes may still have the last one's.
    if (!existsSync(path)) removeFile(path);
    return openValueTable(path, maxBytes);
  }

  /** INVARIANT: the file is opened and replaced only under the state's lock. */
  const reopen = (isDamaged = false): ValueTable =>
    state().locked(() => {
      const standing = open?.standing();
      const isEmptied = statSync(path, { throwIfNoEntry: false })?.size === 0 && existsSync(`${path}-wal`);
      if (isEmptied || standing === "damaged" || (isDamaged && standing === "there")) setAside();
      close();
      try {
        return (open = openAnew());
      } catch (error) {
        if (!isCorruption(error)) throw error;
        setAside();
        return (open = openAnew());
      }
    });

  function use<T>(step: (table: ValueTable) => T): T {
    state().checkFile();
    for (let tries = 0; tries < MAX_REOPENINGS; tries++) {
      const table = open?.standing() === "there" ? open : reopen();
      try {
        return step(table);
      } catch (error) {
        if (!isCorruption(error) && table.standing() === "there") throw error;
        reopen(true);
      }
    }
    throw new Error("values.db keeps being replaced");
  }

  const useIfAny = <T>(step: (table: ValueTable) => T): T | undefined => (
    state().checkFile(),
    open || existsSync(path) ? use(step) : undefined
  );

  function discardAll(): void {
    close();
    discard(path);
    for (const name of ["values.db.damaged", ...OLD_VALUE_FILES]) rmSync(join(folder, name), { force: true });
  }

  /** The owner's keys have been destroyed. If no key is left, nothing in the file can be read, and all of it goes. */
  function clear(owner: string): number {
    const isAllOfIt = () => keys.list().length === 0;
    try {
      return state().locked(() => {
        // Windows cannot delete a file that another process has open.
        const canDiscard = isAllOfIt() && process.platform !== "win32";
        const count = useIfAny((table) => (canDiscard ? table.count(owner) : table.deleteAll(owner)));
        if (canDiscard) discardAll();
        else rmSync(`${path}.damaged`, { force: true });
        return count ?? 0;
      });
    } catch (error) {
      // With no room to open the files, the values cannot be counted.
      if (!isFull(error) || !isAllOfIt()) throw error;
      discardAll();
      return 0;
    }
  }

  /** Calls that end together share one transaction. */
  let batch: { values: StoredValue[]; written: Promise<void> } | undefined;

  function write(values: StoredValue[]): void {
    batch = undefined;
    use((table) => table.put(values));
  }

  const blobs: Blobs = {
    clear,
    get: (name, bytes) => useIfAny((table) => table.get(name, bytes)),
    delete: (name) => useIfAny((table) => table.delete(name)) ?? false,
    set(name, stored, expires) {
      if (stored.length > maxBytes) throw overQuota(maxBytes);
      const values: StoredValue[] = [];
      batch ??= { values, written: Promise.resolve().then(() => write(values)) };
      batch.values.push({ name, stored, expires });
      return batch.written;
    },
  };

  return { blobs, close };
}
