// A mark is the label that a write leaves on a resource, such as `file:/data/notes/a.md`. A `/` in a name nests.
import { isUntrusted, join, joinAll, TRUSTED, withoutDoubts, type Label } from "./label.ts";
import { privacyOf } from "./learned.ts";
import type { Layout, Run } from "./lines.ts";

/** The record of what is still the person's in a resource that holds untrusted text. */
export interface Own {
  readonly label: Label;
  /** Of a file: its lines after the latest write, and before it, in case that write failed. */
  readonly layouts?: readonly Layout[];
  /** Of a record with a list of texts: the digests of the only texts that are untrusted. */
  readonly except?: readonly string[];
}

/** A marked file as a command may have read it. */
export interface Cause {
  readonly resource: string;
  readonly length: number;
  readonly digest: string;
}

/** What is known of a write, besides its label. */
export interface MarkDetail {
  /** What wrote its name, and any names inside it. */
  readonly names?: Label | undefined;
  /** The vault id of its arguments. */
  readonly written?: string | undefined;
  readonly own?: Own | undefined;
  /** The vault id of the file's text before the write. */
  readonly before?: string | undefined;
  /** A command made it from these files, and from nothing else that is untrusted. */
  readonly causes?: readonly Cause[] | undefined;
  /** The file has been seen on this machine's disk, so it is gone if it is no longer there. */
  readonly isHere?: boolean | undefined;
}

/** `before` and `since` are those of its first untrusted write. */
export interface Mark extends Omit<MarkDetail, "written"> {
  readonly resource: string;
  readonly label: Label;
  readonly names: Label;
  readonly since?: number | undefined;
  /** The vault ids of the arguments of its untrusted writes. */
  readonly written?: readonly string[];
  /** `written` does not hold all that was written. */
  readonly isCut?: boolean | undefined;
  /** It stands for several resources that share a key, and names only one. */
  readonly hasTwins?: boolean | undefined;
}

/** A mark as a read meets it. `runs` is the text of its file now, where the person's lines are on record. */
export type MarkNow = Mark & {
  readonly runs?: readonly Run[] | undefined;
  /** The reply repeats text that was saved there, so the mark counts whichever item was asked for. */
  readonly isRepeated?: boolean;
};

/** More than a person would read, and it keeps the mark of a busy server small. */
const MAX_WRITTEN = 1000;
const MAX_CAUSES = 100;

function ownAfter(old: Mark, wasUntrusted: boolean, label: Label, own: Own | undefined): Own | undefined {
  if (!own) return old.own && !isUntrusted(label) ? { ...old.own, label: join(old.own.label, label) } : undefined;
  const joined = join(own.label, wasUntrusted ? (old.own?.label ?? TRUSTED) : old.label);
  if (own.layouts) return { label: joined, layouts: own.layouts };
  const earlier = wasUntrusted ? old.own?.except : [];
  return earlier && { label: joined, except: [...new Set([...earlier, ...(own.except ?? [])])] };
}

function causesAfter(earlier: Mark["causes"], causes: Mark["causes"]): Mark["causes"] {
  if (!earlier || !causes) return undefined;
  const all = new Map([...earlier, ...causes].map((it) => [`${it.digest} ${it.resource}`, it]));
  return all.size <= MAX_CAUSES ? [...all.values()] : undefined;
}

/** A mark after one more write. INVARIANT: an untrusted write that brings no record of what is the person's voids it. */
export function withWrite(stored: Mark | undefined, resource: string, label: Label, detail: MarkDetail, now: number) {
  const old = stored ?? { resource, label: TRUSTED, names: TRUSTED };
  const wasUntrusted = isUntrusted(old.label);
  const labels = {
    label: withoutDoubts(join(old.label, label)),
    names: withoutDoubts(join(old.names, detail.names ?? label)),
  };
  if (!isUntrusted(labels.label)) return { resource, ...labels };
  const isTwin = wasUntrusted && old.resource !== resource;
  const hasTwins = old.hasTwins === true || (isTwin && isUntrusted(label));
  const own = ownAfter(old, wasUntrusted, label, detail.own?.layouts && (isTwin || hasTwins) ? undefined : detail.own);
  if (!isUntrusted(label)) return { ...old, ...labels, own, isHere: old.isHere || (!isTwin && detail.isHere) };
  const written = [...new Set([...(old.written ?? []), ...(detail.written === undefined ? [] : [detail.written])])];
  return {
    resource,
    ...labels,
    own,
    hasTwins,
    isHere: detail.isHere,
    since: wasUntrusted ? old.since : now,
    before: wasUntrusted ? old.before : detail.before,
    causes: hasTwins ? undefined : causesAfter(wasUntrusted ? old.causes : [], detail.causes),
    written: written.slice(-MAX_WRITTEN),
    isCut: old.isCut === true || detail.written === undefined || written.length > MAX_WRITTEN,
  };
}

/** The label of what is still the person's. It is as private as the rest. */
export const ownLabel = ({ label, own }: Mark): Label => (own ? join(own.label, privacyOf(label)) : label);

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
