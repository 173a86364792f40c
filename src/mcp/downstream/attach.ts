import {
  INVALID_REQUEST,
  isJSONRPCNotification,
  isJSONRPCRequest,
  isJSONRPCResponse,
  SUBSCRIPTION_ID_META_KEY,
  type JSONRPCMessage,
  type Transport,
} from "@modelcontextprotocol/server";
import { serveStdio as serveBothEras } from "@modelcontextprotocol/server/stdio";
import { isObject, isTooDeep, MAX_DEPTH, type Json, type JsonObject } from "../../core/json/json.ts";
import type { Hosted } from "../../monitor/proxy.ts";
import { objectAt } from "./exchange.ts";
import { hubOf } from "./hub.ts";
import { subscribeFor } from "./listen.ts";
import { openSession, type Session } from "./session.ts";

export const TOO_DEEP = `The message is nested more than ${MAX_DEPTH} levels deep.`;

export interface Attachment {
  /** Settles when the connection has ended, from either side. */
  readonly closed: Promise<void>;
  /** Ends the connection and its calls. The proxy stays open. */
  close(): Promise<void>;
}

const isId = (id: Json | undefined): boolean => typeof id === "string" || Number.isSafeInteger(id);

export const errorReply = (id: Json | undefined, code: number, message: string): JsonObject => ({
  jsonrpc: "2.0",
  ...(isId(id) && { id }),
  error: { code, message },
});

const isWellFormed = (it: unknown) => isJSONRPCRequest(it) || isJSONRPCNotification(it) || isJSONRPCResponse(it);

/** Serves a proxy over any transport that carries one client's connection. Its first request picks the era. */
export function attach(proxy: Hosted, transport: Transport): Attachment {
  const hub = hubOf(proxy);
  const send = (message: JsonObject) => void transport.send(message as JSONRPCMessage).catch(() => {});
  const listens = new Map<Json | undefined, { readonly params: Json | undefined; end?: Promise<() => void> }>();
  let session: Session | undefined;

  function endListen(id: Json | undefined): void {
    void listens.get(id)?.end?.then((end) => end());
    listens.delete(id);
  }

  const inner: Transport = {
    start: () => transport.start(),
    close: () => transport.close(),
    setProtocolVersion: (version) => transport.setProtocolVersion?.(version),
    async send(message, options) {
      const { id, method, params } = message as JsonObject;
      if (method === undefined) endListen(id);
      const isAck = method === "notifications/subscriptions/acknowledged";
      const listen = isAck ? listens.get(objectAt(params, "_meta")?.[SUBSCRIPTION_ID_META_KEY]) : undefined;
      // The client may count on updates from the moment it is told, so the servers are asked first.
      if (listen) await (listen.end = subscribeFor(hub, listen.params, (uri) => session?.updated(uri)));
      return transport.send(message, options);
    },
  };

  /** The SDK drops a malformed message in silence, which would leave whoever waits for it waiting. */
  function refuse(message: Json, why: string): void {
    const { id, method, result, error } = isObject(message) ? message : ({} as JsonObject);
    const reply = errorReply(id, INVALID_REQUEST, why);
    if (method !== undefined && id === undefined) return;
    if (method !== undefined || (result === undefined && error === undefined)) send(reply);
    else if (isId(id)) inner.onmessage?.(reply as JSONRPCMessage);
  }

  transport.onmessage = (received, extra) => {
    const message = received as Json;
    if (isTooDeep(message)) return refuse(message, TOO_DEEP);
    if (!isWellFormed(message)) return refuse(message, "The message is not a single, valid JSON-RPC 2.0 message.");
    const { id, method, params } = message as JsonObject;
    if (method === "subscriptions/listen" && !listens.has(id)) listens.set(id, { params });
    if (method === "notifications/cancelled" && isObject(params)) endListen(params["requestId"]);
    inner.onmessage?.(received, extra);
  };

  const closed = new Promise<void>((resolve) => {
    transport.onclose = () => {
      [...listens.keys()].forEach(endListen);
      inner.onclose?.();
      resolve();
    };
  });

  const served = serveBothEras(
    ({ era }) => {
      session = openSession(hub, era);
      if (era === "modern") session.watchLists();
      return session.server;
    },
    { transport: inner },
  );
  return { closed, close: () => served.close() };
}
