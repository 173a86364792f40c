// Format 3 keeps a chat's questions, allowances and endorsements as one record. Formats 1 and 2 had a place for each kind.
import { EMPTY_CHAT } from "../../core/chat-state.ts";
import { within, type Records } from "../backend.ts";
import type { ChatRecord } from "../chat-states.ts";
import { idOf } from "../contexts.ts";
import type { ContextKey, Vault } from "../types.ts";
import { fromAssurances, fromCommitment, fromGrant } from "./allowances.ts";
import type { OldAssurances, OldCommitment, OldGrant } from "./allowances.ts";
import { oldQuestions } from "./questions.ts";

export const OLD_PLACES = ["approval:", "question:", "grant:", "own:assured/", "own:commitment/"];

/** Each chat's record, by the id of its context. */
export async function oldChats(records: Records, vault: Vault): Promise<Map<string, ChatRecord>> {
  const chats = new Map<string, ChatRecord>();
  function add(id: string, { context, questions = [], allowances = [], endorsements = [] }: Partial<ChatRecord>): void {
    const old: ChatRecord = chats.get(id) ?? EMPTY_CHAT;
    chats.set(id, {
      context: old.context ?? context,
      questions: [...old.questions, ...questions],
      allowances: [...old.allowances, ...allowances],
      endorsements: [...old.endorsements, ...endorsements],
    });
  }

  for (const question of await oldQuestions(records, vault)) {
    const { context } = question.approval;
    add(idOf(context), { context, questions: [question] });
  }
  for (const { value: grant } of await records.list<OldGrant>("grant:")) {
    add(idOf(grant.context), { context: grant.context, allowances: await fromGrant(grant, vault) });
  }
  for (const { key: id, value } of await within(records, "own:assured/").list<OldAssurances>("")) {
    const context = chats.get(id)?.context ?? (await records.get<ContextKey>(`context:${id}`));
    add(id, fromAssurances(value, context?.conversation !== undefined));
  }
  for (const { key: id, value } of await within(records, "own:commitment/").list<OldCommitment>("")) {
    add(id, { allowances: fromCommitment(value) });
  }
  return chats;
}
