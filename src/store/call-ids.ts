// Claude Code tells a hook which chat a call is from, and tells the proxy only the call's id. This list joins the two.
import { digestOf } from "./ids.ts";
import type { ContextKey, Person } from "./types.ts";

const KEY = "chats/calls";
/** A call that has dropped off the list cannot be placed. */
const MAX_CALLS = 200;

type Entry = readonly [call: string, conversation: string | null];

const nameOf = ({ config, client }: ContextKey, id: string) => digestOf([config, client, id]).slice(0, 24);

export async function noteCall({ records }: Person, context: ContextKey, id: string): Promise<void> {
  const entry: Entry = [nameOf(context, id), context.conversation ?? null];
  await records.update<Entry[]>(KEY, (old = []) => [...old, entry].slice(-MAX_CALLS), false);
}

export async function chatOfCall({ records }: Person, shared: ContextKey, id: string): Promise<string | undefined> {
  const name = nameOf(shared, id);
  return (await records.get<Entry[]>(KEY))?.findLast(([call]) => call === name)?.[1] ?? undefined;
}
