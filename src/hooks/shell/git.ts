import { isFolder } from "../../policy/paths.ts";
import { gitOnlyLists, takesMessage } from "./names.ts";
import * as known from "./programs.ts";
import { notUnderstood, OWN_FILES, pathsOf, placesOf, read, write, writeSettingsIn, type Shell } from "./state.ts";
import { clonedTo, targetsOf, valuesOfOption } from "./targets.ts";
import { UNKNOWN } from "./words.ts";

function inFolder<T>(shell: Shell, folder: string | undefined, work: () => T): T {
  const { folders } = shell;
  const places = folder === undefined ? folders : placesOf(shell, folder);
  if (places.length > 0 && places.every((it) => it !== undefined)) shell.folders = places;
  else notUnderstood(shell, []);
  const result = work();
  shell.folders = folders;
  return result;
}

/** The refs under which a host keeps what anyone has sent in. */
export const PULL_REQUEST = /(^\+?|refs\/)(pull|pull-requests|merge-requests|changes)\//;

const withoutTexts = (args: readonly string[], options = /^(-[a-z]*m|--message)$/): string[] =>
  args.filter((_arg, at) => !options.test(args[at - 1] ?? ""));

function noteUse({ found, folders }: Shell, command: string, args: readonly string[]): void {
  const given = /^(commit|merge|tag|stash|notes)$/.test(command) ? withoutTexts(args) : args;
  found.git.push(...folders.map((folder) => ({ folder, command, args: given })));
}

/** GitHub's program. Undefined for a use that is not known. */
export function gh(shell: Shell, args: readonly string[]): readonly string[] | undefined {
  const line = `${args.join(" ")} `;
  // These print only the address of what they made or changed.
  if (/^(issue|pr) (create|edit|comment) /.test(line)) {
    read(shell, withoutTexts(args, /^(-[bt]|--(body|title))$/));
    if (line.startsWith("pr create ")) noteUse(shell, "push", valuesOfOption(args, "H", "head"));
    return [UNKNOWN];
  }
  if (/^(pr checkout|co) /.test(line)) {
    noteUse(shell, "fetch", ["pull/"]);
    noteUse(shell, "checkout", []);
  } else if (!/^(api|search|\w+ (view|list|diff|status|checks|close|reopen|ready|review)) /.test(line))
    return undefined;
  shell.found.outside = true;
  return [UNKNOWN];
}

export function git(shell: Shell, args: readonly string[]): readonly string[] {
  const start = args.findIndex(
    (arg, at) => !arg.startsWith("-") && !/^(-[Cc]|--git-dir|--work-tree)$/.test(args[at - 1] ?? ""),
  );
  const [options, [name = "version", ...rest]] = start < 0 ? [args, []] : [args.slice(0, start), args.slice(start)];
  const entered = options.filter((_arg, at) => options[at - 1] === "-C");
  read(shell, options);
  // Such a setting can name a program to run, or another address for a remote.
  const isRedirected = options.some((it) =>
    /^(alias|url|remote|include\w*)\.|(command|hookspath|external|fsmonitor)=/i.test(it),
  );
  const runsCommand = /^(submodule foreach|bisect run)|^rebase .*(-x|--exec)/.test([name, ...rest].join(" "));
  const isOnline = known.NETWORK.test(options.filter((it) => !it.startsWith("user.")).join(" "));
  return inFolder(shell, entered[0], () => {
    noteUse(shell, name, rest);
    if (isRedirected || isOnline || entered.length > 1) return notUnderstood(shell, args);
    if (name === "clone" || name === "ls-remote") {
      shell.found.outside = true;
      if (name === "clone") write(shell, [clonedTo(rest)]);
      return [UNKNOWN];
    }
    const isElsewhere = /^(lfs|submodule)$/.test(name) && rest.some((it) => known.GIT_ELSEWHERE.test(it));
    if (isElsewhere || !(known.GIT_LOCAL.has(name) || known.GIT_REMOTE.has(name))) return notUnderstood(shell, args);
    shell.found.outside ||=
      /^(fetch|pull)$/.test(name) && rest.some((it) => known.GIT_ELSEWHERE.test(it) || PULL_REQUEST.test(it));
    shell.found.outside ||= name === "remote" && rest[0] === "show" && rest.some((it) => known.GIT_ELSEWHERE.test(it));
    // The command that a rebase or a bisection is given may run the project's code.
    if (runsCommand) shell.found.runs.push(...shell.folders);
    if (rest.some((it) => it.startsWith("--remote=")) || (runsCommand && known.NETWORK.test(rest.join(" "))))
      return notUnderstood(shell, args);
    // A message is no path, whatever it was made from. What is added lies in the folder, which is read as a whole.
    const isAdded = (arg: string) => name === "add" && /^\w[\w./-]*$/.test(arg) && !arg.includes("..");
    // To name a remote reads nothing of it.
    const paths = name === "remote" ? [] : withoutTexts(rest, /^(-a?m|--message)$/).filter((arg) => !isAdded(arg));
    const first = shell.found.reads.length;
    read(shell, paths);
    shell.found.reads.push(shell.cwd, ...shell.folders);
    if (gitOnlyLists(shell, options, name, rest)) shell.found.lists.push(...shell.found.reads.slice(first));
    shell.found.takesMessage ||= takesMessage(name, rest);
    if (/^(checkout|restore|rm|mv|config|clean)$/.test(name)) writeSettingsIn(shell, rest);
    write(shell, valuesOfOption(rest, name === "archive" ? "o" : "", "output"));
    if (name === "mv")
      write(
        shell,
        targetsOf(name, rest, (it) => pathsOf(shell, it).every(isFolder)),
      );
    shell.found.writesUnknown ||= /^(am|apply)$/.test(name);
    if (rest.includes("--show-toplevel")) return [shell.cwd];
    const lists =
      /^(ls-files|rev-parse|rev-list|describe|merge-base|branch|tag)$/.test(name) || rest.includes("--name-only");
    return lists ? OWN_FILES : [UNKNOWN];
  });
}
