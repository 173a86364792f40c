// What the hooks ask git about a repository. None of these commands runs a program that its settings name.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { rootOf, runGit } from "../../monitor/git.ts";
import { isFolder, realPath } from "../../policy/paths.ts";

export interface Repository {
  readonly root: string;
  /** Git's folder for this working tree, and the one that all of its working trees share. */
  readonly own: string;
  readonly shared: string;
}

export const linesOf = async (folder: string, args: readonly string[], input: readonly string[] = []) =>
  (await runGit(folder, args, input.map((line) => `${line}\n`).join(""))).split("\n").filter(Boolean);

/** Undefined where git itself finds none. It takes a folder of ordinary files for a repository, if they look like one. */
export async function repositoryAt(folder: string): Promise<Repository | undefined> {
  const args = ["rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir"];
  const found = await linesOf(folder, args).catch(() => []);
  const [root, own, shared] = found.map((it) => realPath(resolve(folder, it)));
  return root && own && shared && root === rootOf(folder) ? { root, own, shared } : undefined;
}

/** The same for a root, where the usual layout saves starting git. */
export async function repositoryOfRoot(root: string): Promise<Repository | undefined> {
  const folder = join(root, ".git");
  return isFolder(folder) ? { root, own: folder, shared: folder } : repositoryAt(root);
}

/** Each as `key=value`. */
export const settingsOf = async (folder: string): Promise<string[]> =>
  (await runGit(folder, ["config", "--list", "-z"])).split("\0").map((it) => it.replace("\n", "="));

/** With these, a command that only reads runs a program or fetches. Git LFS is the one filter that is known. */
const RUNS_ON_READ = [
  /^diff\.(external|.*\.(textconv|command))=./s,
  /^filter\..*\.(clean|smudge|process)=(?!git-lfs [\w %-]*$)./s,
  /^core\.fsmonitor=(?!(true|false)?$)/,
  /^(log\.showsignature|extensions\.partialclone|remote\..*\.promisor)(=(?!false$)|$)/s,
  /^(log\.diffmerges=r|(format\.pretty|pretty\..*)=.*%[-+ ]?G|hook\.)/s,
];

/** Whether git may run something here as it reads files, or by one of these hooks. */
export async function runsByItself({ root }: Repository, hooks: readonly string[]): Promise<boolean> {
  const [settings, [folder = ""]] = await Promise.all([
    settingsOf(root),
    linesOf(root, ["rev-parse", "--git-path", "hooks"]),
  ]);
  const isSet = settings.some((setting) => RUNS_ON_READ.some((it) => it.test(setting)));
  return isSet || hooks.some((name) => existsSync(resolve(root, folder, name)));
}

/** The id of the object that each name stands for, or "" for none. */
export async function idsOf(root: string, names: readonly string[]): Promise<string[]> {
  const asked = names.map((it) => (it === "" || /[\n\r]/.test(it) ? "?" : it));
  const lines = await linesOf(root, ["cat-file", "--batch-check=%(objectname)"], asked);
  return lines.map((it) => (/^[\da-f]{40,}$/.test(it) ? it : ""));
}

/** Every working tree, with the commit that it has checked out. */
export async function treesOf({ root }: Repository): Promise<{ root: string; head: string }[]> {
  const listing = await runGit(root, ["worktree", "list", "--porcelain"]);
  return [...listing.matchAll(/^worktree (.*)\nHEAD (\w+)$/gm)].map(([, path = "", head = ""]) => ({
    root: realPath(path),
    head,
  }));
}
