// Several calls as one question. Each call keeps a question of its own, which alone decides whether it runs. A batch only
// shows and answers them together.
import { isUntrusted } from "../../core/label.ts";
import { newId } from "../../store/ids.ts";
import type { Approval, Choice, ContextKey, Person } from "../../store/types.ts";
import { chatStatesOf, type StoredChat, type StoredQuestion } from "../../store/chat-states.ts";

export const MAX_BATCH = 50;

/** What the person is shown for the questions of one batch. */
function batchOf(id: string, first: Approval, members: readonly StoredQuestion[]): Approval {
  const calls = members
    .map(({ approval, batch }) => ({ ...approval, number: batch?.number ?? 0 }))
    .toSorted((a, b) => a.number - b.number);
  const findings = new Map(calls.flatMap((it) => it.findings).map((it) => [`${it.rule}:${it.argument}`, it]));
  // A standing rule has the terms of one payment.
  const isShared = (choice: Choice) => choice !== "standing_rule" && calls.every((it) => it.choices.includes(choice));
  const choices = first.choices.filter(isShared);
  return { ...first, ...calls[0], number: undefined, id, findings: [...findings.values()], choices, calls };
}

/** One entry for each batch, and one for each question outside any. */
export function folded(questions: readonly StoredQuestion[]): Approval[] {
  const groups = new Map<string, [StoredQuestion, ...StoredQuestion[]]>();
  for (const question of questions) {
    const id = question.batch?.id ?? question.approval.id;
    groups.set(id, [...(groups.get(id) ?? []), question] as [StoredQuestion, ...StoredQuestion[]]);
  }
  return [...groups].map(([id, all]) => (all[0].batch ? batchOf(id, all[0].approval, all) : all[0].approval));
}

const isOpenBatch = ({ state, batch }: StoredQuestion): boolean => state === "waiting" && batch !== undefined;

/** A hijacked planner could hide one call among hundreds, so it gets one batch at a time. */
export async function hasRoomForBatch(person: Person, context: ContextKey, questions: readonly StoredQuestion[]) {
  return !questions.some(isOpenBatch) || !isUntrusted((await person.contexts.get(context)).label);
}

/**
 * Makes a batch of those of the questions that wait outside one, if there are several. `fresh` adds the questions to
 * store in the same step, so that none of them is seen alone. INVARIANT: no call joins a batch later.
 */
export async function seal(
  person: Person,
  context: ContextKey,
  numbers: ReadonlyMap<string, number>,
  fresh: (stored: StoredChat) => StoredChat = (stored) => stored,
): Promise<void> {
  const id = newId("a");
  const isTainted = isUntrusted((await person.contexts.get(context)).label);
  await chatStatesOf(person).change(context, (stored) => {
    const chat = fresh(stored);
    const all = chat.questions;
    const members = all.filter((it) => it.state === "waiting" && !it.batch && numbers.has(it.approval.id));
    if (members.length < 2 || members.length > MAX_BATCH) return [chat, undefined];
    if (isTainted && all.some(isOpenBatch)) return [chat, undefined];
    const joined = (it: StoredQuestion): StoredQuestion => ({
      ...it,
      batch: { id, number: numbers.get(it.approval.id) ?? 0 },
    });
    return [{ ...chat, questions: all.map((it) => (members.includes(it) ? joined(it) : it)) }, undefined];
  });
}
