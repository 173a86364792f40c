// The marks that Claude Code's own tools leave.
import { isUntrusted, join, joinAll, TRUSTED, type Label } from "../core/label.ts";
import type { Edit } from "../core/lines.ts";
import type { MarkDetail } from "../core/marks.ts";
import { joinedWith, labelOf, objectOf, type Args } from "../core/value.ts";
import { causesOf, isLaidOutAs, textAt } from "../monitor/marks/disk.ts";
import {
  canBeRead,
  detailOfWrite,
  editsIn,
  isMarkedItself,
  ownLines,
  unsafeEndorsed,
} from "../monitor/marks/written.ts";
import { isFolder, isPlainFile } from "../policy/paths.ts";
import type { Person } from "../store/types.ts";
import { changedBelow, fewest } from "./changes.ts";
import { changedAt, gitFoldersOf, resourceOf, type Reading } from "./files.ts";
import type { Footprint } from "./shell.ts";
import { keepsWords } from "./shell/names.ts";

/** The marks that a call leaves on the files that it names, once they have changed. */
export interface Owed {
  readonly paths: readonly string[];
  readonly label: Label;
  readonly detail?: MarkDetail;
  /** What it leaves instead, if it writes exactly what the person was shown. */
  readonly endorsed?: { readonly label: Label; readonly detail: MarkDetail } | undefined;
  /** The person's answer endorses a commit's message, which therefore leaves no mark. */
  readonly endorsesMessage?: true;
}

export async function mark(person: Person, paths: readonly string[], label: Label, detail: MarkDetail = {}) {
  if (label.integrity === "trusted" && !detail.own) return;
  for (const path of new Set(paths)) await person.resources.mark(resourceOf(path), label, { ...detail, isHere: true });
}

const labelOfAll = (args: Args): Label => joinAll(Object.values(args).map((arg) => labelOf(arg.labels)));

function editsOf(tool: string, args: Args): Edit[] | undefined {
  const edits = editsIn(
    tool === "Write" ? { new: "content" } : { new: "new_string", old: "old_string" },
    objectOf(args),
  );
  return edits?.map((edit) => ({ ...edit, isEverywhere: args["replace_all"]?.value === true }));
}

const writeOf = (tool: string, path: string, control: Label, args: Args) => ({
  resource: resourceOf(path),
  label: join(control, labelOfAll(args)),
  control,
  naming: TRUSTED,
  edits: editsOf(tool, args),
});

/** For a `Write` or an `Edit`. */
export async function owedByEdit(
  person: Person,
  tool: string,
  path: string,
  control: Label,
  args: Args,
): Promise<Owed> {
  const write = writeOf(tool, path, control, args);
  return { paths: [path], label: write.label, detail: await detailOfWrite(person, write) };
}

/** What such a call leaves once the person has endorsed it. Undefined if Claude Code's prompt would not show all of it. */
export async function asEndorsed(person: Person, tool: string, path: string, control: Label, args: Args) {
  if (!canBeRead(args)) return undefined;
  // The prompt shows a `Write` as a diff, which leaves out the marked lines that it keeps.
  if (tool === "Write" && changedAt(path) && (await isMarkedItself(person, resourceOf(path)))) return undefined;
  const endorsed = unsafeEndorsed(control, args);
  const write = writeOf(tool, path, endorsed.control, endorsed.args);
  const own = await ownLines(person, write);
  return own && { label: write.label, detail: { own, names: TRUSTED } };
}

/** What a command writes is derived from the marked files in its reach, if nothing else that is untrusted had a say. */
const causesIn = (person: Person, control: Label, { marks }: Reading) =>
  marks?.length && !isUntrusted(control) ? causesOf(person, marks) : undefined;

/** For any other call that names the files it writes. */
export const owedByCommand = (person: Person, paths: readonly string[], control: Label, output: Reading): Owed => ({
  paths,
  label: join(control, output.label),
  detail: { names: paths.every(isPlainFile) ? TRUSTED : control, causes: causesIn(person, control, output) },
});

/** A commit's message or a branch's name is kept in the repository's own folder, from which `git log` prints it. */
export async function withMessages(
  { vault }: Person,
  owed: Owed,
  { git, takesMessage }: Pick<Footprint, "git" | "takesMessage">,
  { control, args, isAnswered }: { control: Label; args: Args; isAnswered: boolean },
): Promise<Owed> {
  const folders = gitFoldersOf(git.filter((it) => keepsWords(it.command, it.args)));
  if (folders.length === 0 || !isUntrusted(takesMessage ? owed.label : control)) return owed;
  if (!takesMessage && isAnswered && canBeRead(args)) return { ...owed, endorsesMessage: true };
  const written = takesMessage ? undefined : await vault.put(joinedWith(objectOf(args), control));
  return { ...owed, paths: [...owed.paths, ...folders], detail: { ...owed.detail, written } };
}

function holds(path: string, { own }: MarkDetail = {}): boolean {
  const [layout, text] = [own?.layouts?.[0], textAt(path)];
  return layout !== undefined && text !== undefined && isLaidOutAs(text, layout);
}

/**
 * INVARIANT: a record of lines counts only for the text that it was made for, and an endorsement only once the call has
 * run. Until then, another write may have left the same text.
 */
export async function leaveOwed(person: Person, since: number, owed: Owed, hasRun: boolean): Promise<void> {
  const { paths, label, detail, endorsed } = owed;
  for (const path of paths.filter((it) => hasRun || (changedAt(it) ?? 0) >= since)) {
    if (!endorsed || !holds(path, endorsed.detail))
      await mark(person, [path], label, holds(path, detail) ? detail : { ...detail, own: undefined });
    else if (hasRun) await mark(person, [path], endorsed.label, endorsed.detail);
  }
}

/** Where a command may have written besides the files that it names as targets. */
export interface Reach {
  readonly since: number;
  /** Files and folders that it names. */
  readonly named: readonly string[];
  /** The folders in which only its output's text may have landed, each with whether to search all of it. */
  readonly landing: ReadonlyMap<string, boolean>;
}

/** Whoever rewrites a marked file, as `git stash` does, has not written its name. Its mark already says who has. */
async function markRewritten(person: Person, paths: readonly string[], label: Label, detail: MarkDetail) {
  for (const path of paths) {
    const isNamed =
      isPlainFile(path) && (await isMarkedItself(person, resourceOf(path)))?.resource === resourceOf(path);
    await mark(person, [path], label, isNamed ? { ...detail, names: TRUSTED } : detail);
  }
}

/** False if a folder is too large to tell what the command changed. */
export async function markChanges(person: Person, { since, named, landing }: Reach, control: Label, output: Reading) {
  const hasChanged = (path: string) => (changedAt(path) ?? 0) >= since;
  const inside = (path: string) => (isFolder(path) ? (changedBelow(since, path, false) ?? path) : path);
  const touched = named.filter(hasChanged).flatMap(inside);
  await markRewritten(person, fewest(touched), join(control, output.label), {
    causes: causesIn(person, control, output),
  });
  const landed = [...landing].map(([folder, isDeep]) => changedBelow(since, folder, isDeep));
  const rest = fewest(landed.flatMap((paths) => paths ?? []));
  // The person saw any command of an untrusted chat, and it named none of these.
  if (rest.length > 0) await markRewritten(person, rest, output.label, { causes: causesIn(person, TRUSTED, output) });
  return !landed.includes(undefined);
}
