import { isUtf8 } from "node:buffer";
import { accessSync, constants, existsSync, mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import type { JsonObject } from "../core/json/json.ts";
import { Problem } from "../core/problem.ts";
import { unreadable, type Format } from "./formats/format.ts";
import { jsonc } from "./formats/jsonc.ts";
import { toml } from "./formats/toml.ts";

/** Claude Code keeps history in its file, which can reach tens of megabytes. */
const MAX_FILE_MB = 256;

export const formatOf = (file: string): Format => (/\.toml$/i.test(file) ? toml : jsonc);

/** A file's text with its byte-order mark, or undefined if there is no such file. */
export function readText(file: string): string | undefined {
  if (!existsSync(file)) return undefined;
  const stats = statSync(file);
  if (!stats.isFile()) throw unreadable(file, undefined, "not a file");
  if (stats.size > MAX_FILE_MB * 2 ** 20) throw unreadable(file, undefined, `larger than ${MAX_FILE_MB} MB`);
  const bytes = readFileSync(file);
  if (!isUtf8(bytes) || bytes.includes(0)) throw unreadable(file, undefined, "not UTF-8 text; save it as UTF-8");
  return bytes.toString();
}

export function readDocument(file: string): JsonObject {
  try {
    return formatOf(file).parse(readText(file) ?? "", file);
  } catch (error) {
    throw error instanceof RangeError ? unreadable(file, undefined, "nested too deeply") : error;
  }
}

/** Undefined text stands for a file that does not exist. */
export interface Change {
  readonly file: string;
  readonly from: string | undefined;
  readonly to: string | undefined;
  /** For the person's eyes only, whatever its mode was. Otherwise a file keeps its mode. */
  readonly secret?: boolean;
}

/** Each write is atomic and synced, and the caller orders them so that stopping between any two loses nothing. */
export function applyChanges(changes: readonly Change[]): void {
  const real = changes.filter(({ from, to }) => from !== to);
  // Renaming over a read-only file would succeed, against its owner's wish.
  for (const { file, from } of real) if (from !== undefined) accessSync(file, constants.W_OK);
  for (const { file, from, to, secret } of real) {
    if (readText(file) !== from) {
      throw new Problem("CLIENT_FILE", `${file} changed while it was being edited.`, "Run the command again.");
    }
    if (to === undefined) rmSync(file);
    else {
      mkdirSync(dirname(file), { recursive: true, ...(secret && { mode: 0o700 }) });
      writeFileAtomic.sync(file, to, secret ? { mode: 0o600 } : {});
    }
  }
}
