// How a record is written down. Its key may be private too, as a marked file's name is.
import { LRUCache } from "lru-cache";
import { createHmac } from "node:crypto";
import type { Records } from "./backend.ts";
import { decrypt, deriveKey, encrypt } from "./cipher.ts";

export interface RecordCipher {
  /** What a key is stored under. */
  nameOf(key: string): string;
  /** The start of the names of all keys with this prefix, and perhaps of others. */
  startOf(prefix: string): string;
  seal(key: string, value: unknown): unknown;
  open<T>(name: string, stored: unknown): { key: string; value: T };
}

export const IN_CLEAR: RecordCipher = {
  nameOf: (key) => key,
  startOf: (prefix) => prefix,
  seal: (_key, value) => value,
  open: <T>(key: string, value: unknown) => ({ key, value: value as T }),
};

/** Every release has to be able to read this record. */
export const FORMAT = "format";
/** Every name that stands for a key starts with this. */
export const SEALED = "#";
/** Names have a size limit, so deeper parts of a key are not told apart in a range. */
const MAX_DEPTH = 24;

/** A name is a keyed digest of each part of the key that ends in `:` or `/`, so a prefix is still a range. */
export function recordCipher(secret: string | Buffer): RecordCipher {
  const [forNames, forValues] = [deriveKey(secret, "names"), deriveKey(secret, "records")];
  const digest = (text: string) => createHmac("sha256", forNames).update(text, "utf16le").digest("base64url");
  const parts = new LRUCache<string, string>({ max: 500, memoMethod: (part) => digest(part).slice(0, 6) });
  function startOf(prefix: string): string {
    const ends = [...prefix.matchAll(/[:/]/g)].slice(0, MAX_DEPTH);
    return `${SEALED}${ends.map(({ index }) => parts.memo(prefix.slice(0, index + 1))).join("")}`;
  }
  const names = new LRUCache<string, string>({
    max: 500,
    memoMethod: (key) => `${startOf(key)}.${digest(key).slice(0, 22)}`,
  });
  const nameOf = (key: string) => (key === FORMAT ? key : names.memo(key));
  return {
    nameOf,
    startOf,
    seal: (key, value) =>
      key === FORMAT ? value : encrypt(forValues, nameOf(key), JSON.stringify({ key, value })).toString("base64"),
    open<T>(name: string, stored: unknown) {
      if (name === FORMAT) return { key: name, value: stored as T };
      const text = decrypt(forValues, name, Buffer.from(String(stored), "base64"));
      if (text === undefined) throw new DamagedRecord("a record is damaged");
      return JSON.parse(text) as { key: string; value: T };
    },
  };
}

export class DamagedRecord extends Error {}

type Stored = Iterable<{ key: string; value: unknown }>;

export const openAll = <T>(cipher: RecordCipher, stored: Stored, prefix: string) =>
  Array.from(stored, ({ key, value }) => cipher.open<T>(key, value))
    .filter(({ key }) => key.startsWith(prefix))
    .sort((a, b) => (a.key < b.key ? -1 : 1));

export const valueIn = <T>(cipher: RecordCipher, name: string, stored: unknown): T | undefined =>
  stored === undefined ? undefined : cipher.open<T>(name, stored).value;

export const sealedRecords = (raw: Records, cipher: RecordCipher): Records => ({
  async get<T>(key: string) {
    const name = cipher.nameOf(key);
    return valueIn<T>(cipher, name, await raw.get(name));
  },
  list: async <T>(prefix: string) => openAll<T>(cipher, await raw.list(cipher.startOf(prefix)), prefix),
  async update<T>(key: string, change: (old: T | undefined) => T | undefined) {
    const name = cipher.nameOf(key);
    let next: T | undefined;
    await raw.update(name, (stored) => {
      const old = valueIn<T>(cipher, name, stored);
      next = change(old);
      return next === old ? stored : next === undefined ? undefined : cipher.seal(key, next);
    });
    return next;
  },
});
