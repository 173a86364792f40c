// Keeps untrusted text out of files that are not inert, whichever tool writes them.
import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { isInertName } from "../core/inert-files.ts";
import { isList, own, type JsonObject } from "../core/json/json.ts";
import { fillings, valuesAt } from "../core/json/template.ts";
import type { ToolLabel } from "../core/tool-label.ts";
import type { WrittenLabel } from "./label-schema.ts";
import { absolutePath, attempt, comparable, entryAt, isWithin, realPath } from "./paths.ts";

const FILE = "file:";
/** A larger folder is not searched, and counts as holding a file that is not inert. */
const MAX_MOVED_FILES = 10_000;

/** A file that can be executed, or has a second name, is not inert whatever it is called. */
export function isPlainOrNew(path: string): boolean {
  const stats = entryAt(path);
  return !stats || (stats.isFile() && stats.nlink === 1 && (stats.mode & 0o111) === 0);
}

/** Whether the file at a real path is inert. The folders that lead to `root` do not count as a part of its name. */
export function isInertFile(path: string, root?: string): boolean {
  const name = root !== undefined && isWithin(path, root) ? relative(root, path) : path;
  return isInertName(comparable(name)) && isPlainOrNew(path);
}

/** Whether all that stands at `source`, a file or a folder, would be inert at `destination`. Both are real paths. */
export function staysInert(source: string, destination: string): boolean {
  const waiting = [""];
  for (const below of waiting) {
    const [from, to] = [join(source, below), join(destination, below)];
    if (!entryAt(from)?.isDirectory()) {
      if (!isPlainOrNew(from) || !isInertFile(to)) return false;
      continue;
    }
    const names = attempt(() => readdirSync(from));
    if (!names || waiting.length + names.length > MAX_MOVED_FILES) return false;
    waiting.push(...names.map((name) => join(below, name)));
  }
  return true;
}

/** The names that a template gives, for each item of the list `each` if there is one. Undefined if one is missing. */
function namesFrom(template: string, values: JsonObject, each?: string): string[] | undefined {
  const list = each === undefined ? undefined : own(values, each);
  const names = (list !== undefined && isList(list) ? list : [null]).map((item) =>
    fillings(template, (slot) => valuesAt(slot, values, item)),
  );
  return names.every((it) => it !== undefined) ? names.flat() : undefined;
}

/** The arguments that go into a file which is not inert, or may do so. `base` is where a relative path starts. */
function argumentsThatMayRun(label: ToolLabel, written: WrittenLabel, values: JsonObject, base: string) {
  const { files, writes = [] } = written.input ?? {};
  if (files) {
    const entries = Object.entries(files);
    return entries.flatMap(([name, template]) => (namesFrom(template, values)?.every(isInertName) ? [] : [name]));
  }
  const isInert = (name: string) => isInertFile(realPath(absolutePath(name, base)));
  const areInert = writes.every((write) => {
    const { resource, each } = typeof write === "string" ? { resource: write, each: undefined } : write;
    if (!resource.startsWith(FILE)) return true;
    // A reading tool that is given no path, such as one for screenshots, saves nothing.
    return namesFrom(resource.slice(FILE.length), values, each)?.every(isInert) ?? label.access === "bounded";
  });
  return areInert ? [] : Object.keys(values);
}

/** The label of one call, in which no argument that goes into a file which is not inert accepts untrusted text. */
export function withInertFilesOnly(
  label: ToolLabel,
  written: WrittenLabel,
  values: JsonObject,
  base: string,
): ToolLabel {
  const { input } = label;
  const lenient = argumentsThatMayRun(label, written, values, base).filter(
    (name) => (own(input.args, name) ?? input.integrity) === "untrusted",
  );
  if (lenient.length === 0) return label;
  const args = { ...input.args, ...Object.fromEntries(lenient.map((name) => [name, "constrained" as const])) };
  return { ...label, input: { ...input, args } };
}

/** The files and folders on this machine that these resource templates name. Undefined if one cannot be named. */
export function filesNamed(templates: readonly string[], values: JsonObject): string[] | undefined {
  const names = templates.filter((it) => it.startsWith(FILE)).map((it) => namesFrom(it.slice(FILE.length), values));
  return names.every((it) => it !== undefined) ? names.flat() : undefined;
}
