// state.db: the records, which any number of processes read and change.
import { closeSync, constants, openSync, readFileSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { FORMAT_VERSION } from "../migration/format.ts";
import { DamagedRecord, FORMAT } from "../record-cipher.ts";
import { damaged, removed } from "./damage.ts";
import { isCorruption, openFile } from "./file.ts";
import { keyFiles } from "./key-files.ts";
import { recordCache } from "./record-cache.ts";
import { recordTable, TABLES, type Entry } from "./record-table.ts";

/** Converting a full store of an older format keeps the other processes waiting. */
const WAIT_FOR_MIGRATION_MS = 30_000;

/** Counts the writes to every store in this process, which may have one file open twice. */
let writes = 0;

/**
 * The count of synced writes, noted outside the database. SQLite takes a log that is damaged or missing for one that
 * ends there, which would silently undo the latest writes.
 */
function commitCount(folder: string) {
  const file = openSync(join(folder, "commits"), constants.O_RDWR | constants.O_CREAT, 0o600);
  let noted = Number(readFileSync(file, "latin1")) || 0;
  return {
    atStart: noted,
    close: () => closeSync(file),
    note(count: number): void {
      try {
        if (count > noted) writeSync(file, String((noted = count)).padStart(16), 0);
      } catch {
        // The write itself is committed, and a count that lags refuses nothing.
      }
    },
  };
}

export const recordKeys = (folder: string) => keyFiles(join(folder, "keys", "records"));
export const hasState = (folder: string): boolean =>
  Boolean(statSync(join(folder, "state.db"), { throwIfNoEntry: false })?.size);

/** `older` gives the records that it starts with, if it has none yet. */
export function openState(folder: string, older?: () => Entry[]) {
  const keys = recordKeys(folder);
  if (!older && keys.list().length > 0 && !hasState(folder)) throw damaged(folder);

  function guarded<T>(step: () => T): T {
    try {
      return step();
    } catch (error) {
      throw error instanceof DamagedRecord || isCorruption(error) ? damaged(folder) : error;
    }
  }

  const file = guarded(() => openFile(join(folder, "state.db"), TABLES, older && WAIT_FOR_MIGRATION_MS));
  const table = recordTable(file.db, keys);
  const [cache, commits] = [recordCache(table, read), commitCount(folder)];
  let [isLocked, isOpen] = [false, true];
  let [version, checkedAt] = [-1, -1];

  /** Brings the cache up to date. This number changes only with the writes of other connections. */
  function catchUp(): void {
    const now = guarded(() => file.db.get<{ data_version: number }>("PRAGMA file.data_version")?.data_version ?? NaN);
    if (now === version) return;
    const changed = read(() => (table.refresh(), table.changes()));
    if (changed) for (const key of changed) cache.drop(key);
    else cache.clear();
    version = now;
  }

  function checkStanding(): void {
    const found = file.standing();
    if (found !== "there") throw found === "gone" ? removed() : damaged(folder);
  }

  /** Once for all that one event leads to: whatever could have caused that event was written before it. */
  function checkFile(): void {
    if (checkedAt === writes) return;
    checkStanding();
    catchUp();
    noteChecked();
  }

  function noteChecked(): void {
    checkedAt = writes;
    process.nextTick(() => (checkedAt = -1));
  }

  /** One atomic step, while no other process takes one. */
  function locked<T>(step: () => T, isSynced = true): T {
    if (isLocked) return step();
    checkStanding();
    isLocked = true;
    try {
      const result = guarded(() => file.write(isSynced ? "FULL" : "NORMAL", () => (catchUp(), step())));
      commits.note(table.head()?.commits ?? 0);
      writes++;
      noteChecked();
      return result;
    } catch (error) {
      // What this process took for written has been undone.
      table.forgetChanges();
      cache.clear();
      [version, checkedAt] = [-1, -1];
      throw error;
    } finally {
      isLocked = false;
    }
  }

  function read<T>(step: () => T): T {
    if (isLocked) return step();
    try {
      return file.read(() => (table.refresh(), step()));
    } catch (error) {
      // The key that this reader needed may have been renewed and destroyed meanwhile, which cannot happen under the lock.
      if (error instanceof DamagedRecord || isCorruption(error)) return locked(step);
      throw error;
    }
  }

  const records = {
    get: (key: string): unknown => (checkFile(), cache.get(key)),
    list: (prefix: string): readonly Entry[] => (checkFile(), cache.list(prefix)),
    update: <T>(key: string, change: (old: T | undefined) => T | undefined, isSynced = true) =>
      locked(() => {
        const old = table.get<T>(key);
        const next = change(old);
        if (next === old) return old;
        cache.drop(key);
        table.set(key, next, old !== undefined, isSynced);
        return next;
      }, isSynced),
  };

  function close(): void {
    if (isOpen) commits.close();
    isOpen = false;
    cache.clear();
    file.db.close();
  }

  try {
    read(() => table.check(commits.atStart));
    const first = () => older?.() ?? [{ key: FORMAT, value: FORMAT_VERSION }];
    if (!table.head()) locked(() => table.head() ?? table.reseal(first()));
  } catch (error) {
    close();
    throw error;
  }

  function isKeyOlder(ageMs: number): boolean {
    return !(Math.abs(Date.now() - Number(table.head()?.keyName.split(".")[1])) < ageMs);
  }

  return {
    records,
    locked,
    checkFile,
    close,
    inode: file.inode,

    /** Encrypts the records anew if their key is older than `ageMs`, and destroys every earlier key. */
    renewKey(ageMs: number): void {
      const all = () => [{ key: FORMAT, value: table.get(FORMAT) }, ...table.list("")];
      if (read(() => isKeyOlder(ageMs))) locked(() => isKeyOlder(ageMs) && table.reseal(all()));
      if (keys.list().length === 1) return;
      locked(() => keys.list().forEach((name) => name === table.head()?.keyName || keys.destroy(name)));
    },
  };
}

export type State = ReturnType<typeof openState>;
