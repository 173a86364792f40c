// The mails, pages and files that a question's values came from, as the person knows them. All of it is hidden text.
import { asText, isList, isObject, wrapperKey, writeJson, type Json } from "../core/json/json.ts";
import { isAmong, type Label } from "../core/label.ts";
import { partOf, type Labelled, type SourceName } from "../core/value.ts";
import type { Person } from "../store/types.ts";
import { asLine, listed, quote, type Sentence } from "./sentence.ts";

/** Nobody reads more than this to answer a question. */
const MAX_CHARACTERS = 100_000;
const MAX_SOURCES = 16;

export interface Source {
  readonly id: string;
  readonly name: Sentence;
  /** All of it. Undefined where that cannot be shown, and then nobody can vouch for it. */
  readonly text: string | undefined;
  readonly value: Json;
  /** What it holds: one mail, or those of a list. A long list has a count and no names. */
  readonly holds: {
    readonly tool: string;
    readonly kind?: string | undefined;
    readonly count: number;
    readonly names: readonly SourceName[];
  };
}

const distinct = (all: readonly Sentence[]): Sentence[] => [...new Map(all.map((it) => [asLine(it), it])).values()];

/** A kind can end in words that lead to its title, as "message in channel" does. */
const plural = (kind: string): string => kind.replace(/ (in|of)\b.*/, "").replace(/(s|x|ch|sh)$/, "$1e") + "s";

/** Several of one kind, as `3 mails (by "a" and "b")`. */
function several({ tool, kind, count, names }: Source["holds"]): Sentence {
  const all = (key: "by" | "title") => distinct(names.flatMap(({ [key]: it }) => (it ? [[quote(it)]] : [])));
  const isSigned = names.every(({ by }) => by);
  const [told, isWhole] = [listed(all(isSigned ? "by" : "title")), isSigned || names.every(({ title }) => title)];
  const what = kind ? `${count} ${plural(kind)}` : `${count} items from ${tool}`;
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

async function sourceAt({ vault }: Person, id: string): Promise<Source | undefined> {
  const [stored = "", index] = id.split("#");
  const whole = await vault.get(stored);
  if (!whole?.about) return undefined;
  const { about } = whole;
  const item = index === undefined ? undefined : about.items?.[Number(index)];
  const part = (item?.place ?? []).reduce<Labelled | undefined>((it, step) => it && partOf(it, step), whole);
  if (!part) return undefined;
  const { kind, by, title } = item ?? about;
  const count = (item ? undefined : about.count) ?? 1;
  const holds = { tool: about.tool, kind, count, names: count > 1 ? (about.items ?? []) : [{ by, title }] };
  const named = [...(title ? [" ", quote(title)] : []), ...(by ? [" by ", quote(by)] : [])];
  const what = kind ? `the ${kind}` : `${item ? `item ${Number(index) + 1}` : "a result"} from ${about.tool}`;
  return {
    id,
    name: count > 1 ? several(holds) : [what, ...named],
    holds,
    value: part.value,
    get text() {
      return fullText(part);
    },
  };
}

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

/** Where a value with this label came from: its sources by name, or else the tools that gave it. */
export async function originOf(
  person: Person,
  label: Pick<Label, "doubts" | "sources">,
  isOneValue = false,
): Promise<Sentence> {
  const sources = await sourcesAt(person, label.doubts ?? []);
  const kindOf = ({ holds }: Source) => holds.kind ?? holds.tool;
  const kinds = [...new Set(sources.map(kindOf))];
  const names = kinds.flatMap((kind) => namesOf(sources.filter((it) => kindOf(it) === kind)));
  if (names.length === 0) return [toolsIn(label) || "outside"];
  const isPick = isOneValue && names.length === 1 && sources.some(({ holds }) => sources.length > 1 || holds.count > 1);
  return [...(isPick ? ["one of "] : []), ...listed(names, 2)];
}
