// Whether one call can reach a stranger's commits: print them, put them in the working tree, or run them.
import { rootOf } from "../../monitor/git.ts";
import { realPath } from "../../policy/paths.ts";
import type { Config } from "../../policy/schema.ts";
import type { Owner } from "../../store/types.ts";
import type { Footprint, GitUse } from "../shell/footprint.ts";
import { UNKNOWN } from "../shell/words.ts";
import type { Trust } from "../trust.ts";
import { isFetch, losesTrack, mayBringStrangers } from "./fetched.ts";
import { idsOf, repositoryOfRoot, runsByItself, settingsOf, type Repository } from "./repository.ts";
import { historyOf, reachedFrom, type History, type Reaching } from "./strangers.ts";

const RUNNING = "hooks/reaching";
/** A file's time comes from a coarser clock. */
const CLOCK_SLACK_MS = 10;
/** A call that was declined may get no later event. */
const RUNNING_MS = 10 * 60_000;

const TAKES_NO_REVISION = /^(add|status|rm|mv|clean|config|fetch|remote|init|version|help)$/;
/** These go through refs that they do not name. */
const SHOWS_ALL =
  /^(reflog|for-each-ref|show-ref|show-branch|fsck|name-rev|bisect)|^branch .*(?<= )(-\w*[arv]|--(all|remotes|verbose|format))|^tag .*(?<= )(-n|--format)|^(?!commit|stash).* (--(all|branches|remotes|glob|reflog|walk-reflogs|stdin|mirror|batch)|-g\b|:\/)|^(?!push|pull).* --tags/s;
const CHANGES_TREE = /^(checkout|switch|merge|pull|rebase|cherry-pick|revert|reset|restore|read-tree|worktree)$/;
const COPIES = /^(merge|pull|rebase|cherry-pick|revert)$/;
const TREE_HOOKS = ["post-checkout", "post-merge", "post-rewrite", "post-index-change", "reference-transaction"];
/** Claude Code obeys these as soon as they change. */
const SETTINGS = /^(\.claude\/settings[^/]*|\.mcp\.json)$/i;

/** Every word that may be a revision, also as a branch of another remote, which a checkout would find. */
function revisionsIn({ command, args }: GitUse, others: readonly string[]): string[] {
  const words = args
    .map((arg) => (arg === "-" ? "@{-1}" : arg.replace(/^(--[\w-]+=|-[a-zA-Z]|[+^])/, "")))
    .flatMap((word) => word.replace(/:.*|\^[!@-]\d*$/s, "").split(/\.{2,3}/))
    .filter((word) => /^[^\s-]/.test(word) && !/@\{(u|upstream|push)\}/i.test(word));
  const guessed = /^(checkout|switch|worktree)$/.test(command) ? others : [];
  return [...words, ...guessed.flatMap((remote) => words.map((word) => `${remote}/${word}`))];
}

async function reaches({ root }: Repository, history: History, use: GitUse): Promise<boolean> {
  const { remotes, fetched } = history;
  if (isFetch(use) && (!remotes || mayBringStrangers(use, remotes))) return true;
  if (fetched.length === 0 || TAKES_NO_REVISION.test(use.command)) return false;
  const line = [use.command, ...use.args].join(" ");
  // `*` stands for whatever another command has listed, which may be a branch.
  if (line.includes(UNKNOWN) || /^(?!.* -- \*).* \*( |$)/.test(line) || SHOWS_ALL.test(line)) return true;
  // Git stops at `@{u}` where there is no such branch, so the settings are asked whom a branch follows.
  if (/@\{(u|upstream|push)\}|^(merge|rebase|pull)( -\S+)*$/i.test(line)) {
    const followed = (await settingsOf(root)).flatMap((it) => /^branch\..*\.remote=(.*)/.exec(it)?.[1] ?? []);
    if (followed.some((it) => it !== "." && !remotes?.own.includes(it))) return true;
  }
  const names = revisionsIn(use, remotes?.others ?? []);
  if (names.length === 0) return false;
  const [objects, commits] = await Promise.all([
    idsOf(root, names),
    idsOf(
      root,
      names.map((it) => `${it}^{commit}`),
    ),
  ]);
  // Nothing says whose a bare tree or blob is.
  if (objects.some((id, at) => id !== "" && commits[at] === "")) return true;
  return (await reachedFrom(root, commits.filter(Boolean), history)).length > 0;
}

export interface Reach {
  /** The call may print their commits, or put them in a working tree. */
  readonly isReached: boolean;
  /** It names them, or may fetch some. */
  readonly isNamed: boolean;
  /** A working tree that the call uses has their commits checked out. */
  readonly isCheckedOut: boolean;
  /** As it changes the working tree, git or Claude Code may run what they wrote. */
  readonly runsAtOnce: boolean;
  /** It may fetch their commits and leave no record of whose they are. */
  readonly losesTrack: boolean;
}

type Running = Reaching & { readonly id: string };

export async function endReaching({ person }: Pick<Owner, "person">, isOver: (id: string) => boolean): Promise<void> {
  if ((await person.records.get<Running[]>(RUNNING))?.some(({ id }) => isOver(id)))
    await person.records.update<Running[]>(RUNNING, (old = []) => old.filter(({ id }) => !isOver(id)));
}

/** The call is about to run. Whatever changes until it ends may have come from them. */
export async function startReaching({ person }: Owner, id: string, uses: readonly GitUse[]): Promise<void> {
  const commands = uses.map(({ command }) => command);
  const changesTree = commands.some((it) => CHANGES_TREE.test(it) || /^(apply|am|stash|checkout-index)$/.test(it));
  if (!changesTree) return;
  const call = { id, since: Date.now() - CLOCK_SLACK_MS, copies: commands.some((it) => COPIES.test(it)) };
  await person.records.update<Running[]>(RUNNING, (old = []) => [...old.filter(isRecent), call]);
}

const isRecent = ({ since }: Running): boolean => Date.now() - since < RUNNING_MS;

/** Looks at each trusted repository that a call touches. Git is never run in another, whose settings could name programs. */
export async function reachOf(
  owner: Owner,
  config: Config,
  trust: Trust,
  { git, reads, runs }: Pick<Footprint, "git" | "reads" | "runs">,
): Promise<Reach> {
  const uses = git.map((use) => ({ ...use, root: rootOf(realPath(use.folder)) }));
  const paths = [...reads, ...runs, ...git.map(({ folder }) => realPath(folder))].filter((it) => trust.covers(it));
  const running = ((await owner.person.records.get<Running[]>(RUNNING)) ?? []).filter(isRecent);
  const reaching = running[0] && { since: running[0].since, copies: running.some(({ copies }) => copies) };
  const found = { isReached: false, isNamed: false, isCheckedOut: false, runsAtOnce: false, losesTrack: false };
  for (const root of new Set(paths.map(rootOf))) {
    const repository = root === undefined ? undefined : await repositoryOfRoot(root);
    if (!repository) continue;
    const here = uses.filter((use) => use.root === root);
    const history = await historyOf(owner, config, repository, { isFetching: here.some(isFetch), reaching });
    const isCheckedOut = history.trees.some((it) => it.root === root && it.holds.length > 0);
    const isNamed = (await Promise.all(here.map((use) => reaches(repository, history, use)))).includes(true);
    found.losesTrack ||= history.remotes !== undefined && losesTrack(here, history.remotes);
    found.isNamed ||= isNamed;
    found.isCheckedOut ||= isCheckedOut;
    found.isReached ||= isNamed || (isCheckedOut && here.length > 0);
    if (isNamed && here.some(({ command }) => CHANGES_TREE.test(command))) {
      const bringsSettings = history.fetched.some(({ files }) => files.some(([name]) => SETTINGS.test(name)));
      found.runsAtOnce ||= bringsSettings || (await hasTreeHooks(repository));
    }
  }
  return found;
}

/** A folder of hooks that is a part of the project can gain one with the checkout. */
export const hasTreeHooks = async (repository: Repository): Promise<boolean> =>
  (await settingsOf(repository.root)).some((it) => /^core\.hookspath=[^/~]/.test(it)) ||
  runsByItself(repository, TREE_HOOKS);
