import { statSync } from "node:fs";
import { join } from "node:path";
import { isUntrusted, joinAll, TRUSTED, UNKNOWN, type Label } from "../core/label.ts";
import { ownLabel, type MarkNow } from "../core/marks.ts";
import { asText } from "../core/json/json.ts";
import { namesOf } from "../core/result/own-parts.ts";
import { partsOf } from "../core/value.ts";
import { rootOf } from "../monitor/git.ts";
import { marksNear } from "../monitor/marks/current.ts";
import { comparable, isFolder, isWithin, realPath } from "../policy/paths.ts";
import type { Person } from "../store/types.ts";
import type { Footprint } from "./shell.ts";
import { quoted } from "../policy/shell-word.ts";

/** A label and, where it is untrusted, the cause in words for the person. */
export interface Reading {
  readonly label: Label;
  readonly why: string | undefined;
  /** The marks that make it untrusted. Undefined if something else does too. */
  readonly marks?: readonly MarkNow[] | undefined;
}

export function joinReadings(all: readonly Reading[]): Reading {
  const untrusted = all.filter(({ label }) => isUntrusted(label));
  const marks = new Map(untrusted.flatMap((it) => it.marks ?? []).map((it) => [it.resource, it]));
  return {
    label: joinAll(all.map(({ label }) => label)),
    why: untrusted[0]?.why,
    marks: untrusted.every((it) => it.marks) ? [...marks.values()] : undefined,
  };
}

/** The name that the filesystem pack gives a file, so that each sees the other's marks. */
export const resourceOf = (path: string): string => `file:${comparable(path)}`;

const real = (paths: readonly string[]) => [...new Set(paths.map((path) => realPath(path)))];

/** A command that reads or runs a whole folder may be handed the names from any listing, as by `ls notes/* | xargs cat`. */
function onlyListed(reads: readonly string[], lists: readonly string[], runs: readonly string[]): string[] {
  const others = [...reads];
  for (const path of lists) others.splice(others.indexOf(path), 1);
  const opened = real(others);
  return runs.length > 0 || opened.some(isFolder) ? [] : real(lists).filter((path) => !opened.includes(path));
}

export const resolved = ({ reads, lists, runs, writes, names, ...rest }: Footprint): Footprint => ({
  ...rest,
  lists: lists.length > 0 ? onlyListed(reads, lists, runs) : [],
  reads: real(reads),
  runs: real(runs),
  writes: real(writes).filter((path) => !/^\/(dev|proc)\//.test(path)),
  names: real(names),
});

/** The folders in which git keeps the history that these commands use. */
export const gitFoldersOf = (uses: Footprint["git"]): string[] =>
  [...new Set(uses.flatMap(({ folder }) => rootOf(realPath(folder)) ?? []))].map((root) => join(root, ".git"));

/** When a file last changed, which no program can set back. Undefined where there is nothing to read. */
export function changedAt(path: string): number | undefined {
  try {
    const stats = statSync(path);
    return stats.isCharacterDevice() || path.startsWith("/proc/") ? undefined : stats.ctimeMs;
  } catch {
    return undefined;
  }
}

const PRIVATE: Label = { ...TRUSTED, readers: [] };

const onContent = (mark: MarkNow): Label => (mark.runs?.every(({ isOwn }) => isOwn) ? ownLabel(mark) : mark.label);

/** Which files are marked, and the cure. A notice is kept in the transcript, so it leaves out a name that an outsider chose. */
function savedIn(marks: readonly MarkNow[], path: string): string {
  const names = partsOf(namesOf(marks, marks, TRUSTED)).map(({ value, labels }) =>
    isUntrusted(labels.label) ? "a file that an outsider may have named" : asText(value),
  );
  const cure = `sheepfold review ${quoted(marks.every((it) => isWithin(it.resource, resourceOf(path))) ? path : "/")}`;
  return `untrusted text that was saved in ${[...new Set(names)].join(", ")} (to read and endorse it: \`${cure}\`)`;
}

/** What a file or folder holds or, with `isListing`, only the names in it. */
export async function readingOf(path: string, isOwn: boolean, person: Person, isListing = false): Promise<Reading> {
  if (!isOwn) return { label: UNKNOWN, why: `reads ${path}, which is not among the trusted files` };
  const labelOf = isListing ? ({ names }: MarkNow) => names : onContent;
  const near = await marksNear(person, [resourceOf(path)]);
  const marks = near.filter((it) => isUntrusted(labelOf(it)));
  const label = joinAll([PRIVATE, ...near.map(labelOf)]);
  return { label, why: marks.length > 0 ? `may read ${savedIn(marks, path)}` : undefined, marks };
}
