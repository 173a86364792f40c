import { isList, isObject, own, type Json, type JsonObject } from "../../core/json/json.ts";
import { Problem } from "../../core/problem.ts";

export type Path = readonly (string | number)[];

/** A file syntax that can be edited without disturbing what is around the edit. */
export interface Format {
  /** Throws `unreadable`. */
  parse(text: string, file: string): JsonObject;
  /** The text with one value set, or removed if it is undefined. Comments and line endings stay. */
  set(text: string, path: Path, value: Json | undefined): string;
}

/** `problem` never quotes the file, which may hold secrets. */
export const unreadable = (file: string, line: number | undefined, problem: string): Problem =>
  new Problem(
    "CLIENT_FILE",
    line === undefined ? `${file}: ${problem}.` : `${file}:${line}: ${problem} on line ${line}.`,
    "The file was left as it is. Correct it and run the command again.",
  );

export const lineEnding = (text: string): string => /\r\n|\r|\n/.exec(text)?.[0] ?? "\n";

export const valueAt = (root: Json | undefined, path: Path): Json | undefined =>
  path.reduce<Json | undefined>((value, step) => {
    if (typeof step === "number") return isList(value) ? value[step] : undefined;
    return isObject(value) ? own(value, step) : undefined;
  }, root);

export function objectAt(root: Json | undefined, path: Path): JsonObject {
  const value = valueAt(root, path);
  return isObject(value) ? value : {};
}

export function listAt(root: Json | undefined, path: Path): readonly Json[] {
  const value = valueAt(root, path);
  return isList(value) ? value : [];
}

/** Replaces a stretch of text with `kept` lines, and drops the line if that leaves it blank. */
export function cut(text: string, from: number, to: number, kept: readonly string[] = []): string {
  const start = Math.max(text.lastIndexOf("\n", from - 1), text.lastIndexOf("\r", from - 1)) + 1;
  const before = text.slice(start, from);
  const indent = /^[ \t]*/.exec(before)?.[0] ?? "";
  const rest = /^[ \t]*(\r\n|\r|\n)?/.exec(text.slice(to));
  const lines = kept.map((line) => line + lineEnding(text) + indent).join("");
  const head = text.slice(0, from) + lines;
  const tail = text.slice(to + (rest?.[0].length ?? 0));
  if (!rest?.[1]) return head + tail;
  return before === indent || lines ? head.slice(0, head.length - indent.length) + tail : head + rest[1] + tail;
}
