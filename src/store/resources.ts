import { flowsTo, join, joinAll, TRUSTED, withoutDoubts } from "../core/label.ts";
import { isInside, keyOf, keysAround } from "../core/marks.ts";
import type { Records } from "./backend.ts";
import { takeLease } from "./leases.ts";
import type { Mark, Powers, Resources } from "./types.ts";

/** How many of a resource's latest untrusted writes the person can read. */
const MAX_WRITTEN = 10;

export function makeResources(records: Records, leases: Records): Resources & Pick<Powers, "clearMark"> {
  async function near(resources: readonly string[]): Promise<Mark[]> {
    const keys = [...new Set(resources.map(keyOf))];
    const [outer, inner] = await Promise.all([
      Promise.all([...new Set(keys.flatMap(keysAround))].map((key) => records.get<Mark>(key))),
      Promise.all(keys.map((key) => records.list<Mark>(`${key}/`))),
    ]);
    return [...outer.flatMap((mark) => mark ?? []), ...inner.flat().map(({ value }) => value)];
  }

  async function within(resource: string) {
    const key = keyOf(resource);
    return (await records.list<Mark>(key)).filter((it) => isInside(it.key, key));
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
    labelOf: async (resource) => joinAll((await near([resource])).map(({ label }) => label)),
    near,
    lease: (resources, signal) => takeLease(leases, resources, signal),
    labelOfAll: async (start) => joinAll((await records.list<Mark>(keyOf(start))).map(({ value }) => value.label)),
    list: async () => (await records.list<Mark>("")).map(({ value }) => value),
    within: async (resource) => (await within(resource)).map(({ value }) => value),
    async clearMark(resource) {
      const marked = await within(resource);
      for (const it of marked) await records.update<Mark>(it.key, () => undefined);
      return marked.length > 0;
    },
  };
}
