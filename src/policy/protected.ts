import type { ProtectedPaths } from "./protected-paths.ts";
import { stringsIn, type JsonObject } from "../core/json/json.ts";
import { absolutePath, comparable, globMatcher, isWithin, realPath } from "./paths.ts";

/** `move` also changes all that lies below the path. */
export type Touch = "read" | "change" | "move";

/** Says whether a tool must be kept off a real path. */
export function makeProtection(paths: ProtectedPaths) {
  const real = (path: string) => realPath(absolutePath(path));
  const secret = real(paths.secret);
  const settled = [secret, ...paths.settings.map(real)];
  const isProjectConfig = globMatcher(paths.projectFiles);
  const isProjectFolder = globMatcher(paths.projectFolders);
  return (path: string, touch: Touch): boolean => {
    if (touch === "read") return isWithin(path, secret);
    const fixed = paths.config === undefined ? settled : [...settled, real(paths.config)];
    if (isProjectConfig(comparable(path)) || fixed.some((it) => isWithin(path, it))) return true;
    return touch === "move" && (isProjectFolder(comparable(path)) || fixed.some((it) => isWithin(it, path)));
  };
}

const OWN_COMMAND = /\bsheepfold(\.js)?["']?\s+(trust|model)\b/;
/** One line with a slash or an extension, which may be a path. */
const PATH_LIKE = /^(?=.*[/\\]|.*\.jsonc?$)[^\0\n]{1,4096}$/i;

/**
 * For a tool whose label does not say which arguments are paths: whether any of them leads to the proxy's settings, or
 * quotes the config's path or a command that edits it.
 */
export function namesSettings(
  args: JsonObject,
  base: () => string,
  config: string,
  isProtected: (path: string) => boolean,
) {
  function leadsThere(text: string): boolean {
    try {
      return isProtected(realPath(absolutePath(text, base())));
    } catch {
      return false;
    }
  }
  return stringsIn(args).some(
    (text) =>
      text.includes(config) ||
      OWN_COMMAND.test(text) ||
      (text.length <= 4096 && !text.includes("://") && PATH_LIKE.test(text) && leadsThere(text)),
  );
}
