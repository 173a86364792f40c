import type { Writable } from "node:stream";

const NEWLINE = 10;
/** How much of each end of an overlong line is kept, to find whose answer it was. */
const END_BYTES = 128;

export interface LineReader {
  line(text: string): void;
  /** A line has passed the limit. It is dropped as it comes; this is called for each further piece of it. */
  overlong(head: string, tail: string | undefined, bytes: number): void;
}

/** Splits a stream into lines, in time linear in their length and without holding more than `limit` bytes. */
export function splitLines(limit: number, reader: LineReader): (chunk: Buffer) => void {
  let parts: Buffer[] = [];
  let bytes = 0;
  let head: string | undefined;

  function take(part: Buffer, isLast: boolean): void {
    bytes += part.length;
    parts.push(part);
    if (bytes > limit) {
      head ??= Buffer.concat(parts, Math.min(bytes, END_BYTES)).toString();
      const tail = Buffer.concat(parts.slice(-2)).subarray(-END_BYTES);
      parts = [tail];
      reader.overlong(head, isLast ? tail.toString() : undefined, bytes);
    } else if (isLast) reader.line((parts.length === 1 ? part : Buffer.concat(parts, bytes)).toString());
    if (isLast) [parts, bytes, head] = [[], 0, undefined];
  }

  return (chunk) => {
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) !== -1; start = end + 1) take(chunk.subarray(start, end), true);
    if (start < chunk.length) take(chunk.subarray(start), false);
  };
}

/** Lines that one event leads to go out together, in one system call. */
export function writeLine(output: Writable, text: string): void {
  if (output.writableCorked === 0) {
    output.cork();
    process.nextTick(() => output.uncork());
  }
  output.write(`${text}\n`);
}
