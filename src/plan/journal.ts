// What a run has done so far. A plan is deterministic, so running it again on these results resumes it.
import { Refusal } from "../core/refusal.ts";
import { plainArgs, type Args } from "../core/value.ts";
import { words, type Words } from "../core/for-planner.ts";
import { fromRequest } from "../core/known-words.ts";
import type { Turn } from "../monitor/types.ts";
import { within } from "../store/backend.ts";
import { digestOf, newId } from "../store/ids.ts";
import type { Called } from "./runtime/machine.ts";
import { identityOf } from "./syntax/identity.ts";

/** An approval lasts an hour, and its answer another. After that, what the run read is too old to act on. */
const RESUME_MS = 2 * 3_600_000;
const KEEP_MS = 7 * 24 * 3_600_000;

export interface Entry {
  readonly tool: string;
  /** Of the arguments. */
  readonly digest: string;
  /** It changes something or tells someone, so it must not be made twice. */
  readonly isEffect: boolean;
  /** The vault id of the result. An effect without one was sent, and may or may not have happened. */
  result?: string;
  /** The vault id of the files that came with it. */
  attachments?: string;
  error?: string;
}

interface Saved {
  /** Changes with every write, so that two processes cannot both go on from one place. */
  readonly revision: string;
  readonly at: number;
  readonly startedAt: number;
  readonly entries: readonly Entry[];
}

const cannotResume = (code: "PLAN_EXPIRED" | "PLAN_INTERRUPTED", message: Words) =>
  new Refusal(code, message, "Check what was done, and write a new plan for what is left.");

/** The epoch is left out: "this is a new chat" answers a plan's question, and the plan has to go on from there. */
const runKey = (turn: Turn, code: string): string => digestOf([turn.context, code]);

const journalsOf = (turn: Turn) => within(turn.person.records, "plan/");
const isTooOld = ({ at }: Saved): boolean => Date.now() - at > RESUME_MS;
/** A run that is too old to go on still has to say which effects it had. */
const isUnfinished = (found: Saved | undefined): found is Saved =>
  found !== undefined && (!isTooOld(found) || found.entries.some(({ isEffect }) => isEffect));

/** Names a run by its program, however that is typed. Throws a `Refusal` for code that does not parse. */
export async function journalKey(turn: Turn, code: string): Promise<string> {
  const ofProgram = runKey(turn, identityOf(code));
  // Format 1 named a run by a digest of its exact text, which no migration can undo. Losing it would repeat its effects.
  const ofText = [code, code.trim(), `${code.trim()}\n`].map((text) => runKey(turn, text));
  for (const key of new Set([ofProgram, ...ofText]))
    if (isUnfinished(await journalsOf(turn).get<Saved>(key))) return key;
  return ofProgram;
}

/** Reads can be made again, so they are written down only when an effect or a question follows them. */
export async function openJournal(turn: Turn, key: string) {
  const { vault } = turn.person;
  const records = journalsOf(turn);
  const found = await records.get<Saved>(key);
  const isStale = found !== undefined && isTooOld(found);
  const entries = isUnfinished(found) ? found.entries.map((entry) => ({ ...entry })) : [];
  const startedAt = isUnfinished(found) ? found.startedAt : Date.now();
  const unsaved = new Map<Entry, Called>();
  let revision = found?.revision;
  let isInDoubt = false;

  const entryFor = (tool: string, args: Args, isEffect: boolean): Entry => ({
    tool,
    digest: digestOf(plainArgs(args)).slice(0, 24),
    isEffect,
  });

  async function sweep(): Promise<void> {
    const isOld = (saved?: Saved) => saved !== undefined && Date.now() - saved.at > KEEP_MS;
    for (const { key: other, value } of await records.list<Saved>("")) {
      if (isOld(value)) await records.update<Saved>(other, (old) => (isOld(old) ? undefined : old));
    }
  }

  async function save(added: readonly Entry[] = []): Promise<void> {
    if (revision === undefined) await sweep();
    for (const [entry, { data, attachments, error }] of unsaved) {
      if (attachments) entry.attachments = await vault.put(attachments);
      Object.assign(entry, { result: await vault.put(data) }, error !== undefined && { error });
      unsaved.delete(entry);
    }
    const next = { revision: newId("r"), at: Date.now(), startedAt, entries: [...entries, ...added] };
    const now = await records.update<Saved>(key, (old) => (old?.revision === revision ? next : old));
    if (now?.revision !== next.revision) {
      throw new Refusal("PLAN_RUNNING", "Another process is running the same plan.", "Do not send it again.");
    }
    revision = next.revision;
    entries.push(...added);
  }

  return {
    save,
    startedAt,
    /** The last results so far, each with its call's number. */
    async results(count: number) {
      const all = entries.map((entry, index) => ({ entry, number: index + 1 })).slice(-count);
      const loaded = all.map(async ({ entry, number }) => {
        const data = unsaved.get(entry)?.data ?? (entry.result ? await vault.get(entry.result) : undefined);
        return data ? [{ number, tool: entry.tool, data }] : [];
      });
      return (await Promise.all(loaded)).flat();
    },
    /** Each call so far, and whether its outcome is known. */
    calls: () => entries.map((entry) => ({ tool: entry.tool, isKnown: !!entry.result || unsaved.has(entry) })),

    /** The result of a call that an earlier attempt made. */
    async replay(index: number, tool: string, args: Args): Promise<Called | undefined> {
      const entry = entries[index];
      if (!entry) return undefined;
      if (isStale) throw cannotResume("PLAN_EXPIRED", words`It was left unfinished over two hours ago.`);
      if (entry.result === undefined) {
        isInDoubt = true;
        throw cannotResume(
          "PLAN_INTERRUPTED",
          words`An earlier run sent ${fromRequest(entry.tool)} and has had no answer.`,
        );
      }
      const isSame = entry.tool === tool && entry.digest === entryFor(tool, args, false).digest;
      const data = isSame ? await vault.get(entry.result) : undefined;
      if (!data) throw cannotResume("PLAN_EXPIRED", words`The values that it had read are gone or have changed.`);
      const attachments = entry.attachments === undefined ? undefined : await vault.get(entry.attachments);
      return { data, attachments, error: entry.error };
    },

    /** INVARIANT: this is on disk before the effect is sent. */
    beforeEffect: (tool: string, args: Args) => save([entryFor(tool, args, true)]),

    async after(index: number, tool: string, args: Args, called: Called): Promise<void> {
      const entry = (entries[index] ??= entryFor(tool, args, false));
      unsaved.set(entry, called);
      if (entry.isEffect) await save();
    },

    /** The planner is about to learn how the run ended, so the same code will mean a new run. */
    async close(): Promise<void> {
      // A call in doubt may be another process's, and still on its way.
      if (revision === undefined || isInDoubt) return;
      await records.update<Saved>(key, (old) => (old?.revision === revision ? undefined : old));
    },
  };
}

export type Journal = Awaited<ReturnType<typeof openJournal>>;
