// What git has kept of marked files: in its index, and in commits, stashes and reflogs since they were marked.
import { statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { LRUCache } from "lru-cache";
import { keyOf, keysAround, type Mark } from "../../core/marks.ts";
import { attempt, comparable } from "../../policy/paths.ts";
import { rootOf, runGit } from "../git.ts";
import { pathOf } from "./places.ts";

/** A commit's time is in whole seconds. */
const SLACK_MS = 2000;
const PLAIN = ["--no-ext-diff", "--no-textconv", "--no-renames", "--no-color", "--text"];

const repositoryOf = (path: string): string | undefined => rootOf(dirname(path));

/** What git prints of the index and of the commits. Undefined if it cannot say. */
async function kept(repository: string, since: number, how: readonly string[]): Promise<string | undefined> {
  const git = (...args: string[]) => runGit(repository, [...args, ...PLAIN, ...how]);
  const from = `--max-age=${Math.max(0, Math.floor((since - SLACK_MS) / 1000))}`;
  return Promise.all([
    git("diff", "--cached"),
    git("log", "--all", "--reflog", "--full-history", "--root", "-m", "--format=", from),
  ]).then(
    (all) => all.join("\n\0"),
    () => undefined,
  );
}

/** A mark whose file is gone is weighed at every read of its folder. Git changes its own folder whenever it keeps something. */
const known = new LRUCache<string, readonly string[]>({ max: 20 });
/** A file's time comes from a coarse clock, so two changes in a row may share one. */
const SETTLED_MS = 50;

async function namesKept(repository: string, since: number): Promise<readonly string[] | undefined> {
  const stats = attempt(() => statSync(join(repository, ".git")));
  const isSettled = stats?.isDirectory() && Date.now() - stats.ctimeMs > SETTLED_MS;
  const key = `${stats?.ctimeMs} ${since} ${repository}`;
  const names = known.get(key) ?? (await kept(repository, since, ["--name-only", "-z"]))?.split("\0");
  if (names && isSettled) known.set(key, names);
  return names;
}

/** Those of these marks of whose files git may hold a version. */
export async function inHistory(marks: readonly Mark[]): Promise<Set<Mark>> {
  const byRepository = new Map<string, Mark[]>();
  for (const mark of marks) {
    const repository = repositoryOf(pathOf(mark.resource) ?? "");
    if (repository !== undefined) byRepository.set(repository, [...(byRepository.get(repository) ?? []), mark]);
  }
  const found = new Set<Mark>();
  for (const [repository, some] of byRepository) {
    const since = some.reduce((first, it) => Math.min(first, it.since ?? 0), Infinity);
    const names = await namesKept(repository, since);
    const keys = new Set(names?.flatMap((name) => keysAround(keyOf(`file:${comparable(join(repository, name))}`))));
    for (const mark of some) if (!names || keys.has(keyOf(mark.resource))) found.add(mark);
  }
  return found;
}

/** The lines that those versions added. Undefined if git cannot say. */
export async function linesInHistory({ since = 0 }: Mark, path: string): Promise<string[] | undefined> {
  const repository = repositoryOf(path);
  if (repository === undefined) return [];
  const how = ["-p", "-U0", "--output-indicator-new=>", "--", relative(repository, path)];
  const lines = (await kept(repository, since, how))?.split("\n");
  return lines?.flatMap((line) => (line.startsWith(">") ? [line.slice(1)] : []));
}
