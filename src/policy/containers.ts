// A server in a container or on another machine has paths of its own, which mean nothing to this machine's folders.
import { join, posix } from "node:path";
import type { ServerConfig } from "./server-schema.ts";
import { absolutePath, MAX_LINKS, realPath } from "./paths.ts";

const ENGINE = /^(docker|docker-compose|podman|nerdctl|finch|container)$/;
const REMOTE = /^(ssh|wsl|kubectl)$/;
/** Programs that only start the one that follows. */
const PREFIX = /^(cmd|\/c|sudo|doas|env|exec|flatpak-spawn|-.*|\w+=.*)$/i;
const SHELL = /^(ba|z|da|k|fi)?sh$/;
const WORD = /(?:"[^"]*"|'[^']*'|\S)+/g;
/** Anything else is the name of a volume, or is left to a shell. */
const HOST_PATH = /^([/~.]|[a-z]:[/\\])[^$`]*$/i;
/** No folder of the person's is below this, so neither trust nor a mark of theirs applies. */
const UNKNOWN_FOLDER = "/(elsewhere)";

export interface Elsewhere {
  /** The folders and files of this machine that the server is given. */
  readonly given: readonly string[];
  /** What the server is sent: absolute where its folder is known, and otherwise as it was given. */
  sent(path: string): string;
  /** The absolute path by which labels name what was sent. */
  named(sent: string): string;
  /** The files of this machine that a mount may put there. */
  mounted(sent: string): string[];
  /** Those of this machine that are mounted below it. */
  below(sent: string): string[];
  /** All that the person must trust for it to be theirs. */
  origins(sent: string): string[];
}

const programOf = (word: string) => word.replace(/.*[/\\]/, "").replace(/\.exe$/i, "");

/** The command line, or the one that it hands to a shell. */
function wordsOf(command: string, args: readonly string[]): string[] {
  const at = SHELL.test(programOf(command)) ? args.findIndex((arg) => /^-[a-z]*c$/.test(arg)) : -1;
  if (at < 0) return [command, ...args];
  const line = (args[at + 1] ?? "").replace(/\$(HOME\b|\{HOME\})/g, "~").replace(/\$(PWD\b|\{PWD\}|\(pwd\))/g, ".");
  return (line.match(WORD) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

/** A short flag may follow others, as in `-iv`, and its value may be joined to it. */
function valuesOf(words: readonly string[], long: string, short?: string): string[] {
  const flag = new RegExp(`^(?:--${long}(?:=|$)${short ? `|-[dit]*${short}=?` : ""})(.*)`, "s");
  return words.flatMap((word, index) => {
    const value = flag.exec(word)?.[1];
    return (value === "" ? words[index + 1] : value) ?? [];
  });
}

/** The deepest comes first, since it covers the others. */
function mountsIn(words: readonly string[]): { source: string; target: string }[] {
  const field = (text: string, names: string) =>
    new RegExp(`(?:^|,)(?:"(?:${names})=([^"]+)|(?:${names})=([^,]+))`, "i").exec(text)?.slice(1).join("");
  const pairs = [
    ...valuesOf(words, "volume", "v").map((it) => /^(.+?):(\/[^:]*)(?::[\w,]+)?$/.exec(it)?.slice(1) ?? []),
    ...valuesOf(words, "mount").map((it) => [field(it, "src|source"), field(it, "dst|destination|target")]),
  ];
  return pairs
    .flatMap(([source, target]) => (source && target ? { source, target: posix.resolve("/", target) } : []))
    .sort((a, b) => b.target.length - a.target.length);
}

function inside(folder: string, path: string): string[] {
  if (!path.startsWith("/") || !folder.startsWith("/")) return [];
  const rest = posix.relative(folder, path);
  return /^\.\.(\/|$)/.test(rest) ? [] : [rest];
}

/** A path that is still relative may start in a mount, or in any folder above it. */
function tailsOf(path: string, target: string): string[] {
  const [whole, depth] = [posix.normalize(path), target.split("/").length];
  const parts = whole.split("/").filter((it) => it !== "..");
  const isEntrance = (part: string) => part === "~" || part === posix.basename(target);
  return [whole, ...parts.slice(0, depth).flatMap((it, at) => (isEntrance(it) ? parts.slice(at + 1).join("/") : []))];
}

export function elsewhereOf({
  command = "",
  args,
  cwd,
}: Pick<ServerConfig, "command" | "args" | "cwd">): Elsewhere | undefined {
  const words = wordsOf(command, args);
  const first = programOf(words.find((word) => !PREFIX.test(word) && !PREFIX.test(programOf(word))) ?? "");
  const isRun = words.some((word, at) => ENGINE.test(programOf(word)) && /^(run|exec)$/.test(words[at + 1] ?? ""));
  if (!ENGINE.test(first) && !REMOTE.test(first) && !isRun) return undefined;
  const mounts = mountsIn(words).map(({ source, target }) => ({
    source: absolutePath(source, cwd),
    target,
    isHere: HOST_PATH.test(source) && !REMOTE.test(first),
  }));
  const under = (path: string) => mounts.filter(({ target }) => inside(path, target).some((rest) => rest !== ""));
  const over = (path: string) => mounts.filter(({ target }) => inside(target, path).length > 0);
  // As on this machine: the first folder that the server was given, or else its working folder.
  const workdirs = valuesOf(words, "workdir", "w").filter((it) => it.startsWith("/"));
  const folders = words.slice(1).filter((it) => !/^\/.*:\//.test(it) && [...over(it), ...under(it)].length > 0);
  const base = folders.find((it) => !workdirs.includes(it)) ?? workdirs[0];
  const named = (sent: string) => absolutePath(sent.startsWith("/") ? sent : UNKNOWN_FOLDER + posix.resolve("/", sent));
  const behind = (sent: string) =>
    mounts.flatMap(({ source, target }) =>
      (sent.startsWith("/") ? inside(target, sent) : tailsOf(sent, target)).map((rest) => join(source, rest)),
    );
  return {
    given: mounts.filter(({ isHere }) => isHere).map(({ source }) => source),
    sent: (path) => (path.startsWith("/") || (base && !path.startsWith("~")) ? posix.resolve(base ?? "/", path) : path),
    named,
    mounted(sent) {
      let latest = behind(sent);
      const all = new Set(latest);
      // A link may give its target in the container's spelling.
      for (let links = 0; latest.length > 0 && links < MAX_LINKS; links++) {
        const targets = latest.flatMap((path) => [realPath(path)].filter((real) => real !== path));
        latest = [...new Set(targets.flatMap(behind))].filter((path) => !all.has(path));
        for (const path of latest) all.add(path);
      }
      return [...all];
    },
    below: (sent) => under(sent).map(({ source }) => source),
    origins(sent) {
      const [mount] = over(sent);
      const own = mount?.isHere ? join(mount.source, ...inside(mount.target, sent)) : named(sent);
      return [own, ...under(sent).map(({ source, target, isHere }) => (isHere ? source : named(target)))];
    },
  };
}
