// The records that modules keep for one chat, each under a prefix and the id of the chat's context.
import type { Figures } from "../core/figures.ts";
import type { Records } from "./backend.ts";
import { oncePerList } from "./once-per-list.ts";
import type { Context, ContextKey, Person } from "./types.ts";

/** A module that keeps a record for each chat needs an entry here: what the gate needs of it if a swept chat comes back. */
const KEPT: Readonly<Record<string, (record: never) => unknown>> = {
  "led/": (epoch: string) => epoch,
  "hooks/watched/": (stamps: unknown) => stamps,
  // Figures that list no numbers take any number for one of theirs.
  "figures/": ({ epoch, figures }: { epoch: string; figures: readonly Figures[] }) => ({
    epoch,
    figures: figures.map(({ label }) => ({ label })),
  }),
  "links/": () => undefined,
  "hooks/diffs/": () => undefined,
};

/** By prefix. */
export type Leavings = Readonly<Record<string, unknown>>;

export async function leavingsOf(own: Records, id: string): Promise<Leavings> {
  const left: Record<string, unknown> = {};
  for (const [prefix, kept] of Object.entries(KEPT)) {
    const record = await own.get<never>(prefix + id);
    if (record !== undefined) left[prefix] = kept(record);
  }
  return left;
}

export async function removeRecordsOf(own: Records, id: string, left: Leavings): Promise<void> {
  for (const prefix of Object.keys(left)) await own.update<never>(prefix + id, () => undefined);
}

export async function restore(own: Records, id: string, left: Leavings): Promise<void> {
  for (const [prefix, record] of Object.entries(left)) await own.update(prefix + id, (now) => now ?? record);
}

const byId = oncePerList((contexts: readonly Context[]) => new Map(contexts.map((it) => [it.id, it])));

/** The records under `prefix` of the contexts whose planners may be this one's. */
export async function relatedRecords<T>({ contexts, records }: Person, key: ContextKey, prefix: string) {
  const related = await contexts.chats.related(key);
  const found: { context: Context; record: T }[] = [];
  const add = (context?: Context, record?: T) => context && record !== undefined && found.push({ context, record });
  // Most chats are related only to the shared context. One that continues another may be related to thousands.
  if (related.length <= 2) for (const it of related) add(it, await records.get<T>(prefix + it.id));
  else {
    const known = byId(related);
    for (const it of await records.list<T>(prefix)) add(known.get(it.key.slice(prefix.length)), it.value);
  }
  return found;
}
