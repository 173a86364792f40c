// The stored questions. All those of a context are one record, so a call reads them at once and each change is atomic.
import { idOf } from "../../store/contexts.ts";
import { unsealPermits, type Permits } from "../../store/permits.ts";
import type { Approval, ContextKey, Person } from "../../store/types.ts";
import { moved, type Question } from "./life.ts";

type Questions = readonly Question[];

const unexpired = (questions: Questions = []): Questions => questions.filter((it) => it.expiresAt > Date.now());

/** `edit` may run more than once. It gives the questions to keep, and what to return. */
export async function change<T>(
  { permits }: Person,
  context: ContextKey,
  edit: (questions: Questions) => readonly [Questions, T],
): Promise<T> {
  let result: T | undefined;
  await unsealPermits(permits).questions.update<Questions>(idOf(context), (old = []) => {
    const [kept, made] = edit(unexpired(old));
    result = made;
    if (kept.length === 0) return undefined;
    return kept.length === old.length && kept.every((it) => old.includes(it)) ? old : kept;
  });
  return result as T;
}

type OldQuestion = Approval & { readonly answer?: "allow" | "deny" | "trust" };

const adopted = new WeakSet<Permits>();

/** Takes over the questions of an earlier release. Each is removed first, so that no answer is taken over twice. */
async function adopt(person: Person): Promise<void> {
  const { oldQuestions } = unsealPermits(person.permits);
  for (const { key } of await oldQuestions.list("")) {
    let taken: OldQuestion | undefined;
    await oldQuestions.update<OldQuestion>(key, (old) => void (taken = old));
    if (!taken) continue;
    const { answer, ...approval } = taken;
    const { epoch } = await person.contexts.get(approval.context);
    const question: Question = {
      approval,
      expiresAt: approval.expiresAt,
      digestEpoch: epoch,
      state: answer ? "denied" : "waiting",
      ...(answer && answer !== "deny" && { state: "allowed", epoch, isVouched: answer === "trust" }),
    };
    await change(person, approval.context, (all) => [[...all, question], undefined]);
  }
  adopted.add(person.permits);
}

export async function questionsIn(person: Person, context: ContextKey): Promise<Questions> {
  if (!adopted.has(person.permits)) await adopt(person);
  return unexpired(await unsealPermits(person.permits).questions.get<Questions>(idOf(context)));
}

/** Oldest first. What has expired is deleted on the way. */
export async function allQuestions(person: Person): Promise<Questions> {
  if (!adopted.has(person.permits)) await adopt(person);
  const stored = (await unsealPermits(person.permits).questions.list<Questions>("")).map(({ value }) => value);
  for (const questions of stored) {
    const expired = questions.find((it) => it.expiresAt <= Date.now());
    if (expired) await change(person, expired.approval.context, (all) => [all, undefined]);
  }
  return unexpired(stored.flat()).toSorted((a, b) => a.approval.createdAt - b.approval.createdAt);
}

export type Ref = Pick<Approval, "id" | "context">;

/** Replaces one question, and says whether it did. `edit` declines with undefined. */
export const amend = (person: Person, { id, context }: Ref, edit: (it: Question) => Question | undefined) =>
  change(person, context, (all) => {
    const old = all.find(({ approval }) => approval.id === id);
    const made = old && edit(old);
    return made ? [all.map((it) => (it === old ? made : it)), true] : [all, false];
  });

export type Move = Pick<Question, "state" | "isVouched" | "note">;

/** Moves several questions in one step. `to` gives the move of each that it wants. Returns the ids of those that moved. */
export async function moveAll(
  person: Person,
  context: ContextKey,
  to: (it: Question, all: Questions) => Move | undefined,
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
