// A question about a client's built-in tool. The client puts it to the person, and runs the call by itself on a yes.
import type { Allowance } from "../../core/allowances/allowance.ts";
import { holds } from "../../core/chat-state.ts";
import { chatStatesOf } from "../../store/chat-states.ts";
import type { ContextKey, Person } from "../../store/types.ts";
import { unsafeAddToChat } from "./allowances.ts";
import { amend, change, type Ref } from "./question-store.ts";

/** It stays in the console, for a grant. No call waits on it there, so a reset ends it. */
export async function handOver(person: Person, question: Ref): Promise<void> {
  const { epoch } = await person.contexts.get(question.context);
  await amend(person, question, (it) => (it.state === "waiting" ? { ...it, epoch } : undefined));
}

/** The client has run the call, so an answer that was given in the console as well must not cover a second. */
export const spentByClient = (person: Person, { id, context }: Ref): Promise<void> =>
  change(person, context, (all) => [all.filter((it) => it.approval.id !== id || it.state === "denied"), undefined]);

export async function hasDraft(person: Person, key: ContextKey, project: string): Promise<boolean> {
  const [{ allowances }, { epoch }] = await Promise.all([chatStatesOf(person).get(key), person.contexts.get(key)]);
  return allowances.some((it) => it.place?.project === project && holds(it, { epoch, now: Date.now() }));
}

/** The person said yes, in the client's own prompt, to a question that offered this allowance. */
export const allowedInClient = (person: Person, key: ContextKey, allowance: Allowance): Promise<void> =>
  unsafeAddToChat(person, key, { allowances: [allowance] });

/** The commands that were allowed with a diff ask again after an edit. */
export async function endCommandsOfDraft(person: Person, key: ContextKey): Promise<void> {
  const isCommand = ({ kind, tool }: Allowance) => kind === "draft" && tool !== undefined;
  if (!(await chatStatesOf(person).get(key)).allowances.some(isCommand)) return;
  await chatStatesOf(person).change(key, (chat) => [
    { ...chat, allowances: chat.allowances.filter((it) => !isCommand(it)) },
    undefined,
  ]);
}
