import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isUntrusted, joinAll, TRUSTED, UNKNOWN, type Label } from "../core/label.ts";
import { comparable, isFolder, isWithin, realPath } from "../policy/paths.ts";
import type { Person, Resources } from "../store/types.ts";
import type { Footprint } from "./shell.ts";

/** A label and, where it is untrusted, the cause in words for the person. */
export interface Reading {
  readonly label: Label;
  readonly why: string | undefined;
}

export const joinReadings = (all: readonly Reading[]): Reading => ({
  label: joinAll(all.map(({ label }) => label)),
  why: all.find(({ label }) => isUntrusted(label))?.why,
});

/** The name that the filesystem pack gives a file, so that each sees the other's marks. */
export const resourceOf = (path: string): string => `file:${comparable(path)}`;

const real = (paths: readonly string[]) => [...new Set(paths.map((path) => realPath(path)))];

export const resolved = ({ reads, runs, writes, names, ...rest }: Footprint): Footprint => ({
  ...rest,
  reads: real(reads),
  runs: real(runs),
  writes: real(writes).filter((path) => !/^\/(dev|proc)\//.test(path)),
  names: real(names),
});

/** When a file last changed, which no program can set back. Undefined where there is nothing to read. */
export function changedAt(path: string): number | undefined {
  try {
    const stats = statSync(path);
    return stats.isCharacterDevice() || path.startsWith("/proc/") ? undefined : stats.ctimeMs;
  } catch {
    return undefined;
  }
}

/** The files among these, and the entries of the folders among them, that have changed. */
export function changedSince(time: number, paths: readonly string[]): string[] {
  const hasChanged = (path: string) => (changedAt(path) ?? 0) >= time;
  return paths
    .filter(hasChanged)
    .flatMap((path) => (isFolder(path) ? readdirSync(path).map((name) => join(path, name)) : path))
    .filter(hasChanged);
}

const MAX_ENTRIES = 100_000;
/** A project's history and its dependencies count as trusted, and are most of its files. */
const SKIPPED = new Set([".git", "node_modules", ".venv", "target", "__pycache__"]);

/** The files below a folder that have changed, or undefined if there are too many to look at. */
export function changedBelow(time: number, root: string): string[] | undefined {
  const [folders, changed]: [string[], string[]] = [[root], []];
  let room = MAX_ENTRIES;
  for (const folder of folders) {
    for (const entry of isFolder(folder) ? readdirSync(folder, { withFileTypes: true }) : []) {
      const path = join(folder, entry.name);
      if (--room < 0) return undefined;
      if (entry.isDirectory() && !SKIPPED.has(entry.name)) folders.push(path);
      else if (entry.isFile() && (changedAt(path) ?? 0) >= time) changed.push(path);
    }
  }
  return changed;
}

export async function mark({ resources }: Person, paths: readonly string[], label: Label): Promise<void> {
  if (label.integrity !== "trusted") for (const path of new Set(paths)) await resources.mark(resourceOf(path), label);
}

export async function readingOf(path: string, isOwn: boolean, resources: Resources): Promise<Reading> {
  if (!isOwn) return { label: UNKNOWN, why: `reads ${path}, which is not among the trusted files` };
  const label = joinAll([{ ...TRUSTED, readers: [] }, await resources.labelOf(resourceOf(path))]);
  if (!isUntrusted(label)) return { label, why: undefined };
  const isNear = (it: string) => isWithin(it, resourceOf(path)) || isWithin(resourceOf(path), it);
  const mark = (await resources.list()).find((it) => isUntrusted(it.label) && isNear(it.resource));
  const clear = `sheepfold reset --resource ${JSON.stringify(mark?.resource ?? resourceOf(path))}`;
  return { label, why: `may read text that an outsider wrote (once you have checked it: \`${clear}\`)` };
}
