// The tables of state.db, with the checks that tell a lost record from one that was never written. All of this runs in
// a transaction.
import { LRUCache } from "lru-cache";
import { newId } from "../ids.ts";
import { checkFormat } from "../migration/format.ts";
import {
  DamagedRecord,
  FORMAT,
  IN_CLEAR,
  openAll,
  recordCipher,
  valueIn,
  type RecordCipher,
} from "../record-cipher.ts";
import { endOf } from "./file.ts";
import type { KeyFiles } from "./key-files.ts";
import { bytesOf, type Sqlite } from "./sqlite.ts";

export const TABLES = `CREATE TABLE IF NOT EXISTS file.records (name TEXT PRIMARY KEY, stored TEXT);
  CREATE TABLE IF NOT EXISTS file.changes (number INTEGER PRIMARY KEY, stored TEXT)`;

/** The one row that is about the others. */
const HEAD = "~head";
/** `changes` has the keys of the latest writes, encrypted under this name, so that other processes can mend their caches. */
const CHANGE = "~change";
const KEPT_CHANGES = 256;

interface Head {
  /** The name of the records' key. */
  readonly keyName: string;
  /** A digest under that key. Under a damaged key every name would differ, and no record would be found. */
  readonly proof: string;
  /** The names of all records, folded into a number. */
  readonly tally: number;
  /** Counts the synced writes. */
  readonly commits: number;
}

export interface Entry {
  readonly key: string;
  readonly value: unknown;
}

export function tallied(tally: number, name: string): number {
  let hash = 0;
  for (let at = 0; at < name.length; at++) hash = Math.imul(hash ^ name.charCodeAt(at), 0x01000193);
  return tally ^ hash;
}

// Text is fetched as bytes, since a driver may not cope with what damage has made of it.
const ONE = "SELECT CAST(stored AS BLOB) AS stored FROM records WHERE name = ?";
const RANGE = `SELECT CAST(name AS BLOB) AS name, CAST(stored AS BLOB) AS stored FROM records
  WHERE records.name >= ? AND records.name < ?`;
const CHANGES = "SELECT CAST(stored AS BLOB) AS stored FROM changes WHERE number > ?";
/** Only the names that a lookup finds. */
const NAMES = `SELECT CAST(group_concat(name, ' ') AS BLOB) AS names FROM records AS listed
  WHERE name <> '${HEAD}' AND EXISTS (SELECT 1 FROM records WHERE name = listed.name)`;

function parsed(stored: unknown): unknown {
  try {
    return JSON.parse(bytesOf(stored).toString());
  } catch {
    throw new DamagedRecord("a record is not JSON");
  }
}

export function recordTable(db: Sqlite, keys: KeyFiles) {
  let head: Head | undefined;
  const under = (keyName: string, cipher: RecordCipher) => ({
    keyName,
    cipher,
    sealedKeys: new LRUCache<string, string>({ max: 50 }),
  });
  let current = under("", IN_CLEAR);
  /** The number of the last change that this process knows of. */
  let seen = -1;

  function stored(name: string): unknown {
    const row = db.get<{ stored: unknown }>(ONE, name);
    return row && parsed(row.stored);
  }

  const put = (name: string, value: unknown) =>
    db.run(
      "INSERT INTO records VALUES (?, ?) ON CONFLICT DO UPDATE SET stored = excluded.stored",
      name,
      JSON.stringify(value),
    );

  function tallyNow(): number {
    const names = bytesOf(db.get<{ names: unknown }>(NAMES)?.names).toString();
    return names.split(" ").reduce(tallied, 0);
  }

  /** Another process may have written, and renewed the key. */
  function refresh(): void {
    head = stored(HEAD) as Head | undefined;
    if (current.keyName === (head?.keyName ?? "")) return;
    const key = head && keys.get(head.keyName);
    const cipher = key && recordCipher(key);
    if (!head || !cipher || cipher.nameOf(HEAD) !== head.proof) throw new DamagedRecord("the key does not fit");
    current = under(head.keyName, cipher);
    seen = -1;
  }

  function list<T>(prefix: string) {
    const start = current.cipher.startOf(prefix);
    const rows = db.all<{ name: unknown; stored: unknown }>(RANGE, start, endOf(start));
    const found = rows.map((row) => ({ key: bytesOf(row.name).toString(), value: parsed(row.stored) }));
    return openAll<T>(current.cipher, found, prefix);
  }

  function get<T>(key: string): T | undefined {
    const name = current.cipher.nameOf(key);
    return valueIn<T>(current.cipher, name, stored(name));
  }

  const lastChange = () => db.get<{ n: number | null }>("SELECT max(number) AS n FROM changes")?.n ?? 0;

  function noteChange(key: string): void {
    const sealed = current.sealedKeys.get(key) ?? String(current.cipher.seal(CHANGE, key));
    current.sealedKeys.set(key, sealed);
    seen = (seen < 0 ? lastChange() : seen) + 1;
    db.run("INSERT INTO changes VALUES (?, ?)", seen, sealed);
    if (seen % KEPT_CHANGES === 0) db.run("DELETE FROM changes WHERE number <= ?", seen - KEPT_CHANGES);
  }

  /** The keys that were written since this was last asked. Undefined if they are not known. */
  function changes(): string[] | undefined {
    const [since, last] = [seen, lastChange()];
    // If reading them fails, nothing is known the next time.
    seen = -1;
    const rows = since < 0 ? undefined : db.all<{ stored: unknown }>(CHANGES, since);
    const name = current.cipher.nameOf(CHANGE);
    const written = rows?.map((row) => current.cipher.open<string>(name, bytesOf(row.stored).toString()).value);
    seen = last;
    return written?.length === last - since ? written : undefined;
  }

  return {
    changes,
    forgetChanges: () => void (seen = -1),
    refresh,
    get,
    list,
    head: () => head,

    /** Throws unless every record is there, with at least this many writes made. */
    check(commits: number): void {
      checkFormat(stored(FORMAT));
      refresh();
      const isWhole = tallyNow() === (head?.tally ?? 0) && (head?.commits ?? 0) >= commits;
      if (!isWhole) throw new DamagedRecord("records are missing");
    },

    /** Undefined deletes it. INVARIANT: `changes` has been asked since any other process wrote. */
    set(key: string, value: unknown, wasThere: boolean, isSynced: boolean): void {
      if (!head) throw new DamagedRecord("the records have no key");
      const name = current.cipher.nameOf(key);
      if (value === undefined) db.run("DELETE FROM records WHERE name = ?", name);
      else put(name, current.cipher.seal(key, value));
      noteChange(key);
      const tally = wasThere === (value === undefined) ? tallied(head.tally, name) : head.tally;
      if (!isSynced && tally === head.tally) return;
      put(HEAD, (head = { ...head, tally, commits: head.commits + Number(isSynced) }));
    },

    /** Replaces all records, under a new key. The old key has to stay until this has been committed. */
    reseal(entries: readonly Entry[]): void {
      const keyName = `records.${Date.now()}.${newId("k")}`;
      const cipher = recordCipher(keys.add(keyName));
      db.exec("DELETE FROM records; DELETE FROM changes");
      for (const { key, value } of entries) put(cipher.nameOf(key), cipher.seal(key, value));
      put(HEAD, { keyName, proof: cipher.nameOf(HEAD), tally: tallyNow(), commits: (head?.commits ?? 0) + 1 });
      refresh();
    },
  };
}
