// One SQLite file that processes share, with a write-ahead log, so that no reader waits for a writer.
// INVARIANT: nothing else in this process opens the file, since closing any descriptor of it drops SQLite's locks.
import { existsSync, rmSync, statfsSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Refusal } from "../../core/refusal.ts";
import { diskFull } from "../backend.ts";
import { BUSY, CANTOPEN, CORRUPT, FULL, IOERR, NOTADB, openSqlite, PROTOCOL, resultCodeOf } from "./sqlite.ts";
import type { Sqlite } from "./sqlite.ts";

/** How long a write waits for another process's. A write takes milliseconds, so that process is probably suspended. */
const WAIT_MS = 5000;
/** After a wait in vain. Waiting stops the whole process, so calls that are queued must not each take their turn at it. */
const BRIEF_WAIT_MS = 100;
/** The index of a log takes 32 KB. */
const ROOM_TO_OPEN = 64 * 1024;
const MAX_IDLE_LOG_BYTES = 4 * 1024 * 1024;
/** SQLite's code for a statement that does not fit the tables. */
const NO_SUCH_TABLE = 1;

export const LOGS = ["-wal", "-shm"];
/** Sorts after every name that starts with `prefix`. */
export const endOf = (prefix: string) => `${prefix}\u{10ffff}`;

export const isCorruption = (error: unknown): boolean =>
  [CORRUPT, NOTADB, NO_SUCH_TABLE].includes(resultCodeOf(error) ?? 0);

export function isDiskFull(path: string): boolean {
  const { bavail, bsize, blocks } = statfsSync(dirname(path));
  return blocks > 0 && bavail * bsize < ROOM_TO_OPEN;
}

const held = (cause: unknown) =>
  new Refusal(
    "STORE_FAILED",
    "Another Sheepfold process holds the store and does not go on. It may be suspended.",
    "Tell the person to resume or end that process. Do not repeat an action.",
    { cause },
  );

function explained(error: unknown, path: string): unknown {
  const code = resultCodeOf(error);
  if (code === BUSY || code === PROTOCOL) return held(error);
  return code === FULL || ((code === IOERR || code === CANTOPEN) && isDiskFull(path)) ? diskFull(error) : error;
}

function connect(path: string, tables: string, waitMs: number): Sqlite {
  for (const end = performance.now() + waitMs; ;) {
    let db: Sqlite | undefined;
    try {
      db = openSqlite(path, waitMs);
      db.exec(`PRAGMA file.journal_mode = WAL; PRAGMA file.journal_size_limit = ${MAX_IDLE_LOG_BYTES}; ${tables}`);
      return db;
    } catch (error) {
      db?.close();
      // Where two processes make the file at once, SQLite turns one away without waiting.
      if (resultCodeOf(error) !== BUSY || performance.now() > end) throw explained(error, path);
    }
  }
}

export function openFile(path: string, tables: string, waitMs = WAIT_MS) {
  // SQLite would let other users read it.
  if (!existsSync(path)) writeFileSync(path, "", { flag: "a", mode: 0o600 });
  const db = connect(path, tables, waitMs);
  let { ino, size, mtimeMs } = statSync(path);
  let [sync, wait] = ["", waitMs];

  function waitAtMost(ms: number): void {
    if (ms !== wait) db.exec(`PRAGMA busy_timeout = ${(wait = ms)}`);
  }

  function within<T>(begin: string, step: () => T): T {
    try {
      db.exec(begin);
      const result = step();
      db.exec("COMMIT");
      return result;
    } catch (error) {
      if (resultCodeOf(error) === BUSY) waitAtMost(BRIEF_WAIT_MS);
      try {
        db.exec("ROLLBACK");
      } catch {
        // The transaction did not begin, or SQLite has ended it.
      }
      throw explained(error, path);
    }
  }

  return {
    db,
    inode: ino,
    /** Sees the file as it was at one moment. */
    read: <T>(step: () => T): T => within("BEGIN", step),

    /** One atomic step. `FULL` is on disk when it returns. A power cut can undo `NORMAL`, and damage the file with `OFF`. */
    write<T>(synchronous: "FULL" | "NORMAL" | "OFF", step: () => T): T {
      if (synchronous !== sync) db.exec(`PRAGMA file.synchronous = ${(sync = synchronous)}`);
      const result = within("BEGIN IMMEDIATE", step);
      waitAtMost(WAIT_MS);
      return result;
    },

    /** Whether its path still leads to it, and it has not been cut short. */
    standing(): "there" | "gone" | "damaged" {
      const now = statSync(path, { throwIfNoEntry: false });
      if (now?.ino !== ino) return "gone";
      if (now.size < size) return "damaged";
      // If something other than SQLite wrote to it, the pages in memory would hide that.
      if (now.mtimeMs !== mtimeMs) db.exec("PRAGMA shrink_memory");
      ({ size, mtimeMs } = now);
      return "there";
    },
  };
}

export type StoreFile = ReturnType<typeof openFile>;

export function removeFile(path: string): void {
  for (const ending of ["", ...LOGS]) rmSync(path + ending, { force: true });
}
