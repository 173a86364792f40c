import { lstatSync, readdirSync, readlinkSync, realpathSync, statSync, type Stats } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import picomatch from "picomatch";
import { Refusal } from "../core/refusal.ts";
import type { ServerConfig } from "./server-schema.ts";
import { isAmbiguous, plainName, shareOf, withoutPrefix } from "./spellings.ts";

export const MAX_LINKS = 40;
const IGNORES_CASE = process.platform === "darwin" || process.platform === "win32";

export const withHome = (path: string): string => path.replace(/^~(?=$|[/\\])/, () => homedir());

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

/** The network shares that the person uses already: this process was started with them, or a local path led there. */
const ownShares = new Set(
  [homedir(), tmpdir(), ...process.argv, ...["APPDATA", "SHEEPFOLD_HOME"].map((name) => process.env[name] ?? "")]
    .concat(attempt(() => process.cwd()) ?? [])
    .map((path) => shareOf(path)),
).add(undefined);

/** For a path that the person chose, such as a server's folder. Its share may be looked at from now on. */
export function ownPlace(path: string): string {
  ownShares.add(shareOf(path));
  return path;
}

/**
 * INVARIANT: no file call is made on such a path. Looking it up sends its host's name to the network, and on Windows
 * offers that host the person's credentials.
 */
export const isOnStrangeShare = (path: string): boolean => !ownShares.has(shareOf(path));

/** Refuses an absolute path that could not be protected or marked, since it may be another name for any file. */
export function refuseOddPath(path: string): void {
  if (isOnStrangeShare(path)) {
    const next = "Use a local path. The person can give the share a drive letter, or name it in a server's arguments.";
    throw new Refusal(
      "BAD_ARGUMENTS",
      "A path is on a network share or a device that the person has not set up.",
      next,
    );
  }
  if (isAmbiguous(path)) {
    const message = "A path names a stream or a device, or has a name that ends in a dot or a space.";
    throw new Refusal("BAD_ARGUMENTS", message, "Use the file's plain name.");
  }
}

/** What stands at a path, with no link followed. */
export const entryAt = (path: string): Stats | undefined =>
  isOnStrangeShare(path) ? undefined : attempt(() => lstatSync(path));

export const isFolder = (path: string): boolean =>
  !isOnStrangeShare(path) && (attempt(() => statSync(path).isDirectory()) ?? false);

export const isPlainFile = (path: string): boolean => entryAt(path)?.isFile() ?? false;

/** Where a read or a write at an absolute path would land, whether or not anything is there yet. */
export function realPath(spelt: string, links = 0): string {
  const path = withoutPrefix(spelt);
  if (isOnStrangeShare(path)) return resolve(path);
  const isStream = process.platform === "win32" && basename(path).indexOf(":") > 0;
  const real = isStream ? undefined : attempt(() => ownPlace(withoutPrefix(realpathSync.native(path))));
  if (real !== undefined || dirname(path) === path) return real ?? path;
  if (links > MAX_LINKS) throw new Error("too many links");
  const folder = realPath(dirname(path), links);
  const name = plainName(basename(path));
  // Once the folder is real, the name may be found after all, or may be that of a host.
  if (name !== basename(path) || isOnStrangeShare(join(folder, name))) return realPath(join(folder, name), links);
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
  const start = ownPlace(resolve(cwd ?? "."));
  const places = args.map((arg) => ownPlace(absolutePath(arg, start)));
  // A drive letter may stand for a share, and the server may then name its files by that share.
  if (process.platform === "win32") for (const folder of places.filter(isFolder)) realPath(folder);
  return places.find(isFolder) ?? start;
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
