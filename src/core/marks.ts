// A mark is the label that a write leaves on a resource, such as `file:/data/notes/a.md`. A `/` in a name nests.
import { join, joinAll, TRUSTED, type Label } from "./label.ts";

export interface Mark {
  readonly resource: string;
  readonly label: Label;
  /** What wrote its name, and any names inside it. */
  readonly names: Label;
  /** The vault ids of the arguments of its latest untrusted writes. */
  readonly written?: readonly string[];
}

/** Marked by a write whose label does not say what it changes. */
export const wholeServer = (server: string): string => `server:${server}`;

/** The same, by a tool that the server's pack lists: the pack says that none of its trusted results returns this text. */
export const restOfPack = (server: string): string => `${wholeServer(server)}/other`;

/** Marked by every write to a server whose labels have `trustedIf`, since any of them may make such a record. */
export const ownRecords = (server: string): string => `own:${server}`;

/** Keys have a size limit. A longer name is marked at a folder above it, which covers more and never less. */
const MAX_KEY = 500;

/** The spelling in which resources are compared. */
export function keyOf(resource: string): string {
  // Some file systems and services ignore case or Unicode form, so names that differ only in those share a mark.
  const key = JSON.stringify(resource.normalize("NFC").toLowerCase()).slice(1, -1).replace(/\/+$/, "");
  if (key.length <= MAX_KEY) return key;
  const cut = key.lastIndexOf("/", MAX_KEY);
  return key.slice(0, cut > 0 ? cut : MAX_KEY);
}

export const isInside = (key: string, outer: string): boolean => `${key}/`.startsWith(`${outer}/`);

/** A key, and the keys of all that contains it. */
export const keysAround = (key: string): string[] =>
  key.split("/").map((_name, depth, names) => names.slice(0, depth + 1).join("/"));

/** Answers questions about a set of marks, each in time that does not depend on how many there are. */
export function indexOf(marks: readonly Mark[], labelOf = (mark: Mark): Label => mark.label) {
  const at = new Map<string, Label>();
  const inside = new Map<string, Label>();
  for (const mark of marks) {
    const key = keyOf(mark.resource);
    at.set(key, labelOf(mark));
    for (const outer of keysAround(key)) inside.set(outer, join(inside.get(outer) ?? TRUSTED, labelOf(mark)));
  }
  const around = (resource: string): Label => joinAll(keysAround(keyOf(resource)).map((it) => at.get(it) ?? TRUSTED));
  return {
    /** The join of the marks on a resource and on what contains it. */
    around,
    /** The same for several resources, with the marks on what they contain. */
    on: (resources: readonly string[]): Label =>
      joinAll(marks.length === 0 ? [] : resources.map((it) => join(around(it), inside.get(keyOf(it)) ?? TRUSTED))),
  };
}

export type MarkIndex = ReturnType<typeof indexOf>;
