// Each chat's questions, allowances and endorsements, as one record. Only monitor/ may open them: test/doors/ checks that.
import { EMPTY_CHAT, type ChatState } from "../core/chat-state.ts";
import type { QuestionState } from "../core/question-life.ts";
import type { Records } from "./backend.ts";
import { idOf } from "./contexts.ts";
import type { Approval, ContextKey } from "./types.ts";

export interface StoredQuestion extends QuestionState {
  /** What the person is shown. INVARIANT: it never changes. */
  readonly approval: Approval;
  /** The answer to a reveal endorsed its value. */
  readonly isVouched?: boolean;
  /** The person's own words to the planner, with a denial. */
  readonly note?: string | undefined;
  /** The batch that it is shown in, and its number there. */
  readonly batch?: { readonly id: string; readonly number: number };
  /** One of the requests that waited for it has gone on with the answer. */
  readonly isClaimed?: boolean;
}

export type StoredChat = ChatState<StoredQuestion>;

/** The record under a context's id. */
export type ChatRecord = StoredChat & { readonly context: ContextKey };

/** Without what has expired or is used up. Spent visits stay, or the chat would get new ones. */
function pruned({ questions, allowances, endorsements }: StoredChat): StoredChat {
  const now = Date.now();
  return {
    questions: questions.filter(({ expiresAt }) => expiresAt > now),
    allowances: allowances.filter(({ until, uses, kind }) => until > now && (uses !== 0 || kind === "visits")),
    endorsements: endorsements.filter(({ until }) => until > now),
  };
}

const entriesOf = (chat: StoredChat): object[] => [...chat.questions, ...chat.allowances, ...chat.endorsements];

function isSame(a: StoredChat, b: StoredChat): boolean {
  const [left, right] = [entriesOf(a), entriesOf(b)];
  return left.length === right.length && left.every((it, at) => it === right[at]);
}

function makeChatStates(records: Records) {
  /** One atomic step. `edit` may run more than once. It gives the state to keep, and what to return. */
  async function change<T>(key: ContextKey, edit: (chat: StoredChat) => readonly [StoredChat, T]): Promise<T> {
    const context = { config: key.config, client: key.client, conversation: key.conversation };
    let result: T | undefined;
    await records.update<ChatRecord>(idOf(key), (old) => {
      const [edited, made] = edit(pruned(old ?? EMPTY_CHAT));
      const kept = pruned(edited);
      result = made;
      if (entriesOf(kept).length === 0) return undefined;
      return old && isSame(old, kept) ? old : { ...kept, context };
    });
    return result as T;
  }

  return {
    change,
    get: async (key: ContextKey): Promise<StoredChat> =>
      pruned((await records.get<ChatRecord>(idOf(key))) ?? EMPTY_CHAT),

    /** What has expired is deleted on the way. */
    async list(): Promise<ChatRecord[]> {
      const all: ChatRecord[] = [];
      for (const { value } of await records.list<ChatRecord>("")) {
        const live = pruned(value);
        if (!isSame(value, live)) await change(value.context, (chat) => [chat, undefined]);
        all.push({ ...live, context: value.context });
      }
      return all;
    },
  };
}

const KEY = Symbol("chat states");

export interface SealedChatStates {
  readonly [KEY]: ReturnType<typeof makeChatStates>;
}

export const sealChatStates = (records: Records): SealedChatStates => ({ [KEY]: makeChatStates(records) });

export const chatStatesOf = ({ chatStates }: { readonly chatStates: SealedChatStates }) => chatStates[KEY];
