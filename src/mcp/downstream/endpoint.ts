import {
  createMcpHandler,
  INVALID_REQUEST,
  isInitializeRequest,
  isLegacyRequest,
  PARSE_ERROR,
  readRequestBody,
  WebStandardStreamableHTTPServerTransport as LegacyTransport,
} from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import { randomUUID } from "node:crypto";
import { isObject, isTooDeep, parseJson, type Json } from "../../core/json/json.ts";
import { unmarkLongs } from "../../core/json/long.ts";
import type { ListKind } from "../../monitor/channels/requests.ts";
import type { Hosted } from "../../monitor/proxy.ts";
import { withJsonText } from "../upstream/json-bodies.ts";
import { errorReply, TOO_DEEP } from "./attach.ts";
import { hubOf } from "./hub.ts";
import { subscribeFor } from "./listen.ts";
import { gathered } from "./rate-limit.ts";
import { openSession } from "./session.ts";

/** Clients seldom end a session, so the one that was used longest ago makes room. */
const MAX_SESSIONS = 256;

/** Streamable HTTP for one proxy. Whoever calls `fetch` has checked who is asking: sessions belong to the endpoint. */
export interface Endpoint {
  fetch(request: Request): Promise<Response>;
  close(): Promise<void>;
}

const failure = (status: number, code: number, message: string, id?: Json): Response =>
  Response.json(errorReply(id, code, message), { status });

/** Calls `onEnd` when the body has been sent or the client has gone. */
function untilEnd(response: Response, onEnd: () => void): Response {
  const { readable, writable } = new TransformStream();
  void (response.body?.pipeTo(writable) ?? Promise.resolve()).then(onEnd, onEnd);
  return new Response(readable, response);
}

/** `screen` sees each body before it is served. What it throws, `fetch` throws. */
export function makeEndpoint(proxy: Hosted, screen?: (body: Json) => void): Endpoint {
  const hub = hubOf(proxy);
  const { gateway, limits } = proxy.config;
  const maxBytes = Math.min(limits.messageBytes, gateway?.limits.requestBytes ?? Infinity);
  const limitName = maxBytes === limits.messageBytes ? "limits.messageBytes" : "gateway.limits.requestBytes";
  const sessions = new LRUCache<string, LegacyTransport>({ max: MAX_SESSIONS, dispose: (it) => void it.close() });
  const modern = createMcpHandler(() => openSession(hub, "modern").server, { legacy: "reject" });
  const updated = gathered((uri: string) => modern.notify.resourceUpdated(uri));
  const watcher = (kind: ListKind) => modern.notify[`${kind}Changed`]();
  hub.watchers.add(watcher);

  /** A legacy client is asked its questions on a stream that outlives one request, so it needs a session. */
  async function serveLegacy(request: Request, parsedBody: Json | undefined): Promise<Response> {
    const id = request.headers.get("mcp-session-id");
    if (id !== null) {
      const unknown = () => failure(404, INVALID_REQUEST, "The session is unknown or has ended. Initialize again.");
      return sessions.get(id)?.handleRequest(request, { parsedBody }) ?? unknown();
    }
    if (!isInitializeRequest(parsedBody)) return failure(400, INVALID_REQUEST, "The Mcp-Session-Id header is missing.");
    const transport: LegacyTransport = new LegacyTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
      onsessionclosed: (id) => void sessions.delete(id),
    });
    await openSession(hub, "legacy").server.connect(transport);
    return transport.handleRequest(request, { parsedBody });
  }

  async function serveModern(request: Request, parsedBody: Json | undefined): Promise<Response> {
    const response = await modern.fetch(request, { parsedBody });
    const isListen = isObject(parsedBody) && parsedBody["method"] === "subscriptions/listen";
    if (!isListen || !response.headers.get("content-type")?.startsWith("text/event-stream")) return response;
    return untilEnd(response, await subscribeFor(hub, parsedBody["params"], updated));
  }

  return {
    async fetch(request) {
      let body: Json | undefined;
      if (request.method === "POST") {
        const read = await readRequestBody(request, maxBytes);
        const tooLarge = `The message is larger than ${limitName}, ${maxBytes} bytes.`;
        if (read.tooLarge) return failure(413, INVALID_REQUEST, tooLarge);
        body = parseJson(read.text);
        if (body === undefined) return failure(400, PARSE_ERROR, "The message is not JSON.");
        if (isTooDeep(body)) return failure(400, INVALID_REQUEST, TOO_DEEP, isObject(body) ? body["id"] : undefined);
        screen?.(body);
      }
      const serve = (await isLegacyRequest(request, body)) ? serveLegacy : serveModern;
      return withJsonText(await serve(request, body), unmarkLongs);
    },

    async close() {
      hub.watchers.delete(watcher);
      sessions.clear();
      await modern.close();
    },
  };
}
