// The way out of a mark: the person is shown all that it hides, and endorses exactly that.
import { lstatSync, readdirSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { structuredPatch } from "diff";
import { asText, isObject, writeJson, type Json } from "../../core/json/json.ts";
import { isPrivate, isUntrusted, TRUSTED } from "../../core/label.ts";
import { privacyOf } from "../../core/learned.ts";
import { isInside, keyOf, type Mark } from "../../core/marks.ts";
import { hasUnseen } from "../../core/text/visible.ts";
import { attempt } from "../../policy/paths.ts";
import { digestOf } from "../../store/ids.ts";
import type { Owner, Person } from "../../store/types.ts";
import { isAbsent, spentAmong } from "./current.ts";
import { holdsCause, localPath, MAX_TEXT_BYTES, textAt } from "./disk.ts";
import { inHistory, linesInHistory } from "./history.ts";

const MAX_FILES = 500;
/** Past this many changed lines, the whole file is shown. */
const MAX_CHANGED_LINES = 1000;

/** Why the person cannot be shown all that a mark hides. */
export type Unshown = "notText" | "tooMany" | "notKept" | "invisible" | "twins" | "history";

/** One mark, as the person is shown it. It holds hidden text. */
export interface Reviewed {
  readonly resource: string;
  /** Each line starts with `+`, `-`, a space or `@@`. */
  readonly diff: string;
  readonly unshown?: Unshown | undefined;
  /** A digest of the mark and of all that was shown. */
  readonly seen: string;
  /** The diff is of this machine's files, and not of stored arguments. */
  readonly isFile: boolean;
  readonly isNameUntrusted: boolean;
  /** A command made it from marked files of this review. It is not shown, and is cleared with them. */
  readonly isDerived: boolean;
  /** Its file is gone, or holds only the person's lines. */
  readonly hidesNothing: boolean;
}

export interface Review {
  readonly items: readonly Reviewed[];
  /** The marks on what contains the reviewed place. They go on hiding it. */
  readonly coveredBy: readonly string[];
}

export type Seen = Pick<Reviewed, "resource" | "seen">;

interface Content {
  readonly lines: readonly string[];
  readonly unshown?: Unshown | undefined;
  /** For a file, its whole text. */
  readonly text?: string | undefined;
}

const added = (text: string): string[] =>
  text
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => `+${line}`);
const heading = (words: string): string => `@@ ${words} @@`;

function diffOf(before: string | undefined, text: string): string[] {
  const options = { maxEditLength: MAX_CHANGED_LINES, context: 3 };
  const patch = before === undefined ? undefined : structuredPatch("", "", before, text, "", "", options);
  if (!patch) return [heading("the whole file"), ...added(text)];
  return patch.hunks.flatMap(({ newStart, lines }) => [
    heading(`line ${newStart}`),
    ...lines.filter((line) => !line.startsWith("\\")),
  ]);
}

async function ofFile({ vault }: Person, mark: Mark, path: string): Promise<Content> {
  const text = isAbsent(path) ? "" : textAt(path);
  if (text === undefined) return { lines: [], unshown: "notText" };
  const before = mark.before === undefined ? undefined : (await vault.get(mark.before))?.value;
  const lines = diffOf(typeof before === "string" ? before : undefined, text);
  return { lines: isAbsent(path) ? [heading("the file is gone")] : lines, text };
}

function ofFolder(root: string): Content {
  const [waiting, lines] = [[root], [] as string[][]];
  let room = MAX_TEXT_BYTES;
  for (const path of waiting) {
    const names = attempt(() => (lstatSync(path).isDirectory() ? readdirSync(path).toSorted() : undefined));
    const text = names ? "" : attempt(() => (lstatSync(path).isFile() ? textAt(path) : undefined));
    if (text === undefined) return { lines: [], unshown: "notText" };
    if (waiting.length + (names?.length ?? 0) > MAX_FILES || (room -= text.length) < 0)
      return { lines: [], unshown: "tooMany" };
    waiting.push(...(names ?? []).map((name) => join(path, name)));
    if (path !== root) lines.push([heading(JSON.stringify(relative(root, path))), ...(names ? [] : added(text))]);
  }
  return { lines: lines.flat() };
}

/** Git would go on showing the lines that only an earlier version had, so the person reads those too. */
async function withHistory(mark: Mark, path: string, content: Content): Promise<Content> {
  const earlier = await linesInHistory(mark, path);
  if (!earlier) return { ...content, unshown: "history" };
  const known = new Set([...content.lines.map((line) => line.slice(1)), ...(content.text?.split("\n") ?? [])]);
  const lost = [...new Set(earlier)].filter((line) => !known.has(line));
  if (lost.length === 0) return content;
  return { ...content, lines: [...content.lines, heading("only in git's history"), ...added(lost.join("\n"))] };
}

const readable = (value: Json): string => (typeof value === "string" ? asText(value) : writeJson(value, 2));

async function ofWrites({ vault }: Person, { written = [], isCut }: Mark): Promise<Content> {
  const writes = await Promise.all(written.map((id) => vault.get(id)));
  const lines = writes.flatMap((write, at) => {
    const args = write && isObject(write.value) ? Object.entries(write.value) : [];
    const text = args.map(([name, value]) => `${name}: ${readable(value)}`).join("\n");
    return write ? [heading(`write ${at + 1} of ${writes.length}`), ...added(text)] : [];
  });
  return { lines, unshown: isCut || writes.length === 0 || writes.includes(undefined) ? "notKept" : undefined };
}

/** Undefined for a resource that is no file here. A repository's own folder is marked for its messages. */
function pathToShow(person: Person, { resource, isHere }: Mark): string | undefined {
  const path = localPath(person, resource);
  return path === undefined || basename(path) === ".git" || (isAbsent(path) && !isHere) ? undefined : path;
}

async function contentOf(person: Person, mark: Mark, isCommitted: boolean): Promise<Content> {
  const path = pathToShow(person, mark);
  if (path === undefined) return ofWrites(person, mark);
  const content = attempt(() => lstatSync(path).isDirectory()) ? ofFolder(path) : await ofFile(person, mark, path);
  if (mark.hasTwins) return { ...content, unshown: "twins" };
  return isCommitted && !content.unshown ? withHistory(mark, path, content) : content;
}

const hidesCharacters = ({ resource }: Mark, { lines }: Content): boolean =>
  hasUnseen([resource, ...lines.filter((line) => /^[+@]/.test(line)), ""].join("\n").replaceAll("\n+\uFEFF", "\n+"));

async function itemsOf(person: Person, marks: readonly Mark[]): Promise<Map<Mark, Reviewed>> {
  const spent = await spentAmong(person, marks);
  const committed = await inHistory(marks.filter((it) => !spent.has(it) && pathToShow(person, it) !== undefined));
  const [items, texts] = [new Map<Mark, Reviewed>(), new Map<string, string>()];
  // Causes come first.
  for (const mark of [...marks.filter((it) => !it.causes), ...marks.filter((it) => it.causes)]) {
    const { resource, causes, names } = mark;
    const isDerived = causes?.every((it) => texts.has(it.resource) && holdsCause(texts.get(it.resource) ?? "", it));
    const content = isDerived || spent.has(mark) ? { lines: [] } : await contentOf(person, mark, committed.has(mark));
    const unshown = content.unshown ?? (hidesCharacters(mark, content) ? "invisible" : undefined);
    if (!unshown && content.text !== undefined) texts.set(resource, content.text);
    const diff = content.lines.join("\n");
    items.set(mark, {
      resource,
      diff,
      unshown,
      seen: digestOf([mark, diff, content.text ?? null, isDerived === true, spent.has(mark)]),
      isFile: pathToShow(person, mark) !== undefined,
      isNameUntrusted: isUntrusted(names),
      isDerived: isDerived === true,
      hidesNothing: spent.has(mark),
    });
  }
  return items;
}

/** The commits of a stranger are marked under the path of their repository. */
const placeOf = (resource: string): string => keyOf(resource.replace(/^git:/, "file:"));

/** What is marked in these places, with what was derived from it elsewhere. Without places, all that is marked. */
export async function reviewOf(person: Person, places?: readonly string[]): Promise<Review> {
  const all = (await person.resources.list()).filter(({ label }) => isUntrusted(label));
  const keys = places?.map(keyOf);
  const isIn = ({ resource }: Pick<Mark, "resource">) =>
    keys?.some((key) => isInside(placeOf(resource), key) || isInside(keyOf(resource), key)) ?? true;
  const reviewed = all.filter((it) => isIn(it) || it.causes?.every(isIn));
  const items = [...(await itemsOf(person, reviewed))].filter(([mark, item]) => isIn(mark) || item.isDerived);
  const around = all.filter((it) => !isIn(it) && keys?.some((key) => isInside(key, keyOf(it.resource))));
  return { items: items.map(([, item]) => item), coveredBy: around.map(({ resource }) => resource) };
}

/** What is endorsed stays as private as it was. */
const endorsed = ({ resource, label, names }: Mark): Mark | undefined =>
  isPrivate(label)
    ? { resource, label: privacyOf(label), names: isPrivate(names) ? privacyOf(names) : TRUSTED }
    : undefined;

/**
 * Endorses what the person was shown, and gives the resources that stay marked. INVARIANT: each is read again, while no
 * write is under way, and stays marked unless it was shown in full and is still the same.
 */
export async function endorse({ person, powers }: Owner, shown: readonly Seen[]): Promise<string[]> {
  const seen = new Map(shown.map((it) => [it.resource, it.seen]));
  const lease = await person.resources.lease([...seen.keys()]);
  try {
    const marks = (await person.resources.list()).filter((it) => isUntrusted(it.label) && seen.has(it.resource));
    const kept = new Set<string>();
    for (const [mark, item] of await itemsOf(person, marks)) {
      const isHeld = item.isDerived && mark.causes?.some(({ resource }) => kept.has(resource));
      const isShown = !item.unshown && item.seen === seen.get(mark.resource) && !isHeld;
      if (!isShown || !(await powers.replaceMark(mark, endorsed(mark)))) kept.add(mark.resource);
    }
    return [...kept];
  } finally {
    await lease.end();
  }
}
