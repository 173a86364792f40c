import { digitsOf, isLong, markLongs, nearest, unmarkLongs } from "./long.ts";

export type Json = null | boolean | number | string | readonly Json[] | JsonObject;
export interface JsonObject {
  readonly [key: string]: Json;
}

export const isList = (value: unknown): value is readonly Json[] => Array.isArray(value);

/** A string, but not one that stands for a long number. */
export const isText = (value: unknown): boolean => typeof value === "string" && !isLong(value);

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** An own property, so that "constructor" and "__proto__" are names like any other. */
export const own = <T>(record: Readonly<Record<string, T>> | undefined, key: string): T | undefined =>
  record !== undefined && Object.hasOwn(record, key) ? record[key] : undefined;

export function mapValues<A, B>(record: Readonly<Record<string, A>>, change: (value: A, key: string) => B) {
  // A copy has each key as its own already, so assigning to `__proto__` sets no prototype.
  const changed = { ...record } as Record<string, A | B>;
  for (const key of Object.keys(record)) changed[key] = change(record[key] as A, key);
  return changed as Record<string, B>;
}

/** For JSON that leaves the proxy: long numbers are numbers again. */
export const writeJson = (value: unknown, indent?: number, onlyKeys?: string[]): string =>
  unmarkLongs(JSON.stringify(value, onlyKeys, indent));

/** As `JSON.parse`, but a long number keeps its digits. */
export const readJson = (text: string): Json => JSON.parse(markLongs(text)) as Json;

/** A value as it reads inside a longer string. */
export const asText = (value: Json): string => (isText(value) ? (value as string) : writeJson(value));

/** The value that the text encodes, or undefined. The parser's message is dropped because it quotes the text. */
export function parseJson(text: string): Json | undefined {
  try {
    return readJson(text);
  } catch {
    return undefined;
  }
}

/** The same text for equal values, whatever the order of their keys. */
export const canonical = (value: unknown): string =>
  JSON.stringify(value, (_key, part: unknown) =>
    isObject(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
  );

/** Everything else in the kernel recurses, and relies on the edges refusing values deeper than this. */
export const MAX_DEPTH = 200;

export function isTooDeep(value: Json, room = MAX_DEPTH): boolean {
  if (typeof value !== "object" || value === null) return false;
  return room === 0 || (isList(value) ? value : Object.values(value)).some((part) => isTooDeep(part, room - 1));
}

export const leavesIn = (value: Json): Json[] =>
  typeof value === "object" && value !== null ? Object.values(value).flatMap(leavesIn) : [value];

/** Roughly how many characters a value holds. */
export function sizeOf(value: Json): number {
  if (typeof value !== "object" || value === null) return typeof value === "string" ? value.length : 8;
  let size = 16;
  for (const part of isList(value) ? value : Object.values(value)) size += sizeOf(part);
  return size;
}

/** A value for those who cannot take a long number: with the nearest double in its place, or a string of its digits. */
export function withoutLongs<T>(value: T, as: "double" | "digits"): T {
  if (isList(value)) return value.map((part) => withoutLongs(part, as)) as T;
  if (isObject(value)) return mapValues(value, (part) => withoutLongs(part, as)) as T;
  return (as === "digits" && isLong(value) ? digitsOf(value as string) : nearest(value)) as T;
}

/** Every string in a value, keys included. */
export function stringsIn(value: Json): string[] {
  if (typeof value === "string") return [value];
  if (isList(value)) return value.flatMap(stringsIn);
  return isObject(value) ? Object.entries(value).flatMap(([key, part]) => [key, ...stringsIn(part)]) : [];
}

/** The key of an object that holds nothing but this text. */
export function wrapperKey(value: Json, text: string | undefined): string | undefined {
  const [only, ...others] = isObject(value) ? Object.entries(value) : [];
  return only && others.length === 0 && only[1] === text ? only[0] : undefined;
}
