// values.mdb. It holds nothing that cannot be lost, so it is replaced when it is damaged or forgotten.
import { closeSync, existsSync, fsyncSync, ftruncateSync, openSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { overQuota } from "../backend.ts";
import { newId } from "../ids.ts";
import { headOf, keyStem, sealValue, type Blobs } from "../values.ts";
import { isCorruption, looksWhole, openFile, rangeOf } from "./file.ts";
import { syncFolder, type KeyFiles } from "./key-files.ts";
import type { State } from "./state.ts";
import { openTables, type Entry, type Tables } from "./value-tables.ts";

const COPY_BYTES = 16 * 1024 * 1024;
const MAX_REOPENINGS = 3;

const remove = (path: string) => [`${path}-lock`, path].forEach((it) => rmSync(it, { force: true }));

function withFile(path: string, use: (file: number) => void): void {
  const file = openSync(path, "r+");
  try {
    use(file);
  } finally {
    closeSync(file);
  }
}

export function valueFile(folder: string, state: State, maxBytes: number, warn: (message: string) => void) {
  const path = join(folder, "values.mdb");
  const [aside, copy] = [`${path}.damaged`, join(folder, "values.new.mdb")];
  let open: Tables | undefined;

  function tablesAt(at: string): Tables | undefined {
    // A lock file belongs to one data file, and other processes may still have the last one's.
    if (!statSync(at, { throwIfNoEntry: false })?.size) remove(at);
    // A synced write would cost more than all the rest of a call. These survive a killed process, but not a power cut.
    const file = openFile(at, { noSync: true });
    return file && openTables(file, maxBytes);
  }

  function close(): void {
    open?.file.close();
    open = undefined;
  }

  function setAside(): void {
    close();
    renameSync(path, aside);
    remove(path);
    warn(
      `${path} was damaged, so earlier handles were lost. It is set aside as ${aside}, which \`sheepfold forget\` deletes.`,
    );
  }

  /** INVARIANT: the file is opened and replaced only under the state's lock. */
  const reopen = (isDamaged = false): Tables =>
    state.locked(() => {
      const standing = open?.file.standing();
      const isEmptied = statSync(path, { throwIfNoEntry: false })?.size === 0;
      if (isEmptied || standing === "damaged" || (isDamaged && standing === "there")) setAside();
      close();
      // A kill just after the copy took its place has left it with the old file's lock file.
      if (existsSync(`${copy}-lock`) && !existsSync(copy))
        for (const it of [path, copy]) rmSync(`${it}-lock`, { force: true });
      open = tablesAt(path) ?? (setAside(), tablesAt(path));
      if (!open) throw new Error("values.mdb cannot be made");
      return open;
    });

  /** Reads take the writers' lock too: a reader that is killed would keep every later page from being used again. */
  function attempt<T>(step: (tables: Tables) => T): T {
    for (let tries = 0; tries < MAX_REOPENINGS; tries++) {
      const tables = open?.file.standing() === "there" ? open : reopen();
      try {
        // Another process may have replaced it while this one waited.
        const done = tables.file.transact(() => tables.file.isThere() && { result: step(tables) });
        if (done) return done.result;
      } catch (error) {
        if (!isCorruption(error)) throw error;
        reopen(true);
      }
    }
    throw new Error("values.mdb keeps being replaced");
  }

  function use<T>(step: (tables: Tables) => T): T {
    state.checkFile();
    return attempt(step);
  }

  const useIfAny = <T>(step: (tables: Tables) => T): T | undefined => (
    state.checkFile(),
    open || existsSync(path) ? use(step) : undefined
  );

  /** Calls that end together share one transaction. */
  let batch: { entries: Entry[]; written: Promise<void> } | undefined;

  function write(entries: Entry[]): void {
    batch = undefined;
    const bytes = entries.reduce((sum, { stored }) => sum + stored.length, 0);
    if (!open || open.isDueToSweep(bytes)) while (use((tables) => tables.sweep(bytes)));
    use((tables) => entries.forEach(tables.put));
  }

  /** Deleting entries needs room and gives none back. This gives it back at once, whoever has the file open. */
  function discard({ file }: Tables): void {
    const { pageSize } = file.db.getStats() as { pageSize: number };
    withFile(path, (data) => (remove(path), ftruncateSync(data, 2 * pageSize)));
  }

  const blobs: Blobs = {
    get: (name, bytes) => useIfAny((tables) => tables.get(name, bytes)),
    delete: (name) => useIfAny(({ texts }) => texts.removeSync(name)) ?? false,
    set(name, stored, expires) {
      if (stored.length > maxBytes) throw overQuota(maxBytes);
      const entries: Entry[] = [];
      batch ??= { entries, written: Promise.resolve().then(() => write(entries)) };
      batch.entries.push({ name, stored, expires });
      return batch.written;
    },
    clear: (owner) =>
      state.locked(() => {
        const count = useIfAny((tables) => {
          const names = [...tables.texts.getKeys(rangeOf(owner))];
          const canDiscard = process.platform !== "win32" && names.length === tables.count();
          if (canDiscard) discard(tables);
          else for (const name of names) tables.texts.removeSync(name);
          return names.length;
        });
        close();
        for (const leftOver of [aside, copy]) remove(leftOver);
        return count ?? 0;
      }),
  };

  /** Copies the values, encrypted, to a new file: the old one's free pages hold every value that it ever had. */
  function encryptAll(keys: KeyFiles): void {
    if (!existsSync(path)) return;
    const made = new Map<string, [string, Buffer]>();
    function sealed(name: string, stored: Buffer): Entry[] {
      const head = headOf(stored);
      if (!head || head.expires <= Date.now()) return [];
      const { expires } = head;
      if (head.keyName !== undefined) return [{ name, stored, expires }];
      const [stem, id] = [keyStem(name, expires), newId("k")];
      const key = made.get(stem) ?? [stem + id, keys.add(stem + id)];
      made.set(stem, key);
      return [{ name, expires, stored: sealValue(name, stored.subarray(head.length), expires, ...key) }];
    }
    const names = use(({ texts }) => [...texts.getKeys()]).reverse();
    remove(copy);
    const target = tablesAt(copy) as Tables;
    try {
      while (names.length > 0) {
        const entries: Entry[] = [];
        use((source) => {
          for (let bytes = 0, name; bytes < COPY_BYTES && (name = names.pop());) {
            const stored = source.get(name) ?? Buffer.alloc(0);
            bytes += stored.length;
            entries.push(...sealed(name, stored));
          }
        });
        target.file.transact(() => entries.forEach(target.put));
      }
      target.file.close();
      withFile(copy, fsyncSync);
      close();
      // INVARIANT: a process that has the old file open looks again at its path before each use.
      renameSync(copy, path);
      rmSync(`${path}-lock`, { force: true });
      syncFolder(folder);
    } finally {
      target.file.close();
      remove(copy);
    }
  }

  /** The file is opened at its first use. Damage that shows at a glance is dealt with at the start. */
  function checkLength(): void {
    if (existsSync(path) && !looksWhole(path)) reopen();
  }

  return { blobs, close, encryptAll, checkLength };
}
