// Reads and writes long JSON a stretch at a time. The reader only finds the commas to cut at: JSON.parse reads, and judges, every stretch.
import { isObject, MAX_DEPTH, parseJson, type Json } from "../core/json/json.ts";

const [QUOTE, BACKSLASH, COMMA, COLON] = [34, 92, 44, 58];
/** A shorter text takes a few milliseconds, and is parsed at once. */
export const LONG_JSON = 2 ** 21;
/** Cutting reads a text once for each level, so what lies deeper is parsed whole. */
const MAX_LEVELS = 4;

/** The position of the quote that ends the string which starts at `from`, or the text's end. */
function endOfString(text: string, from: number): number {
  for (let at = text.indexOf('"', from + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let slashes = 0;
    while (text.charCodeAt(at - slashes - 1) === BACKSLASH) slashes++;
    if (slashes % 2 === 0) return at;
  }
  return text.length;
}

const trimmed = (text: string) => {
  let [from, to] = [0, text.length];
  while (from < to && " \t\n\r".includes(text.charAt(from))) from++;
  while (to > from && " \t\n\r".includes(text.charAt(to - 1))) to--;
  return text.slice(from, to);
};

/** As `parseJson`, and undefined too for a value that is nested more deeply than the kernel takes. */
export function* parseLongJson(whole: string, stretch = 32_768, level = 0): Generator<void, Json | undefined> {
  const text = trimmed(whole);
  const [open, close] = [text.charAt(0), text.charAt(text.length - 1)];
  if (open + close !== "[]" && open + close !== "{}") return parseJson(text);
  const parts: Json[] = [];
  const members: [string, Json][] = [];

  function take(from: number, to: number): boolean {
    const some = parseJson(open + text.slice(from, to) + close) as Json[] | undefined;
    const entries = open === "[" ? some : some && Object.entries(some);
    for (const it of entries ?? []) (open === "[" ? parts : members).push(it as never);
    // Only a whole container may be empty. Elsewhere that is a stray comma.
    return entries !== undefined && (entries.length > 0 || to - from === text.length - 2);
  }

  function* takeLong(from: number, colon: number, to: number): Generator<void, boolean> {
    const key = open === "[" ? "" : colon > from && parseJson(text.slice(from, colon));
    const value = yield* parseLongJson(text.slice(open === "[" ? from : colon + 1, to), stretch, level + 1);
    if (typeof key !== "string" || value === undefined) return false;
    if (open === "[") parts.push(value);
    else members.push([key, value]);
    return true;
  }

  let [from, part, colon, depth, paused] = [1, 1, 0, 0, 0];
  for (let at = 1; at < text.length; at++) {
    const [code, isEnd] = [text.charCodeAt(at), at === text.length - 1];
    if (at - paused > stretch) yield void (paused = at);
    if (isEnd || (code === COMMA && depth === 0)) {
      if (at - part > stretch && level < MAX_LEVELS) {
        if ((part > from && !take(from, part - 1)) || !(yield* takeLong(part, colon, at))) return undefined;
        from = at + 1;
      } else if (isEnd || at - from > stretch) {
        if (!take(from, at)) return undefined;
        from = at + 1;
      }
      part = at + 1;
    } else if (code === QUOTE) at = endOfString(text, at);
    else if (code === COLON && depth === 0) colon = at;
    else if ((code | 32) === 123 && level + ++depth >= MAX_DEPTH) return undefined;
    else if ((code | 32) === 125) depth--;
  }
  return from < text.length ? undefined : open === "[" ? parts : Object.fromEntries(members);
}

/** As `JSON.stringify`, for plain data. Lists near its top are written `stretch` items at a time. */
export function* writeLongJson(value: unknown, stretch = 256, level = 0): Generator<void, string> {
  const isList = Array.isArray(value);
  if (level > MAX_LEVELS || !(isList || isObject(value))) return JSON.stringify(value ?? null);
  const parts: string[] = [];
  if (isList && value.length > stretch) {
    for (let from = 0; from < value.length; from += stretch)
      yield void parts.push(JSON.stringify(value.slice(from, from + stretch)).slice(1, -1));
  } else {
    for (const [key, part] of Object.entries(value)) {
      if (!isList && part === undefined) continue;
      yield void parts.push(
        (isList ? "" : `${JSON.stringify(key)}:`) + (yield* writeLongJson(part, stretch, level + 1)),
      );
    }
  }
  return isList ? `[${parts.join()}]` : `{${parts.join()}}`;
}
