// A question's life, as pure functions:
//
//   waiting ─► allowed ───► (spent by its call)
//      ├─────► reopened ──► (spent: the gate judges its call again)
//      ├─────► denied ────► refused, once its caller has been told
//      └─────► withdrawn, which an allowed or reopened question can be too
//
// Each state expires after an hour.
import type { Approval } from "../../store/types.ts";

export const LIFE_MS = 3_600_000;

export type State = "waiting" | "allowed" | "reopened" | "denied" | "refused" | "withdrawn";

export interface Question {
  /** What the person is shown. INVARIANT: it never changes. */
  readonly approval: Approval;
  /** Its place in a plan. An answer for one step does not cover another. */
  readonly step?: string | undefined;
  readonly state: State;
  readonly isVouched?: boolean;
  /** The person's own words to the planner, with a denial. */
  readonly note?: string | undefined;
  /** The batch that it is shown in, and its number there. */
  readonly batch?: { readonly id: string; readonly number: number };
  /** One of the requests that waited for it has gone on with the answer. */
  readonly isClaimed?: boolean;
  readonly expiresAt: number;
  /** The context's epoch, where the question lapses with the next reset. */
  readonly epoch?: string | undefined;
  /** The epoch, if it was untrusted by then and the call was no committed step. Any commitment of that epoch is older. */
  readonly askedAfterCommitments?: string | undefined;
  /** For a question of an earlier release, whose digest covers this epoch and its step. */
  readonly digestEpoch?: string;
}

const MOVES: Record<State, readonly State[]> = {
  waiting: ["allowed", "reopened", "denied", "withdrawn"],
  allowed: ["withdrawn"],
  reopened: ["withdrawn"],
  denied: ["refused"],
  refused: [],
  withdrawn: [],
};

/** Undefined where there is no such move. No reset ends a denial before its caller has heard it. */
export function moved(question: Question, state: State, epoch: string, now: number): Question | undefined {
  if (!MOVES[question.state].includes(state)) return undefined;
  return { ...question, state, epoch: state === "denied" ? undefined : epoch, expiresAt: now + LIFE_MS };
}

export const hasLapsed = (question: Question, epoch: string): boolean => (question.epoch ?? epoch) !== epoch;

export const isAnswered = ({ state }: Question): boolean => ["allowed", "reopened", "denied"].includes(state);

const isClosed = ({ state }: Question): boolean => state === "refused" || state === "withdrawn";

export type Fate =
  /** No question stands in the way: the gate and the grants decide. */
  | { readonly is: "free" }
  /** `ask`: the same call has a question that is not this caller's to spend, so this one needs its own. */
  | { readonly is: "run" | "refuse" | "wait" | "ask"; readonly question: Question };

/**
 * What becomes of a call, given every question about that tool with those arguments, and what is left of them.
 * INVARIANT: the gate's verdict plays no part, so no reset, insider or grant can stand in for an answer.
 */
export function meet(
  questions: readonly Question[],
  own: Question | undefined,
  epoch: string,
  now: number,
): { fate: Fate; left: readonly Question[] } {
  const others = questions.filter((it) => it !== own);
  const stillOpen = others.filter((it) => !isClosed(it));
  if (own?.state === "waiting") return { fate: { is: "wait", question: own }, left: questions };
  if (own?.state === "allowed") return { fate: { is: "run", question: own }, left: stillOpen };
  if (own?.state === "reopened") return { fate: { is: "free" }, left: stillOpen };
  const refused = own && moved(own, "refused", epoch, now);
  if (refused) return { fate: { is: "refuse", question: refused }, left: [...others, refused] };
  const bar = questions.find(({ state }) => state !== "allowed" && state !== "reopened");
  return { fate: bar ? { is: "ask", question: bar } : { is: "free" }, left: questions };
}

/** Whether a question can still decide a call. A call has at most one such question at each step. */
export const isOpen = (question: Question): boolean => !isClosed(question);
