import { createHash, randomUUID } from "node:crypto";
import { Refusal } from "../core/refusal.ts";
import type { Records } from "../store/backend.ts";
import { decrypt, deriveKey, encrypt } from "../store/cipher.ts";
import type { Store } from "./api.ts";

// keyv cannot list keys, so records are kept in a fixed set of pages, each of which one write replaces.
const PAGES = 64;
const OWNER = "sheepfold/owner";
const pageKey = (page: number) => `sheepfold/records/${page}`;
const pageOf = (key: string) => createHash("sha256").update(key).digest().readUInt8(0) % PAGES;

/** A time to live of 0 overrides the store's own default: a context that expired would be trusted again. */
async function put(store: Store, key: string, text: string): Promise<void> {
  if (!(await store.set(key, text, 0))) throw new Error("The store refused a write.");
}

const isInClear = (text: string) => text.startsWith("[");

/** Pages as the store holds them: encrypted, where there is a key. */
function pagesIn(store: Store, storeKey: string | undefined) {
  const secret = storeKey === undefined ? undefined : deriveKey(storeKey, "pages");

  function write(at: number, page: Map<string, string>): Promise<void> {
    const text = JSON.stringify([...page]);
    return put(store, pageKey(at), secret ? encrypt(secret, pageKey(at), text).toString("base64") : text);
  }

  function open(stored = "[]", at: number): Map<string, string> {
    const text = isInClear(stored) ? stored : secret && decrypt(secret, pageKey(at), Buffer.from(stored, "base64"));
    if (text !== undefined) return new Map(JSON.parse(text) as [string, string][]);
    throw new Refusal("STORE_KEY", "The store was encrypted with another key, or is damaged.", 'Check "storeKey".');
  }

  /** Every page is written at the first start, so that one which the store has dropped is noticed. */
  async function read(): Promise<Map<string, string>[]> {
    const reads = Array.from({ length: PAGES }, (_, at) => store.get(pageKey(at)));
    const texts = (await Promise.all(reads)) as (string | undefined)[];
    const pages = texts.map(open);
    if (texts.includes(undefined) && pages.some((page) => page.size > 0)) {
      throw new Refusal("STORE_FAILED", "The store has lost some of its records.", "Use a store that evicts nothing.");
    }
    const needsWriting = (text?: string) => text === undefined || (secret !== undefined && isInClear(text));
    await Promise.all(pages.flatMap((page, at) => (needsWriting(texts[at]) ? write(at, page) : [])));
    return pages;
  }
  return { read, write };
}

/**
 * Records over a keyv store, read once and written through. keyv has no compare-and-set, so the instance that opened
 * the store last owns it, and any other fails rather than act on a context that may be out of date.
 */
export async function keyvRecords(store: Store, storeKey?: string): Promise<Records> {
  const owner = randomUUID();
  await put(store, OWNER, owner);
  const { read, write } = pagesIn(store, storeKey);
  const pages = await read();
  let writing: Promise<unknown> = Promise.resolve();

  async function checkOwner(): Promise<void> {
    if ((await store.get(OWNER)) === owner) return;
    throw new Refusal(
      "STORE_FAILED",
      "Another instance has taken over the store.",
      "Give each instance its own store.",
    );
  }

  async function get<T>(key: string): Promise<T | undefined> {
    await checkOwner();
    const text = pages[pageOf(key)]?.get(key);
    return text === undefined ? undefined : (JSON.parse(text) as T);
  }

  async function update<T>(key: string, change: (old: T | undefined) => T | undefined): Promise<T | undefined> {
    const old = await get<T>(key);
    const value = change(old);
    if (value === old) return value;
    const page = new Map(pages[pageOf(key)]);
    if (value === undefined) page.delete(key);
    else page.set(key, JSON.stringify(value));
    await write(pageOf(key), page);
    pages[pageOf(key)] = page;
    return value;
  }

  return {
    get,
    update(key, change) {
      const result = writing.then(() => update(key, change));
      writing = result.catch(() => {});
      return result;
    },
    async list<T>(prefix: string) {
      await checkOwner();
      return pages
        .flatMap((page) => [...page].filter(([key]) => key.startsWith(prefix)))
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .map(([key, text]) => ({ key, value: JSON.parse(text) as T }));
    },
  };
}
