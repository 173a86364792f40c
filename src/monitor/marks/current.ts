// The marks that still hide something. A file that is gone, or holds only the person's lines, does not, unless git kept it.
import { lstatSync } from "node:fs";
import { basename, dirname } from "node:path";
import { isUntrusted, TRUSTED } from "../../core/label.ts";
import { FOREIGN } from "../../core/lines.ts";
import { isInside, keyOf, ownLabel, type Mark, type MarkNow } from "../../core/marks.ts";
import { attempt, isFolder } from "../../policy/paths.ts";
import type { Person } from "../../store/types.ts";
import { localPath, runsOnDisk } from "./disk.ts";
import { inHistory } from "./history.ts";

/** When the file, or else the nearest folder above it, last changed. */
const changedAt = (path: string): number =>
  attempt(() => lstatSync(path).ctimeMs) ?? (dirname(path) === path ? Infinity : changedAt(dirname(path)));

export const isAbsent = (path: string): boolean =>
  attempt(() => lstatSync(path, { throwIfNoEntry: false }) === undefined) ?? false;

export function holdsOnlyOwn(person: Person, mark: Mark): boolean {
  const mayBe = mark.own?.layouts?.some((layout) => !layout.some((line) => line.startsWith(FOREIGN)));
  return (mayBe && runsOnDisk(person, mark)?.every(({ isOwn }) => isOwn)) ?? false;
}

/** The marks that have hidden nothing since the time `asOf`, each with what is left of it. */
export async function spentAmong(person: Person, marks: readonly Mark[], asOf = Infinity): Promise<Map<Mark, Mark>> {
  const spent = new Map<Mark, Mark>();
  for (const mark of marks) {
    const { resource, label, names, isHere, hasTwins } = mark;
    const path = isHere && !hasTwins && isUntrusted(label) ? localPath(person, resource) : undefined;
    if (path === undefined) continue;
    if (isAbsent(path)) spent.set(mark, { resource, label: TRUSTED, names: TRUSTED });
    else if (!isUntrusted(names) && holdsOnlyOwn(person, mark))
      spent.set(mark, { resource, label: ownLabel(mark), names });
    if (spent.has(mark) && Math.floor(changedAt(path)) > asOf) spent.delete(mark);
  }
  for (const mark of await inHistory([...spent.keys()])) spent.delete(mark);
  return spent;
}

/** A command that wrote a folder chose the names in it. Those in a repository's own folder are never listed. */
function withNamesInside(person: Person, mark: Mark): Mark {
  const path = isUntrusted(mark.label) && !isUntrusted(mark.names) ? localPath(person, mark.resource) : undefined;
  return path !== undefined && basename(path) !== ".git" && isFolder(path) ? { ...mark, names: mark.label } : mark;
}

/**
 * The marks on, around and inside some resources, for a read that began at `asOf`. INVARIANT: the mark on a resource
 * that was itself read always counts, since the file may have changed after the read.
 */
export async function marksNear(person: Person, resources: readonly string[], asOf?: number): Promise<MarkNow[]> {
  const all = await person.resources.near(resources);
  if (!all.some(({ isHere, own }) => isHere ?? own)) return all;
  const keys = resources.map(keyOf);
  const inner = all.filter(({ resource }) => !keys.some((key) => isInside(key, keyOf(resource))));
  const spent = await spentAmong(person, inner, asOf);
  return all.map((mark) =>
    mark.own?.layouts && resources.includes(mark.resource)
      ? { runs: runsOnDisk(person, mark), ...mark }
      : (spent.get(mark) ?? withNamesInside(person, mark)),
  );
}
