import { flowsTo, isUntrusted, joinAll, TRUSTED } from "../core/label.ts";
import { isInside, keyOf, keysAround, withWrite } from "../core/marks.ts";
import type { Records } from "./backend.ts";
import { digestOf } from "./ids.ts";
import { takeLease } from "./leases.ts";
import type { Mark, Powers, Resources } from "./types.ts";

type MarkPowers = Pick<Powers, "clearMark" | "replaceMark">;

export function makeResources(records: Records, leases: Records): Resources & MarkPowers {
  async function near(resources: readonly string[]): Promise<Mark[]> {
    const keys = [...new Set(resources.map(keyOf))];
    if (keys.length === 0) return [];
    const [outer, inner] = await Promise.all([
      Promise.all([...new Set(keys.flatMap(keysAround))].map((key) => records.get<Mark>(key))),
      Promise.all(keys.map((key) => records.list<Mark>(`${key}/`))),
    ]);
    const marks = outer.filter((mark) => mark !== undefined);
    for (const list of inner) for (const { value } of list) marks.push(value);
    return marks;
  }

  async function within(resource: string) {
    const key = keyOf(resource);
    return (await records.list<Mark>(key)).filter((it) => isInside(it.key, key));
  }

  return {
    async mark(resource, label, detail = {}) {
      if (flowsTo(label, TRUSTED) && !detail.own && !detail.isHere) return;
      const now = Date.now();
      await records.update<Mark>(keyOf(resource), (old) => {
        const isCovered =
          flowsTo(label, old?.label ?? TRUSTED) && flowsTo(detail.names ?? label, old?.names ?? TRUSTED);
        if (isCovered && !(old && isUntrusted(old.label))) return old;
        const next = withWrite(old, resource, label, detail, now);
        return JSON.stringify(next) === JSON.stringify(old) ? old : next;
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
    async replaceMark(seen, next) {
      let isSame = false;
      await records.update<Mark>(keyOf(seen.resource), (old) => {
        isSame = old !== undefined && digestOf(old) === digestOf(seen);
        return isSame ? next : old;
      });
      return isSame;
    },
  };
}
