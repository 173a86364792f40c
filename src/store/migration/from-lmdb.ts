// Moves a default store of format 1 or 2 from lmdb to SQLite, in steps that can each be repeated after a kill:
// 1. state.mdb is marked as format 3, so that no older release starts.
// 2. The values are copied, and then the records, in the first transaction of state.db.
// 3. The old files are erased, but for that mark.
import { closeSync, existsSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { damaged, handlesLost } from "../embedded/damage.ts";
import { removeFile } from "../embedded/file.ts";
import { syncFolder, type KeyFiles } from "../embedded/key-files.ts";
import { tallied, type Entry } from "../embedded/record-table.ts";
import { hasState, recordKeys } from "../embedded/state.ts";
import { openValueTable, type StoredValue } from "../embedded/value-table.ts";
import { newId } from "../ids.ts";
import { FORMAT, IN_CLEAR, openAll, recordCipher, SEALED } from "../record-cipher.ts";
import { headOf, keyStem, sealValue } from "../values.ts";
import { checkFormat, FORMAT_VERSION, MIGRATING, onceOlderHaveEnded } from "./format.ts";
import { closeOld, hasHadReaders, openOld, writeOld, type OldFile } from "./lmdb.ts";

export const OLD_VALUE_FILES = ["values.mdb", "values.new.mdb", "values.mdb.damaged"].flatMap((it) => [
  it,
  `${it}-lock`,
]);
/** A file that says that state.mdb holds only the mark, so that a start need not load lmdb to see that. */
const DONE = "state.mdb-moved";
/** In state.mdb once its records are erased. */
const ERASED = "~erased";
const COPY_BYTES = 16 * 1024 * 1024;

/** Undefined while an older release has it open. */
function openAlone(folder: string): OldFile | undefined {
  function open(): OldFile {
    const db = openOld(join(folder, "state.mdb"));
    if (!db) throw damaged(folder);
    return db;
  }
  const first = open();
  // This read takes a slot among the readers.
  const format = first.get(FORMAT);
  if (format === FORMAT_VERSION) return first;
  closeOld(first);
  checkFormat(format);
  const db = open();
  if (!hasHadReaders(db) || db.get(FORMAT) === FORMAT_VERSION) return db;
  closeOld(db);
  return undefined;
}

/** Format 2 names the records' key, and tallies their names. Format 1 has them in clear. */
function recordsIn(db: OldFile, folder: string): Entry[] {
  const keyName = db.get("~key") as string | undefined;
  const key = keyName === undefined ? undefined : recordKeys(folder).get(keyName);
  if (db.doesExist(ERASED) || (keyName !== undefined && !key)) throw damaged(folder);
  const stored = [...db.getRange()].filter((it) => it.key !== FORMAT && !it.key.startsWith("~"));
  const names = stored.map((it) => it.key).filter((name) => name.startsWith(SEALED));
  if (names.reduce(tallied, 0) !== (db.get("~tally") ?? 0) || (names.length > 0 && !key)) throw damaged(folder);
  return [{ key: FORMAT, value: MIGRATING }, ...openAll(key ? recordCipher(key) : IN_CLEAR, stored, "")];
}

/** Encrypts the values that format 1 left in clear, and leaves out those that have expired. */
function sealer(keys: KeyFiles) {
  const made = new Map<string, [string, Buffer]>();
  return (name: string, stored: Buffer): StoredValue[] => {
    const head = headOf(stored);
    if (!head || head.expires <= Date.now()) return [];
    const { expires } = head;
    if (head.keyName !== undefined) return [{ name, stored, expires }];
    const [stem, id] = [keyStem(name, expires), newId("k")];
    const key = made.get(stem) ?? [stem + id, keys.add(stem + id)];
    made.set(stem, key);
    return [{ name, expires, stored: sealValue(name, stored.subarray(head.length), expires, ...key) }];
  };
}

function copyValues(folder: string, keys: KeyFiles, warn: (message: string) => void): void {
  const [from, to] = [join(folder, "values.mdb"), join(folder, "values.db")];
  if (!existsSync(from)) return;
  const source = openOld(from);
  if (!source) return (renameSync(from, `${from}.damaged`), warn(handlesLost(from)));
  const known = new Set(keys.list());
  removeFile(to);
  try {
    const [target, sealed] = [openValueTable(to, Infinity), sealer(keys)];
    try {
      let [batch, bytes] = [[] as StoredValue[], 0];
      for (const { key, value } of source.openDB<Buffer, string>("texts", { encoding: "binary" }).getRange()) {
        batch.push(...sealed(key, value));
        if ((bytes += value.length) > COPY_BYTES) [batch, bytes] = (target.put(batch), [[], 0]);
      }
      target.put(batch);
    } finally {
      target.close();
    }
    // No other process opens the copy before state.db has its records.
    for (const path of [to, `${to}-wal`].filter((it) => existsSync(it))) {
      const file = openSync(path, "r+");
      fsyncSync(file);
      closeSync(file);
    }
    syncFolder(folder);
  } catch (error) {
    removeFile(to);
    for (const name of keys.list()) if (!known.has(name)) keys.destroy(name);
    throw error;
  } finally {
    closeOld(source);
  }
}

/** lmdb takes free pages before new ones, so writing as many as the file has overwrites what format 1 left in them. */
function eraseRecords(db: OldFile, write: (step: () => void) => void): void {
  write(() => (db.clearSync(), db.putSync(FORMAT, FORMAT_VERSION), db.putSync(ERASED, 0)));
  // A page is free two transactions after its last use, and only if no reader sees it.
  db.resetReadTxn();
  db.readerCheck();
  for (const turn of [1, 2, 3]) write(() => db.putSync(ERASED, turn));
  write(() => {
    const { pageSize, lastPageNumber } = db.getStats() as { pageSize: number; lastPageNumber: number };
    const onePage = " ".repeat(pageSize * 0.75);
    for (let left = lastPageNumber; left >= 0; left--) db.putSync(`${ERASED}/${left}`, onePage);
  });
}

/** Undefined where there is nothing to move. It refuses while an older release has the store open. */
export async function olderStore(folder: string, keys: KeyFiles, warn: (message: string) => void) {
  const path = join(folder, "state.mdb");
  if (!existsSync(path) || (existsSync(join(folder, DONE)) && hasState(folder))) return undefined;
  const db = await onceOlderHaveEnded(async () => openAlone(folder));
  const write = (step: () => void) => writeOld(db, path, step);
  let isOpen = true;

  function close(): void {
    if (isOpen) closeOld(db);
    isOpen = false;
  }

  function readRecords(): Entry[] {
    try {
      return recordsIn(db, folder);
    } catch {
      throw damaged(folder);
    }
  }

  return {
    close,

    /** Step 1. It gives step 2, which runs under the lock of state.db, unless another process has taken it. */
    begin(): () => Entry[] {
      // A damaged store is refused before anything in it is changed.
      write(() => {
        if (!hasState(folder)) readRecords();
        if (db.get(FORMAT) !== FORMAT_VERSION) db.putSync(FORMAT, FORMAT_VERSION);
      });
      return () => {
        const records = db.transactionSync(readRecords);
        copyValues(folder, keys, warn);
        return records;
      };
    },

    /** Step 3. */
    erase(): void {
      if (!isOpen) return;
      for (const name of OLD_VALUE_FILES) rmSync(join(folder, name), { force: true });
      eraseRecords(db, write);
      writeFileSync(join(folder, DONE), "", { mode: 0o600 });
      close();
    },
  };
}
