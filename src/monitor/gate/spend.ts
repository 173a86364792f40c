// Commits what a decision spends.
import { isRecent, roomUnder, type Paid, type Payment } from "../../core/allowances/from-config.ts";
import { afterSpending, type Spends } from "../../core/chat-state.ts";
import { isOpen } from "../../core/question-life.ts";
import type { Config } from "../../policy/schema.ts";
import { chatStatesOf, type StoredChat, type StoredQuestion } from "../../store/chat-states.ts";
import { newId } from "../../store/ids.ts";
import { paidKey, type Loaded } from "./snapshot.ts";

/** The chat with a new question. It stands in its call's way as the closed ones did, so those go. */
export function withQuestion(chat: StoredChat, spends: Spends, fresh: StoredQuestion): StoredChat | undefined {
  const { digest = fresh.approval.digest, seen = [], left = [] } = spends.questions ?? {};
  const after = afterSpending(chat, { questions: { digest, seen, left: left.filter(isOpen) } });
  return after && { ...after, questions: [...after.questions, fresh] };
}

/** One atomic step. False if the chat has changed so that `next` no longer applies. */
export function changeChat({ scope: { turn } }: Loaded, next: (chat: StoredChat) => StoredChat | undefined) {
  return chatStatesOf(turn.person).change(turn.context, (chat) => {
    const after = next(chat);
    return [after ?? chat, after !== undefined];
  });
}

/** All chats share a standing rule's total, so it has its own record. Gives the way to take the payment back. */
async function countPayment(config: Config, { scope, call, snapshot }: Loaded, payment: Payment) {
  const { records } = scope.turn.person;
  const [key, own] = [paidKey(config, call.name), { ...payment, id: newId("c"), at: Date.now() }];
  const rules = snapshot.standingRules.filter((it) => it.payees.includes(own.payee) && it.currency === own.currency);
  const after = await records.update<(Paid & { id: string })[]>(key, (old = []) =>
    rules.some((rule) => own.amount <= roomUnder(rule, old, own.at))
      ? [...old.filter((it) => isRecent(it, own.at)), own]
      : old,
  );
  const takeBack = () => records.update<{ id: string }[]>(key, (old = []) => old.filter(({ id }) => id !== own.id));
  return after?.some(({ id }) => id === own.id) ? takeBack : undefined;
}

/** False if another call has spent any of it first. Nothing is then spent, and the call must be decided again. */
export async function commit(config: Config, loaded: Loaded, spends: Spends): Promise<boolean> {
  const { payment, questions, uses = [] } = spends;
  const takeBack = payment && (await countPayment(config, loaded, payment));
  if (payment && !takeBack) return false;
  if ((!questions && uses.length === 0) || (await changeChat(loaded, (chat) => afterSpending(chat, spends))))
    return true;
  await takeBack?.();
  return false;
}
