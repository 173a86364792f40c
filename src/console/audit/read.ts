import { open, readdir, type FileHandle } from "node:fs/promises";
import { join } from "node:path";
import { isObject, parseJson } from "../../core/json/json.ts";
import type { AuditEntry } from "../../monitor/types.ts";

export interface Logged extends AuditEntry {
  /** Milliseconds since the epoch. */
  readonly time: number;
}

/** A cheap test on raw text, run before any parsing. It must pass for any text that contains a wanted line. */
export type Sieve = (text: string) => boolean;

const CHUNK_BYTES = 512 * 1024;
const NEWLINE = 0x0a;
const CURRENT = "audit.jsonl";
const ROTATED = /^audit\..+\.jsonl$/;

const unlessMissing = (error: NodeJS.ErrnoException): undefined => {
  if (error.code !== "ENOENT") throw error;
};

interface LogFile {
  readonly file: FileHandle;
  /** Survives the rename that rotates it. */
  readonly identity: string;
  readonly size: number;
}

async function* logFiles(home: string, order: "oldest" | "newest"): AsyncGenerator<LogFile> {
  const folder = join(home, "audit");
  const rotated = ((await readdir(folder).catch(unlessMissing)) ?? []).filter((name) => ROTATED.test(name));
  const names = [...rotated.sort((a, b) => a.localeCompare(b, "en", { numeric: true })), CURRENT];
  for (const name of order === "oldest" ? names : names.reverse()) {
    const file = await open(join(folder, name)).catch(unlessMissing);
    if (!file) continue;
    try {
      const { ino, size } = await file.stat({ bigint: true });
      yield { file, identity: String(ino), size: Number(size) };
    } finally {
      await file.close();
    }
  }
}

async function readRange(file: FileHandle, from: number, to: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(to - from), 0, to - from, from);
  return buffer.subarray(0, bytesRead);
}

/** A line that a crash cut short is skipped. */
function* entriesIn(lines: readonly string[], sieve: Sieve): Generator<Logged> {
  for (const line of lines) {
    const entry = line !== "" && sieve(line) ? parseJson(line) : undefined;
    if (isObject(entry) && typeof entry["id"] === "string" && typeof entry["time"] === "number") {
      yield entry as unknown as Logged;
    }
  }
}

const linesOf = (bytes: Buffer, sieve: Sieve): string[] => {
  const text = bytes.toString();
  return sieve(text) ? text.split("\n") : [];
};

/** Reads from the end, so the latest entries cost the same however long the log is. */
export async function* newestFirst(home: string, sieve: Sieve = () => true): AsyncGenerator<Logged> {
  for await (const { file, size } of logFiles(home, "newest")) {
    let partial: Buffer = Buffer.alloc(0);
    for (let to = size; to > 0; to -= CHUNK_BYTES) {
      const from = Math.max(0, to - CHUNK_BYTES);
      const bytes = Buffer.concat([await readRange(file, from, to), partial]);
      const firstBreak = bytes.indexOf(NEWLINE);
      const whole = from === 0 ? 0 : firstBreak < 0 ? bytes.length : firstBreak;
      partial = bytes.subarray(0, whole);
      yield* entriesIn(linesOf(bytes.subarray(whole), sieve).reverse(), sieve);
    }
  }
}

/** Each call of the result gives the entries that were added since the last, oldest first, across rotations. */
export function makeTail(home: string, sieve: Sieve = () => true): () => AsyncGenerator<Logged> {
  const offsets = new Map<string, number>();
  return async function* () {
    for await (const { file, identity, size } of logFiles(home, "oldest")) {
      const known = offsets.get(identity) ?? 0;
      let partial: Buffer = Buffer.alloc(0);
      // A file that has shrunk is a new one on a deleted file's inode.
      for (let from = known > size ? 0 : known; from < size; from += CHUNK_BYTES) {
        const to = Math.min(size, from + CHUNK_BYTES);
        const bytes = Buffer.concat([partial, await readRange(file, from, to)]);
        const whole = bytes.lastIndexOf(NEWLINE) + 1;
        partial = bytes.subarray(whole);
        offsets.set(identity, to - partial.length);
        yield* entriesIn(linesOf(bytes.subarray(0, whole), sieve), sieve);
      }
    }
  };
}

/** Changes whenever the log does. */
export async function logVersion(home: string): Promise<string> {
  for await (const { identity, size } of logFiles(home, "newest")) return `${identity}:${size}`;
  return "";
}
