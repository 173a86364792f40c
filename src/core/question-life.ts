// A question's life, as pure functions:
//
//   waiting ─► allowed ───► (spent by its call)
//      ├─────► reopened ──► (spent: its call is decided again)
//      ├─────► denied ────► refused, once its caller has been told
//      └─────► withdrawn, which an allowed or reopened question can be too
//
// Each state expires after an hour.

export const LIFE_MS = 3_600_000;

export type State = "waiting" | "allowed" | "reopened" | "denied" | "refused" | "withdrawn";

/** The part of a stored question that bears on a decision. */
export interface QuestionState {
  /** `digest` binds it to one tool with exact arguments. */
  readonly approval: { readonly id: string; readonly tool: string; readonly digest: string; readonly detail?: string };
  /** Its place in a plan. */
  readonly step?: string | undefined;
  readonly state: State;
  /** The answer allowed its disclosure for the chat. One with limits of its own, such as a grant, does not. */
  readonly makesReader?: boolean;
  readonly expiresAt: number;
  /** The context's epoch, where the question lapses with the next reset. */
  readonly epoch?: string | undefined;
  /** The epoch, if the context was untrusted by then and the call was no committed step. Any commitment is then older. */
  readonly askedAfterCommitments?: string | undefined;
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
export function moved<Q extends QuestionState>(question: Q, state: State, epoch: string, now: number): Q | undefined {
  if (!MOVES[question.state].includes(state)) return undefined;
  return { ...question, state, epoch: state === "denied" ? undefined : epoch, expiresAt: now + LIFE_MS };
}

export const hasLapsed = (question: QuestionState, epoch: string): boolean => (question.epoch ?? epoch) !== epoch;

export const isAnswered = ({ state }: QuestionState): boolean => ["allowed", "reopened", "denied"].includes(state);

/** Whether a question can still decide a call. A call has at most one such question at each place in a plan. */
export const isOpen = ({ state }: QuestionState): boolean => state !== "refused" && state !== "withdrawn";

export interface Meeting {
  /** Absent where no question stands in the call's way. */
  readonly question?: { readonly id: string; readonly is: "allowed" | "denied" | "waiting" | "other" };
  /** The questions that are left about the call. */
  readonly left: readonly QuestionState[];
}

/**
 * What becomes of a call, given every question about that tool with those arguments. `own` is the one that it may spend.
 * INVARIANT: the rules play no part, so no reset, insider or allowance can stand in for an answer.
 */
export function meet(
  all: readonly QuestionState[],
  own: QuestionState | undefined,
  epoch: string,
  now: number,
): Meeting {
  const others = all.filter((it) => it !== own);
  const id = own?.approval.id ?? "";
  if (own?.state === "waiting") return { question: { id, is: "waiting" }, left: all };
  if (own?.state === "allowed") return { question: { id, is: "allowed" }, left: others.filter(isOpen) };
  if (own?.state === "reopened") return { left: others.filter(isOpen) };
  const refused = own && moved(own, "refused", epoch, now);
  if (refused) return { question: { id, is: "denied" }, left: [...others, refused] };
  const bar = all.find(({ state }) => state !== "allowed" && state !== "reopened");
  return bar ? { question: { id: bar.approval.id, is: "other" }, left: all } : { left: all };
}
