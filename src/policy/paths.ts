import { lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import picomatch from "picomatch";
import type { ServerConfig } from "./server-schema.ts";

export const MAX_LINKS = 40;
const IGNORES_CASE = process.platform === "darwin" || process.platform === "win32";

const withHome = (path: string): string => path.replace(/^~(?=$|[/\\])/, () => homedir());

export const absolutePath = (path: string, base = process.cwd()): string => resolve(base, withHome(path));

/** The spelling in which paths are compared. */
export const comparable = (path: string): string => path.replaceAll(sep, "/").normalize("NFC");

/** Undefined where the file system refuses. */
export function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

export const isFolder = (path: string): boolean => attempt(() => statSync(path).isDirectory()) ?? false;

export const isPlainFile = (path: string): boolean => attempt(() => lstatSync(path).isFile()) ?? false;

/** Where a read or a write at an absolute path would land, whether or not anything is there yet. */
export function realPath(path: string, links = 0): string {
  const real = attempt(() => realpathSync.native(path));
  if (real !== undefined || dirname(path) === path) return real ?? path;
  if (links > MAX_LINKS) throw new Error("too many links");
  const folder = realPath(dirname(path), links);
  const name = basename(path);
  // Some servers open a name that differs only in its Unicode form.
  const entry = attempt(() => lstatSync(join(folder, name)))
    ? name
    : attempt(() => readdirSync(folder))?.find((it) => it.normalize("NFC") === name.normalize("NFC"));
  if (entry === undefined) return join(folder, name);
  const target = attempt(() => readlinkSync(join(folder, entry)));
  if (target === undefined) return join(folder, entry);
  // Not `resolve`, which would cancel a link against the `..` that follows it.
  return realPath(resolve(target) === target ? target : folder + sep + target, links + 1);
}

/** What a server takes a relative path to start from: the first folder that it was given, or its working folder. */
export function baseOf({ args, cwd }: Pick<ServerConfig, "args" | "cwd">): string {
  const start = resolve(cwd ?? ".");
  return args.map((arg) => absolutePath(arg, start)).find(isFolder) ?? start;
}

/** Whether `path` is `folder` or lies below it. Both are real paths. */
export function isWithin(path: string, folder: string): boolean {
  const fold = (it: string) => `${IGNORES_CASE ? comparable(it).toLowerCase() : comparable(it)}/`.replace(/\/+$/, "/");
  return fold(path).startsWith(fold(folder));
}

/** With the `s` flag, so that a line break in a name cannot slip past `**`. */
export const globMatcher = (globs: string | readonly string[], isPath = true): ((text: string) => boolean) =>
  picomatch(globs as string[], { dot: true, flags: isPath && IGNORES_CASE ? "si" : "s" });

/** For a glob that starts at the root or `~`: the real folder that it starts in, and a test for real paths. */
export function anchoredGlob(glob: string): { folder: string; matches: (path: string) => boolean } | undefined {
  if (!/^(~(\/|$)|\/|[a-z]:[/\\])/i.test(glob)) return undefined;
  const { base, glob: rest } = picomatch.scan(comparable(withHome(glob)), { unescape: true });
  const folder = realPath(resolve(base || "/"));
  const escaped = comparable(folder).replace(/[^\w/]/g, "\\$&");
  const matches = globMatcher(rest ? `${escaped.replace(/\/$/, "")}/${rest}` : escaped);
  return { folder, matches: (path) => matches(comparable(path)) };
}
