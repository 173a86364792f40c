// The mails, pages and files that a question's values came from, as the person knows them. All of it is hidden text.
import { asText, isList, isObject, wrapperKey, writeJson, type Json } from "../core/json/json.ts";
import { isAmong, type Label } from "../core/label.ts";
import { partOf, type About, type Labelled, type SourceName } from "../core/value.ts";
import type { Read } from "../store/recent-reads.ts";
import type { Person } from "../store/types.ts";
import { guessedName } from "./records.ts";
import { distinct, listed, quote, type Sentence } from "./sentence.ts";

/** Nobody reads more than this to answer a question. */
const MAX_CHARACTERS = 100_000;
const MAX_SOURCES = 16;

export interface Source {
  readonly id: string;
  readonly name: Sentence;
  /** All of it. Undefined where that cannot be shown, and then nobody can vouch for it. */
  readonly text: string | undefined;
  readonly value: Json;
  /** Each item of a list, as a source by itself. */
  readonly items: () => Source[];
  /** What it holds: one mail, or those of a list. A long list has a count and no names. */
  readonly holds: {
    readonly tool: string;
    readonly kind?: string | undefined;
    readonly count: number;
    readonly names: readonly SourceName[];
  };
}

/** A kind can end in words that lead to its title, as "message in channel" does. */
const plural = (kind: string): string => kind.replace(/ (in|of)\b.*/, "").replace(/(s|x|ch|sh)$/, "$1e") + "s";

/** `get_recent_payments` reads as "get recent payments". */
const inWords = (tool: string): string => `"${tool.replace(/[_-]+/g, " ")}"`;

/** Several of one kind, as `3 mails (by "a" and "b")`. */
function several({ tool, kind, count, names }: Source["holds"]): Sentence {
  const all = (key: "by" | "title") => distinct(names.flatMap(({ [key]: it }) => (it ? [[quote(it)]] : [])));
  const isSigned = names.every(({ by }) => by);
  const [told, isWhole] = [listed(all(isSigned ? "by" : "title")), isSigned || names.every(({ title }) => title)];
  const what = kind ? `${count} ${plural(kind)}` : `${count} items from ${inWords(tool)}`;
  return told.length > 0 && isWhole ? [what, isSigned ? " (by " : " (", ...told, ")"] : [what];
}

/** A sub-agent is given what such a block encodes, which is not what the person would see. */
export function holdsMedia(value: Json): boolean {
  if (isList(value)) return value.some(holdsMedia);
  if (!isObject(value)) return false;
  return "blob" in value || ("data" in value && "type" in value) || Object.values(value).some(holdsMedia);
}

/** As lines of `key: value`, so that a text's line breaks show as such. */
function laidOut(value: Json): string {
  const entries = isList(value) ? value.map((it) => ["-", it] as const) : isObject(value) && Object.entries(value);
  if (!entries || entries.length === 0) return asText(value);
  const line = ([key, part]: readonly [string, Json]) =>
    `${key}${isList(value) ? "" : ":"} ${laidOut(part).replaceAll("\n", "\n  ")}`;
  return entries.map(line).join("\n");
}

const bare = (json: string): string => json.replace(/\s/g, "");

/** JSON text can hold more than its value does, under a repeated key, and a model is given the text. */
export const textBeyondValue = ({ value, text }: Labelled): string | undefined =>
  text !== undefined && wrapperKey(value, text) === undefined && bare(text) !== bare(writeJson(value))
    ? text
    : undefined;

/** All that endorsing a value would trust, as text. Undefined where that cannot be shown: nobody can then endorse it. */
export function fullText(item: Labelled): string | undefined {
  const { value, text } = item;
  if (holdsMedia(value)) return undefined;
  const full = (wrapperKey(value, text) === undefined ? textBeyondValue(item) : text) ?? laidOut(value);
  return full.length <= MAX_CHARACTERS ? full : undefined;
}

/** With no label to name it, a result goes by what it calls itself, or else by what was asked for. */
function nameOf({ tool, asked }: About, { kind, by, title }: SourceName, index: number | undefined): Sentence {
  const named = [...(title ? [" ", quote(title)] : []), ...(by ? [" by ", quote(by)] : [])];
  if (kind) return [`the ${kind}`, ...named];
  if (title) return [...named.slice(1), ` (${inWords(tool).slice(1, -1)})`];
  if (index !== undefined) return [`item ${index + 1} from ${inWords(tool)}`, ...named];
  return asked
    ? [quote(asked), ...named, ` (${inWords(tool).slice(1, -1)})`]
    : [`the result of ${inWords(tool)}`, ...named];
}

function sourceIn(whole: Labelled, about: About, stored: string, index?: number): Source | undefined {
  const item = index === undefined ? undefined : about.items?.[index];
  const part = (item?.place ?? []).reduce<Labelled | undefined>((it, step) => it && partOf(it, step), whole);
  if (!part) return undefined;
  const { kind, by, title } = item ?? about;
  const name = kind ? { kind, by, title } : guessedName(isList(part.value) ? (part.value[0] ?? null) : part.value);
  const count = (item ? undefined : about.count) ?? 1;
  const holds = { tool: about.tool, kind, count, names: count > 1 ? (about.items ?? []) : [name] };
  return {
    id: index === undefined ? stored : `${stored}#${index}`,
    name: count > 1 ? several(holds) : nameOf(about, name, item && index),
    holds,
    value: part.value,
    items: () => (item ? [] : (about.items ?? []).flatMap((_it, at) => sourceIn(whole, about, stored, at) ?? [])),
    get text() {
      return fullText(part);
    },
  };
}

async function sourceAt({ vault }: Person, id: string): Promise<Source | undefined> {
  const [stored = "", index] = id.split("#");
  const whole = await vault.get(stored);
  return whole?.about && sourceIn(whole, whole.about, stored, index === undefined ? undefined : Number(index));
}

const ofRead = new WeakMap<Read, readonly Source[]>();

/** The items of a recent result, and then the whole of it. These have no id, so nobody can vouch for one. */
export function sourcesOfRead(read: Read): readonly Source[] {
  const whole = ofRead.has(read) || !read.call ? undefined : sourceIn(read.data, read.call.about(), "");
  if (whole) ofRead.set(read, [...whole.items(), whole]);
  return ofRead.get(read) ?? [];
}

/** For a read that is a call's result. */
export const sourceOfRead = (read: Read): Source => sourcesOfRead(read).at(-1) as Source;

/** Those that are still stored, without any that is a part of another. */
export async function sourcesAt(person: Person, ids: readonly string[]): Promise<Source[]> {
  const all = [...new Set(ids)];
  const wholes = all
    .filter(
      (id) =>
        !isAmong(
          id,
          all.filter((it) => it !== id),
        ),
    )
    .slice(0, MAX_SOURCES);
  return (await Promise.all(wholes.map((id) => sourceAt(person, id)))).filter((it) => it !== undefined);
}

export const toolsIn = ({ sources }: Pick<Label, "sources">): string =>
  [...new Set(sources.map((it) => it.replace(/#.*/, "")))].join(", ");

/** What stands above a text that outsiders may have written, and nothing above any other. */
export const outsiderWarning = (label: Label): string =>
  label.integrity === "untrusted"
    ? `Outsiders may have written some of this${label.sources.length > 0 ? ` (${toolsIn(label)})` : ""}.\n\n`
    : "";

/** Two that differ are named in full. More of one kind are counted, so that no name stands twice. */
function namesOf(alike: readonly Source[]): Sentence[] {
  const names = alike.map(({ name }) => name);
  const count = alike.reduce((sum, { holds }) => sum + holds.count, 0);
  const [first] = alike;
  if (!first || (count <= 2 && distinct(names).length === names.length)) return names;
  const isNamed = alike.every(({ holds }) => holds.names.length > 0);
  return [several({ ...first.holds, count, names: isNamed ? alike.flatMap(({ holds }) => holds.names) : [] })];
}

export function namesOfAll(sources: readonly Source[]): Sentence {
  const kindOf = ({ holds }: Source) => holds.kind ?? holds.tool;
  const kinds = [...new Set(sources.map(kindOf))];
  return listed(
    kinds.flatMap((kind) => namesOf(sources.filter((it) => kindOf(it) === kind))),
    2,
  );
}

/** These pass on what other tools gave, and mean nothing to the person. */
const OWN_TOOL = /^(query_llm|query_llm_structured|run_plan)#/;

/** Where a value with this label came from: its sources by name, or else the tools that gave it. */
export async function originOf(person: Person, label: Pick<Label, "doubts" | "sources">): Promise<Sentence> {
  const sources = await sourcesAt(person, label.doubts ?? []);
  if (sources.length > 0) return namesOfAll(sources);
  const tools = new Set(label.sources.filter((it) => !OWN_TOOL.test(it)).map((it) => inWords(it.replace(/#.*/, ""))));
  if (tools.size === 0) return [label.sources.length > 0 ? "a second model's answer" : "outside"];
  return ["the result of ", ...listed([...tools].map((it) => [it]))];
}
