import {
  InsufficientScopeError,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type JSONRPCMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import { loginCommand } from "../../policy/commands.ts";
import type { Config } from "../../policy/schema.ts";
import type { ServerConfig } from "../../policy/server-schema.ts";
import { isObject, type JsonObject } from "../../core/json/json.ts";
import { words } from "../../core/for-planner.ts";
import { fromSetup, fromSystem } from "../../core/known-words.ts";
import { networkFetch } from "../../network/fetch.ts";
import { boundedFetch } from "./bounded-fetch.ts";
import { Fault, malformed, SessionLost, type Connection, type Host } from "./connection.ts";
import { connectLegacy } from "./handshake.ts";
import { connectModern } from "./modern.ts";
import { authorisedFetch, credentialsFile, hasOwnKey } from "./oauth.ts";
import { paramHeaders } from "./param-headers.ts";
import { makePeer, type Peer } from "./peer.ts";
import { sessionFetch } from "./session-expiry.ts";
import { tidyFetch } from "./tidy-fetch.ts";
import { UpstreamError } from "../../monitor/upstream-types.ts";

/** For a request that only asks whether the server is there, or what it speaks. */
const PROBE_MS = 2000;
const GOODBYE_MS = 500;

const statusOf = (error: unknown): number | undefined =>
  error instanceof SdkHttpError ? error.status : error instanceof SseError ? error.code : undefined;

/** The server is there, and does not take this way of opening. */
const isTurnedDown = (error: unknown): boolean =>
  error instanceof UpstreamError || (error instanceof Fault && [400, 404, 405].includes(statusOf(error.cause) ?? 0));

/** The SDK's messages quote response bodies, so only the status or the system's code is used. */
function describe(error: unknown, advice: string): Fault {
  if (error instanceof Fault) return error;
  const status = error instanceof InsufficientScopeError ? 403 : statusOf(error);
  if (status === 401 || status === 403)
    return new Fault("UPSTREAM_LOGIN", words`refused access (HTTP ${status}); ${fromSetup(advice)}`);
  if (status !== undefined)
    return new Fault("UPSTREAM_FAILED", words`answered with HTTP status ${fromSystem(status)}`, error);
  if (error instanceof SyntaxError || (error as Error).name === "ZodError")
    return malformed(words`a malformed message`);
  const code = (error as { cause?: { code?: unknown } }).cause?.code;
  const reason = typeof code === "string" && /^[A-Z_]{3,40}$/.test(code) ? ` (${code})` : "";
  return new Fault("UPSTREAM_FAILED", words`could not be reached as an MCP server${fromSystem(reason)}`, error);
}

export async function connectRemote(
  host: Host,
  url: URL,
  server: ServerConfig,
  owner: { config: Config; home: string; person?: string | undefined },
): Promise<Connection> {
  const hasKey = hasOwnKey(server);
  const advice = hasKey ? 'check its "headers"' : `run ${loginCommand(owner.config, host.name, owner.person)}`;
  const send = hasKey ? networkFetch : authorisedFetch(credentialsFile(owner, url), url, server);
  const settings = (isSse: boolean) => ({
    requestInit: { headers: server.headers },
    fetch: sessionFetch(host, tidyFetch(boundedFetch(host, send)), isSse),
  });
  let isModern = false;

  function faultOf(error: unknown): Fault {
    host.onOutput("stderr", `${String(error)}\n`);
    return describe(error, advice);
  }

  function headersFor({ method, params }: JsonObject): Record<string, string> {
    if (!isModern || method !== "tools/call" || !isObject(params) || typeof params["name"] !== "string") return {};
    return Object.fromEntries(paramHeaders(host.inputSchemaOf(params["name"]), params["arguments"]));
  }

  async function open(transport: Transport, onTrouble: (fault: Fault) => void): Promise<Peer> {
    const streams = new Map<number, AbortController>();
    const peer: Peer = makePeer(host, {
      async send(message) {
        const { id, method } = message;
        // In the modern revision, closing a request's stream is what cancels it.
        if (isModern && method === "notifications/cancelled") return;
        const stop = new AbortController();
        const more = typeof id === "number" &&
          method !== undefined &&
          streams.set(id, stop) && {
            requestSignal: stop.signal,
            headers: headersFor(message),
            onRequestStreamEnd: () => peer.fail(id, new Fault("UPSTREAM_CRASHED", "ended its reply without an answer")),
          };
        await transport.send(message as JSONRPCMessage, more || {}).catch((error: unknown) => {
          throw describe(error, advice);
        });
      },
      release(id, answered) {
        if (!answered) streams.get(id)?.abort();
        streams.delete(id);
      },
    });
    transport.onmessage = (message) => peer.receive(message as JsonObject);
    transport.onerror = (error) => (error instanceof SessionLost ? undefined : onTrouble(faultOf(error)));
    host.atEnd(async () => {
      if (transport instanceof StreamableHTTPClientTransport) {
        const timer = setTimeout(() => void transport.close(), GOODBYE_MS);
        await transport.terminateSession().catch(() => {});
        clearTimeout(timer);
      }
      await transport.close();
    });
    await transport.start().catch((error: unknown) => Promise.reject(describe(error, advice)));
    return peer;
  }

  async function overSse(): Promise<Connection> {
    // The session is the stream, so any trouble with it is the end.
    const transport = new SSEClientTransport(url, settings(true));
    return connectLegacy(await open(transport, (fault) => host.end(fault)), (it) => transport.setProtocolVersion(it));
  }

  if (server.type === "sse") return overSse();

  /** After any trouble, a session is asked whether it still stands. Nothing else tells that a server has restarted. */
  let mayCheck = false;
  async function check(): Promise<void> {
    if (!mayCheck) return;
    mayCheck = false;
    await peer.request("ping", {}, { timeoutMs: PROBE_MS }).catch((error: unknown) => {
      if (error instanceof SessionLost) return;
      if (error instanceof Fault && error.code !== "UPSTREAM_TIMEOUT") host.end(error);
    });
    mayCheck = true;
  }

  const transport = new StreamableHTTPClientTransport(url, settings(false));
  const peer = await open(transport, () => void check());

  async function modern(timeoutMs?: number): Promise<Connection> {
    const connection = await connectModern(host, peer, timeoutMs);
    isModern = true;
    return connection;
  }

  if (server.protocol === "modern") return modern();
  let legacy: Connection;
  try {
    legacy = await connectLegacy(peer, (it) => transport.setProtocolVersion(it));
  } catch (refused) {
    if (!isTurnedDown(refused)) throw refused;
    return (server.protocol === "legacy" ? Promise.reject(refused) : modern(PROBE_MS)).catch((error: unknown) =>
      server.type === undefined && !(refused instanceof UpstreamError) ? overSse() : Promise.reject(error),
    );
  }
  mayCheck = transport.sessionId !== undefined;
  // Without a session the old protocol can carry no question and no notification, so the new one is worth asking for.
  return mayCheck || server.protocol === "legacy" ? legacy : modern(PROBE_MS).catch(() => legacy);
}
