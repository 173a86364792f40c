// What anyone may do with questions. Nothing here lets a call through.
import type { Approval, Person } from "../../store/types.ts";
import { folded } from "./batch.ts";
import { allQuestions, moveAll, questionsIn, type Ref } from "./question-store.ts";
import { hasLapsed } from "../../core/question-life.ts";
import type { StoredQuestion } from "../../store/chat-states.ts";

export { MAX_BATCH } from "./batch.ts";

const isNamed = (id: string) => (it: StoredQuestion) => it.approval.id === id || it.batch?.id === id;

async function allWaiting(person: Person): Promise<StoredQuestion[]> {
  const waiting: StoredQuestion[] = [];
  for (const question of await allQuestions(person)) {
    const { state, epoch, approval } = question;
    if (state !== "waiting") continue;
    if (!epoch || !hasLapsed(question, (await person.contexts.get(approval.context)).epoch)) waiting.push(question);
  }
  return waiting;
}

/** Oldest first. A batch is one of them. */
export const waitingQuestions = async (person: Person): Promise<Approval[]> => folded(await allWaiting(person));

/** The id of a call in a batch finds that call alone. */
export async function findWaiting(person: Person, id: string): Promise<Approval | undefined> {
  const named = (await allWaiting(person)).filter(isNamed(id));
  return named[0]?.approval.id === id ? named[0].approval : folded(named)[0];
}

/** A question that waits, as it is put to the person: with the rest of its batch. */
export async function asShown(person: Person, { id, context }: Ref): Promise<Approval | undefined> {
  const waiting = (await questionsIn(person, context)).filter(({ state }) => state === "waiting");
  const own = waiting.find(isNamed(id));
  return own && folded(waiting.filter(isNamed(own.batch?.id ?? id)))[0];
}

export const isWaiting = async (person: Person, { id, context }: Ref): Promise<boolean> =>
  (await questionsIn(person, context)).some((it) => isNamed(id)(it) && it.state === "waiting");

/** What became of a question that no longer waits. One that is gone was spent by its call, or has expired. */
export async function endOf(
  person: Person,
  id: string,
): Promise<"allowed" | "denied" | "withdrawn" | "lapsed" | "gone"> {
  const states = new Set((await allQuestions(person)).filter(isNamed(id)).map(({ state }) => state));
  if (states.has("allowed")) return "allowed";
  if (states.has("waiting")) return "lapsed";
  return states.has("denied") || states.has("refused") ? "denied" : states.has("withdrawn") ? "withdrawn" : "gone";
}

/** The question takes no answer any more, and one that it has had is void. So too for what its request asked ahead. */
export async function withdraw(person: Person, { id, context }: Ref): Promise<boolean> {
  const gone = await moveAll(person, context, (it, all) => {
    const own = all.find(({ approval }) => approval.id === id);
    const isAhead =
      own?.step !== undefined && own.batch && it.batch?.id === own.batch.id && it.approval.run === own.approval.run;
    return isNamed(id)(it) || isAhead ? { state: "withdrawn" } : undefined;
  });
  return gone.length > 0;
}

const isStepOf = (run: string, { step }: StoredQuestion): boolean => step?.startsWith(`${run}:`) === true;

export const hasAllowedStep = async (person: Person, context: Ref["context"], run: string): Promise<boolean> =>
  (await questionsIn(person, context)).some((it) => it.state === "allowed" && isStepOf(run, it));

/** A plan has heard a denial, which stands for those of its later steps too. Run again, it asks again. */
export const noteStepsRefused = (person: Person, context: Ref["context"], run: string): Promise<unknown> =>
  moveAll(person, context, (it) =>
    it.batch && isStepOf(run, it) ? { state: it.state === "denied" ? "refused" : "withdrawn" } : undefined,
  );
