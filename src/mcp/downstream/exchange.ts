import { isObject, own, type Json, type JsonObject } from "../../core/json/json.ts";
import { unsafeAside, type Aside, type ForPlanner, type Outgoing } from "../../monitor/release/for-planner.ts";

export interface Client {
  /** `clientInfo.name`, which picks the context. */
  readonly name: string;
  readonly capabilities: JsonObject;
}

export interface AskOptions {
  /** The name under which a modern client is asked. */
  readonly key?: string;
  readonly signal?: AbortSignal;
}

/** Sends the client a request of its own: `elicitation/create`, `sampling/createMessage` or `roots/list`. */
export type Ask = (method: string, params: Outgoing, options?: AskOptions) => Promise<JsonObject>;

/** One request from a client, the same in both eras and on every transport. */
export interface Exchange {
  readonly client: Client;
  /** The chat that it is from, where that is known. */
  readonly chat?: string;
  readonly method: string;
  /** Without `_meta` and the members of a retry. The client wrote both, so they may be told back to it. */
  readonly params: ForPlanner;
  readonly meta: ForPlanner;
  readonly signal: AbortSignal;
  readonly notify: (method: string, params: ForPlanner) => void;
  readonly ask: Ask;
  /** Present in the modern era, where a question ends the request and the client sends it again with the answers. */
  readonly round?: { readonly state: string | undefined; readonly answers: JsonObject };
}

/** A JSON-RPC error that the client may read. */
export class RpcFailure extends Error {
  readonly code: number;
  readonly data: JsonObject | undefined;

  constructor(code: number, message: ForPlanner<string>, data?: ForPlanner) {
    super(message);
    this.code = code;
    this.data = data;
  }
}

/** How long a client has to answer a question. */
export const ANSWER_MS = 10 * 60_000;

/** The object under a key, or undefined if there is anything else. */
export function objectAt(parent: Json | undefined, key: string): JsonObject | undefined {
  const part = isObject(parent) ? own(parent, key) : undefined;
  return isObject(part) ? part : undefined;
}

/** Whether the client declared that it answers this request. */
export function offers({ capabilities }: Client, method: string, params: JsonObject = {}): boolean {
  if (method === "roots/list") return objectAt(capabilities, "roots") !== undefined;
  if (method === "sampling/createMessage") {
    const sampling = objectAt(capabilities, "sampling");
    return sampling !== undefined && (params["tools"] === undefined || "tools" in sampling);
  }
  const modes = objectAt(capabilities, "elicitation");
  if (method !== "elicitation/create" || modes === undefined) return false;
  // A declaration that names no mode means forms.
  return params["mode"] === "url" ? "url" in modes : "form" in modes || !("url" in modes);
}

/** What a modern client is asked, by name. */
export type Requests = Readonly<Record<string, { readonly method: string; readonly params: Outgoing }>>;

export const inputRequired = (inputRequests: Requests, requestState: string): Aside =>
  unsafeAside({ resultType: "input_required", inputRequests, requestState });
