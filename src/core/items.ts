// Items that a server holds by name, such as `server:notes/title/Plans`. A read of one leaves out the marks on the others.
import { isInside, keyOf, wholeServer, type MarkNow } from "./marks.ts";

/** `kind` is the way in which the item is named, such as `title` or `note_id`. */
export const itemOf = (server: string, kind: string, name: string): string => `${wholeServer(server)}/${kind}/${name}`;

const EXTENSION = /\.[a-z][a-z\d]{0,7}$/;

/** A server may take `Inbox/My plans.md`, `./my-plans` and `[[My Plans#Goals]]` for one note, so they have one stem. */
function stemOf(resource: string): string {
  const last = resource.toLowerCase().split(/[/\\]/).findLast(Boolean) ?? "";
  const bare = last
    .replace(/[#|?].*/s, "")
    .trim()
    .replace(EXTENSION, "");
  return bare.normalize("NFKD").replace(/[^\p{L}\p{N}]/gu, "");
}

const MIN_CUT = 24;

/** A server may save `Plans` as `Plans 2`, `Plans copy` or `2026-05-04 Plans`, and may cut a long name short. */
function mayBeSavedAs(given: string, saved: string): boolean {
  const at = saved.indexOf(given);
  if (at < 0) return saved.length >= MIN_CUT && given.startsWith(saved);
  return /^\d*$/.test(saved.slice(0, at)) && /^(copy)?\d*$/.test(saved.slice(at + given.length));
}

/**
 * The marks that bear on a read of these resources. INVARIANT: a mark is left out only if it names another item in the
 * same way, or another file. What was written by id is therefore taken by every read by title.
 */
export function bearingOn(marks: readonly MarkNow[], server: string, read: readonly string[]): readonly MarkNow[] {
  const start = `${wholeServer(server)}/`;
  const items = read.filter((it) => it.startsWith(start));
  const [kind, ...otherKinds] = new Set(items.map((it) => it.slice(start.length).split("/", 1).join()));
  if (kind === undefined || otherKinds.length > 0) return marks;
  const [ofKind, isById] = [`${start}${kind}/`, kind.endsWith("id")];
  const stems = items.map((it) => stemOf(it.slice(ofKind.length)));
  // A name that is escaped, or that ends in `..`, could stand for any item.
  if (stems.includes("") || items.some((it) => /%[\da-f]{2}/i.test(it))) return marks;

  function isAnother({ resource, isRepeated }: MarkNow): boolean {
    if (isRepeated) return false;
    const isFile = !isById && resource.startsWith("file:") && EXTENSION.test(resource.toLowerCase());
    if (!isFile && !resource.startsWith(ofKind)) return false;
    const stem = stemOf(resource);
    if (stem === "" || resource.includes("%") || items.some((it) => isInside(keyOf(it), keyOf(resource)))) return false;
    return !stems.some((it) => it === stem || (!isById && mayBeSavedAs(stem, it)));
  }
  return marks.filter((mark) => !isAnother(mark));
}
