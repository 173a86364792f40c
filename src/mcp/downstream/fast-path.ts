import {
  INVALID_PARAMS,
  isJSONRPCNotification,
  isSpecType,
  SERVER_INFO_META_KEY,
  type RequestId,
} from "@modelcontextprotocol/server";
import { isObject, type Json, type JsonObject } from "../../core/json/json.ts";
import { words } from "../../monitor/release/for-planner.ts";
import { objectAt, RpcFailure } from "./exchange.ts";
import { TOOL_HANDLERS } from "./handlers.ts";
import { SERVER_INFO, type Incoming, type Session } from "./session.ts";

const RESERVED = "io.modelcontextprotocol/";

export const isId = (id: Json | undefined): id is RequestId => typeof id === "string" || Number.isSafeInteger(id);

const hasOnly = (object: JsonObject, keys: readonly string[]) => Object.keys(object).every((key) => keys.includes(key));

/** The SDK's schemas drop `__proto__` from the top of a call's arguments, and of a legacy result's structured part. */
function withoutProto(parent: JsonObject, key: string): JsonObject {
  const part = objectAt(parent, key);
  if (!part || !Object.hasOwn(part, "__proto__")) return parent;
  return { ...parent, [key]: Object.fromEntries(Object.entries(part).filter(([name]) => name !== "__proto__")) };
}

const isCancellation = (message: unknown): boolean =>
  isJSONRPCNotification(message) && isSpecType.CancelledNotification(message);

function envelopeOf(meta: JsonObject): string {
  const keys = Object.keys(meta).filter((key) => key.startsWith(RESERVED));
  return keys.length === 0 ? "" : JSON.stringify(keys.sort().map((key) => [key, meta[key]]));
}

/**
 * The SDK checks each message against several schemas, which costs more than all the rest of a call. This takes the
 * plain `tools/call` past it, to the same handler. INVARIANT: it takes only what the SDK would accept: the shape is
 * checked here, and the protocol's own `_meta` must equal that of a call that the SDK has accepted on this connection.
 */
export function makeFastPath(send: (message: JsonObject) => void) {
  const running = new Map<Json | undefined, AbortController>();
  let accepted: { readonly session: Session; readonly envelope: JsonObject; readonly text: string } | undefined;

  async function run(session: Session, id: RequestId, request: Omit<Incoming, "signal">): Promise<void> {
    const stop = new AbortController();
    running.set(id, stop);
    let reply: JsonObject;
    try {
      const result = await session.serve(TOOL_HANDLERS["tools/call"], { ...request, signal: stop.signal });
      reply = { jsonrpc: "2.0", id, result: session.era === "modern" ? stamped(result) : forLegacy(result) };
    } catch (error) {
      const { code, message, data } = error as RpcFailure;
      reply = { jsonrpc: "2.0", id, error: { code, message, ...(data && { data }) } };
    }
    if (running.get(id) === stop) running.delete(id);
    if (!stop.signal.aborted) send(reply);
  }

  return {
    /** The SDK has accepted this call. */
    learn(session: Session, { envelope }: Incoming): void {
      accepted = { session, envelope, text: envelopeOf(envelope) };
    },

    /** Says whether it has taken the message. */
    take(message: JsonObject): boolean {
      const { jsonrpc, id, method, params } = message;
      if (method === "notifications/cancelled" && isCancellation(message))
        running.get(objectAt(message, "params")?.["requestId"])?.abort();
      if (!accepted || method !== "tools/call" || jsonrpc !== "2.0" || !isId(id) || !isObject(params)) return false;
      const { _meta: meta = {}, ...call } = params;
      const isPlain =
        hasOnly(message, ["jsonrpc", "id", "method", "params"]) &&
        hasOnly(call, ["name", "arguments"]) &&
        typeof call["name"] === "string" &&
        (call["arguments"] === undefined || isObject(call["arguments"])) &&
        isObject(meta) &&
        (meta["progressToken"] === undefined || isId(meta["progressToken"])) &&
        envelopeOf(meta) === accepted.text;
      if (isPlain)
        void run(accepted.session, id, {
          id,
          method,
          params: withoutProto(call, "arguments"),
          meta,
          envelope: accepted.envelope,
        });
      return isPlain;
    },

    close: (): void => running.forEach((stop) => stop.abort()),
  };
}

/** A legacy result's `_meta` has the schema of a request's. A client would drop an answer that breaks it, and wait. */
function forLegacy(result: JsonObject): JsonObject {
  if (result["_meta"] === undefined || isSpecType.RequestMeta(result["_meta"]))
    return withoutProto(result, "structuredContent");
  throw new RpcFailure(INVALID_PARAMS, words`Invalid tools/call result: its _meta is malformed.`);
}

const stamped = (result: JsonObject): JsonObject => ({
  resultType: "complete",
  ...result,
  _meta: { [SERVER_INFO_META_KEY]: SERVER_INFO, ...objectAt(result, "_meta") },
});
