// Which contexts are chats, what a chat starts with, and what is left of one that is no longer used.
import { flowsTo, join, joinAll, TRUSTED, UNKNOWN, type Label } from "../core/label.ts";
import { privacyOf } from "../core/learned.ts";
import type { Listed, Records } from "./backend.ts";
import { leavingsOf, removeRecordsOf, restore, type Leavings } from "./chat-records.ts";
import { oncePerList } from "./once-per-list.ts";
import type { Chats, ChatStart, Context, ContextKey } from "./types.ts";

const HOUR = 3_600_000;
/** Longer than any grant lasts. */
const SWEEP_AFTER_MS = 45 * 24 * HOUR;

type Swept = Pick<Context, "label" | "epoch"> & { readonly left?: Leavings };

/** The context of the calls that name no chat. */
const sharedOf = ({ config, client }: ContextKey): ContextKey => ({ config, client });

/** All that a context's planner may have read. */
const atWorst = ({ label, swept, unsettled = [] }: Context): Label =>
  joinAll([label, swept ?? TRUSTED, ...unsettled.map((it) => it.label)]);

/** A record that does not say which text was read counts as having read text as private as its label. */
export const textRead = ({ text, label }: Context): Label => text ?? privacyOf(label);

export interface Shelf {
  readonly records: Records;
  /** The labels of the chats that have been swept, by context id. */
  readonly swept: Records;
  /** Where other modules keep their records of a chat. */
  readonly own: Records;
  /** A context's own record. */
  readonly read: (key: ContextKey) => Promise<Context>;
  readonly edit: (key: ContextKey, change: (old: Context) => Context) => Promise<unknown>;
  readonly idOf: (key: ContextKey) => string;
}

const byClient = oncePerList((all: Listed<Context>) => {
  const groups = new Map<string, Context[]>();
  for (const { value } of all.filter((it) => it.value.chat)) {
    const name = JSON.stringify([value.config, value.client]);
    (groups.get(name) ?? groups.set(name, []).get(name))?.push(value);
  }
  return groups;
});

/** All that any of these planners may have read. */
const joinOf = oncePerList((all: readonly Context[]) => ({
  label: joinAll(all.map(atWorst)),
  text: privacyOf(joinAll(all.map((it) => atWorst({ ...it, label: textRead(it) })))),
}));

/** The shared context and then these chats, as the same list while neither changes. */
const withShared = oncePerList((chats: readonly Context[]) => oncePerList((shared: Context) => [shared, ...chats]));

export function makeChats({ records, swept, own: others, read, edit, idOf }: Shelf) {
  const chatsOf = async ({ config, client }: ContextKey): Promise<readonly Context[]> =>
    byClient(await records.list<Context>("")).get(JSON.stringify([config, client])) ?? [];

  /** The chats are read first, since a sweep adds to the shared record before it deletes one. */
  const joinOfAll = async (key: ContextKey) => joinOf(withShared(await chatsOf(key))(await read(sharedOf(key))));

  async function sweep(key: ContextKey): Promise<void> {
    for (const old of await chatsOf(key)) {
      if (Date.now() - (old.chat?.usedAt ?? 0) < SWEEP_AFTER_MS) continue;
      const label = { ...atWorst(old), sources: [] };
      // INVARIANT: the label outlives the record, for the chat itself and for any copy of it.
      const left = await leavingsOf(others, old.id);
      await swept.update<Swept>(old.id, () => ({ label, epoch: old.epoch, left }));
      await edit(sharedOf(key), (it) => ({ ...it, swept: join(it.swept ?? TRUSTED, label) }));
      const isUnused = (now?: Context) => now?.chat?.usedAt === old.chat?.usedAt;
      if (await records.update<Context>(old.id, (now) => (isUnused(now) ? undefined : now))) continue;
      await removeRecordsOf(others, old.id, left);
      // The chat may have come back in between.
      if (await records.get(old.id)) await restore(others, old.id, left);
    }
  }

  async function create(key: ContextKey, label: Label, isNew: boolean, more: Partial<Swept & ChatStart> = {}) {
    await edit(sharedOf(key), (it) => (it.hasChats ? it : { ...it, hasChats: true }));
    const at = Date.now();
    await edit(key, (it) => ({
      ...it,
      label: join(it.label, label),
      text: join(textRead(it), privacyOf(label)),
      epoch: more.epoch ?? it.epoch,
      reasons: flowsTo(label, it.label) ? it.reasons : [...it.reasons, { at, label }],
      chat: { startedAt: at, isNew, ...it.chat, usedAt: at, project: more.project ?? it.chat?.project },
    }));
  }

  async function isKnown(key: ContextKey): Promise<boolean> {
    const { chat } = await read(key);
    if (chat && Date.now() - chat.usedAt < HOUR) return true;
    const left = chat ? undefined : await swept.get<Swept>(idOf(key));
    if (left?.left) await restore(others, idOf(key), left.left);
    if (chat || left) await create(key, left?.label ?? TRUSTED, false, left);
    return Boolean(chat ?? left);
  }

  async function labelOfChat(key: ContextKey, conversation: string | undefined): Promise<Label> {
    const other = { ...key, conversation };
    return conversation !== undefined && (await isKnown(other))
      ? atWorst(await read(other))
      : (await joinOfAll(key)).label;
  }

  /** It may have another config. */
  async function labelOfParent(conversation: string): Promise<Label> {
    const found = (await records.list<Context>("")).filter(({ value }) => value.conversation === conversation);
    return found.length > 0 ? joinAll(found.map(({ value }) => atWorst(value))) : UNKNOWN;
  }

  const chats: Chats = {
    isKnown,
    async start(key, { is, copyOf, startedBy = [], project }) {
      const isSeen = await isKnown(key);
      const inherited = await Promise.all(startedBy.map(labelOfParent));
      if (!isSeen && is === "unreported") inherited.push((await read(sharedOf(key))).label);
      if (!isSeen && is === "continued") inherited.push(await labelOfChat(key, copyOf));
      await create(key, joinAll(inherited), is !== "continued" && startedBy.length === 0, { project });
      if (!isSeen) await sweep(key);
    },
    async related(key) {
      const [own, shared] = [await read(key), await read(sharedOf(key))];
      if (own.chat?.isNew) return [own, shared];
      return own.chat || own.hasChats ? withShared(await chatsOf(key))(shared) : [own];
    },
    async unsettle(key, change) {
      await edit(key, (it) => ({ ...it, unsettled: change(it.unsettled ?? []) }));
    },
  };
  return { chats, chatsOf, joinOfAll };
}
