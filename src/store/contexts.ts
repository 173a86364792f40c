import { extended } from "../core/extended.ts";
import { withReaders } from "../core/allowances/readers.ts";
import { flowsTo, isUntrusted, join, TRUSTED, UNKNOWN, withoutDoubts, worse, type Label } from "../core/label.ts";
import { privacyOf } from "../core/learned.ts";
import type { Records } from "./backend.ts";
import { makeChats, textRead } from "./chats.ts";
import { digestOf, newId } from "./ids.ts";
import type { Context, ContextKey, Contexts, Powers } from "./types.ts";

const MAX_REASONS = 20;

/** The key of the method that raises a context. Only monitor/release/learn.ts imports it. */
export const RAISE = Symbol("raise");

let last: { key: ContextKey; id: string } | undefined;

const isSameContext = (a: ContextKey, b: ContextKey): boolean =>
  a.config === b.config && a.client === b.client && a.conversation === b.conversation;

/** Nearly every call asks for the id that the call before it did. */
export function idOf(key: ContextKey): string {
  if (!last || !isSameContext(last.key, key)) {
    last = { key, id: `x_${digestOf([key.config, key.client, key.conversation ?? null]).slice(0, 32)}` };
  }
  return last.id;
}

const holds = (context: Context, label: Label, text: Label): boolean =>
  flowsTo(label, context.label) && flowsTo(text, textRead(context));

/** It also names the label's sources. */
const covers = (context: Context, label: Label, text: Label): boolean =>
  (!isUntrusted(label) || sourcesAfter(context.label, label).length === context.label.sources.length) &&
  holds(context, label, text);

const fresh = (key: ContextKey, epoch: string): Context =>
  extended(key, { id: idOf(key), label: TRUSTED, epoch, reasons: [] });

/**
 * A context names only the calls that gave it its integrity. A date that was shown from one mail is not why a context is
 * untrusted, and sixteen such calls would leave no room for the mail that was read.
 */
function sourcesAfter(old: Label, read: Label): readonly string[] {
  if (old.integrity === read.integrity) return join(old, read).sources;
  return (worse(old.integrity, read.integrity) === read.integrity ? read : old).sources;
}

export function makeContexts(
  records: Records,
  swept: Records,
  own: Records,
  hasLostData?: () => boolean,
): Contexts & Pick<Powers, "resetContext" | "addReader"> {
  // Chats outlive a store that has lost its data, and any of them may have read anything.
  const unrecorded = (key: ContextKey) => ({ ...fresh(key, "first"), ...(hasLostData?.() && { label: UNKNOWN }) });
  const read = async (key: ContextKey) => (await records.get<Context>(idOf(key))) ?? unrecorded(key);
  const edit = (key: ContextKey, change: (old: Context) => Context, isSynced = true) =>
    records.update<Context>(idOf(key), (old = unrecorded(key)) => change(old), isSynced);
  const { chats, chatsOf, joinOfAll } = makeChats({ records, swept, own, read, edit, idOf });

  async function raise(found: Context, label: Label, text: Label, reveal?: string, isSynced = true): Promise<void> {
    // Only a change is synced, so most calls write nothing.
    if (covers(found, label, text)) return;
    await edit(
      found,
      (old) => {
        const joined = { ...join(old.label, label), sources: sourcesAfter(old.label, label) };
        const isWorse = !flowsTo(label, withoutDoubts(old.label));
        const isNews = joined.integrity !== old.label.integrity || (isWorse && old.reasons.length < MAX_REASONS);
        return {
          ...old,
          label: joined,
          text: join(textRead(old), text),
          reasons: isNews ? [...old.reasons, { at: Date.now(), label, reveal }] : old.reasons,
        };
      },
      isSynced,
    );
  }

  return {
    chats,
    async get(key) {
      const found = await read(key);
      return found.hasChats ? { ...found, ...(await joinOfAll(key)) } : found;
    },
    async [RAISE](key, { byAgent: _whoWroteIt, steered: _howItWasPicked, ...label }, reveal, text = privacyOf(label)) {
      if (flowsTo(label, TRUSTED)) return;
      const found = await read(key);
      await raise(found, label, text, reveal);
      // INVARIANT: a call that names no chat may be from any of them.
      // They may be thousands, so none is written only to name one more source.
      const behind = (found.hasChats ? await chatsOf(key) : []).filter((chat) => !holds(chat, label, text));
      for (const chat of behind) await raise(chat, label, text, reveal, chat === behind.at(-1));
    },
    async addReader(key, reader) {
      await edit(key, (old) => ({
        ...old,
        label: withReaders(old.label, [reader]),
        text: withReaders(textRead(old), [reader]),
      }));
    },
    async resetContext(key, by = "program") {
      await edit(key, ({ chat, hasChats }) => ({
        ...fresh(key, newId("e")),
        reset: { at: Date.now(), by },
        chat,
        hasChats,
      }));
    },
    list: async () => (await records.list<Context>("")).map(({ value }) => value),
  };
}
