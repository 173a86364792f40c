import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  INVALID_PARAMS,
  LOG_LEVEL_META_KEY,
  Server,
  type RequestId,
} from "@modelcontextprotocol/server";
import * as z from "zod";
import manifest from "../../../package.json" with { type: "json" };
import type { GatewayConfig } from "../../policy/gateway-schema.ts";
import type { JsonObject } from "../../core/json/json.ts";
import type { ListKind } from "../../monitor/channels/requests.ts";
import { fixed, words, type ForPlanner, type Outgoing } from "../../monitor/release/for-planner.ts";
import { fromClient } from "../../monitor/release/from-client.ts";
import { partOfRequest } from "../../monitor/release/words.ts";
import { subscribe } from "./channels/subscriptions.ts";
import { ANSWER_MS, objectAt, offers, RpcFailure, type Client, type Exchange } from "./exchange.ts";
import type { Hub } from "./hub.ts";
import { CHANNEL_HANDLERS, handle, TOOL_HANDLERS, type Handler } from "./handlers.ts";
import { instructionsFor } from "../../monitor/release/instructions.ts";
import { gathered } from "./rate-limit.ts";
import { contextOf, relayTo, turnFor } from "./turn.ts";

export type Era = "legacy" | "modern";

const SERVER_INFO = { name: "sheepfold", version: manifest.version };

const MAX_NAME_LENGTH = 128;
const TOOLS_ONLY = { tools: { listChanged: true } };
// Always all of them: a server that has one may start late, and capabilities cannot be added to a connection.
const ALL_CHANNELS = {
  ...TOOLS_ONLY,
  resources: { listChanged: true, subscribe: true },
  prompts: { listChanged: true },
  completions: {},
  logging: {},
};

/** An answer is judged by whoever asked. For an approval, one that is malformed is a no and not an error. */
const anyAnswer = z.looseObject({}) as z.ZodType<JsonObject>;
/** The SDK builds Ajv for each server, for use in a helper that is not called here. */
const noValidator = {
  getValidator(): never {
    throw new Error("Forms are not validated by the SDK.");
  },
};

/** A request, as the SDK has read it. */
interface Incoming {
  readonly id?: RequestId;
  readonly method: string;
  readonly params: JsonObject;
  readonly meta: JsonObject;
  /** The protocol's own keys of a modern request's `_meta`. */
  readonly envelope: JsonObject;
  readonly signal: AbortSignal;
  readonly state?: string;
  readonly answers?: JsonObject;
}

function clientOf(info: { readonly name?: unknown } | undefined, capabilities: JsonObject = {}): Client {
  return { name: typeof info?.name === "string" ? info.name.slice(0, MAX_NAME_LENGTH) : "unknown", capabilities };
}

export const clientIn = (envelope: JsonObject): Client =>
  clientOf(objectAt(envelope, CLIENT_INFO_META_KEY), objectAt(envelope, CLIENT_CAPABILITIES_META_KEY));

/**
 * A gateway's servers would take a client's roots as folders of the gateway's own machine. Sampling and in-chat frames
 * would hand hidden text to whoever holds the client's token.
 */
function atGateway({ name, capabilities }: Client, { trustClients }: GatewayConfig): Client {
  const ignored = trustClients ? ["roots"] : ["roots", "sampling", "extensions"];
  return {
    name,
    capabilities: Object.fromEntries(Object.entries(capabilities).filter(([key]) => !ignored.includes(key))),
  };
}

/** One SDK server: for a connection, or for a single modern request over HTTP. */
export function openSession(hub: Hub, era: Era) {
  const capabilities = hub.hasChannels ? ALL_CHANNELS : TOOLS_ONLY;
  const server = new Server(SERVER_INFO, { capabilities, jsonSchemaValidator: noValidator });
  /** By what each one ends. */
  const cleanups = new Map<string, () => void>();
  /** The newest request in flight. Over HTTP its stream carries logs, since the client need not have opened another. */
  let carrier: RequestId | undefined;

  function keep(key: string, cleanup?: () => void): void {
    cleanups.get(key)?.();
    cleanups.delete(key);
    if (!server.transport) cleanup?.();
    else if (cleanup) cleanups.set(key, cleanup);
  }

  const notify = (method: string, params: ForPlanner, relatedRequestId?: RequestId) =>
    void server.notification({ method, params }, { relatedRequestId }).catch(() => {});

  function exchangeOf({ id, method, params, meta, envelope, signal, state, answers = {} }: Incoming): Exchange {
    const declared = server.getClientCapabilities() as JsonObject | undefined;
    const client = era === "modern" ? clientIn(envelope) : clientOf(server.getClientVersion(), declared);
    return {
      client: hub.proxy.config.gateway ? atGateway(client, hub.proxy.config.gateway) : client,
      method,
      params: fromClient(params),
      meta: fromClient(meta),
      signal,
      notify: (method, params) => notify(method, params, id),
      ask: async (method, params, options) =>
        server.request({ method, params }, anyAnswer, {
          relatedRequestId: id,
          signal: options?.signal ?? signal,
          timeout: ANSWER_MS,
        }),
      ...(era === "modern" && { round: { state, answers } }),
    };
  }

  async function serve(handler: Handler, request: Incoming): Promise<Outgoing> {
    carrier = request.id;
    try {
      const logLevel = request.envelope[LOG_LEVEL_META_KEY] as string | undefined;
      return await handle(hub, handler, exchangeOf(request), era === "modern" ? logLevel : undefined);
    } finally {
      if (carrier === request.id) carrier = undefined;
    }
  }

  function route(method: string, handler: Handler): void {
    server.setRequestHandler(method as "tools/call", ({ params: all }, { mcpReq }) => {
      const { _meta: meta = {}, ...params } = (all ?? {}) as JsonObject;
      if (params["cursor"]) throw new RpcFailure(INVALID_PARAMS, words`Unknown cursor: every list comes in one page.`);
      const { id, signal, envelope = {}, inputResponses: answers } = mcpReq;
      const request = { id, method, params, meta, envelope, signal, answers, state: mcpReq.requestState() } as Incoming;
      return serve(handler, request) as never;
    });
  }

  function readLogs(exchange: Exchange, level?: string): void {
    const send = (params: ForPlanner) => notify("notifications/message", params, carrier);
    keep("logs", hub.logs.listen({ context: contextOf(hub.proxy, exchange), level, send }));
  }

  const updated = gathered((uri: ForPlanner<string>) => notify("notifications/resources/updated", fixed({ uri })));

  const legacyHandlers: Record<string, Handler> = {
    async "resources/subscribe"({ proxy }, exchange) {
      const uri = partOfRequest(exchange.params, "uri");
      keep(`uri ${uri}`, await subscribe(proxy, turnFor(proxy, exchange), uri, () => updated(uri)));
      return fixed({});
    },
    async "resources/unsubscribe"(_face, { params }) {
      keep(`uri ${params["uri"] as string}`);
      return fixed({});
    },
    async "logging/setLevel"({ logs }, exchange) {
      const level = exchange.params["level"] as string;
      readLogs(exchange, level);
      await logs.demand(level);
      return fixed({});
    },
  };

  function watchLists(): void {
    const watcher = (kind: ListKind) => notify(`notifications/${kind}/list_changed`, fixed({}));
    hub.watchers.add(watcher);
    cleanups.set("lists", () => hub.watchers.delete(watcher));
  }

  /** A legacy client that has finished its handshake may be told and asked things at any time. */
  function onInitialized(): void {
    if (cleanups.has("relay")) return;
    const signal = new AbortController().signal;
    const standing = exchangeOf({ method: "", params: {}, meta: {}, envelope: {}, signal });
    const relay = relayTo(hub.proxy, standing);
    hub.relays.add(relay);
    keep("relay", () => hub.relays.delete(relay));
    if (hub.hasChannels && !cleanups.has("logs")) readLogs(standing);
    const askForRoots = () => standing.ask("roots/list", fixed({}), { signal: AbortSignal.timeout(ANSWER_MS) });
    hub.roots.offer(offers(standing.client, "roots/list") ? askForRoots : undefined);
    watchLists();
  }

  const handlers = { ...TOOL_HANDLERS, ...(hub.hasChannels && { ...CHANNEL_HANDLERS, ...legacyHandlers }) };
  for (const [method, handler] of Object.entries(handlers)) route(method, handler);
  server.use(era === "modern" ? "server/discover" : "initialize", async (request, context, next) =>
    Object.assign(await next(request, context), await instructionsFor(hub.proxy)),
  );
  server.oninitialized = onInitialized;
  server.setNotificationHandler("notifications/roots/list_changed", () => hub.proxy.servers.rootsChanged());
  server.onclose = () => [...cleanups.keys()].forEach((key) => keep(key));
  return { server, watchLists, updated };
}

export type Session = ReturnType<typeof openSession>;
