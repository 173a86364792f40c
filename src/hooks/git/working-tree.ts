// Keeps the marks on a working tree in step with what it holds of strangers' commits, whichever command put it there.
import { createHash } from "node:crypto";
import { lstatSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { isUntrusted, UNKNOWN, type Label } from "../../core/label.ts";
import { attempt } from "../../policy/paths.ts";
import type { Owner } from "../../store/types.ts";
import { resourceOf } from "../files.ts";
import { mark } from "../marks.ts";
import type { Fetched } from "./fetched.ts";
import { idsOf } from "./repository.ts";

export const STRANGERS: Label = { ...UNKNOWN, sources: ["git#fetched"] };

/** A file that a stranger's commit changes, as it was when last looked at. */
export interface Tracked {
  readonly changedAt: number;
  /** As git names content, or "" where there is no file. */
  readonly blob: string;
  /** What else it has held that came from them, as after a merge. */
  readonly theirs: readonly string[];
  /** Set while it has a mark for this reason alone: what it held before. */
  readonly before?: string | undefined;
}

export interface Tree {
  readonly root: string;
  readonly head: string;
  /** Those that have become a part of its history since the last look. */
  readonly gained: readonly Fetched[];
  /** The start of a command that could reach them. */
  readonly since: number;
}

function blobOf(path: string, idLength: number): string {
  const bytes = attempt(() => (lstatSync(path).isSymbolicLink() ? readlinkSync(path, "buffer") : readFileSync(path)));
  const hash = createHash(idLength > 40 ? "sha256" : "sha1");
  return bytes ? hash.update(`blob ${bytes.length}\0`).update(bytes).digest("hex") : "";
}

/** Marks what has arrived, and lifts that mark from what is the person's again. Gives the new state of each file. */
export async function followTree(
  { person, powers }: Owner,
  { root, head, gained, since }: Tree,
  all: readonly Fetched[],
  known: ReadonlyMap<string, Tracked>,
): Promise<[string, Tracked][]> {
  const changes = new Map<string, { from: Fetched; blobs: readonly string[] }[]>();
  for (const from of all)
    for (const [name, blobs] of from.files) changes.set(name, [...(changes.get(name) ?? []), { from, blobs }]);
  const files = [...changes].map(([name, sources]) => {
    const path = join(root, name);
    return { name, sources, path, old: known.get(path), changedAt: attempt(() => lstatSync(path).ctimeMs) ?? 0 };
  });
  const changed = files.filter(({ old, changedAt }) => old?.changedAt !== changedAt);
  const committed =
    changed.length > 0
      ? await idsOf(
          root,
          changed.map(({ name }) => `${head}:${name}`),
        )
      : [];
  const states = new Map(files.flatMap(({ path, old }) => (old ? [[path, old] as const] : [])));

  for (const [at, { sources, path, old, changedAt }] of changed.entries()) {
    const blob = blobOf(path, head.length);
    const { theirs = [], before } = old ?? {};
    const isMarked = isUntrusted(await person.resources.labelOf(resourceOf(path)));
    const isHeld = isMarked && before !== undefined;
    const isOwn = blob === before || (blob === committed[at] && sources.every(({ from }) => from.bases.includes(head)));
    const hasArrived =
      changedAt >= since ||
      theirs.includes(blob) ||
      sources.some(({ from, blobs }) => blobs.includes(blob) || gained.includes(from));
    const state = { changedAt, blob, theirs, before: isHeld ? before : undefined };
    if (blob === old?.blob) states.set(path, state);
    else if (isOwn || blob === "") {
      if (isHeld && isOwn) await powers.clearMark(resourceOf(path));
      states.set(path, { ...state, before: isOwn ? undefined : state.before });
    } else if (isHeld || hasArrived) {
      await mark(person, [path], STRANGERS);
      // A file that had a mark already keeps it for that other reason.
      states.set(path, {
        ...state,
        theirs: [...new Set([...theirs, blob])],
        before: isMarked ? before : (old?.blob ?? ""),
      });
    } else states.set(path, state);
  }
  return [...states];
}
