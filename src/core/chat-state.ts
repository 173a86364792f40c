// What has been asked, allowed and endorsed in one chat, and what a call uses up of that.
import type { Allowance } from "./allowances/allowance.ts";
import type { Payment } from "./allowances/from-config.ts";
import { LIFE_MS, type QuestionState } from "./question-life.ts";

/** How long something lasts that was given "for this chat". A chat that is unused for this long is swept. */
export const CHAT_MS = 45 * 24 * 3_600_000;

/** When what is given now "for this chat" ends. Where the client does not say which chat it is, that is in an hour. */
export const endOfChat = (conversation: string | undefined, now: number): number =>
  now + (conversation === undefined ? LIFE_MS : CHAT_MS);

/** A reset ends it, and so does its time. */
export interface Lasting {
  readonly epoch: string;
  readonly until: number;
}

/** The person has read one stored result (`id`), or one item of it (`id#n`), and answers for it in this chat. */
export interface Endorsement extends Lasting {
  readonly source: string;
}

/** It is stored as one record, so that all that a call spends is committed in one step. */
export interface ChatState<Q extends QuestionState = QuestionState> {
  readonly questions: readonly Q[];
  /** Committed steps stand in the order in which they must be taken. */
  readonly allowances: readonly (Allowance & Lasting)[];
  readonly endorsements: readonly Endorsement[];
}

export const EMPTY_CHAT: ChatState<never> = { questions: [], allowances: [], endorsements: [] };

export const holds = (it: Lasting, { epoch, now }: { epoch: string; now: number }): boolean =>
  it.epoch === epoch && it.until > now;

export interface Spends {
  /** The questions about this call as the decision saw them, and those that it leaves. */
  readonly questions?: {
    readonly digest: string;
    readonly seen: readonly QuestionState[];
    readonly left: readonly QuestionState[];
  };
  /** One use of each. One that is not stored yet, as a chat's visits are not at first, is stored by its first use. */
  readonly uses?: readonly { readonly allowance: Allowance & Lasting; readonly isStored: boolean }[];
  /** The reader that an allowed disclosure makes. */
  readonly adds?: (Allowance & Lasting) | undefined;
  /** Counts towards the daily total of the standing rules. */
  readonly payment?: Payment | undefined;
}

const statesOf = (questions: readonly QuestionState[]): string =>
  questions.map(({ approval, state }) => `${approval.id} ${state}`).join();

/** Undefined if the chat has changed since the decision in a way that matters. The call must then be decided again. */
export function afterSpending<Q extends QuestionState>(chat: ChatState<Q>, spends: Spends): ChatState<Q> | undefined {
  let { questions, allowances } = chat;
  if (spends.questions) {
    const { digest, seen, left } = spends.questions;
    if (statesOf(questions.filter((it) => it.approval.digest === digest)) !== statesOf(seen)) return undefined;
    questions = questions.flatMap((it) => {
      if (it.approval.digest !== digest) return [it];
      const kept = left.find(({ approval }) => approval.id === it.approval.id);
      if (!kept) return [];
      const { state, epoch, expiresAt } = kept;
      return [state === it.state ? it : { ...it, state, epoch, expiresAt }];
    });
  }
  for (const { allowance, isStored } of spends.uses ?? []) {
    const stored = allowances.find(({ id }) => id === allowance.id);
    const { uses = 0 } = stored ?? allowance;
    if ((isStored && !stored) || uses < 1) return undefined;
    const used = { ...(stored ?? allowance), uses: uses - 1 };
    allowances = stored ? allowances.map((it) => (it === stored ? used : it)) : [...allowances, used];
  }
  return { ...chat, questions, allowances: spends.adds ? [...allowances, spends.adds] : allowances };
}
