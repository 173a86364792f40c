// Reads and changes the questions in the chats' states.
import { moved } from "../../core/question-life.ts";
import { chatStatesOf, type StoredQuestion } from "../../store/chat-states.ts";
import type { Approval, ContextKey, Person } from "../../store/types.ts";

type Questions = readonly StoredQuestion[];

/** One atomic step. `edit` may run more than once. It gives the questions to keep, and what to return. */
export const change = <T>(person: Person, context: ContextKey, edit: (all: Questions) => readonly [Questions, T]) =>
  chatStatesOf(person).change(context, (chat) => {
    const [questions, result] = edit(chat.questions);
    return [{ ...chat, questions }, result];
  });

export const questionsIn = async (person: Person, context: ContextKey): Promise<Questions> =>
  (await chatStatesOf(person).get(context)).questions;

/** Oldest first. */
export const allQuestions = async (person: Person): Promise<Questions> =>
  (await chatStatesOf(person).questions()).toSorted((a, b) => a.approval.createdAt - b.approval.createdAt);

export type Ref = Pick<Approval, "id" | "context">;

/** Replaces one question, and says whether it did. `edit` declines with undefined. */
export const amend = (person: Person, { id, context }: Ref, edit: (it: StoredQuestion) => StoredQuestion | undefined) =>
  change(person, context, (all) => {
    const old = all.find(({ approval }) => approval.id === id);
    const made = old && edit(old);
    return made ? [all.map((it) => (it === old ? made : it)), true] : [all, false];
  });

export type Move = Pick<StoredQuestion, "state" | "makesReader" | "isVouched" | "note">;

/** Moves several questions in one step. `to` gives the move of each that it wants. Returns the ids of those that moved. */
export async function moveAll(
  person: Person,
  context: ContextKey,
  to: (it: StoredQuestion, all: Questions) => Move | undefined,
) {
  const { epoch } = await person.contexts.get(context);
  return change(person, context, (all) => {
    const made = all.map((it) => {
      const move = to(it, all);
      return (move && moved({ ...it, ...move, state: it.state }, move.state, epoch, Date.now())) ?? it;
    });
    return [made, made.filter((it) => !all.includes(it)).map(({ approval }) => approval.id)];
  });
}
