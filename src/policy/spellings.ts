// The other spellings that Windows and macOS have for a path. Everything here goes by the text, and calls no file.
import { tmpdir } from "node:os";
import { posix, win32 } from "node:path";

/** `\\host\share`, and the prefixes of devices, such as `\\?\UNC\` and `\??\`. */
const WINDOWS_SHARE = /^(\/\/+|\/\?\?\/)([?.]\/unc\/)?[^/]+(\/+[^/]+)?/;
/** macOS mounts a host that is named below the first two. The rest reach any file by its number, or round a link. */
const MAC_SHARE = /^(\/volumes\/macintosh hd)?\/(net|network\/servers|\.vol|\.file|\.nofollow|\.resolve)\/[^/]+/;
const DEVICE = /^(con|prn|aux|nul|(com|lpt)\p{N}) *(\.|$)/iu;

/** The share that an absolute path lies on, or undefined for a path on this machine's own disks. */
export function shareOf(path: string, platform = process.platform): string | undefined {
  if (platform === "darwin") return MAC_SHARE.exec(posix.normalize(withoutPrefix(path, platform)).toLowerCase())?.[0];
  if (platform !== "win32") return undefined;
  return WINDOWS_SHARE.exec(withoutPrefix(path, platform).replaceAll("\\", "/").toLowerCase())?.[0];
}

/** `\\?\C:\notes` is `C:\notes`, and `/System/Volumes/Data/Users` is `/Users`. Following links changes neither. */
export function withoutPrefix(path: string, platform = process.platform): string {
  if (platform === "darwin") return path.replace(/^\/System\/Volumes\/Data(\/|$)/i, "/");
  if (platform !== "win32" || /[\\/]\.\.([\\/]|$)/.test(path)) return path;
  return path.replace(/^[\\/][\\/?][?.][\\/](?=[a-z]:[\\/])/i, "");
}

/** Windows opens a device for such a name, whatever its extension. */
export const isDevice = (name: string): boolean => DEVICE.test(name);

/** The file that most Windows programs open for a name: `a.txt` for `a.txt.`, and for its stream `a.txt:more`. */
export const plainName = (name: string, platform = process.platform): string =>
  platform === "win32" ? name.replace(/(?<=.):.*/s, "").replace(/(?<=[^. ])[. ]+$/, "") : name;

/** Whether programs on Windows differ on which file an absolute path names. */
export function isAmbiguous(path: string, platform = process.platform): boolean {
  if (platform !== "win32") return false;
  const names = withoutPrefix(path, platform).split(/[\\/]/).slice(1);
  return names.some((name) => plainName(name, platform) !== name || isDevice(name));
}

/** `/c/users` as `c:/users`. Any other path is left as it is. */
const withDrive = (path: string): string => path.replace(/^(?:(?:\/proc)?\/cygdrive)?\/([a-z]):?(?:\/|$)/i, "$1:/");

/** A path from Claude Code, which on Windows also takes a drive as Git Bash spells it. */
export const native = (path: string, platform = process.platform): string =>
  platform === "win32" ? withDrive(path) : path;

/**
 * Where Git Bash takes a word to lead from `folder`. Undefined for a place that only it knows, such as `/etc`, and for
 * `c:notes`, which depends on the program.
 */
export function inGitBash(word: string, folder: string, temporary = tmpdir()): string | undefined {
  const slashed = (path: string) => withoutPrefix(path, "win32").replaceAll("\\", "/");
  if (shareOf(word, "win32") !== undefined && !word.startsWith("///")) return slashed(word);
  const isWindowsOwn =
    /^([a-z]:[\\/]|\\|[\\/]{2}[?.])/i.test(word) || (!word.startsWith("/") && shareOf(folder, "win32"));
  if (isWindowsOwn) return slashed(win32.resolve(folder, word));
  if (/^[a-z]:/i.test(word)) return undefined;
  // Above a drive lies `/`, so `..` can lead to another drive.
  const start = slashed(folder).replace(/^([a-z]):/i, "/$1");
  const path = posix.resolve(start, slashed(word)).replace(/^\/tmp(?=\/|$)/, () => slashed(temporary));
  return /^[a-z]:\//i.test(withDrive(path)) ? withDrive(path) : undefined;
}
