// Items that a server holds by name, such as `server:notes/title/Plans`. A read of one leaves out the marks on the others.
import { isInside, keyOf, wholeServer, type Mark } from "./marks.ts";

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

/**
 * The marks that bear on a read of these resources. INVARIANT: a mark is left out only if it names another item in the
 * same way, or another file. What was written by id is therefore taken by every read by title.
 */
export function bearingOn(marks: readonly Mark[], server: string, read: readonly string[]): readonly Mark[] {
  const start = `${wholeServer(server)}/`;
  const items = read.filter((it) => it.startsWith(start));
  const [kind, ...otherKinds] = new Set(items.map((it) => it.slice(start.length).split("/", 1).join()));
  if (kind === undefined || otherKinds.length > 0) return marks;
  const [ofKind, isById] = [`${start}${kind}/`, kind.endsWith("id")];
  const stems = items.map((it) => stemOf(it.slice(ofKind.length)));
  // A name that is escaped, or that ends in `..`, could stand for any item.
  if (stems.includes("") || items.some((it) => /%[\da-f]{2}/i.test(it))) return marks;

  function isAnother({ resource }: Mark): boolean {
    const isFile = !isById && resource.startsWith("file:") && EXTENSION.test(resource.toLowerCase());
    if (!isFile && !resource.startsWith(ofKind)) return false;
    const stem = stemOf(resource);
    if (stem === "" || resource.includes("%") || items.some((it) => isInside(keyOf(it), keyOf(resource)))) return false;
    // Where a name is taken, a server may save under `Plans 2` or `Plans copy`.
    const suffix = isById ? /^$/ : /^(copy)?\d*$/;
    return !stems.some((it) => it.startsWith(stem) && suffix.test(it.slice(stem.length)));
  }
  return marks.filter((mark) => !isAnother(mark));
}
