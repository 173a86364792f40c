// The records in what was read: the one that an id stands for, what it is called, and what a call would change in it.
import { asText, isList, isObject, own, type Json, type JsonObject } from "../core/json/json.ts";
import type { SourceName } from "../core/value.ts";
import { quote, type Sentence } from "./sentence.ts";

const MAX_LEAVES = 100_000;
const MAX_FIELDS = 6;
const MAX_FIELD = 80;

/** A string or a number, with its key and the innermost object that holds it. */
export interface Leaf {
  readonly value: string | number;
  readonly key: string;
  readonly record?: JsonObject | undefined;
}

/** `fileId`, `file_ids` and `list-files` all have the word "file". */
export const wordsIn = (name: string): string[] =>
  (
    name
      .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
      .toLowerCase()
      .match(/[a-z]+/g) ?? []
  ).map((it) => it.replace(/(?<=..)s$/, ""));

const ID_WORDS = new Set(["id", "uid", "uuid", "ref", "target", "sku", "key", "number", "slug", "sha", "ts", "code"]);
export const isIdName = (name: string): boolean => ID_WORDS.has(wordsIn(name).at(-1) ?? "");

const known = new WeakMap<object, Leaf[]>();

/** An object under a key, as in `{"p3": {…}}`, also gives that key as its id. */
export function leavesOf(whole: Json, withKeys = true): Leaf[] {
  const isCached = withKeys && typeof whole === "object" && whole !== null;
  const leaves = (isCached && known.get(whole)) || [];
  function walk(value: Json, key: string, record?: JsonObject): void {
    if (leaves.length >= MAX_LEAVES) return;
    if (typeof value === "string" || typeof value === "number") {
      leaves.push({ value: typeof value === "string" ? asText(value) : value, key, record });
    } else if (isList(value)) for (const item of value) walk(item, key, record);
    else if (isObject(value)) {
      if (withKeys && /\d/.test(key)) leaves.push({ value: key, key: "id", record: value });
      for (const [name, part] of Object.entries(value)) walk(part, name, value);
    }
  }
  if (leaves.length === 0) walk(whole, "");
  if (isCached) known.set(whole, leaves);
  return leaves;
}

const TITLES = /^(subject|title|summary|(file|display|full|product)?_?name|label)$/i;
const AUTHORS = /^(from|sender|author|owner|organizer)$/i;
const FIGURES = /price|amount|total|cost|currency|size|date|start|time|role|status|state/i;

/** What a record is called, where no label says. */
export function guessedName(record: Json): SourceName {
  const texts = isObject(record) ? Object.entries(record).filter(([, it]) => typeof it === "string" && it) : [];
  const at = (keys: RegExp) => texts.find(([key]) => keys.test(key))?.[1] as string | undefined;
  return { title: at(TITLES), by: at(AUTHORS) };
}

/** The fields by which a person would know a record, each quoted by itself. `first` is one that must be among them. */
export function fieldsOf(record: JsonObject, first?: string): Sentence {
  const rank = (key: string) =>
    [key === first, ...[TITLES, AUTHORS, FIGURES].map((it) => it.test(key)), true].indexOf(true);
  const fields = Object.entries(record)
    .filter(([key]) => key === first || !isIdName(key))
    .map(([key, value]) => ({ key, values: leavesOf(value, false).slice(0, 5) }))
    .filter(({ values }) => values.some(({ value }) => value !== ""))
    .sort((a, b) => rank(a.key) - rank(b.key))
    .slice(0, MAX_FIELDS)
    .map(({ key, values }) => quote(`${key}: ${values.map(({ value }) => value).join(", ")}`, undefined, MAX_FIELD));
  return fields.flatMap((it, at) => (at === 0 ? [it] : [", ", it]));
}

/** Two texts, without the lines at their start and end that are the same. */
export function change(what: Sentence, old: string, fresh: string): Sentence {
  const [a, b] = [old.split("\n"), fresh.split("\n")];
  let [start, end] = [0, 0];
  const shorter = Math.min(a.length, b.length);
  while (start < shorter && a[start] === b[start]) start++;
  while (start + end < shorter && a.at(-1 - end) === b.at(-1 - end)) end++;
  const side = (lines: string[]): Sentence => {
    const text = lines.slice(start, lines.length - end).join("\n");
    return [text.trim() === "" ? "nothing" : quote(text, undefined, 240)];
  };
  return [...what, " changes from ", ...side(a), " to ", ...side(b), "."];
}

/** Each argument that sets a field of this record to something else. `new_title` sets `title`. */
export function changesTo(record: JsonObject, args: JsonObject): Sentence[] {
  const plain = (key: string) =>
    wordsIn(key)
      .filter((it) => it !== "new")
      .join(" ");
  const keys = new Map(Object.keys(record).map((key) => [plain(key), key]));
  const textOf = (value: Json) => (isList(value) ? value.map(asText).join(", ") : asText(value));
  return Object.entries(args).flatMap(([name, value]) => {
    const old = own(record, keys.get(plain(name)) ?? "");
    if (isObject(value)) return changesTo(isObject(old) ? old : record, value);
    if (old === undefined || value === null || isIdName(name) || textOf(old) === textOf(value)) return [];
    return [change([quote(name)], old === null ? "" : textOf(old), textOf(value))];
  });
}
