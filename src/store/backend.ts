import { Refusal } from "../core/refusal.ts";
import { words } from "../core/for-planner.ts";
import { fromSetup } from "../core/known-words.ts";
import { oncePerList } from "./once-per-list.ts";

export type Listed<T> = readonly { readonly key: string; readonly value: T }[];

/** Small records of JSON. Every write is atomic across processes, and on disk before it returns. */
export interface Records {
  get<T>(key: string): Promise<T | undefined>;
  /**
   * Replaces a record with what `change` returns: undefined deletes it, and the old value itself writes nothing.
   * `change` may run more than once, so it has no effects beyond noting what it saw. Returns the new value.
   * Where `isSynced` is false, a power cut may undo the write until a later one has been synced.
   */
  update<T>(key: string, change: (old: T | undefined) => T | undefined, isSynced?: boolean): Promise<T | undefined>;
  /** In key order. */
  list<T>(prefix: string): Promise<Listed<T>>;
}

/** Large values as text, committed before `set` returns but not synced. A name starts with its owner and a colon. */
export interface Values {
  get(name: string): Promise<string | undefined>;
  /** With a stamp that changes when the value does. The text is not read if the stamp is the `known` one. */
  read(name: string, known?: string): Promise<{ stamp: string; text?: string } | undefined>;
  set(name: string, text: string, lifeMs: number): Promise<void>;
  delete(name: string): Promise<boolean>;
  /** Destroys an owner's keys, deletes their values, and counts those. */
  clear(owner: string): Promise<number>;
  /** Destroys the keys of values that have expired. */
  expire(): Promise<void>;
}

/** Where all state lives. */
export interface Backend {
  readonly values: Values;
  readonly records: Records;
  /**
   * Where deleted records leave copies: puts the records under a new key and destroys the old one, if that is older
   * than `ageMs`.
   */
  readonly renewKey?: (ageMs: number) => void;
  /** As of the latest read of a record: the store was emptied while in use, so a missing record proves nothing. */
  readonly hasLostData?: () => boolean;
  /** Where replicas share the store: adds to a counter that starts again `windowMs` after its first use. */
  readonly count?: (key: string, amount: number, windowMs: number) => Promise<{ total: number; leftMs: number }>;
  /** About its settings, for the operator's log. */
  readonly warning?: string | undefined;
  close(): Promise<void>;
}

/** The same records, as seen from below `prefix`. */
export function within(records: Records, prefix: string): Records {
  const below = oncePerList((all: Listed<unknown>) =>
    all.map(({ key, value }) => ({ key: key.slice(prefix.length), value })),
  );
  return {
    get: (key) => records.get(prefix + key),
    update: (key, change, isSynced) => records.update(prefix + key, change, isSynced),
    list: async <T>(start: string) => below(await records.list<T>(prefix + start)) as Listed<T>,
  };
}

const FULL = "The disk or Redis that holds the proxy's store is full.";

export const isFull = (cause: unknown): boolean =>
  cause instanceof Error &&
  (cause.message === FULL ||
    /ENOSPC|EDQUOT|EFBIG|No space left|quota exceeded|File too large|^OOM /i.test(cause.message));

export const diskFull = (cause?: unknown): Refusal =>
  new Refusal(
    "STORE_FAILED",
    FULL,
    "Tell the person: `sheepfold forget` frees what stored values take. If that is not enough, they must make room. Do not repeat an action.",
    { cause },
  );

export const overQuota = (maxBytes: number): Refusal =>
  new Refusal(
    "STORE_FAILED",
    words`The value could not be kept: it is larger than limits.vaultBytes, ${fromSetup(maxBytes)} bytes.`,
    "Ask for less at a time, or tell the person. Do not repeat an action.",
  );

export const storeFailed = (cause: unknown): Refusal =>
  cause instanceof Refusal
    ? cause
    : isFull(cause)
      ? diskFull(cause)
      : new Refusal(
          "STORE_FAILED",
          "The proxy could not use its store.",
          "Tell the person: the disk may be full, or the store unreachable. Do not repeat an action.",
          { cause },
        );
