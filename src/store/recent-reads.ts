// The last results and answers of each chat, in this process's memory only. A question looks here for a value's place
// and an id's record, so that costs the same however much the store holds.
import { LRUCache } from "lru-cache";
import type { JsonObject } from "../core/json/json.ts";
import type { About, Labelled } from "../core/value.ts";
import { idOf } from "./contexts.ts";
import type { Context, ContextKey, Person } from "./types.ts";

const MAX_READS = 200;
/** In characters, for one chat. Its newest read is kept whatever its size. */
const CHAT_SIZE = 4 * 1024 * 1024;
const TOTAL_SIZE = 64 * 1024 * 1024;
const LIFE_MS = 86_400_000;

/** The record that says when the person last ran `forget`, which may have been in another process. */
export const FORGOTTEN = "forgotten";

/** All of it is hidden text. */
export interface Read {
  readonly at: number;
  readonly size: number;
  readonly data: Labelled;
  /** Absent for what a sub-agent or a plan gave the planner. `source` is how labels name the call. */
  readonly call?: {
    readonly server: string;
    readonly tool: string;
    readonly source: string;
    readonly args: JsonObject;
    readonly about: () => About;
  };
  /** For a query: the words that the planner wrote in its prompt. */
  readonly asked?: string;
}

interface Chat {
  readonly person: Pick<Person, "id">;
  readonly context: ContextKey;
}

const chats = new LRUCache<string, { readonly reads: Read[]; readonly total: number }>({
  maxSize: TOTAL_SIZE,
  sizeCalculation: ({ total }) => total,
  ttl: LIFE_MS,
});
const keyOf = ({ person, context }: Chat): string => `${person.id} ${idOf(context)}`;

/** Newest first. It may hold what was forgotten, so nothing of it may be shown: see `readsToShow`. */
export const readsOf = (chat: Chat): readonly Read[] => chats.get(keyOf(chat))?.reads.slice() ?? [];

export function noteRead(chat: Chat, { data, size, call, asked }: Omit<Read, "at">): void {
  const key = keyOf(chat);
  const { reads, total } = chats.get(key) ?? { reads: [], total: 0 };
  let older = total;
  while (reads.length >= MAX_READS || older > CHAT_SIZE) older -= reads.pop()?.size ?? older;
  const newest = { at: Date.now(), size: Math.min(size + 1000, TOTAL_SIZE / 2), data, call, asked };
  reads.unshift(newest);
  chats.set(key, { reads, total: older + newest.size });
}

/** Those that no reset, `forget` or expiry has ended. */
export async function readsToShow(person: Person, context: Context, handleDays: number): Promise<Read[]> {
  const forgotten = (await person.records.get<number>(FORGOTTEN)) ?? 0;
  const since = Math.max(forgotten, context.reset?.at ?? 0, Date.now() - handleDays * 86_400_000);
  return readsOf({ person, context }).filter(({ at }) => at > since);
}
