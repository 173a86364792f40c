// What values.db holds: the values by name, and in order of expiry.
import { HEAD_BYTES } from "../values.ts";
import { endOf, openFile } from "./file.ts";
import { bytesOf } from "./sqlite.ts";

const HOUR = 3_600_000;
/** One transaction of a sweep deletes this many values, so that other processes are not kept waiting. */
const SWEEP_BATCH = 500;

/**
 * `place` is the time of expiry and a count, so the table needs no second index to be in that order. `start` repeats the
 * first bytes of `stored`, since SQLite reads a column whole.
 */
const TABLES = `PRAGMA file.synchronous = OFF;
  CREATE TABLE IF NOT EXISTS file.kept (place INTEGER PRIMARY KEY, name TEXT UNIQUE, start BLOB, stored BLOB)`;
const PUT = `REPLACE INTO kept VALUES (
  coalesce((SELECT max(place) + 1 FROM kept WHERE place >= ? << 20 AND place < (? + 1) << 20), ? << 20), ?, ?, ?)`;
const DELETE_OLDEST =
  "DELETE FROM kept WHERE place IN (SELECT place FROM kept WHERE place < ? << 20 ORDER BY place LIMIT ?)";
/** The latest time that `place` has room for, in the year 2109. A value's own head says when it expires. */
const LATEST = 2 ** 42;

export interface StoredValue {
  readonly name: string;
  readonly stored: Buffer;
  readonly expires: number;
}

export function openValueTable(path: string, maxBytes: number) {
  const file = openFile(path, TABLES);
  const { db } = file;
  let [unswept, sweptAt] = [0, -Infinity];
  // A synced write would cost more than all the rest of a call. These survive a killed process, but not a power cut.
  const write = <T>(step: () => T) => file.write("OFF", step);
  const pragma = (name: string) => db.get<Record<string, number>>(`PRAGMA file.${name}`)?.[name] ?? 0;
  const bytesUsed = () => pragma("page_size") * (pragma("page_count") - pragma("freelist_count"));

  /** Deletes what has expired, and then the oldest values until `needed` more bytes fit. True if there is more to do. */
  function sweep(needed: number): boolean {
    let deleted = db.run(DELETE_OLDEST, Date.now(), SWEEP_BATCH);
    for (; deleted < SWEEP_BATCH; deleted++) {
      if (bytesUsed() + needed <= maxBytes || db.run(DELETE_OLDEST, LATEST + 1, 1) === 0) return false;
    }
    return true;
  }

  return {
    standing: () => file.standing(),
    close: () => db.close(),

    get(name: string, bytes = Infinity): Buffer | undefined {
      const sql = `SELECT CAST(${bytes <= HEAD_BYTES ? "start" : "stored"} AS BLOB) AS found FROM kept WHERE name = ?`;
      const row = db.get<{ found: unknown }>(sql, name);
      return row && bytesOf(row.found);
    },

    put(values: readonly StoredValue[]): void {
      const bytes = values.reduce((sum, { stored }) => sum + stored.length, 0);
      if (unswept + bytes > maxBytes / 64 || performance.now() - sweptAt > HOUR) {
        while (write(() => sweep(bytes)));
        [unswept, sweptAt] = [0, performance.now()];
      }
      unswept += bytes;
      write(() => {
        for (const { name, expires, stored } of values) {
          const at = Math.min(Math.ceil(expires), LATEST);
          db.run(PUT, at, at, at, name, stored.subarray(0, HEAD_BYTES), stored);
        }
      });
    },

    delete: (name: string) => write(() => db.run("DELETE FROM kept WHERE name = ?", name)) > 0,
    deleteAll: (owner: string) =>
      write(() => db.run("DELETE FROM kept WHERE name >= ? AND name < ?", owner, endOf(owner))),
    count: (owner: string) =>
      db.get<{ n: number }>("SELECT count(*) AS n FROM kept WHERE name >= ? AND name < ?", owner, endOf(owner))?.n ?? 0,
  };
}

export type ValueTable = ReturnType<typeof openValueTable>;
