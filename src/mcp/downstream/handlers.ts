import { INTERNAL_ERROR } from "@modelcontextprotocol/server";
import { asRefusal } from "../../core/refusal.ts";
import type { ListName } from "../../monitor/channels/listings.ts";
import type { Outcome, Turn } from "../../monitor/types.ts";
import { chatAppFor } from "../../console/chat-app.ts";
import type { Proxy } from "../../monitor/proxy.ts";
import type { ForPlanner, Outgoing } from "../../monitor/release/for-planner.ts";
import { listed } from "../../monitor/release/listed.ts";
import { jsonText, partOfRequest, pendingBody, refusalText } from "../../monitor/release/words.ts";
import { settle } from "./await-answer.ts";
import { complete } from "./channels/completions.ts";
import { getPrompt } from "./channels/prompts.ts";
import { readResource } from "./channels/resources.ts";
import { chatOf } from "./chat.ts";
import { objectAt, RpcFailure, type Exchange } from "./exchange.ts";
import type { Hub } from "./hub.ts";
import { callTool, listTools } from "./tool-calls.ts";
import { contextOf, turnFor } from "./turn.ts";

export type Handler = (hub: Hub, exchange: Exchange) => Promise<Outgoing>;

/** The proxy's own failures, in the range that JSON-RPC leaves to servers. */
const REFUSED = -32000;

/** INVARIANT: every error that reaches a client has come through here, since any other may quote a hidden value. */
export function sealed(hub: Hub, error: unknown): RpcFailure {
  if (error instanceof RpcFailure) return error;
  const refusal = asRefusal(error);
  const { code } = refusal;
  if (code === "INTERNAL") hub.proxy.log.error({ kind: (error as Error | undefined)?.name }, "a request failed");
  const { text, data } = refusalText(refusal);
  return new RpcFailure(code === "INTERNAL" ? INTERNAL_ERROR : REFUSED, text, data);
}

/** For the requests during which the client may be asked something. */
const inRounds =
  (handler: Handler): Handler =>
  (hub, first) =>
    hub.rounds.serve(first, async (exchange) => {
      if (exchange.round && hub.roots.isAwaited()) await hub.roots.collect(exchange);
      return handler(hub, exchange);
    });

/** A read that passes the gate. It has no `isError`, so what a tool call would report that way is a JSON-RPC error. */
const gated = (attempt: (proxy: Proxy, turn: Turn, params: ForPlanner) => Promise<Outcome<ForPlanner>>): Handler =>
  inRounds(async (hub, exchange) => {
    const turn = turnFor(hub.proxy, exchange, { summon: hub.summon });
    const outcome = await settle(hub, exchange, () => attempt(hub.proxy, turn, exchange.params));
    if (outcome.status === "refused") throw outcome.refusal;
    if (outcome.status !== "pending") return outcome.result;
    throw new RpcFailure(REFUSED, jsonText(pendingBody(outcome.approval, hub.proxy.config)));
  });

const gatedRead = gated((proxy, turn, params) => readResource(proxy, turn, partOfRequest(params, "uri")));

const list =
  (name: ListName): Handler =>
  async ({ proxy }, exchange) =>
    listed(proxy.monitor, turnFor(proxy, exchange), name, await proxy.monitor.listings.refresh(name));

export const TOOL_HANDLERS = { "tools/list": listTools, "tools/call": inRounds(callTool) };

/** The SDK has checked the shape of the params. */
export const CHANNEL_HANDLERS = {
  "resources/list": list("resources"),
  "resources/templates/list": list("resourceTemplates"),
  "resources/read": (hub, exchange) =>
    chatAppFor(hub.proxy, exchange.client)?.read(exchange.params["uri"] as string) ?? gatedRead(hub, exchange),
  "prompts/list": list("prompts"),
  "prompts/get": gated((proxy, turn, params) =>
    getPrompt(proxy, turn, params["name"] as string, objectAt(params, "arguments") ?? {}),
  ),
  "completion/complete": ({ proxy }, exchange) => complete(proxy, turnFor(proxy, exchange), exchange.params),
} satisfies Record<string, Handler>;

/** Runs a handler, with what is common to all of them. `logLevel` is a modern request's wish for logs. */
export async function handle(hub: Hub, handler: Handler, request: Exchange, logLevel?: string): Promise<Outgoing> {
  const placing = chatOf(hub.proxy, request)?.catch((error: unknown) => Promise.reject(sealed(hub, error)));
  const exchange = placing ? { ...request, chat: await placing } : request;
  const send = (params: ForPlanner) => exchange.notify("notifications/message", params);
  const wantsLogs = logLevel !== undefined && hub.hasChannels;
  const stop = wantsLogs && hub.logs.listen({ context: contextOf(hub.proxy, exchange), level: logLevel, send });
  try {
    if (wantsLogs) await hub.logs.demand(logLevel);
    const result = await handler(hub, exchange);
    const logsInFlight = hub.logs.pending();
    if (logsInFlight) await logsInFlight;
    return result;
  } catch (error) {
    throw sealed(hub, error);
  } finally {
    if (stop) stop();
  }
}
