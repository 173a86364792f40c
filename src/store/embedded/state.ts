// state.mdb. Reads take the writers' lock too, since a reader that is killed keeps freed pages from being used.
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../core/refusal.ts";
import { words } from "../../core/for-planner.ts";
import { fromSetup } from "../../core/known-words.ts";
import type { Records } from "../backend.ts";
import { newId } from "../ids.ts";
import { checkFormat } from "../migration/format.ts";
import { DamagedRecord, FORMAT, IN_CLEAR, openAll, recordCipher, SEALED, valueIn } from "../record-cipher.ts";
import { isCorruption, openFile, rangeOf } from "./file.ts";
import { overwriteFreePages, STAINED } from "./free-pages.ts";
import { keyFiles } from "./key-files.ts";

/** The name of the records' key. Without one they are in clear, as format 1 wrote them. */
const KEY = "~key";
/** The names of all records, folded into a number. A damaged name would pass for a record that was never written. */
const TALLY = "~tally";
const MAX_CACHED = 1000;

/** Counts the steps of every store in this process, which may have one file open twice. */
let steps = 0;

function tallied(tally: number, name: string): number {
  let hash = 0;
  for (let at = 0; at < name.length; at++) hash = Math.imul(hash ^ name.charCodeAt(at), 0x01000193);
  return tally ^ hash;
}

function frozen<T>(value: T): T {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

function damaged(folder: string): Refusal {
  const message = words`The store's state in ${fromSetup(folder)} is damaged, so what each chat has read is not known.`;
  const next =
    "Close your clients, move that folder away or restore it from a backup, and start new chats. A new store has no handles, grants, marks or pins.";
  return new Refusal("STORE_FAILED", message, next);
}

const removed = () =>
  new Refusal(
    "STORE_FAILED",
    "The proxy's store was deleted or replaced while it ran, so what this chat has read is not known.",
    "Tell the person to restart the client and start a new chat. Do not repeat an action.",
  );

export function openState(folder: string) {
  const [path, keys] = [join(folder, "state.mdb"), keyFiles(join(folder, "keys", "records"))];
  const [hasKeys, hasValues] = [keys.list().length > 0, existsSync(join(folder, "values.mdb"))];
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  const isLost = hasKeys ? !size : hasValues && size === 0;
  const file = isLost ? undefined : openFile(path, { encoding: "json" });
  if (!file) throw damaged(folder);
  const { db, standing, transact } = file;
  function stored(name: string): unknown {
    try {
      return db.get(name);
    } catch (error) {
      throw error instanceof SyntaxError ? damaged(folder) : error;
    }
  }
  const { env } = db as unknown as { env: { info(): { lastTxnId: number; numReaders: number } } };
  let current = { keyName: undefined as unknown, cipher: IN_CLEAR };
  let isLocked = false;
  /** What was read since the last write by any process. Readers share it, so it is frozen. */
  const cache = new Map<string, unknown>();
  let [cachedAt, checkedAt] = [-1, -1];

  /** Once for all that one event leads to: whatever could have caused that event was written before it. */
  function checkFile(): void {
    if (checkedAt === steps) return;
    const found = standing();
    if (found !== "there") throw found === "gone" ? removed() : damaged(folder);
    const { lastTxnId } = env.info();
    if (lastTxnId !== cachedAt || cache.size >= MAX_CACHED) cache.clear();
    [cachedAt, checkedAt] = [lastTxnId, steps];
    process.nextTick(() => (checkedAt = -1));
  }

  function useCurrentKey(): void {
    const keyName = stored(KEY) as string | undefined;
    if (keyName === current.keyName) return;
    const key = keyName === undefined ? undefined : keys.get(keyName);
    if (!key) throw damaged(folder);
    current = { keyName, cipher: recordCipher(key) };
  }

  /** One atomic and synced step, while no other process takes one. */
  function locked<T>(step: () => T): T {
    if (isLocked) return step();
    checkedAt = -1;
    checkFile();
    isLocked = true;
    try {
      return transact(() => (useCurrentKey(), step()));
    } catch (error) {
      throw error instanceof DamagedRecord || isCorruption(error) ? damaged(folder) : error;
    } finally {
      isLocked = false;
      steps++;
    }
  }

  const read = <T>(name: string) => valueIn<T>(current.cipher, name, stored(name));
  const list = <T>(prefix: string) =>
    openAll<T>(current.cipher, db.getRange(rangeOf(current.cipher.startOf(prefix))), prefix);

  function cached<T>(question: string, answer: () => T): T {
    checkFile();
    if (!cache.has(question)) cache.set(question, frozen(locked(answer)));
    return cache.get(question) as T;
  }

  const records: Records = {
    get: async <T>(key: string) => cached(`=${key}`, () => read<T>(current.cipher.nameOf(key))),
    list: async <T>(prefix: string) => [...cached(`*${prefix}`, () => list<T>(prefix))],
    update: async <T>(key: string, change: (old: T | undefined) => T | undefined) =>
      locked(() => {
        const name = current.cipher.nameOf(key);
        const old = read<T>(name);
        const next = change(old);
        if (next === old) return old;
        if (next === undefined) db.removeSync(name);
        else db.putSync(name, current.cipher.seal(key, next));
        const isAddedOrRemoved = old === undefined || next === undefined;
        if (isAddedOrRemoved && name.startsWith(SEALED)) db.putSync(TALLY, tallied(Number(stored(TALLY)), name));
        return next;
      }),
  };

  const tallyNow = (): number =>
    [...db.getKeys(rangeOf(SEALED))]
      .filter((name) => typeof name === "string" && db.doesExist(name))
      .reduce(tallied, 0);

  /** Writes every record anew under a new key. The old key stays until that has been committed. */
  function reseal(): void {
    const format = stored(FORMAT);
    const all = list("").filter(({ key }) => key !== FORMAT);
    const isStained = stored(STAINED) !== undefined || (current.cipher === IN_CLEAR && all.length > 0);
    const keyName = `records.${Date.now()}.${newId("k")}`;
    const cipher = recordCipher(keys.add(keyName));
    db.clearSync();
    for (const { key, value } of all) db.putSync(cipher.nameOf(key), cipher.seal(key, value));
    db.putSync(FORMAT, format);
    db.putSync(KEY, keyName);
    db.putSync(TALLY, tallyNow());
    if (isStained) db.putSync(STAINED, true);
  }

  try {
    // This writes nothing, so a store opens on a full disk.
    locked(() => {
      checkFormat(stored(FORMAT));
      if (tallyNow() !== (stored(TALLY) ?? 0)) throw damaged(folder);
    });
  } catch (error) {
    file.close();
    throw error;
  }

  return {
    records,
    locked,
    checkFile,
    close: file.close,
    format: () => locked(() => stored(FORMAT)),
    takeReaderSlot: () => void stored(FORMAT),
    hasHadReaders: () => env.info().numReaders > 0,

    /** Encrypts the records anew if their key is older than `ageMs`. `first` runs if they have none yet. */
    renewKey(ageMs: number, first: () => void): void {
      locked(() => {
        if (current.cipher === IN_CLEAR) first();
        else if (Math.abs(Date.now() - Number(String(current.keyName).split(".")[1])) < ageMs) return;
        reseal();
      });
      const isStained = locked(() => {
        for (const keyName of keys.list()) if (keyName !== current.keyName) keys.destroy(keyName);
        return db.get(STAINED) !== undefined;
      });
      if (isStained) overwriteFreePages(db, locked);
    },
  };
}

export type State = ReturnType<typeof openState>;
