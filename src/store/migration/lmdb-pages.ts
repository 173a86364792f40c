// lmdb maps its file into memory and trusts it, so a damaged one ends the process with a signal. This reads the file
// with ordinary calls first. The offsets are those of the 64-bit layout in lmdb's mdb.c.
import { fstatSync, readSync } from "node:fs";

const MAGIC = 0xbeefc0de;
const PAGE = { flags: 18, lower: 20, upper: 22, body: 24 };
const META = { magic: 24, version: 28, pageSize: 48, roots: [88, 136], transaction: 152, end: 160 };
const NODE = { flags: 4, keySize: 6, key: 8 };
const [BRANCH, LEAF, OVERFLOW] = [1, 2, 4];
const [IS_LARGE, IS_TREE] = [1, 2];
const ROOT_IN_TREE = 40;
const HAS_THIS_LAYOUT = process.arch.endsWith("64");

function read(file: number, position: number, into: Buffer): Buffer {
  if (readSync(file, into, 0, into.length, position) < into.length) throw new RangeError("past the end");
  return into;
}

/** An empty tree's root is -1. */
const numberAt = (bytes: Buffer, at: number) => Number(bytes.readBigInt64LE(at));

function newestMeta(file: number): Buffer {
  const first = read(file, 0, Buffer.alloc(META.end));
  const pageSize = first.readUInt32LE(META.pageSize);
  if (pageSize < 512 || pageSize > 65_536 || pageSize & (pageSize - 1)) throw new RangeError("no page size");
  const second = read(file, pageSize, Buffer.alloc(pageSize));
  for (const meta of [first, second]) {
    const isMeta = meta.readUInt32LE(META.magic) === MAGIC && meta.readUInt16LE(PAGE.flags) === 8;
    const isAlike = meta.readUInt32LE(META.pageSize) === pageSize && meta.readUInt16LE(META.version) === 2;
    if (!isMeta || !isAlike) throw new RangeError("no header");
  }
  return numberAt(first, META.transaction) > numberAt(second, META.transaction) ? first : second;
}

function walk(file: number): void {
  const meta = newestMeta(file);
  const [pageSize, { size }] = [meta.readUInt32LE(META.pageSize), fstatSync(file)];
  const [page, head] = [Buffer.alloc(pageSize), Buffer.alloc(PAGE.body)];
  const pages = Math.floor(size / pageSize);

  function load(number: number, into: Buffer, kinds: number): number {
    if (number < 2 || number >= pages) throw new RangeError("no such page");
    const kind = read(file, number * pageSize, into).readUInt16LE(PAGE.flags) & kinds;
    if (numberAt(into, 0) !== number || !kind) throw new RangeError("another page");
    return kind;
  }

  const waiting = META.roots.map((at) => numberAt(meta, at));
  for (let at = 0; at < waiting.length; at++) {
    const number = waiting[at] ?? -1;
    if (number === -1) continue;
    if (at > pages + 8) throw new RangeError("a loop");
    const kind = load(number, page, BRANCH | LEAF);
    const [lower, upper] = [page.readUInt16LE(PAGE.lower), page.readUInt16LE(PAGE.upper)];
    if (lower === 0 || lower > upper) throw new RangeError("no nodes");
    for (let slot = 0; slot < lower; slot += 2) {
      const node = PAGE.body + page.readUInt16LE(PAGE.body + slot);
      const [length, flags] = [page.readUInt32LE(node), page.readUInt16LE(node + NODE.flags)];
      const data = node + NODE.key + page.readUInt16LE(node + NODE.keySize);
      if (node < PAGE.body + upper || data > pageSize) throw new RangeError("a node outside its page");
      if (kind === BRANCH) waiting.push(length + flags * 2 ** 32);
      else if (flags === IS_TREE) waiting.push(numberAt(page, data + ROOT_IN_TREE));
      else if (flags === IS_LARGE) {
        load(numberAt(page, data), head, OVERFLOW);
        if (numberAt(page, data) * pageSize + PAGE.body + length > size) throw new RangeError("a value past the end");
      } else if (flags !== 0 || data === node + NODE.key || data + length > pageSize)
        throw new RangeError("a value outside its page");
    }
  }
}

function passes(check: () => unknown): boolean {
  try {
    if (HAS_THIS_LAYOUT) check();
    return true;
  } catch (error) {
    if (error instanceof RangeError) return false;
    throw error;
  }
}

/** Whether lmdb can open it. */
export const hasSoundHeader = (file: number): boolean => passes(() => newestMeta(file));

/** Whether its trees can be followed. No process may be writing. */
export const hasSoundPages = (file: number): boolean => passes(() => walk(file));
