// What came from a ref that is not the person's stays a stranger's until they review it. Its commits have a mark, and
// so has each file of a working tree while it holds their text.
import { join } from "node:path";
import { isUntrusted, UNKNOWN } from "../../core/label.ts";
import { labelled } from "../../core/value.ts";
import { comparable } from "../../policy/paths.ts";
import type { Config } from "../../policy/schema.ts";
import { digestOf } from "../../store/ids.ts";
import type { Owner, Person } from "../../store/types.ts";
import { changedAt } from "../files.ts";
import { mark } from "../marks.ts";
import { commitsIn, filesIn, patchOf, range, remotesOf, tipsOf, type Fetched, type Remotes } from "./fetched.ts";
import { linesOf, treesOf, type Repository } from "./repository.ts";
import { followTree, STRANGERS, type Tracked } from "./working-tree.ts";

const MAX_SEEN = 1000;
const MAX_COMMITS = 5000;
const MAX_FILES = 5000;
const LIMIT = `--max-count=${MAX_COMMITS}`;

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

/** A command that is running, or has just ended, and that could put a stranger's commits in a working tree. */
export interface Reaching {
  readonly since: number;
  /** It may make new commits out of theirs, as a cherry-pick does. */
  readonly copies: boolean;
}

/** Those that are in the history of one of these commits. */
export async function reachedFrom(root: string, ids: readonly string[], { fetched, published }: History) {
  const commits = new Set(await commitsIn(root, range(ids, published), `--max-count=${100 * MAX_COMMITS}`));
  const holds = async ({ commits: theirs, isVast, tips, bases }: Fetched) => {
    if (theirs.some((id) => commits.has(id))) return true;
    if (!isVast || commits.size === 0) return false;
    // The older ones are not listed. They are what the tips have in common with these, beyond the person's own.
    const common = await linesOf(root, ["merge-base", "--all", ...ids.slice(0, 1), ...tips]).catch(() => []);
    return ids.length > 1 || (await commitsIn(root, range(common, bases), "-n1")).length > 0;
  };
  const found = await Promise.all(fetched.map(holds));
  return fetched.filter((_it, at) => found[at]);
}

/** Leaves the mark on the commits in a range, with the text that a review shows of them. */
async function marked({ vault, resources }: Person, root: string, revisions: readonly string[]) {
  const commits = await commitsIn(root, revisions, LIMIT);
  if (commits.length === 0) return undefined;
  const files = commits.length < MAX_COMMITS ? await filesIn(root, revisions).catch(() => undefined) : undefined;
  const isVast = !files || files.length > MAX_FILES;
  const patch = isVast ? undefined : await patchOf(root, revisions);
  const resource = `git:${comparable(root)}/${commits[0]}`;
  const written =
    patch === undefined ? undefined : await vault.put(labelled({ patch }, UNKNOWN)).catch(() => undefined);
  await resources.mark(resource, STRANGERS, { written });
  return { resource, commits, files: isVast ? [] : files, isVast };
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
  const unseen = new Set(await commitsIn(root, range(strangers, [...published, ...old.seen]), LIMIT));
  if (unseen.size > 0) {
    const without = strangers.filter((id) => unseen.has(id)).map((id) => `--no-contains=${id}`);
    const listing = ["for-each-ref", "--format=%(objectname)", ...without, "refs/heads"];
    const own = [...old.seen, ...(without.length > 0 ? await linesOf(root, listing) : [])];
    const tips = strangers.filter((id) => !old.seen.includes(id));
    const bases = [...local.filter((id) => own.includes(id)), ...published];
    const found = await marked(person, root, range(tips, [...own, ...published]));
    if (found)
      fetched.push({ ...found, tips, commits: found.isVast ? [...found.commits, ...tips] : found.commits, bases });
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

async function withTrees(
  owner: Owner,
  repository: Repository,
  old: History,
  isNew: boolean,
  reaching?: Reaching,
): Promise<History> {
  let history = old;
  const [trees, files]: [History["trees"][number][], [string, Tracked][]] = [[], []];
  for (const { root, head } of await treesOf(repository)) {
    const was = old.trees.find((it) => it.root === root);
    if (reaching?.copies && was && was.head !== head)
      history = await withCopies(repository.root, was.head, head, reaching.since, history);
    const isSame = was?.head === head && !isNew;
    const holds = isSame
      ? history.fetched.filter(({ resource }) => was.holds.includes(resource))
      : await reachedFrom(repository.root, [head], history);
    const gained = holds.filter(({ resource }) => !was?.holds.includes(resource));
    const mayHaveArrived = reaching ? history.fetched : gained;
    if (mayHaveArrived.some(({ isVast }) => isVast)) await mark(owner.person, [root], STRANGERS);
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
  if (history.fetched.length > 0) history = await withTrees(owner, repository, history, isNew, reaching);
  else history = { ...history, trees: isNew ? await heads(repository) : [], files: [] };
  if (digestOf(history) !== digestOf(old)) await records.update<History>(key, () => history);
  return history;
}

const heads = async (repository: Repository) => (await treesOf(repository)).map((it) => ({ ...it, holds: [] }));
