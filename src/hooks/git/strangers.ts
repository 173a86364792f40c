// What came from a ref that is not the person's stays a stranger's until they review it. Its commits have a mark, and
// so has each file of a working tree while it holds their text.
import { join } from "node:path";
import { isUntrusted, UNKNOWN } from "../../core/label.ts";
import { labelled } from "../../core/value.ts";
import { comparable } from "../../policy/paths.ts";
import type { Config } from "../../policy/schema.ts";
import { digestOf } from "../../store/ids.ts";
import type { Owner } from "../../store/types.ts";
import { changedAt } from "../files.ts";
import { commitsIn, filesIn, patchOf, range, remotesOf, tipsOf, type Fetched, type Remotes } from "./fetched.ts";
import { linesOf, treesOf, type Repository } from "./repository.ts";
import { followTree, STRANGERS, type Tracked } from "./working-tree.ts";

const MAX_SEEN = 1000;

/** What is known of one repository. */
export interface History {
  /** When FETCH_HEAD had last changed. */
  readonly fetchedAt: number;
  readonly remotes?: Remotes | undefined;
  /** Commits that have been looked at: all that they hold is the person's, or is among `fetched`. */
  readonly seen: readonly string[];
  readonly published: readonly string[];
  readonly fetched: readonly Fetched[];
  /** Each working tree, with the resources of those that are a part of its history. */
  readonly trees: readonly { readonly root: string; readonly head: string; readonly holds: readonly string[] }[];
  readonly files: readonly (readonly [path: string, Tracked])[];
}

const NONE: History = { fetchedAt: 0, seen: [], published: [], fetched: [], trees: [], files: [] };

/** A command that is running, or has just ended, and that could reach a stranger's commits. */
export interface Reaching {
  readonly since: number;
  /** It may make new commits out of theirs, as a cherry-pick does. */
  readonly copies: boolean;
}

/** Those that are in the history of one of these commits. */
export async function reachedFrom(root: string, ids: readonly string[], { fetched, published }: History) {
  const commits = new Set(await commitsIn(root, range(ids, published)));
  return fetched.filter((it) => it.commits.some((id) => commits.has(id)));
}

async function withNewFetches({ person, powers }: Owner, config: Config, repository: Repository, old: History) {
  const { root } = repository;
  const remotes = await remotesOf(repository, config);
  const { local, published, strangers } = await tipsOf(repository, remotes);
  const fetched: Fetched[] = [];
  for (const it of old.fetched) {
    // They are gone, or whoever may push to the person's remote has taken them in.
    if ((await commitsIn(root, range(it.tips, published), "-n1")).length > 0) fetched.push(it);
    else await powers.clearMark(it.resource);
  }
  const unseen = await commitsIn(root, range(strangers, [...published, ...old.seen]));
  if (unseen.length > 0) {
    const without = strangers.filter((id) => unseen.includes(id)).map((id) => `--no-contains=${id}`);
    const untouched = await linesOf(root, ["for-each-ref", "--format=%(objectname)", ...without, "refs/heads"]);
    const revisions = range(strangers, [...published, ...old.seen, ...(without.length > 0 ? untouched : [])]);
    const [commits, files, patch] = await Promise.all([
      commitsIn(root, revisions),
      filesIn(root, revisions),
      patchOf(root, revisions),
    ]);
    const resource = `git:${comparable(root)}/${commits[0]}`;
    const written = patch === undefined ? undefined : await person.vault.put(labelled({ patch }, UNKNOWN));
    if (commits.length > 0) {
      await person.resources.mark(resource, STRANGERS, { written });
      const tips = strangers.filter((id) => !old.seen.includes(id));
      const isOwn = (id: string) => untouched.includes(id) || old.seen.includes(id);
      fetched.push({ resource, tips, commits, files, bases: [...local.filter(isOwn), ...published] });
    }
  }
  const seen = [...new Set([...old.seen.slice(-MAX_SEEN), ...local, ...strangers])];
  return { ...old, remotes, seen, published, fetched };
}

/** A copy of a stranger's commit is theirs too, and a merge may put their lines in a file that has another name. */
async function withCopies(root: string, from: string, to: string, since: number, old: History): Promise<History> {
  const commits = await commitsIn(root, range([to], [from]), `--max-age=${Math.floor(since / 1000)}`);
  if (commits.length === 0) return old;
  const names = await linesOf(root, ["-c", "core.quotePath=false", "diff-tree", "-r", "--name-only", from, to]);
  const fetched = old.fetched.map((it) => ({
    ...it,
    commits: [...it.commits, ...commits],
    files: [...it.files, ...names.map((name) => [name, []] as const)],
  }));
  return { ...old, fetched };
}

async function withTrees(owner: Owner, repository: Repository, old: History, reaching?: Reaching): Promise<History> {
  let history = old;
  const [trees, files]: [History["trees"][number][], [string, Tracked][]] = [[], []];
  for (const { root, head } of await treesOf(repository)) {
    const was = old.trees.find((it) => it.root === root);
    if (reaching?.copies && was && was.head !== head)
      history = await withCopies(repository.root, was.head, head, reaching.since, history);
    const holds = await reachedFrom(repository.root, [head], history);
    const gained = holds.filter(({ resource }) => !was?.holds.includes(resource));
    const tree = { root, head, gained, since: reaching?.since ?? Infinity };
    if (changedAt(root)) files.push(...(await followTree(owner, tree, history.fetched, new Map(old.files))));
    trees.push({ root, head, holds: holds.map(({ resource }) => resource) });
  }
  return { ...history, trees, files };
}

/** Brings the marks up to date. It starts git only if something was fetched, or if strangers' commits are known. */
export async function historyOf(
  owner: Owner,
  config: Config,
  repository: Repository,
  { isFetching = false, reaching }: { readonly isFetching?: boolean; readonly reaching?: Reaching | undefined },
): Promise<History> {
  const { records, resources } = owner.person;
  const key = `hooks/git/${digestOf(repository.shared)}`;
  const old = (await records.get<History>(key)) ?? NONE;
  const fetchedAt = changedAt(join(repository.own, "FETCH_HEAD")) ?? old.fetchedAt;
  if (!isFetching && fetchedAt === old.fetchedAt && old.fetched.length === 0) return old;

  const isMarked = await Promise.all(old.fetched.map(async (it) => isUntrusted(await resources.labelOf(it.resource))));
  let history: History = { ...old, fetchedAt, fetched: old.fetched.filter((_it, at) => isMarked[at]) };
  const isNew = isFetching || fetchedAt !== old.fetchedAt;
  if (isNew) history = await withNewFetches(owner, config, repository, history);
  if (history.fetched.length > 0) history = await withTrees(owner, repository, history, reaching);
  else history = { ...history, trees: isNew ? await heads(repository) : [], files: [] };
  if (digestOf(history) !== digestOf(old)) await records.update<History>(key, () => history);
  return history;
}

const heads = async (repository: Repository) => (await treesOf(repository)).map((it) => ({ ...it, holds: [] }));
