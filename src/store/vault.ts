import { LRUCache } from "lru-cache";
import type { Labelled } from "../core/value.ts";
import { inTurns } from "./turns.ts";
import { storeFailed, type Backend } from "./backend.ts";
import { decode, encode } from "./codec.ts";
import { newId } from "./ids.ts";
import type { Vault } from "./types.ts";

/** Parsing a large value costs far more than reading it. Keys name the person, so the process needs only one cache. */
const parsed = new LRUCache<string, { item: Labelled; stamp: string }>({ max: 200, maxSize: 32 * 1024 * 1024 });
/** A larger value counts as this large, so that the one that costs most to parse is not the one that is left out. */
const LARGEST = 24 * 1024 * 1024;

export function makeVault({ values }: Backend, prefix: string, lifetimeMs: number): Vault {
  return {
    async put(item: Labelled, id = newId("h")) {
      try {
        await values.set(prefix + id, await inTurns(encode(item)), lifetimeMs);
      } catch (error) {
        throw storeFailed(error);
      }
      return id;
    },
    async get(id) {
      try {
        const known = parsed.get(prefix + id);
        // Asked even when it is cached: it may have expired, or another process may have forgotten it.
        const { stamp, text } = (await values.read(prefix + id, known?.stamp)) ?? {};
        if (stamp === undefined) return void parsed.delete(prefix + id);
        if (text === undefined) return known?.item;
        const item = await inTurns(decode(text));
        parsed.set(prefix + id, { item, stamp }, { size: Math.min(text.length, LARGEST) });
        return item;
      } catch (error) {
        throw storeFailed(error);
      }
    },
    forget() {
      parsed.clear();
      return values.clear(prefix).catch((error: unknown) => Promise.reject(storeFailed(error)));
    },
  };
}
