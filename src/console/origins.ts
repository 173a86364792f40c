// The mails, files and pages behind a value, each with an id that the page can open.
import { writeStep } from "../core/handles.ts";
import type { Json } from "../core/json/json.ts";
import type { Label } from "../core/label.ts";
import { labelOf } from "../core/value.ts";
import { leavesOf } from "../explain/records.ts";
import type { Sentence } from "../explain/sentence.ts";
import { sourcesAt } from "../explain/sources.ts";
import type { Person } from "../store/types.ts";
import { entriesOf } from "./audit/trace.ts";

type Sourced = Pick<Label, "doubts" | "sources">;

export interface Origin {
  /** A stored result (`h_x`), one of its items (`h_x#2`) or a call. A server's resources and prompts have none. */
  readonly id?: string | undefined;
  readonly name: Sentence;
}

/** What an origin's id leads to. It has no handle if the result was not stored. */
export interface Source {
  readonly tool: string;
  readonly call?: string | undefined;
  readonly handle?: string | undefined;
}

/** A longer value is prose, which stands in no source as a whole. */
const MAX_SOUGHT = 500;

const textsIn = (value: Json): string[] => leavesOf(value, false).map((it) => String(it.value).toLowerCase());

/** The items of these sources in which the value stands, or none if a part of it stands nowhere. */
async function holdersOf(person: Person, ids: readonly string[], value: Json): Promise<string[]> {
  const sought = textsIn(value).filter(Boolean);
  if (ids.length === 0 || sought.length > MAX_SOUGHT || sought.some((it) => it.length > MAX_SOUGHT)) return [];
  const [holders, missing] = [[] as string[], new Set(sought)];
  for (const whole of await sourcesAt(person, ids)) {
    const items = whole.holds.count > 1 ? whole.holds.names.map((_, at) => `${whole.id}#${at}`) : [];
    for (const id of items.length > 0 ? items : [whole.id]) {
      const text = (await sourcesAt(person, [id])).flatMap((it) => textsIn(it.value)).join("\n");
      const found = sought.filter((it) => text.includes(it));
      if (found.length > 0) holders.push(id);
      for (const it of found) missing.delete(it);
    }
  }
  return missing.size === 0 ? holders : [];
}

/**
 * The stored sources that a label names, or else its calls. A sub-agent's answer is labelled with all that it read, so
 * they are narrowed to those that hold `value`.
 */
export async function originsOf(person: Person, { doubts = [], sources }: Sourced, value?: Json): Promise<Origin[]> {
  const holders = value === undefined ? [] : await holdersOf(person, doubts, value);
  const stored = await sourcesAt(person, holders.length > 0 ? holders : doubts);
  if (stored.length > 0) return stored.map(({ id, name }) => ({ id, name }));
  const calls = sources.map((it) => it.split("#"));
  return calls.map(([tool = "", id]) => {
    const alike = calls.filter(([other]) => other === tool);
    return { id, name: [alike.length > 1 ? `${tool} ${alike.findIndex((it) => it[1] === id) + 1}` : tool] };
  });
}

async function storedSource({ vault }: Person, id: string): Promise<Source | undefined> {
  const [stored = "", index] = id.split("#");
  const whole = await vault.get(stored);
  if (!whole?.about) return undefined;
  const place = whole.about.items?.[Number(index)]?.place ?? [];
  const call = labelOf(whole.labels).sources[0]?.split("#")[1];
  return { tool: whole.about.tool, call, handle: stored + place.map(writeStep).join("") };
}

export async function sourceOf(home: string, person: Person, id: string): Promise<Source | undefined> {
  if (id.startsWith("h_")) return storedSource(person, id);
  const entries = await entriesOf(home, person.id, id);
  // Attachments are stored first, and the result itself last.
  const stored = entries.findLast(({ event }) => event === "value");
  const entry = entries.findLast(({ event }) => event === "call") ?? stored ?? entries.at(-1);
  if (!entry) return undefined;
  // What a plan or a sub-agent read has no handle, but is kept as the first source that its label names.
  const kept = stored ? undefined : await storedSource(person, entry.result?.doubts?.[0]?.split("#")[0] ?? "");
  return { tool: entry.tool, call: id, handle: kept?.call === id ? kept.handle : stored?.handle };
}

/** The log holds no values. But a value with the very label of a sub-agent's answer is a part of that answer. */
export async function answerBehind(home: string, person: Person, { sources }: Sourced): Promise<Json | undefined> {
  const [tool, call] = sources[0]?.split("#") ?? [];
  const handle = call && tool?.startsWith("query_llm") && (await sourceOf(home, person, call))?.handle;
  const answer = handle ? await person.vault.get(handle) : undefined;
  return answer && labelOf(answer.labels).sources.join() === sources.join() ? answer.value : undefined;
}
