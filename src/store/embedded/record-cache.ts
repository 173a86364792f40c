// What this process has read of the records. Readers share it, so it is frozen.
import { LRUCache } from "lru-cache";
import { FORMAT } from "../record-cipher.ts";
import type { Entry } from "./record-table.ts";

/** Past this many changes, reading a list again is no slower than mending it. */
const MAX_STALE = 200;

function frozen<T>(value: T): T {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

export interface Source {
  get(key: string): unknown;
  list(prefix: string): Entry[];
}

/** `read` runs a step that sees the records as they are at one moment. */
export function recordCache(source: Source, read: <T>(step: () => T) => T) {
  const single = new LRUCache<string, { value: unknown }>({ max: 1000 });
  const lists = new LRUCache<string, { entries: readonly Entry[]; stale: Set<string> }>({ max: 200 });

  function mended(entries: readonly Entry[], stale: ReadonlySet<string>): readonly Entry[] {
    const all = entries.filter(({ key }) => !stale.has(key));
    for (const key of stale) {
      const value = source.get(key);
      // The format is stored apart, and is in no list.
      if (value !== undefined && key !== FORMAT) all.push(frozen({ key, value }));
    }
    return Object.freeze(all.sort((a, b) => (a.key < b.key ? -1 : 1)));
  }

  return {
    get(key: string): unknown {
      let known = single.get(key);
      if (!known) single.set(key, (known = { value: frozen(read(() => source.get(key))) }));
      return known.value;
    },

    /** The same array, for as long as nothing in it changes. */
    list(prefix: string): readonly Entry[] {
      const known = lists.get(prefix);
      if (known?.stale.size === 0) return known.entries;
      const entries = read(() => (known ? mended(known.entries, known.stale) : frozen(source.list(prefix))));
      lists.set(prefix, { entries, stale: new Set() });
      return entries;
    },

    clear: () => (single.clear(), lists.clear()),

    drop(key: string): void {
      single.delete(key);
      for (const [prefix, { stale }] of Array.from(lists.entries())) {
        if (key.startsWith(prefix) && stale.add(key).size > MAX_STALE) lists.delete(prefix);
      }
    },
  };
}
