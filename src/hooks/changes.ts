// Which files a command has changed, as few places as will cover them.
import { lstatSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempt, isWithin } from "../policy/paths.ts";

const MAX_ENTRIES = 100_000;
/** A project's history and its dependencies count as trusted, and are most of its files. */
const SKIPPED = new Set([".git", "node_modules", ".venv", "target", "__pycache__"]);
/** Each mark is a synced write, and every later read of the project loads it. */
const MAX_MARKS = 100;

/**
 * The files below a folder that have changed, and the folders that were made or moved there. Unless `isDeep`, it
 * enters only folders whose own entries have changed. Undefined if there are too many to look at.
 */
export function changedBelow(time: number, root: string, isDeep: boolean): string[] | undefined {
  const [folders, changed]: [string[], string[]] = [[root], []];
  let room = MAX_ENTRIES;
  for (const folder of folders) {
    for (const name of attempt(() => readdirSync(folder)) ?? []) {
      if (--room < 0) return undefined;
      const path = join(folder, name);
      const stats = attempt(() => lstatSync(path));
      if (!stats || name === ".git") continue;
      const hasChanged = stats.ctimeMs >= time;
      const isNew = hasChanged && (!stats.isDirectory() || stats.birthtimeMs >= time || stats.mtimeMs < time);
      if (isNew) changed.push(path);
      else if (stats.isDirectory() && !SKIPPED.has(name) && (isDeep || hasChanged)) folders.push(path);
    }
  }
  return changed;
}

/** Where there are too many paths, the innermost folders that hold the most of them stand for them. */
export function fewest(paths: readonly string[]): string[] {
  let all = [...new Set(paths)];
  while (all.length > MAX_MARKS) {
    const counts = new Map<string, number>();
    for (const path of all) {
      for (let folder = dirname(path); folder !== dirname(folder); folder = dirname(folder))
        counts.set(folder, (counts.get(folder) ?? 0) + 1);
    }
    const crowded = [...counts].filter(([, count]) => count > MAX_MARKS / 2).map(([folder]) => folder);
    const [innermost] = crowded.toSorted((a, b) => b.length - a.length);
    if (innermost === undefined) break;
    all = [innermost, ...all.filter((path) => !isWithin(path, innermost))];
  }
  return all;
}
