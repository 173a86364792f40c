// Follows a command line through its folders, variables and pipes.
import { resolve } from "node:path";
import { forEachChild, parse, type AndOr, type Command, type Redirection, type SyntaxNode, type Word } from "unbash";
import { isFolder } from "../policy/paths.ts";
import { command } from "./shell/command.ts";
import { absolute, emptyFootprint, globBase, type Footprint } from "./shell/footprint.ts";
import { pathsOf, placesOf, read, write, type Shell } from "./shell/state.ts";
import { positional } from "./shell/targets.ts";
import { UNKNOWN, valuesOf } from "./shell/words.ts";

export { absolute, emptyFootprint, globBase, type Footprint };

const MAX_FOLDERS = 16;
const MAX_NESTED_SCRIPTS = 100;
/** Real commands take a few hundred steps, and nest under twenty deep. */
const MAX_STEPS = 20_000;
const MAX_DEPTH = 200;

type Words = readonly string[];

const union = (...lists: Words[]): string[] => [...new Set(lists.flat())];

/**
 * Reads a command line for what it may print and write. INVARIANT: a part that is not understood counts as reaching
 * outside. This is no sandbox: a command from an untrusted context asks whatever it is.
 */
export function shellFootprint(script: string, cwd: string, ownPrograms: Words): Footprint {
  const found = emptyFootprint();
  const shell: Shell = {
    found,
    cwd,
    ownPrograms,
    folders: [cwd],
    authored: new Map(),
    script: nested,
  };
  /** Every value that each has had, since a branch may or may not have set it. */
  const variables = new Map<string, Words>();
  const [functions, made] = [new Set<string>(), new Set<string>()];
  /** The folders that `cd -` or `popd` may return to, and those that a `cd` which fails would leave the shell in. */
  let [left, ifFailed]: [Words, Words] = [[], []];
  let [scripts, steps, depth] = [0, 0, 0];

  const doubt = () => Object.assign(found, { outside: true, writesUnknown: true });
  const assign = (name: string, values: Words) => variables.set(name, union(variables.get(name) ?? [], values));

  /** For a part that may not run, or whose settings end with it: afterwards nothing that it did is taken as done. */
  function perhaps<T>(work: () => T): T {
    const [named, defined, folders] = [new Set(variables.keys()), new Set(functions), new Set(made)];
    const result = work();
    for (const name of variables.keys()) if (!named.has(name)) assign(name, [process.env[name] ?? ""]);
    for (const name of functions) if (!defined.has(name)) functions.delete(name);
    for (const folder of made) if (!folders.has(folder)) made.delete(folder);
    return result;
  }

  function apart<T>(work: () => T): T {
    const outer = [shell.folders, ifFailed] as const;
    const result = perhaps(work);
    [shell.folders, ifFailed] = outer;
    return result;
  }

  function nested(text: string, isInline = false): void {
    if (++scripts > MAX_NESTED_SCRIPTS) doubt();
    else if (isInline) visit(parse(text), [UNKNOWN]);
    else apart(() => visit(parse(text), [UNKNOWN]));
  }

  function variable(name: string): Words {
    if (name === "PWD") return shell.folders;
    if (name === "OLDPWD" || name === "_") return [UNKNOWN];
    const isNumber = /^([?$!#]|RANDOM|SECONDS|UID|PIPESTATUS)$/.test(name);
    return variables.get(name) ?? [isNumber ? "0" : (process.env[name] ?? UNKNOWN)];
  }

  /** Reads each command in a word once, whether or not the word's value depends on it. */
  function expand(word: Word): Words {
    const outputs = new Map<SyntaxNode | undefined, Words>();
    function run(node: SyntaxNode): void {
      if (node.type !== "Script") return forEachChild(node, run);
      const words = apart(() => visit(node, [UNKNOWN]));
      outputs.set(node, words.length > 0 ? words : [""]);
    }
    word.parts?.forEach(run);
    return valuesOf(word, { variable, output: (inner) => outputs.get(inner) ?? [UNKNOWN] });
  }

  function enter(name: string, [to = "~"]: Words, all: Words): void {
    const before = shell.folders;
    const isBack = name === "popd" || all.includes("-");
    if (to.includes(UNKNOWN) || (isBack && left.length === 0)) return void doubt();
    const words = positional(all).length > 1 ? positional(all) : [to];
    const places = isBack ? left : words.flatMap((it) => placesOf(shell, globBase(it)));
    if (places.length === 0 || !places.every((it) => it !== undefined)) return void doubt();
    shell.folders = union(places.map((it) => resolve(it)));
    left = union(left, before);
    if (!shell.folders.every((it) => made.has(it) || isFolder(it))) ifFailed = union(ifFailed, before);
    if (shell.folders.length > MAX_FOLDERS) shell.folders = (doubt(), before);
  }

  /** Gives what comes on stdin, if the redirection says. */
  function redirect(node: Redirection): Words | undefined {
    if (node.type === "HereDoc") {
      const { text, parts } = node.body;
      return parts && !node.delimiter?.quoted
        ? expand({ type: "Word", text, value: text, pos: 0, end: 0, parts })
        : [text];
    }
    const targets = node.target ? expand(node.target) : [];
    if (node.type === "HereString") return targets;
    if (node.operator.endsWith("&") && targets.every((it) => /^(\d+|-)$/.test(it))) return undefined;
    found.outside ||= targets.some((it) => /^\/dev\/(tcp|udp)\//.test(it));
    if (node.operator.includes(">")) write(shell, targets);
    if (node.operator.startsWith("<")) return (read(shell, targets), [UNKNOWN]);
    return undefined;
  }

  function simple(node: Command, piped: Words): Words {
    for (const it of [...node.prefix, ...node.args]) {
      if (it.type !== "Assignment") continue;
      const values = it.value.type === "Word" ? expand(it.value) : it.value.elements.flatMap(expand);
      const set = () => assign(it.name, it.append ? [UNKNOWN] : values);
      // Before a command, it holds for that command alone.
      if (node.name && node.prefix.includes(it)) perhaps(set);
      else set();
      // Such a variable tells a program where its files are.
      if (/PATH$|_(DIR|HOME|FILE|CONFIG)$|^(HOME|BASH_ENV|GIT_\w+)$/.test(it.name) && it.name !== "PATH")
        read(shell, values);
    }
    const words = [...(node.name ? [node.name] : []), ...node.args].flatMap((it) =>
      it.type === "Word" ? expand(it) : [],
    );
    const [ins, outs] = [true, false].map((isIn) =>
      node.redirects.filter((it) => it.operator.startsWith("<") === isIn),
    );
    const input = ins?.map(redirect).findLast(Boolean) ?? piped;
    const [name = "", ...args] = words;
    if (name === "read")
      for (const it of [...positional(args), "REPLY"])
        assign(
          it,
          input.flatMap((line) => line.split(/\s+/)),
        );
    if (name === "printf" && args[0] === "-v") assign(args[1] ?? "", [UNKNOWN]);
    if (name === "mkdir")
      for (const it of positional(args).flatMap((path) => pathsOf(shell, path))) made.add(resolve(it));
    const settings = [...variables].flatMap(([key, values]) => values.map((value) => `${key}=${value}`));
    const before = found.writes.length;
    let printed: Words = [UNKNOWN];
    if (/^(cd|pushd|popd)$/.test(name)) enter(name, positional(args), args);
    else if (!functions.has(name)) printed = command(shell, { words, input, settings });
    else read(shell, args);
    outs?.forEach(redirect);
    for (const path of found.writes.slice(before).map((it) => resolve(it)))
      shell.authored.set(path, union(shell.authored.get(path) ?? [], printed, input));
    return printed;
  }

  /** After `&&` a `cd` has worked. After `||`, or after the chain, any step may have been the last to run. */
  function chain({ commands, operators }: AndOr, input: Words): Words {
    let stops: Words = [];
    function take(step: SyntaxNode, operator?: string): Words {
      if (operator === "||") shell.folders = union(shell.folders, stops, ifFailed);
      const words = operator && operators.includes("||") ? perhaps(() => visit(step, input)) : visit(step, input);
      const isSure = step.type === "Command" && /^(cd|mkdir|rm|pushd)$/.test(step.name?.value ?? "");
      if (!isSure) stops = union(stops, shell.folders);
      return words;
    }
    const [first, ...rest] = commands;
    const printed = [
      ...(first ? take(first) : []),
      ...perhaps(() => rest.flatMap((it, at) => take(it, operators[at]))),
    ];
    shell.folders = union(shell.folders, stops);
    return printed;
  }

  function children(node: SyntaxNode, input: Words): Words {
    const printed: string[] = [];
    forEachChild(node, (child) => void printed.push(...visit(child, input)));
    return printed;
  }

  function visit(node: SyntaxNode, input: Words): Words {
    if (++steps > MAX_STEPS || depth >= MAX_DEPTH) return (doubt(), [UNKNOWN]);
    const isSure =
      /^(Script|Statement|Command|AndOr|Word|Function)$/.test(node.type) && !("background" in node && node.background);
    depth++;
    const printed = isSure ? follow(node, input) : perhaps(() => follow(node, input));
    depth--;
    return printed;
  }

  function follow(node: SyntaxNode, input: Words): Words {
    const before = shell.folders;
    switch (node.type) {
      case "Script":
        if (node.errors?.length) doubt();
        return children(node, input);
      case "Statement": {
        const printed = visit(node.command, input);
        [shell.folders, ifFailed] = [node.background ? before : union(shell.folders, ifFailed), []];
        return printed;
      }
      case "Command":
        return simple(node, input);
      case "AndOr":
        return chain(node, input);
      case "Pipeline":
        return node.commands.reduce((words, stage) => apart(() => visit(stage, words)), input);
      case "Subshell":
        return apart(() => children(node, input));
      case "Redirected":
        return visit(node.command, node.redirects.map(redirect).findLast(Boolean) ?? input);
      case "Word":
        return (expand(node), []);
      case "For":
      case "Select":
      case "While":
      case "ArithmeticFor":
      case "Function": {
        if (node.type === "For" || node.type === "Select")
          assign(node.name.value, node.wordlist?.flatMap(expand) ?? [UNKNOWN]);
        if (node.type === "Function") functions.add(node.name.value);
        const round = () => (node.type === "While" ? children(node, input) : visit(node.body, input));
        const [known, firstUse] = [new Map(variables), found.git.length];
        const printed = round();
        // It may run again, and one fetch overwrites git's record of another.
        found.git.push(...new Set(found.git.slice(firstUse)));
        // The next round starts with what this one has set.
        const hasChanged = [...known].some(([name, was]) => variables.get(name)?.length !== was.length);
        if (hasChanged && ++scripts <= MAX_NESTED_SCRIPTS) round();
        if (scripts > MAX_NESTED_SCRIPTS || shell.folders.some((it) => !before.includes(it))) doubt();
        return printed;
      }
      case "If":
      case "Elif":
      case "Case": {
        const printed: string[] = [];
        forEachChild(node, (branch) => {
          printed.push(...perhaps(() => visit(branch, input)));
          shell.folders = union(before, shell.folders);
        });
        return printed;
      }
      default:
        return children(node, input);
    }
  }

  try {
    visit(parse(script), [UNKNOWN]);
  } catch (error) {
    // The parser has run out of stack.
    if (!(error instanceof RangeError)) throw error;
    doubt();
  }
  return found;
}
