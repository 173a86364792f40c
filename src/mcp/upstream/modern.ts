// Speaks 2026-07-28 to a server while taking the methods of 2025-11-25, so that the rest of the proxy knows one era.
import { setTimeout as sleep } from "node:timers/promises";
import { isList, isObject, type Json, type JsonObject } from "../../core/json/json.ts";
import { Refusal } from "../../core/refusal.ts";
import { words } from "../../core/for-planner.ts";
import { asFault, cancelled, Fault, malformed, type Connection, type Host } from "./connection.ts";
import { CAPABILITIES, CLIENT_INFO, introduction } from "./handshake.ts";
import { ask, withMeta, type Peer, type PeerOptions } from "./peer.ts";
import { UpstreamError, type RequestOptions } from "../../monitor/upstream-types.ts";

const REVISION = "2026-07-28";
const KEY = "io.modelcontextprotocol/";
const MISSING_CAPABILITY = -32021;
const MAX_ROUNDS = 32;
const MAX_QUESTIONS = 32;
/** Between rounds in which the server asks nothing and only wants to be called again. */
const POLL_MS = 250;
const RELISTEN_MS = 1000;

export async function connectModern(host: Host, peer: Peer, timeoutMs?: number): Promise<Connection> {
  let logLevel: Json = "debug"; // Without a level a modern server sends no log at all, where an old one sends all of it.
  const streams = new Map<Json | undefined, AbortController>();

  const send = (method: string, params: JsonObject, options: PeerOptions = {}) =>
    peer.request(
      method,
      withMeta(params, {
        [`${KEY}protocolVersion`]: REVISION,
        [`${KEY}clientInfo`]: CLIENT_INFO,
        [`${KEY}clientCapabilities`]: options.relay?.capabilities ?? CAPABILITIES,
        [`${KEY}logLevel`]: logLevel,
      }),
      options,
    );

  /** A round is not a replay: the server has said that it is not done, and asks to be called again. */
  async function complete(method: string, params: JsonObject, options: RequestOptions = {}): Promise<JsonObject> {
    let more: JsonObject = {};
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const result = await send(method, { ...params, ...more }, options).catch((error: unknown) => {
        const { code, data } = error instanceof UpstreamError ? error.unsafeBody : {};
        const required = code === MISSING_CAPABILITY && isObject(data) && data["requiredCapabilities"];
        if (isObject(required)) options.relay?.lacks?.(required);
        throw error;
      });
      const { resultType, inputRequests, requestState } = result;
      if ((resultType ?? "complete") === "complete") return withoutEnvelope(result);
      if (resultType !== "input_required") throw malformed(words`a kind of result that the proxy does not know`);
      const questions = Object.entries(isObject(inputRequests) ? inputRequests : {});
      if (questions.length > MAX_QUESTIONS) throw malformed(words`more than ${MAX_QUESTIONS} questions at once`);
      if (questions.length === 0) await sleep(POLL_MS);
      const answers = await Promise.all(
        questions.map(async ([key, it]) => [key, await put(key, it, options)] as const),
      );
      more = {
        ...(answers.length > 0 && { inputResponses: Object.fromEntries(answers) }),
        ...(typeof requestState === "string" && { requestState }),
      };
    }
    throw new Fault("UPSTREAM_ASKED", `still wanted input after ${MAX_ROUNDS} rounds`);
  }

  async function put(key: string, question: Json, { relay, signal }: RequestOptions): Promise<JsonObject> {
    if (!isObject(question)) throw malformed(words`a question that is not an object`);
    try {
      return await ask(
        host,
        relay ?? (question["method"] === "roots/list" ? host.relay : undefined),
        question,
        signal,
        key,
      );
    } catch (error) {
      if (signal?.aborted) throw cancelled();
      throw error instanceof Refusal ? error : asFault(error, words`asked a question that the client did not answer`);
    }
  }

  /** Keeps a stream of notifications open. One that breaks is opened again, and the tools are read anew. */
  async function listen(key: Json | undefined, notifications: JsonObject): Promise<void> {
    if (streams.has(key)) return;
    const stop = new AbortController();
    streams.set(key, stop);
    while (!stop.signal.aborted) {
      const broke = await send("subscriptions/listen", { notifications }, { signal: stop.signal, timeoutMs: Infinity })
        .then(() => true)
        .catch((error: unknown) => error instanceof Fault);
      if (!broke) break;
      await sleep(RELISTEN_MS, undefined, { ref: false });
      if (key === undefined && !stop.signal.aborted) host.onNotification("notifications/tools/list_changed", {});
    }
    if (streams.get(key) === stop) streams.delete(key);
  }

  async function request(method: string, params: JsonObject, options?: RequestOptions): Promise<JsonObject> {
    const { uri = null, level = "debug" } = params;
    if (method === "logging/setLevel") logLevel = level;
    else if (method === "resources/subscribe") void listen(uri, { resourceSubscriptions: [uri] });
    else if (method === "resources/unsubscribe") {
      streams.get(uri)?.abort();
      streams.delete(uri);
    } else if (method !== "ping") return complete(method, params, options);
    return {};
  }

  const hello = await send("server/discover", {}, timeoutMs === undefined ? {} : { timeoutMs });
  if (!isList(hello["supportedVersions"]) || !hello["supportedVersions"].includes(REVISION)) {
    throw new Fault("UPSTREAM_FAILED", "speaks no protocol revision that the proxy knows");
  }
  const info = isObject(hello["_meta"]) ? hello["_meta"][`${KEY}serverInfo`] : undefined;
  const { capabilities, instructions, version } = introduction(hello, info);
  const changing = ["tools", "prompts", "resources"].filter((kind) => {
    const capability = capabilities[kind];
    return isObject(capability) && capability["listChanged"] === true;
  });
  host.atEnd(() => streams.forEach((stream) => stream.abort()));
  if (changing.length > 0) void listen(undefined, Object.fromEntries(changing.map((it) => [`${it}ListChanged`, true])));
  return { capabilities, instructions, version, protocol: REVISION, request, rootsChanged: () => {} };
}

/** These describe the hop between proxy and server, and would be false on the next one. */
function withoutEnvelope(result: JsonObject): JsonObject {
  const { resultType: _type, ttlMs: _ttl, cacheScope: _scope, _meta, ...rest } = result;
  const meta = Object.entries(isObject(_meta) ? _meta : {}).filter(([key]) => key !== `${KEY}serverInfo`);
  return meta.length > 0 ? { ...rest, _meta: Object.fromEntries(meta) } : rest;
}
