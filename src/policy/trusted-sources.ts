// Whether the person answers for a file, a page or a repository. It knows nothing of marks, which are joined later.
import type { Config } from "./schema.ts";
import { kindOfSource, urlPrefix } from "./trusted.ts";
import { matchesParty, parseTypedId } from "../core/text/party.ts";
import { absolutePath, anchoredGlob, isFolder, isWithin, realPath } from "./paths.ts";

/** No entry names it, so a glob that matches it takes any name. */
const ANY_NAME = "\u{10ffff}";
/** Servers differ on whether these leave a folder: an escaped dot, slash, backslash or percent sign, and `..;`. */
const DOUBTFUL_PATH = /%(2e|2f|5c|25|00)|\/\.\.?;/i;

function coversPath(entry: string, path: string): boolean {
  // Without a star it is a name, whatever brackets it holds.
  const named = entry.replace(/[/\\]\*\*$/, "/");
  if (!named.includes("*")) return isWithin(path, realPath(absolutePath(named)));
  const glob = anchoredGlob(entry);
  if (!glob) return false;
  return isFolder(path)
    ? [ANY_NAME, `${ANY_NAME}/${ANY_NAME}`].every((below) => glob.matches(`${path}/${below}`))
    : glob.matches(path);
}

function coversUrl(entry: string, address: string): boolean {
  const [prefix, url] = [urlPrefix(entry), URL.parse(address)];
  if (!prefix || url?.origin !== prefix.origin || url.username || url.password) return false;
  return !DOUBTFUL_PATH.test(url.pathname) && `${url.pathname}/`.startsWith(prefix.pathname.replace(/\/?$/, "/"));
}

function coversId(entry: string, id: string): boolean {
  const party = parseTypedId(id);
  return party !== undefined && matchesParty(entry, party);
}

const COVERS = { path: coversPath, url: coversUrl, id: coversId };

/** `source` is a real path, a page's final address or a typed id. A folder counts only if all that is below it does. */
export function coversSource(entries: readonly string[], source: string): boolean {
  const kind = kindOfSource(source);
  return kind !== undefined && entries.some((entry) => kindOfSource(entry) === kind && COVERS[kind](entry, source));
}

export const isTrustedSource = (config: Pick<Config, "trustedNow">, source: string): boolean =>
  coversSource(config.trustedNow(), source);
