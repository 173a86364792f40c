// A question about a client's built-in tool. The client puts it to the person, and runs the call by itself on a yes.
import type { Person } from "../../store/types.ts";
import { amend, change, type Ref } from "./question-store.ts";

/** It stays in the console, for a grant. No call waits on it there, so a reset ends it. */
export async function handOver(person: Person, question: Ref): Promise<void> {
  const { epoch } = await person.contexts.get(question.context);
  await amend(person, question, (it) => (it.state === "waiting" ? { ...it, epoch } : undefined));
}

/** The client has run the call, so an answer that was given in the console as well must not cover a second. */
export const spentByClient = (person: Person, { id, context }: Ref): Promise<void> =>
  change(person, context, (all) => [all.filter((it) => it.approval.id !== id || it.state === "denied"), undefined]);
