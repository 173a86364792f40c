import { asRefusal } from "../core/refusal.ts";
import type { Labelled } from "../core/value.ts";
import type { Progress } from "../monitor/upstream-types.ts";
import { failure } from "./failures.ts";

/** The least time between two reports of progress. */
const PROGRESS_MS = 250;

/** One sub-agent's end. After a failure, `answer` is a null that is labelled with what it had read. */
export interface Attempt {
  readonly answer: Labelled;
  readonly error?: unknown;
}

interface Options {
  readonly atOnce: number;
  readonly signal?: AbortSignal;
  readonly progress?: (progress: Progress) => void;
}

/** What no item can cause, and what would therefore fail every other item in turn. */
const SET_UP_FAULTS = ["MODEL_UNAVAILABLE", "MODEL_NOT_DOWNLOADED", "MODEL_QUOTA"];
/** A provider that refuses or breaks on this many items, and answers none, is not asked about the rest. */
const MAX_OUTAGE = 8;
const OUTAGES = [...SET_UP_FAULTS, "MODEL_RATE_LIMITED", "MODEL_CRASHED"];

const failedWith = ({ error }: Attempt, codes: readonly string[]) =>
  error !== undefined && codes.includes(asRefusal(error).code);

/** That an item does not hold what was asked for is an answer of a kind. */
const isAnswered = (it: Attempt) => it.error === undefined || failedWith(it, ["NOT_ENOUGH_INFORMATION"]);

/** Runs every item, a few at a time, and keeps their order. Throws the first item's error if every item fails. */
export async function mapItems(
  items: readonly Labelled[],
  attempt: (item: Labelled, index: number) => Promise<Attempt>,
  { atOnce, signal, progress }: Options,
): Promise<Labelled[]> {
  const results: Attempt[] = [];
  const queue = items.entries();
  const workers = Math.min(atOnce, items.length);
  let done = 0;
  let reportedAt = -Infinity;
  let isModelUp = false;
  let fault: unknown;

  async function work(): Promise<void> {
    for (const [index, item] of queue) {
      if (signal?.aborted || fault) return;
      const result = await attempt(item, index);
      results[index] = result;
      done++;
      if (done === items.length || performance.now() - reportedAt >= PROGRESS_MS) {
        reportedAt = performance.now();
        progress?.({ progress: done, total: items.length });
      }
      isModelUp ||= !failedWith(result, OUTAGES);
      const enough = failedWith(result, SET_UP_FAULTS) ? workers : Math.max(workers, MAX_OUTAGE);
      if (!isModelUp && done >= enough) fault = result.error;
    }
  }

  await Promise.all(Array.from({ length: workers }, work));
  if (signal?.aborted) throw failure("CANCELLED");
  if (fault) throw fault;
  if (results[0] && !results.some(isAnswered)) throw results[0].error;
  return results.map(({ answer }) => answer);
}
