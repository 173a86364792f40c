// Values, under keys that can be destroyed. An owner's values that expire at about the same time share a key.
import { randomBytes } from "node:crypto";
import { LONG_JSON } from "./long-json.ts";
import type { Records, Values } from "./backend.ts";
import { decrypt, encrypt, encryptLong, KEY_BYTES } from "./cipher.ts";
import { newId } from "./ids.ts";
import { inTurns } from "./turns.ts";

type Soon<T> = T | Promise<T>;

/** Where the bytes lie. */
export interface Blobs {
  /** With `bytes`, at least that many from the start. */
  get(name: string, bytes?: number): Soon<Buffer | undefined>;
  set(name: string, stored: Buffer, expires: number): Promise<void>;
  delete(name: string): Soon<boolean>;
  /** Deletes all of an owner's, and counts them. */
  clear(owner: string): Soon<number>;
}

/** Where the keys lie. A key's name is `OWNER.END.RANDOM`, where END is the time when it is to be destroyed. */
export interface KeyShelf {
  get(name: string): Soon<Buffer | undefined>;
  /** With `owner`, it may leave out those of others. */
  list(owner?: string): Soon<string[]>;
  add(name: string): Soon<Buffer>;
  destroy(name: string): Soon<void>;
}

/** `EXPIRY:~KEY~` and the ciphertext. Without encryption it is `EXPIRY:` and the text. */
const HEAD = /^(\d*):(?:~([\w.]+)~)?/;
/** Covers the nonce too. */
export const HEAD_BYTES = 96;
const NEVER = Number.MAX_SAFE_INTEGER;

export function headOf(stored: Buffer): { expires: number; keyName: string | undefined; length: number } | undefined {
  const [all, expires, keyName] = HEAD.exec(stored.toString("latin1", 0, HEAD_BYTES)) ?? [];
  return all === undefined ? undefined : { expires: Number(expires) || NEVER, keyName, length: all.length };
}

const ownerOf = (name: string) => name.slice(0, name.indexOf(":"));

/** A key outlasts its values by at most a sixteenth of their life, and by at most 35 minutes. */
export function keyStem(name: string, expires: number): string {
  const step = 2 ** Math.min(21, Math.floor(Math.log2(Math.max(256, (expires - Date.now()) / 16))));
  return `${ownerOf(name)}.${Math.ceil(expires / step) * step}.`;
}

const hasEnded = (keyName: string): boolean => Number(keyName.split(".")[1]) <= Date.now();

const headFor = (expires: number, keyName: string) => `${expires}:~${keyName}~`;

export function sealValue(name: string, text: string | Buffer, expires: number, keyName: string, key: Buffer): Buffer {
  const head = headFor(expires, keyName);
  return encrypt(key, head + name, text, head);
}

export interface SealedValues extends Values {
  /** Encrypts a value that was stored in clear. Undefined if it needs none. */
  resealed(name: string, stored: Buffer): Promise<Buffer | undefined>;
}

/** With no shelf, values are stored in clear. `readsClear` says whether any such may still be there. */
export function makeValues(blobs: Blobs, shelf?: KeyShelf, readsClear = () => !shelf): SealedValues {
  /** The key that each owner's last value took. */
  const latest = new Map<string, { stem: string; keyName: Promise<string> }>();

  async function destroy(isMeant: (keyName: string) => boolean, owner?: string): Promise<void> {
    for (const keyName of (await shelf?.list(owner)) ?? []) if (isMeant(keyName)) await shelf?.destroy(keyName);
  }

  async function findOrAdd(keys: KeyShelf, owner: string, stem: string): Promise<string> {
    for (const found of await keys.list(owner)) if (found.startsWith(stem) && (await keys.get(found))) return found;
    const keyName = stem + newId("k");
    await keys.add(keyName);
    return keyName;
  }

  async function seal(name: string, text: string | Buffer, expires: number): Promise<Buffer> {
    if (!shelf) return Buffer.from(`${expires}:${text.toString()}`);
    const [owner, stem] = [ownerOf(name), keyStem(name, expires)];
    for (let attempt = 0; attempt < 3; attempt++) {
      let last = latest.get(owner);
      if (last?.stem !== stem) latest.set(owner, (last = { stem, keyName: findOrAdd(shelf, owner, stem) }));
      let key: Buffer | undefined;
      try {
        const keyName = await last.keyName;
        // Looked up each time: another process may have destroyed it.
        key = await shelf.get(keyName);
        if (!key) continue;
        if (typeof text !== "string" || text.length <= LONG_JSON) return sealValue(name, text, expires, keyName, key);
        const head = headFor(expires, keyName);
        return await inTurns(encryptLong(key, head + name, text, head));
      } finally {
        if (!key && latest.get(owner) === last) latest.delete(owner);
      }
    }
    throw new Error("a new key was not kept");
  }

  async function read(name: string, known?: string): ReturnType<Values["read"]> {
    const stored = await blobs.get(name, known === undefined ? undefined : HEAD_BYTES);
    const head = stored && headOf(stored);
    if (!head || head.expires <= Date.now()) return undefined;
    const key = head.keyName === undefined ? undefined : await shelf?.get(head.keyName);
    if (head.keyName === undefined ? !readsClear() : !key) return undefined;
    const stamp = stored.toString("latin1", 0, HEAD_BYTES);
    if (known !== undefined) return stamp === known ? { stamp } : read(name);
    const body = stored.subarray(head.length);
    const text = key ? decrypt(key, stamp.slice(0, head.length) + name, body) : body.toString();
    return text === undefined ? undefined : { stamp, text };
  }

  return {
    read,
    get: async (name) => (await read(name))?.text,
    async set(name, text, lifeMs) {
      const expires = Math.min(Date.now() + lifeMs, NEVER);
      await blobs.set(name, await seal(name, text, expires), expires);
    },
    delete: async (name) => blobs.delete(name),
    async clear(owner) {
      await destroy((keyName) => keyName.startsWith(`${ownerOf(owner)}.`), ownerOf(owner));
      return blobs.clear(owner);
    },
    expire: () => destroy(hasEnded),
    async resealed(name, stored) {
      const head = headOf(stored);
      return head && head.keyName === undefined ? seal(name, stored.subarray(head.length), head.expires) : undefined;
    },
  };
}

const recordOf = (keyName: string) => `keys/${keyName.replace(".", "/")}`;

/** Keys as records, which are themselves encrypted where the operator gave a key. */
export const keysAmong = (records: Records): KeyShelf => ({
  async get(name) {
    const text = await records.get<string>(recordOf(name));
    return text === undefined ? undefined : Buffer.from(text, "base64");
  },
  list: async (owner) =>
    (await records.list(owner ? `keys/${owner}/` : "keys/")).map(({ key }) =>
      key.slice("keys/".length).replace("/", "."),
    ),
  async add(name) {
    const key = randomBytes(KEY_BYTES);
    await records.update(recordOf(name), () => key.toString("base64"));
    return key;
  },
  destroy: (name) => records.update<never>(recordOf(name), () => undefined),
});
