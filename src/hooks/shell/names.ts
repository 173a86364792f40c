// Commands that print the names of files and a repository's history, and nothing that a file holds.
import { readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { attempt } from "../../policy/paths.ts";
import { rootOf } from "../../monitor/git.ts";
import { isUnknown, type Shell } from "./state.ts";

/** For each of git's commands, the options with which it does so. One that searches or prints content is not here. */
const OPTIONS: Readonly<Record<string, RegExp>> = {
  status: /^(-[sbz]+|-u\w*|--(short|branch|long|porcelain|untracked-files|ignored)(=\w+)?)$/,
  log: /^(-n?\d*|--(oneline|graph|all|reverse|stat|shortstat|numstat|name-only|name-status|no-merges|first-parent|abbrev-commit|no-color)|--(decorate|format|pretty|max-count|since|until|author|date)(=.*)?)$/s,
  add: /^(-[Auv]+|--(all|update))$/,
  commit: /^(-[aqsn]*m?|--(all|quiet|signoff|amend|no-edit|allow-empty|no-verify)|--message(=.*)?)$/s,
  branch: /^(-[arv]+|--(all|list|show-current))$/,
  "ls-files": /^(-[comdz]+|--(cached|others|modified|exclude-standard))$/,
  "rev-parse": /^--(short|abbrev-ref|show-toplevel|verify)$/,
};

/** A commit runs the repository's hooks, and a hook may print anything. */
function mayHaveHooks(repository: string): boolean {
  const hooks = attempt(() => readdirSync(join(repository, ".git", "hooks"))) ?? [];
  const [own, ...others] = [
    join(repository, ".git", "config"),
    join(homedir(), ".gitconfig"),
    join(homedir(), ".config", "git", "config"),
  ].map((path) => attempt(() => readFileSync(path, "utf8")));
  return (
    own === undefined ||
    hooks.some((name) => !name.endsWith(".sample")) ||
    [own, ...others].some((text) => /hookspath|^\s*\[(hook|include)/im.test(text ?? ""))
  );
}

/** Whether git keeps a message or a branch's name from these arguments, which a later command may print. */
export function keepsWords(name: string, rest: readonly string[]): boolean {
  const has = (option: RegExp) => rest.some((it) => option.test(it));
  if (/^(commit|notes)$/.test(name)) return true;
  if (/^(merge|stash)$/.test(name)) return has(/^(-\w*[mF]|--(message|file))|^save$/);
  if (/^(checkout|switch|worktree)$/.test(name)) return has(/^(-\w*[bBcC]|--(create|force-create|orphan))/);
  return /^(branch|tag)$/.test(name) && has(/^[^-]/) && !has(/^(-[dDl]|--(delete|list))$/);
}

/** Whether those words may come from somewhere else than the command itself. */
export const takesMessage = (name: string, rest: readonly string[]): boolean =>
  keepsWords(name, rest) &&
  rest.some((it) => isUnknown(it) || /^(-\w*F|--(fi|te))/.test(it) || (name === "commit" && /^-\w*t/.test(it)));

export const onlyLists = (name: string, args: readonly string[]): boolean =>
  name === "ls" || (name === "find" && !args.includes("-files0-from"));

/** `options` are those that come before the name of git's command. */
export function gitOnlyLists(shell: Shell, options: readonly string[], name: string, rest: readonly string[]): boolean {
  const known = Object.hasOwn(OPTIONS, name) ? OPTIONS[name] : undefined;
  const isMessage = (at: number) => name === "commit" && /^(-\w*m|--message)$/.test(rest[at - 1] ?? "");
  const isPlain = (word: string, at: number) =>
    !isUnknown(word) && (isMessage(at) || !word.startsWith("-") || word === "--" || known?.test(word));
  const isSet = options.some((it) => it.startsWith("-") && it !== "-C" && it !== "--no-pager" && it !== "-c");
  const isOnlyUser = options.every((it, at) => options[at - 1] !== "-c" || /^user\.(name|email)=/.test(it));
  if (!known || isSet || !isOnlyUser || !rest.every(isPlain)) return false;
  const repositories = shell.folders.map((folder) => rootOf(folder) ?? folder);
  return name !== "commit" || !repositories.some(mayHaveHooks);
}
