// A marked file as it stands on this machine's disk now.
import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { diffArrays } from "diff";
import { FOREIGN, runsOf, type Layout, type Run } from "../../core/lines.ts";
import type { Cause, Mark } from "../../core/marks.ts";
import { attempt } from "../../policy/paths.ts";
import { digestOf } from "../../store/ids.ts";
import type { Person } from "../../store/types.ts";
import { pathOf } from "./places.ts";

/** A larger file is marked whole, and is too long to review. */
export const MAX_TEXT_BYTES = 1024 * 1024;
/** A file that differs from its record in more lines than this is not compared with it. */
const MAX_CHANGED_LINES = 1000;

/** A gateway's people may name any path, and its disk is not theirs. */
export const localPath = ({ id }: Person, resource: string): string | undefined =>
  id === "local" ? pathOf(resource) : undefined;

/** Undefined for anything but a text file of a size that a person could read. */
export function textAt(path: string): string | undefined {
  const stats = attempt(() => statSync(path));
  const bytes = stats?.isFile() && stats.size <= MAX_TEXT_BYTES ? attempt(() => readFileSync(path)) : undefined;
  return bytes && isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined;
}

/** Editors and tools change line endings, and the blanks before them. */
export const digestOfLine = (line: string): string =>
  createHash("sha256").update(line.trimEnd(), "utf16le").digest("base64").slice(0, 16);

const digestsIn = (layout: Layout): string[] => layout.map((it) => it.replace(FOREIGN, ""));

export const isLaidOutAs = (text: string, layout: Layout): boolean =>
  text.split("\n").map(digestOfLine).join() === digestsIn(layout).join();

/** INVARIANT: a line is the person's only where the record has it, so no copy and no new order of their lines is. */
export function runsIn(text: string, layouts: readonly Layout[] = []): Run[] {
  const lines = text.split("\n");
  const digests = layouts.length > 0 ? lines.map(digestOfLine) : [];
  const layout = layouts.find((it) => digestsIn(it).join() === digests.join()) ?? layouts[0];
  const changes = layout && diffArrays(digestsIn(layout), digests, { maxEditLength: MAX_CHANGED_LINES });
  if (!changes) return [{ text, isOwn: false }];
  let at = 0;
  const areOwn = changes.flatMap(({ added, removed, count }) => {
    if (added) return Array<boolean>(count).fill(false);
    const recorded = layout.slice(at, (at += count));
    return removed ? [] : recorded.map((it) => !it.startsWith(FOREIGN));
  });
  return runsOf(lines, areOwn);
}

/** Undefined if no lines of the file are on record. */
export function runsOnDisk(person: Person, { resource, own }: Mark): Run[] | undefined {
  const path = own?.layouts && localPath(person, resource);
  const text = path === undefined ? undefined : textAt(path);
  return text === undefined ? undefined : runsIn(text, own?.layouts);
}

/** The marked files that all of these marks come from. Undefined if one of them could not be reviewed. */
export function causesOf(person: Person, marks: readonly Mark[]): Cause[] | undefined {
  const all = marks.flatMap(({ resource, causes }): readonly (Cause | undefined)[] => {
    const text = causes ? undefined : textAt(localPath(person, resource) ?? "");
    return causes ?? [text === undefined ? undefined : { resource, length: text.length, digest: digestOf(text) }];
  });
  return all.every((it) => it !== undefined) ? all : undefined;
}

/** Whether a text holds all that the cause did. */
export const holdsCause = (text: string, { length, digest }: Cause): boolean =>
  digestOf(text.slice(0, length)) === digest;
