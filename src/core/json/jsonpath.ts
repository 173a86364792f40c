import { isList, isObject, own, type Json } from "./json.ts";

/** The part of JSONPath that labels use. A label is matched one step at a time, beside the value. */
export type PathStep = { readonly key: string } | { readonly index: number } | "anyItem" | "anyKey";

const STEP = /\[\*\]|\.\*|\[(\d+)\]|\.([^.[\]*{}\s]+)|\['([^']*)'\]|\["([^"]*)"\]/y;

export function parseJsonPath(path: string): PathStep[] | undefined {
  if (!path.startsWith("$")) return undefined;
  const steps: PathStep[] = [];
  for (STEP.lastIndex = 1; STEP.lastIndex < path.length;) {
    const match = STEP.exec(path);
    if (!match) return undefined;
    const key = match[2] ?? match[3] ?? match[4];
    if (key !== undefined) steps.push({ key });
    else if (match[1] !== undefined) steps.push({ index: Number(match[1]) });
    else steps.push(match[0] === "[*]" ? "anyItem" : "anyKey");
  }
  return steps;
}

function follow(value: Json, step: PathStep): readonly (Json | undefined)[] {
  if (step === "anyItem") return isList(value) ? value : [];
  if (step === "anyKey") return isObject(value) ? Object.values(value) : [];
  if ("key" in step) return isObject(value) ? [own(value, step.key)] : [];
  return isList(value) ? [value[step.index]] : [];
}

/** Every value that a path names. A path that does not parse is a broken label, and throws. */
export function selectAll(root: Json, path: string): Json[] {
  const steps = parseJsonPath(path);
  if (!steps) throw new Error("unsupported JSONPath");
  let values = [root];
  // Loops, since this runs for each item of a list, and `flatMap` is many times slower.
  for (const step of steps) {
    const next: Json[] = [];
    for (const value of values) for (const part of follow(value, step)) if (part !== undefined) next.push(part);
    values = next;
  }
  return values;
}

/** The same, each with the keys and positions that lead to it. */
export function placesOf(root: Json, path: string): { place: (string | number)[]; value: Json }[] {
  let found = [{ place: [] as (string | number)[], value: root }];
  for (const step of parseJsonPath(path) ?? []) {
    found = found.flatMap(({ place, value }) => {
      const keys = step === "anyKey" && isObject(value) ? Object.keys(value) : undefined;
      const nameAt = (at: number) =>
        typeof step === "string" ? (keys?.[at] ?? at) : "key" in step ? step.key : step.index;
      return follow(value, step).flatMap((part, at) =>
        part === undefined ? [] : [{ place: [...place, nameAt(at)], value: part }],
      );
    });
  }
  return found;
}

/** The values on the way that a path cannot go on from: one of another type, or an item of a list that lacks the key. */
export function deadEnds(root: Json, path: string): Json[] {
  const ends: Json[] = [];
  let [values, isInList] = [[root], false];
  for (const step of parseJsonPath(path) ?? []) {
    const wantsList = step === "anyItem" || (step !== "anyKey" && "index" in step);
    values = values.flatMap((value) => {
      const next = follow(value, step).filter((it) => it !== undefined);
      if (next.length === 0 && (wantsList ? !isList(value) : isInList || !isObject(value))) ends.push(value);
      return next;
    });
    isInList ||= wantsList;
  }
  return ends.filter((value) => value !== null && value !== "");
}
