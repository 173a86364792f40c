import { flowsTo, join, joinAll, TRUSTED, withoutDoubts } from "../core/label.ts";
import type { Records } from "./backend.ts";
import type { Mark, Resources } from "./types.ts";

/** Keys have a size limit. A longer name is marked at a folder above it, which covers more and never less. */
const MAX_KEY = 500;

function keyOf(resource: string): string {
  // Some file systems and services ignore case or Unicode form, so names that differ only in those share a mark.
  const key = JSON.stringify(resource.normalize("NFC").toLowerCase()).slice(1, -1).replace(/\/+$/, "");
  if (key.length <= MAX_KEY) return key;
  const cut = key.lastIndexOf("/", MAX_KEY);
  return key.slice(0, cut > 0 ? cut : MAX_KEY);
}

/** How many of a resource's latest untrusted writes the person can read. */
const MAX_WRITTEN = 10;

export function makeResources(records: Records): Resources {
  async function near(resource: string): Promise<Mark[]> {
    const key = keyOf(resource);
    const around = key.split("/").map((_name, depth, names) => names.slice(0, depth + 1).join("/"));
    const outer = await Promise.all(around.map((name) => records.get<Mark>(name)));
    const inner = (await records.list<Mark>(`${key}/`)).map(({ value }) => value);
    return [...outer, ...inner].flatMap((mark) => mark ?? []);
  }

  async function within(resource: string) {
    const key = keyOf(resource);
    return (await records.list<Mark>(key)).filter((it) => `${it.key}/`.startsWith(`${key}/`));
  }

  return {
    async mark(resource, label, { names = label, written } = {}) {
      if (flowsTo(label, TRUSTED)) return;
      await records.update<Mark>(keyOf(resource), (old) => {
        const [oldLabel, oldNames] = [old?.label ?? TRUSTED, old?.names ?? TRUSTED];
        if (old && written === undefined && flowsTo(label, oldLabel) && flowsTo(names, oldNames)) return old;
        const all = [...(old?.written ?? []), ...(written === undefined ? [] : [written])];
        return {
          resource,
          label: withoutDoubts(join(oldLabel, label)),
          names: withoutDoubts(join(oldNames, names)),
          written: all.slice(-MAX_WRITTEN),
        };
      });
    },
    labelOf: async (resource) => joinAll((await near(resource)).map(({ label }) => label)),
    labelOfNames: async (resource) => joinAll((await near(resource)).map(({ names }) => names)),
    labelOfAll: async (start) => joinAll((await records.list<Mark>(keyOf(start))).map(({ value }) => value.label)),
    list: async () => (await records.list<Mark>("")).map(({ value }) => value),
    within: async (resource) => (await within(resource)).map(({ value }) => value),
    async clear(resource) {
      const marked = await within(resource);
      for (const it of marked) await records.update<Mark>(it.key, () => undefined);
      return marked.length > 0;
    },
  };
}
