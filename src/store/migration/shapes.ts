// What format 3 changes in one person's records. The old shapes are written down only in this folder.
import type { Label } from "../../core/label.ts";
import type { Records } from "../backend.ts";
import type { StoredChat } from "../chat-states.ts";
import type { Vault } from "../types.ts";
import { OLD_PLACES, oldChats } from "./chats.ts";

/** `to` gets the record as it is when the change is made. INVARIANT: making a change twice does no more than once. */
export interface Change {
  readonly key: string;
  readonly to: (stored: unknown) => unknown;
}

/** A change to each record below `prefix` for which `convert` gives another. */
async function eachOf<T>(records: Records, prefix: string, convert: (old: T) => T | undefined): Promise<Change[]> {
  const to = (stored: unknown) => (stored === undefined ? undefined : convert(stored as T));
  return (await records.list(prefix)).flatMap(({ key, value }) => (to(value) === value ? [] : { key, to }));
}

const lastEndOf = ({ questions, allowances, endorsements }: StoredChat): number =>
  Math.max(0, ...questions.map((it) => it.expiresAt), ...[...allowances, ...endorsements].map((it) => it.until));

export async function changesTo(records: Records, vault: Vault): Promise<{ writes: Change[]; removals: Change[] }> {
  const writes = await Promise.all([
    // Format 1 did not tell who wrote a name from who wrote the content. Both kept only the last ten writes.
    eachOf<{ label: Label; names?: Label; written?: string[]; isCut?: boolean }>(records, "resource:", (mark) => {
      const isCut = mark.isCut ?? (mark.written?.length === 10 || undefined);
      return mark.names && isCut === mark.isCut ? mark : { ...mark, names: mark.names ?? mark.label, isCut };
    }),
    eachOf<{ at: number; startedAt?: number }>(records, "own:plan/", (run) =>
      run.startedAt === undefined ? { ...run, startedAt: run.at } : run,
    ),
    // The process that served this console has ended, and format 1 did not record which it was.
    eachOf<{ host?: object }>(records, "own:console/address", (address) => (address.host ? address : undefined)),
  ]);
  // A run that was killed may have stored a chat's record, and deleted some of what it was made from.
  const chats = [...(await oldChats(records, vault))].map(([id, chat]): Change => ({
    key: `chat:${id}`,
    to: (stored) => stored ?? { ...chat, keptUntil: lastEndOf(chat) },
  }));
  const removals = await Promise.all(OLD_PLACES.map((prefix) => eachOf(records, prefix, () => undefined)));
  return { writes: [...writes.flat(), ...chats], removals: removals.flat() };
}
