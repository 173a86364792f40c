import Keyv from "keyv";
import { LRUCache } from "lru-cache";
import { Refusal } from "../core/refusal.ts";
import { overQuota, storeFailed, type Backend } from "../store/backend.ts";
import { migrated } from "../store/migration/migrate.ts";
import { keysAmong, makeValues, type Blobs } from "../store/values.ts";
import type { Store } from "./api.ts";
import { keyvRecords } from "./keyv-records.ts";

const VALUES = "sheepfold/values/";
/** Before the base64 of an encrypted value. One of format 1 is text, and starts with a digit. */
const BYTES = "=";

const clear = () => Promise.reject(new Refusal("STORE_FAILED", "keyv cannot list values.", "Clear the store."));

const inStore = (store: Store): Blobs => ({
  async get(name) {
    const text = (await store.get(VALUES + name)) as string | undefined;
    if (text === undefined) return undefined;
    return text.startsWith(BYTES) ? Buffer.from(text.slice(BYTES.length), "base64") : Buffer.from(text);
  },
  async set(name, stored, expires) {
    const isKept = await store.set(VALUES + name, BYTES + stored.toString("base64"), Math.max(1, expires - Date.now()));
    if (!isKept) throw new Error("The store refused a write.");
  },
  delete: (name) => store.delete(VALUES + name),
  clear,
});

/** The oldest values go when it is full, as they do in the embedded store. */
function inMemory(maxSize: number): Blobs {
  const held = new LRUCache<string, Buffer>({ maxSize, sizeCalculation: (stored) => stored.length });
  return {
    get: (name) => held.peek(name),
    async set(name, stored) {
      if (!held.set(name, stored).has(name)) throw overQuota(maxSize);
    },
    delete: (name) => held.delete(name),
    clear,
  };
}

/** The proxy's state in a program's own store, or else in memory. */
export async function libraryBackend(
  store: Store | undefined,
  vaultBytes: number,
  storeKey?: string,
): Promise<Backend> {
  if (store) store.throwOnErrors = true;
  try {
    const records = await keyvRecords(store ?? new Keyv(), storeKey);
    // keyv cannot list the values of format 1, so they stay as they are until they expire.
    const values = store
      ? makeValues(inStore(store), keysAmong(records), () => true)
      : makeValues(inMemory(vaultBytes));
    return await migrated({ values, records, close: async () => {} });
  } catch (error) {
    throw storeFailed(error);
  }
}
