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

/** The record under a context's id. One that has a grant always names its context. */
export type ChatRecord = StoredChat & {
  readonly context?: ContextKey | undefined;
  /** It stays until then even if it is empty. A migration that stalled would otherwise write it again, as it once was. */
  readonly keptUntil?: number | undefined;
};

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

/** What to store once `old` has been edited: nothing if it is empty, and `old` itself if it is as it was. */
function recordOf(old: ChatRecord | undefined, edited: StoredChat, context = old?.context): ChatRecord | undefined {
  const kept = pruned(edited);
  const keptUntil = old?.keptUntil;
  if (entriesOf(kept).length === 0 && (keptUntil ?? 0) < Date.now()) return undefined;
  return old && isSame(old, kept) ? old : { ...kept, context, keptUntil };
}

function makeChatStates(records: Records) {
  /** One atomic step. `edit` may run more than once. It gives the state to keep, and what to return. */
  async function change<T>(key: ContextKey, edit: (chat: StoredChat) => readonly [StoredChat, T]): Promise<T> {
    const context = { config: key.config, client: key.client, conversation: key.conversation };
    let result: T | undefined;
    await records.update<ChatRecord>(idOf(key), (old) => {
      const [edited, made] = edit(pruned(old ?? EMPTY_CHAT));
      result = made;
      return recordOf(old, edited, context);
    });
    return result as T;
  }

  /** Edits every chat, and gives what is left of them. */
  async function changeAll(edit: (chat: StoredChat) => StoredChat): Promise<ChatRecord[]> {
    const edited = (old: ChatRecord | undefined) => old && recordOf(old, edit(old));
    const all: ChatRecord[] = [];
    for (const { key, value } of await records.list<ChatRecord>("")) {
      const left = edited(value) === value ? value : await records.update(key, edited);
      if (left) all.push(left);
    }
    return all;
  }

  return {
    change,
    changeAll,
    get: async (key: ContextKey): Promise<StoredChat> =>
      pruned((await records.get<ChatRecord>(idOf(key))) ?? EMPTY_CHAT),

    /** Those that have not expired, of every chat. */
    questions: async (): Promise<StoredQuestion[]> =>
      (await records.list<ChatRecord>(""))
        .filter(({ value }) => value.questions.length > 0)
        .flatMap(({ value }) => value.questions.filter(({ expiresAt }) => expiresAt > Date.now())),

    /** What has expired is deleted on the way. */
    list: () => changeAll((chat) => chat),
  };
}

const KEY = Symbol("chat states");

export interface SealedChatStates {
  readonly [KEY]: ReturnType<typeof makeChatStates>;
}

export const sealChatStates = (records: Records): SealedChatStates => ({ [KEY]: makeChatStates(records) });

export const chatStatesOf = ({ chatStates }: { readonly chatStates: SealedChatStates }) => chatStates[KEY];
