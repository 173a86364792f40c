// The shape of JSON that no label describes: its known keys, its types and its lengths. All of these are picks.
import { isList, isObject, own, type Json, type JsonObject } from "./json/json.ts";
import { isMoment } from "./json/moments.ts";
import { NOUNS } from "./nouns.ts";

/** More picks than this could spell out a message. */
export const MAX_PICKS = 64;
const MAX_LEVELS = 4;
/** So many items of a list make its shape. */
const SAMPLE = 100;

/** The property names in a server's pinned schemas. */
export type PinnedNames = ReadonlySet<string>;

/** INVARIANT: each key was fixed before an outsider chose, and their order tells nothing. */
export const knownKeys = (objects: readonly JsonObject[], pinned: PinnedNames): string[] =>
  [...new Set(objects.flatMap(Object.keys))].filter((key) => NOUNS.has(key) || pinned.has(key)).sort();

function typeOf(value: Json): string {
  if (typeof value === "string") return isMoment(value) ? "date" : "string";
  return value === null ? "null" : isList(value) ? "list" : typeof value;
}

const typesOf = (values: readonly Json[]): string => [...new Set(values.map(typeOf))].sort().join(" or ");

/**
 * Such as `{ "items": { "[5]": { "id": "string", "*": "other keys" } } }`. Each key and each list is one pick. The upper
 * levels get theirs first.
 */
export function outlineOf(whole: Json, pinned: PinnedNames, maxPicks: number): Json {
  const top: Record<string, Json> = {};
  const queue = [{ values: [whole], parent: top, key: "shape", level: 1 }];
  let picks = 0;
  for (const { values, parent, key, level } of queue) {
    const [lists, objects] = [values.filter(isList), values.filter(isObject)];
    parent[key] = typesOf(values);
    if (level > MAX_LEVELS || picks >= maxPicks || lists.length + objects.length === 0) continue;
    const shape: Record<string, Json> = (parent[key] = {});
    function add(name: string, parts: Json[]): void {
      picks++;
      shape[name] = "nothing";
      if (parts.length > 0) queue.push({ values: parts.slice(0, SAMPLE), parent: shape, key: name, level: level + 1 });
    }
    if (objects.length === 0) {
      const length = Math.max(...lists.map((list) => list.length));
      add(
        lists.length > 1 ? `[up to ${length}]` : `[${length}]`,
        lists.flatMap((list) => list.slice(0, SAMPLE)),
      );
      continue;
    }
    const keys = knownKeys(objects, pinned).slice(0, maxPicks - picks);
    for (const name of keys)
      add(
        name,
        objects.map((it) => own(it, name)).filter((it) => it !== undefined),
      );
    if (objects.some((it) => Object.keys(it).some((name) => !keys.includes(name)))) shape["*"] = "other keys";
  }
  return top["shape"] ?? null;
}
