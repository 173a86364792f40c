// Which chat a request is from, where the client says so in a way that its model cannot forge.
import { parentChats } from "../../policy/parent-chats.ts";
import { own, type JsonObject } from "../../core/json/json.ts";
import type { Proxy } from "../../monitor/proxy.ts";
import { chatOfCall } from "../../store/call-ids.ts";
import type { ContextKey } from "../../store/types.ts";
import { objectAt, type Exchange } from "./exchange.ts";

const MAX_ID_LENGTH = 200;

function idAt(parent: JsonObject | undefined, key: string): string | undefined {
  const id = parent && own(parent, key);
  return typeof id === "string" && id !== "" && id.length <= MAX_ID_LENGTH ? id : undefined;
}

async function codexChat({ person }: Proxy, shared: ContextKey, turn: JsonObject): Promise<string | undefined> {
  const conversation = idAt(turn, "session_id");
  // A sub-thread has its root's session id. One that has an id of its own cannot be placed.
  const isStray = idAt(turn, "parent_thread_id") !== undefined && conversation === idAt(turn, "thread_id");
  if (conversation === undefined || isStray) return undefined;
  const [key, copyOf] = [{ ...shared, conversation }, idAt(turn, "forked_from_thread_id")];
  const { chats } = person.contexts;
  // Codex starts a proxy for itself, so a command that started Codex has left its chat's name here.
  const startedBy = parentChats(process.env).filter((it) => it !== conversation);
  if (startedBy.length === 0 && (await chats.isKnown(key))) return conversation;
  const [project] = Object.keys(objectAt(turn, "workspaces") ?? {});
  await chats.start(key, { is: copyOf === undefined ? "unreported" : "continued", copyOf, startedBy, project });
  return conversation;
}

/** Undefined, with nothing to wait for, where the request has no such id. */
export function chatOf(proxy: Proxy, { client, meta }: Exchange): Promise<string | undefined> | undefined {
  const shared = { config: proxy.config.path, client: client.name };
  const call = idAt(meta, "claudecode/toolUseId");
  if (call !== undefined) return chatOfCall(proxy.person, shared, call);
  const turn = objectAt(meta, "x-codex-turn-metadata");
  return turn && codexChat(proxy, shared, turn);
}
