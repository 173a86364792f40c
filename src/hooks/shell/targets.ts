// Which files a command writes, going by its arguments.
import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import picomatch from "picomatch";
import { clientConfigFiles } from "../../policy/client-files.ts";
import { comparable } from "../../policy/paths.ts";
import { globBase } from "./footprint.ts";
import { UNKNOWN } from "./words.ts";

export const positional = (args: readonly string[]): string[] => args.filter((arg) => !arg.startsWith("-"));

/** The values of an option, whether they follow it, are joined to it, or come after `=`. */
export function valuesOfOption(args: readonly string[], short: string, long: string): string[] {
  const form = new RegExp(`^(?:-[a-zA-Z]*?${short || "(?!)"}(.*)|--(?:${long})(?:=(.*))?)$`, "s");
  return args.flatMap((arg, at) => {
    const match = form.exec(arg);
    return match ? match[1] || match[2] || (args[at + 1] ?? []) : [];
  });
}

const lastName = (url: string): string => basename(url.replace(/[?#].*/s, "").replace(/\/+$/, ""));
const isUrl = (arg: string): boolean => /^\w+:\/\/|^[\w-]+(\.[\w-]+)+\//.test(arg);

type IsFolder = (word: string) => boolean;

function copied(args: readonly string[], isFolder: IsFolder): string[] {
  const [named] = valuesOfOption(args, "t", "target-directory");
  const sources = positional(args).filter((it) => it !== named);
  const to = named ?? sources.pop() ?? ".";
  const isInto = isFolder(to) && !args.some((it) => /^(-[a-zA-Z]*T|--no-target-directory)/.test(it));
  return isInto ? sources.map((source) => `${to}/${basename(source)}`) : [to];
}

function downloaded(args: readonly string[], folder: readonly string[], keepsName: boolean, named: readonly string[]) {
  const names = keepsName ? args.filter(isUrl).map((url) => lastName(url) || "index.html") : [];
  if (keepsName && names.length === 0) return [UNKNOWN];
  return [...named.filter((it) => it !== "-"), ...names].map((name) => (folder[0] ? `${folder[0]}/${name}` : name));
}

const TARGETS: Readonly<Record<string, (args: readonly string[], isFolder: IsFolder) => readonly string[]>> = {
  ...Object.fromEntries(["rm", "rmdir", "unlink", "touch", "truncate", "tee", "strip"].map((it) => [it, positional])),
  chmod: (args) => positional(args).slice(1),
  chown: (args) => positional(args).slice(1),
  cp: copied,
  install: copied,
  rsync: (args) => positional(args).slice(-1),
  base64: (args) => valuesOfOption(args, "o", "output"),
  ln: (args, isFolder) => copied(positional(args).length === 1 ? [...args, "."] : args, isFolder),
  mv: (args, isFolder) => [...copied(args, isFolder), ...positional(args).slice(0, -1)],
  sed: (args) => (args.some((arg) => /^-[a-zA-Z]*i|^--in-place/.test(arg)) ? positional(args).slice(1) : []),
  yq: (args) => (args.some((arg) => /^(-i|--in-?place)$/.test(arg)) ? positional(args).slice(1) : []),
  awk: (args) =>
    args.includes("inplace") ? positional(args) : args.some((arg) => /\bprintf?\b[^;}]*>/.test(arg)) ? [UNKNOWN] : [],
  sort: (args) => valuesOfOption(args, "o", "output"),
  uniq: (args) => positional(args).slice(1),
  xxd: (args) => positional(args).slice(1),
  find: (args) => (args.some((arg) => /^-(fprint|fls)/.test(arg)) ? [UNKNOWN] : []),
  gzip: (args) =>
    positional(args).flatMap((it) => [`${it}.gz`, ...(args.some((arg) => /^-\w*[ck]/.test(arg)) ? [] : [it])]),
  gunzip: (args) => positional(args).map((it) => it.replace(/\.gz$/, "")),
  zip: (args) => positional(args).slice(0, 1),
  patch: (args) => [...positional(args), UNKNOWN],
  unzip: (args) => (args.some((arg) => /^-[lptv]/.test(arg)) ? [] : [valuesOfOption(args, "d", "(?!)")[0] ?? UNKNOWN]),
  tar(args) {
    const flags = [`-${args[0]?.replace(/^-(?!-)/, "")}`, ...args.slice(1)];
    const has = (short: string, long: string) =>
      flags.some((it) => new RegExp(`^(-[a-zA-Z]*${short}|--${long})`).test(it));
    if (has("x", "extract")) return [valuesOfOption(args, "C", "directory")[0] ?? UNKNOWN];
    return has("c", "create") ? valuesOfOption(flags, "f", "file") : [];
  },
  curl(args) {
    if (args.some((arg) => /^(-[a-zA-Z]*[JK]|--(config|remote-header-name|trace|libcurl|stderr))/.test(arg)))
      return [UNKNOWN];
    const keepsName = args.some((arg) => /^(-[a-zA-Z]*O[a-zA-Z]*|--remote-name(-all)?)$/.test(arg));
    const named = valuesOfOption(args, "[oDc]", "output|dump-header|cookie-jar");
    return downloaded(args, valuesOfOption(args, "", "output-dir"), keepsName, named);
  },
  wget(args) {
    if (args.some((arg) => /^(-[a-zA-Z]*[imprx]\w*$|--(mirror|recursive|input|content-disp|page-req|trust))/.test(arg)))
      return [UNKNOWN];
    const named = valuesOfOption(args, "O", "output-document");
    const folder = named.length > 0 ? [] : valuesOfOption(args, "P", "directory-prefix");
    return [...downloaded(args, folder, named.length === 0, named), ...valuesOfOption(args, "[oa]", "output-file")];
  },
};

export const targetsOf = (program: string, args: readonly string[], isFolder: IsFolder): readonly string[] =>
  Object.hasOwn(TARGETS, program) ? (TARGETS[program]?.(args, isFolder) ?? []) : [];

/** The folder that `git clone` makes. */
export function clonedTo(args: readonly string[]): string {
  const [from, to] = positional(
    args.filter((_arg, at) => !/^(-[bocj]|--(branch|depth|origin|config|filter))$/.test(args[at - 1] ?? "")),
  );
  return to ?? (from === undefined ? UNKNOWN : lastName(from.replace(/.*:/, "")).replace(/\.git$/, ""));
}

/** A name that a client's settings go by. A program that is given one may well change it. */
export const SETTINGS_NAME =
  /(?<![\w~./-])[\w~./-]*(\.mcp\.json|\.claude\.json|\.(claude|cursor|vscode|gemini|zed|codex)\/(settings(\.local)?\.json|mcp\.json|config\.toml))/g;

export const SETTINGS_FOLDER =
  /(?<![\w~./-])[\w~./-]*(?<!\w)\.(claude|cursor|vscode|gemini|zed|codex)(\/\*?)?(?![\w./-])/g;

const IN_PROJECT = [".mcp.json", ".claude/settings.json", ".claude/settings.local.json"];

/** The settings that go with a write to a glob or to a folder above them. `isCopy`: they need not exist yet. */
export function settingsUnder(target: string, isCopy: boolean): string[] {
  const base = resolve(globBase(target) || "/");
  const inOwnFolder = /\.(claude|cursor|vscode|gemini|zed|codex)$/.test(base);
  const inside = inOwnFolder ? ["settings.json", "settings.local.json", "mcp.json", "config.toml"] : IN_PROJECT;
  const glob = comparable(resolve(target));
  const matches = picomatch([glob, `${glob}/**`, `${glob}/**/.*`, `${glob}/**/.*/**`]);
  return [...clientConfigFiles(), ...inside.map((name) => resolve(base, name))].filter(
    (file) => matches(comparable(file)) && (isCopy ? inOwnFolder : existsSync(file)),
  );
}
