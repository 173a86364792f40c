import { handOver, spentByClient } from "../monitor/questions/handover.ts";
import { waitingQuestions, withdraw } from "../monitor/questions/inbox.ts";
import { digestOf } from "../store/ids.ts";
import type { Approval, Person } from "../store/types.ts";
import { changedAt } from "./files.ts";
import { leaveOwed, type Owed } from "./marks.ts";
import type { ToolEvent } from "./protocol.ts";

// Each hook is a process of its own. These two short lists are all that one leaves for the next.
const STARTED = "hooks/started";
const CREATED = "hooks/created";
const MAX_ENTRIES = 200;
/** A file's time comes from a coarser clock. */
const CLOCK_SLACK_MS = 10;
/** A call that was declined may get no later event. */
const OWED_MS = 3_600_000;
const LAUNCH_MS = 10 * 60_000;
const STARTS_CLAUDE = /(^|[\s/"'`;&|(])claude(?=$|[\s"'`;&|)])/;

/** A call between its two hooks. */
export interface Started {
  readonly id: string;
  readonly at: number;
  /** Files outside the trusted folders in which there will be nothing but what the chat has written. */
  readonly creates: readonly string[];
  readonly approval?: (Pick<Approval, "id"> & Partial<Pick<Approval, "context">>) | undefined;
  /** The marks that it leaves if it runs. */
  readonly owed?: Owed | undefined;
  /** Its chat, if it is a command that names Claude Code. */
  readonly launches?: string;
  /** Trusted control wrote all of the call. */
  readonly isOwnCall?: boolean;
  /** No file but its named targets needs a mark for it. */
  readonly namesAll?: boolean;
}

interface Start extends Pick<Started, "owed" | "isOwnCall" | "namesAll"> {
  /** The files outside the trusted folders that the call writes. */
  readonly strays: readonly string[];
  readonly approval: Approval | undefined;
  readonly chat: string | undefined;
  /** The later hook has marks to leave. */
  readonly isNeeded: boolean;
}

const startedCalls = async ({ records }: Person) => (await records.get<Started[]>(STARTED)) ?? [];

/** The chats that may be starting another just now, even with an emptied environment. */
export const launchingChats = async (person: Person): Promise<string[]> =>
  (await startedCalls(person)).flatMap(({ launches, at }) => (launches && Date.now() - at < LAUNCH_MS ? launches : []));

/** For a write that was allowed, and whose later hook has failed. */
export async function leaveOwedMarks(person: Person): Promise<void> {
  for (const { owed, at } of await startedCalls(person))
    if (owed && Date.now() - at < OWED_MS) await leaveOwed(person, at, owed, false);
}

/** These calls are over, whether or not they ran. */
export async function closeCalls(person: Person, isOver: (id: string) => boolean): Promise<void> {
  const isOpen = (it: Started) => isOver(it.id) && (it.owed ?? it.launches) !== undefined;
  if (!(await startedCalls(person)).some(isOpen)) return;
  await leaveOwedMarks(person);
  await person.records.update<Started[]>(STARTED, (old = []) =>
    old.map((it) => (isOpen(it) ? { ...it, owed: undefined, launches: undefined } : it)),
  );
}

export function makeMemory(person: Person, event: ToolEvent) {
  const { records } = person;
  const id = event.tool_use_id ?? digestOf([event.tool_name, event.tool_input]);
  const stamp = (path: string) => digestOf([path, changedAt(path) ?? null]);
  const add = <T>(key: string, entries: readonly T[]) =>
    records.update<T[]>(key, (old = []) => [...old, ...entries].slice(-MAX_ENTRIES));
  const started = () => startedCalls(person);
  const isCreated = async (path: string) => (await records.get<string[]>(CREATED))?.includes(stamp(path)) ?? false;

  return {
    /** Whether the chat made a file, such as a log in the temporary folder, and nothing else has changed it. */
    isCreated,

    async start({ strays, approval, owed, chat, isNeeded, ...facts }: Start): Promise<void> {
      const { command } = event.tool_input;
      const launches = typeof command === "string" && STARTS_CLAUDE.test(command) ? chat : undefined;
      if (!isNeeded && !launches && strays.length === 0) return;
      // No hook hears of a call that the person declined, so its question goes when the next one comes.
      const asked = (await started()).map((it) => it.approval?.id);
      for (const waiting of approval ? await waitingQuestions(person) : []) {
        if (asked.includes(waiting.id) && waiting.id !== approval?.id) await withdraw(person, waiting);
      }
      if (approval) await handOver(person, approval);
      const creates: string[] = [];
      for (const path of strays) if (changedAt(path) === undefined || (await isCreated(path))) creates.push(path);
      const question = approval && { id: approval.id, context: approval.context };
      await add<Started>(STARTED, [
        { id, at: Date.now() - CLOCK_SLACK_MS, creates, approval: question, owed, launches, ...facts },
      ]);
    },

    async finish(hasRun: boolean): Promise<Started | undefined> {
      const call = (await started()).findLast((it) => it.id === id);
      if (!call) return undefined;
      if (call.owed) await leaveOwed(person, call.at, call.owed, hasRun);
      await records.update<Started[]>(STARTED, (old = []) => old.filter((it) => it.id !== id));
      if (call.approval?.context) await spentByClient(person, { ...call.approval, context: call.approval.context });
      if (call.creates.length > 0) await add(CREATED, call.creates.map(stamp));
      return call;
    },
  };
}
