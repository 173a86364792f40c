// What forgetting and expiry take out of the records. Whatever stops a call or keeps an effect from being repeated stays.
import type { Figures } from "../core/figures.ts";
import { storeFailed, type Backend } from "./backend.ts";
import { chatStatesOf } from "./chat-states.ts";
import { FORGOTTEN } from "./recent-reads.ts";
import type { Person } from "./types.ts";

const DAY = 86_400_000;

interface Rule<T> {
  /** Of the keys in `person.records`. */
  readonly prefix: string;
  /** What is left of a record: itself if it holds nothing private, and undefined for nothing. */
  erased(record: T): T | undefined;
  /** With none, only forgetting erases it. */
  hasExpired?(record: T, lifeMs: number): boolean;
}

const rule = <T>(it: Rule<T>) => it as Rule<unknown>;
const isOlder = ({ at }: { at: number }, lifeMs: number) => Date.now() - at > lifeMs;

/** A module that keeps hidden or private text in a record needs an entry here. Most keep it in the vault. */
const RULES = [
  rule<{ unsafeOutput: string; at: number }>({
    prefix: "health/",
    erased: (it) => (it.unsafeOutput ? { ...it, unsafeOutput: "" } : it),
    hasExpired: isOlder,
  }),
  // Figures that list no numbers take any number for one of theirs.
  rule<{ figures: readonly Figures[]; at?: number }>({
    prefix: "figures/",
    erased: (it) =>
      it.figures.some(({ shown }) => shown) ? { ...it, figures: it.figures.map(({ label }) => ({ label })) } : it,
    hasExpired: ({ at }, lifeMs) => at !== undefined && isOlder({ at }, lifeMs),
  }),
  // Short arguments can be guessed from their digest. A journal without them still says which effects were sent.
  rule<{ entries: readonly { digest: string }[]; at: number }>({
    prefix: "plan/",
    erased: (it) =>
      it.entries.some(({ digest }) => digest)
        ? { ...it, entries: it.entries.map((entry) => ({ ...entry, digest: "" })) }
        : it,
    hasExpired: isOlder,
  }),
  rule<{ at: number }>({ prefix: "links/", erased: () => undefined, hasExpired: isOlder }),
  rule({ prefix: "vouched/h_", erased: () => undefined }),
  rule({ prefix: "vouched-source/", erased: () => undefined }),
  // Expiry takes a recipient's spelling, and forgetting its digest too.
  rule<{ party?: string; at: number }>({
    prefix: "recipient/",
    erased: (it) => (it.party === undefined ? it : { at: it.at }),
    hasExpired: isOlder,
  }),
  rule({ prefix: "recipient/", erased: () => undefined }),
  rule({ prefix: "face/tickets", erased: () => undefined }),
];

async function erase({ records }: Person, isDue: (rule: Rule<unknown>, record: unknown) => boolean | undefined) {
  for (const it of RULES) {
    const left = (record: unknown) => (record !== undefined && isDue(it, record) ? it.erased(record) : record);
    for (const { key, value } of await records.list(it.prefix))
      if (left(value) !== value) await records.update(key, left);
  }
}

function renewKey(backend: Backend, ageMs: number): void {
  try {
    backend.renewKey?.(ageMs);
  } catch (error) {
    throw storeFailed(error);
  }
}

/** The second half of forgetting, after the vault's. */
export async function forgetRecords(backend: Backend, person: Person): Promise<void> {
  await erase(person, () => true);
  await person.records.update(FORGOTTEN, () => Date.now());
  // Short values can be guessed from their digests. Questions stay, since a denial stops a call, and so do grants.
  await chatStatesOf(person).changeAll((chat) => {
    const allowances = chat.allowances.filter(({ kind }) => kind === "grant" || kind === "visits");
    return { ...chat, allowances, endorsements: [] };
  });
  renewKey(backend, 0);
}

export async function eraseExpired(backend: Backend, people: Iterable<Person>, handleDays: number): Promise<void> {
  const lifeMs = handleDays * DAY;
  await backend.values.expire();
  for (const person of people) {
    await erase(person, (it, record) => it.hasExpired?.(record, lifeMs));
    // Listing the chats deletes what has expired in them.
    await chatStatesOf(person).list();
  }
  renewKey(backend, Math.min(DAY, lifeMs));
}
