// The tools that print and search files: which of their arguments are files, and which words they may print.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import picomatch from "picomatch";
import { OWN_FILES, pathsOf, settingsAt, type Shell } from "./state.ts";
import { positional, valuesOfOption } from "./targets.ts";
import { UNKNOWN } from "./words.ts";

const MAX_NUMBER_BYTES = 64;
const HAS_DOT_NAME = /(^|\/)\.\w/;

/** A version or a process id, in a file that nothing on the line can have changed. */
function holdsNumber(shell: Shell, word: string): boolean {
  const [path, ...others] = pathsOf(shell, word, true);
  if (path === undefined || others.length > 0 || shell.found.writesUnknown || shell.found.writes.length > 0)
    return false;
  try {
    const stats = statSync(path);
    return (
      stats.isFile() &&
      stats.size <= MAX_NUMBER_BYTES &&
      /^v?\d+(\.\d+){0,2}(-\w+(\.\d+)?)?\s*$/.test(readFileSync(path, "utf8"))
    );
  } catch {
    return false;
  }
}

/** The client's settings that a `find` picks by name or by their folder, or deletes along with everything else. */
export function settingsFound(shell: Shell, args: readonly string[]): string[] {
  const end = args.findIndex((it) => /^[-(!]/.test(it));
  const roots = end === 0 ? ["."] : args.slice(0, end < 0 ? undefined : end);
  const names = args.filter((it, at) => it !== "" && /^-i?name$/.test(args[at - 1] ?? ""));
  if (names.length > 0) {
    const matches = picomatch(names, { dot: true, nocase: true });
    return settingsAt(shell, roots).filter((it) => matches(basename(it)) || matches(basename(dirname(it))));
  }
  const takesAll = args.includes("-delete") && !args.includes("-empty");
  return settingsAt(shell, takesAll ? roots : roots.filter((it) => HAS_DOT_NAME.test(it)));
}

/** Options that take no value of their own, so that no argument after one is mistaken for it. */
const PLAIN_OPTIONS: Readonly<Record<string, RegExp>> = {
  ls: /^-[1aAFhlrRSt]+$/,
  grep: /^-[cEFhHiIlnoqrRsvwx]+$/,
  rg: /^-[cFHilnoqsSuvwx]+$/,
};
const FILTER = /^--(include|exclude(-dir)?|glob|type|color)=/;

/** The files that a search or a listing is held to, or undefined where its arguments leave that in doubt. */
export function operands(name: string, args: readonly string[]): string[] | undefined {
  const plain = PLAIN_OPTIONS[name];
  if (!plain || args.some((it) => it.startsWith("-") && !plain.test(it) && !FILTER.test(it))) return undefined;
  const [pattern = "", ...files] = positional(args);
  if (name === "ls") return positional(args);
  // The shell may turn a glob into a pattern and more files.
  return pattern.includes(UNKNOWN) || /^[~/.].*[*?[]/s.test(pattern) ? undefined : files;
}

/** Whether a word such as `/hom?/me/a.txt` is a glob that the shell can expand, and not only a script such as `/a.*b/d`. */
export function expandsAtRoot(word: string): boolean {
  const [, first = ""] = word.split(/\/+/);
  // Git Bash has each drive at its root.
  const names = [...readdirSync("/"), ...(process.platform === "win32" ? "abcdefghijklmnopqrstuvwxyz".split("") : [])];
  return first !== "" && names.some((name) => picomatch.isMatch(name, first, { nocase: true }));
}

/** The parts of a script that are patterns or text. What is left are its commands. */
const SED_TEXT =
  /([sy])([^\w\s\\])(?:\\.|(?!\2)[^\\])*\2(?:\\.|(?!\2)[^\\])*\2[gpiImM\d]*|\/(?:\\.|[^/\\])*\/|[aic](?=[\\ ])(?:\\.|[^\n\\])*/gs;

/** Whether a script for `awk` or `sed` may run a command, or open a file of its own choosing. */
export function callsOut(name: string, args: readonly string[]): boolean {
  if (name === "awk") return args.some((it) => /\bsystem *\(|getline|\| *"|\bARGV\b/.test(it));
  if (name !== "sed") return false;
  const given = valuesOfOption(
    args.map((it) => it.replace(/^-i.*/s, "-i")),
    "e",
    "expression",
  );
  const scripts = given.length > 0 ? given : positional(args).filter(Boolean).slice(0, 1);
  return scripts.some((it) => /[erRwW]/.test(it.replace(SED_TEXT, "")));
}

export function printed(
  shell: Shell,
  name: string,
  args: readonly string[],
  input: readonly string[],
): readonly string[] {
  const files = positional(args);
  if (name === "echo" || name === "printf") {
    const isAsWritten = name === "echo" ? !args.some((it) => it.includes("\\")) : /^%s(\\[n0]| )?$/.test(args[0] ?? "");
    return isAsWritten ? files : [...files, UNKNOWN];
  }
  if (name === "cat" && args.length === 1 && holdsNumber(shell, args[0] ?? "")) return ["0"];
  if (/^(date|id|uname|nproc|wc|whoami|seq|pgrep|lsof|expr|getconf|hostname|arch|basename)$/.test(name)) return ["0"];
  if (name === "mktemp") return ["/nonexistent/temporary"];
  if (/^(realpath|readlink)$/.test(name)) return files;
  if (name === "dirname") return files.map((it) => dirname(it));
  const listsMatches = /^(grep|rg|ag)$/.test(name) && args.some((arg) => /^-\w*l\w*$|^--files/.test(arg));
  if (name === "find" && !args.includes("-printf")) return [...OWN_FILES, ...settingsFound(shell, args)];
  if (name === "ls")
    return [
      ...OWN_FILES,
      ...settingsAt(
        shell,
        files.filter((it) => HAS_DOT_NAME.test(it)),
      ),
    ];
  if (name === "fd" || listsMatches) return OWN_FILES;
  const words = files.filter((it) => !/^\d+$/.test(it));
  const isFilter = /^(cat|head|tail|sort|uniq|grep)$/.test(name) && words.length === (name === "grep" ? 1 : 0);
  return isFilter ? input : [UNKNOWN];
}
