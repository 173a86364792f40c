// One simple command, with its words expanded: what it reads, runs and writes, and which words it may print.
import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, resolve } from "node:path";
import { isFolder } from "../../policy/paths.ts";
import { runsCode } from "./code.ts";
import { callsOut, expandsAtRoot, operands, printed, settingsFound } from "./files.ts";
import { globBase } from "./footprint.ts";
import { gh, git } from "./git.ts";
import { onlyLists } from "./names.ts";
import * as known from "./programs.ts";
import {
  isUnknown,
  namedBy,
  notUnderstood,
  OWN_FILES,
  pathsOf,
  read,
  write,
  writeSettingsIn,
  type Invocation,
  type Shell,
} from "./state.ts";
import { positional, targetsOf, valuesOfOption } from "./targets.ts";
import { UNKNOWN } from "./words.ts";

function isInstalled({ folders }: Shell, name: string): boolean {
  const above = (folder: string): string[] => (dirname(folder) === folder ? [] : [folder, ...above(dirname(folder))]);
  const places = folders
    .flatMap((it) => above(resolve(it)))
    .flatMap((it) => [`${it}/node_modules/.bin`, `${it}/.venv/bin`]);
  return [...folders, ...places].some((place) => existsSync(`${place}/${name}`));
}

function kindOf(shell: Shell, program: string, isLaunched: boolean): known.Kind | undefined {
  const name = basename(program).replace(/(?<=^(python3|pip3))\.\d+$/, "");
  if (shell.ownPrograms.includes(name)) return "runs";
  const kind = known.KINDS.get(name);
  // What a launcher finds under the name of a system's tool is some package, and not that tool.
  if (isLaunched) return kind === "runs" || isInstalled(shell, program) ? "runs" : undefined;
  const isOwn = program.includes("/") && (!isAbsolute(program) || program.startsWith(`${shell.cwd}/`));
  return kind ?? (isOwn ? "runs" : undefined);
}

/** Notes what a command touches, and gives the words that it may print. */
export function command(shell: Shell, call: Invocation, isLaunched = false): readonly string[] {
  const { found } = shell;
  const [program, ...args] = call.words;
  if (program === undefined) return [];
  const name = basename(program);
  const line = [name, ...args].join(" ");
  const inner = (words: readonly string[], launched = false) => command(shell, { ...call, words }, launched);
  found.names.push(...args.flatMap((it) => namedBy(shell, it)));
  const own = call.words.findIndex(
    (word, at) => /(^|\/)sheepfold(\.js|@\S+)?$/.test(word) && (at === 0 || name === "node"),
  );
  if (own >= 0) found.personal ||= !known.NOT_PERSONAL.test(call.words.slice(own + 1).join(" "));
  if (name === "claude" && /^(mcp|config|plugin)$/.test(args[0] ?? "")) write(shell, [".mcp.json"]);
  if (isUnknown(program)) return notUnderstood(shell, args);
  if (name === "command" && /^-[vV]$/.test(args[0] ?? "")) return [UNKNOWN];

  const takesValue = known.WRAPPERS.get(name);
  if (takesValue) {
    const start = args.findIndex(
      (arg, at) => !/^(-|[\d.]+[smhd]?$|\w+=)/.test(arg) && !takesValue.test(args[at - 1] ?? ""),
    );
    const [options, words] = start < 0 ? [args, []] : [args.slice(0, start), args.slice(start)];
    if (options.some((it) => /^(-\w*[aCS]|--(arg-file|chdir|split-string))/.test(it)))
      return notUnderstood(shell, args);
    const settings = [...call.settings, ...options.filter((it) => /^\w+=/.test(it))];
    if (name !== "xargs") return command(shell, { ...call, words, settings }, isLaunched);
    const [slot] = valuesOfOption(options, "I", "replace");
    const items = call.input.flatMap((it) => it.split(/\s+/));
    const filled = slot
      ? words.flatMap((word) => (word.includes(slot) ? items.map((it) => word.replaceAll(slot, it)) : word))
      : [...words, ...items];
    return words.length === 0 ? items : inner(filled);
  }
  const launcher = known.LAUNCHES.exec(line)?.[0];
  if (launcher !== undefined) {
    const rest = call.words.slice(launcher.split(" ").length);
    const start = rest.findIndex((arg, at) => !arg.startsWith("-") && !known.LAUNCH_OPTION.test(rest[at - 1] ?? ""));
    const bringsOthers = rest.slice(0, start).some((arg) => /^(-p|-c|--(package|from|with|call))/.test(arg));
    const [tool = "", ...more] = rest.slice(start);
    if (!bringsOthers && launcher === "uv run" && /^[^:]+\.py$/.test(tool)) return inner(["python", tool, ...more]);
    return start < 0 || bringsOthers
      ? notUnderstood(shell, args)
      : inner([tool.replace(/(?<=.)@(latest|[\d.^~]+)$/, ""), ...more], true);
  }
  if (name === "gh" && !isLaunched) return gh(shell, args) ?? notUnderstood(shell, args);
  if (/^(curl|wget)$/.test(name)) {
    found.outside = true;
    write(
      shell,
      targetsOf(name, args, () => false),
    );
    return [UNKNOWN];
  }
  if (/^((ba|z|da)?sh|eval|trap)$/.test(name)) {
    const at = args.findIndex((arg) => /^-\w*c$/.test(arg)) + 1;
    const isFed = name.endsWith("sh") && positional(args).length === 0 && !args.includes("--version");
    const scripts =
      name === "eval"
        ? [args.join(" ")]
        : name === "trap" || at > 0
          ? args.slice(at, at + 1)
          : isFed
            ? call.input
            : undefined;
    if (scripts?.some((it) => it.includes(UNKNOWN))) return notUnderstood(shell, args);
    for (const script of scripts ?? []) shell.script(script, name === "eval");
    if (scripts) return [UNKNOWN];
  }

  const kind = kindOf(shell, program, isLaunched);
  if (kind === undefined || (name === "rsync" && args.some((it) => it.includes(":"))))
    return notUnderstood(shell, args);
  if (kind === "runs") return runsCode(shell, program, args, call);
  if (name === "git") return git(shell, args);
  found.outside ||= kind === "looks";
  const isCopy = /^(cp|mv|install|ln|rsync)$/.test(name);
  const isPlace = (word: string) => !isUnknown(word) && pathsOf(shell, word).every(isFolder);
  const targets = targetsOf(name, args, isPlace);
  write(shell, targets, isCopy);
  if (targets.includes(UNKNOWN)) writeSettingsIn(shell, args);
  if (name === "find" && args.includes("-delete")) found.writes.push(...settingsFound(shell, args));
  // The shell turns a glob into file names, and these print them.
  if (name === "echo" || name === "printf")
    read(
      shell,
      args.filter((arg) => /[^/]\/.*[*?]/.test(arg) && !isUnknown(arg)),
    );
  if (kind === "silent") return name === "pwd" ? shell.folders : printed(shell, name, args, call.input);

  const executed =
    args.findIndex(
      (arg) => /^-(exec|ok)(dir)?$|^(-x|-X|--exec(-batch)?|--pre)$/.test(arg) && /^(find|fd|rg)$/.test(name),
    ) + 1;
  if (executed > 0) {
    const files = [...OWN_FILES, ...(name === "find" ? settingsFound(shell, args.slice(0, executed)) : [])];
    inner(
      args
        .slice(executed)
        .flatMap((word) => (word.includes("{}") ? files.map((it) => word.replaceAll("{}", it)) : word)),
    );
  }
  // A script in a file is code, which may do whatever a program can.
  if (/^(awk|sed)$/.test(name) && args.some((it) => /^-[nErsuz]*f|^--file\b/.test(it)))
    runsCode(shell, program, args, call);
  if (callsOut(name, args)) return notUnderstood(shell, args);
  const [files, first] = [operands(name, args), found.reads.length];
  // A lone slash is a pattern or a delimiter far more often than it is the root.
  const takesNoPattern = files !== undefined || (kind === "reads" && !/^(awk|sed|jq|yq)$/.test(name));
  const isRoot = (arg: string) =>
    (/^\/\*?$/.test(arg) && kind === "scans") || (globBase(arg) !== arg && (takesNoPattern || expandsAtRoot(arg)));
  const isPath = (arg: string) => name !== "tee" && (!/^\/+$/.test(globBase(arg)) || isRoot(arg));
  read(shell, (files ?? args).filter(isPath));
  // A variable gives a word for each value that it may have, so with one in play the pattern may be among these.
  const isHeld = files?.length && !call.settings.length && files.every((it) => pathsOf(shell, it).some(existsSync));
  if (kind === "scans" && !isHeld) found.reads.push(...shell.folders);
  if (onlyLists(name, args)) found.lists.push(...found.reads.slice(first));
  return printed(shell, name, args, call.input);
}
