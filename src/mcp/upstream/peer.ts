// JSON-RPC towards one server, in place of the SDK's client. src/mcp/README.md says why, and where the two differ.
import { isList, isObject, isTooDeep, MAX_DEPTH, type Json, type JsonObject } from "../../core/json/json.ts";
import { Refusal } from "../../core/refusal.ts";
import { words } from "../../core/for-planner.ts";
import { asFault, cancelled, Fault, malformed, timedOut, type Host } from "./connection.ts";
import { UpstreamError, type Relay, type RequestOptions } from "../../monitor/upstream-types.ts";

/** Messages that nobody asked for. Past the first rate they are dropped; past the second the server is restarted. */
const PASSED_PER_SECOND = 1000;
const FLOOD_PER_SECOND = 20_000;
const MAX_OPEN_QUESTIONS = 32;
const VISIT_REQUIRED = -32042;
const MAX_PAGES_TO_VISIT = 8;

const QUESTIONS = new Set(["roots/list", "sampling/createMessage", "elicitation/create"]);

/** Carries messages out. Those that come in are given to `Peer.receive`. */
export interface Wire {
  /** A throw or a rejection fails that request alone. */
  send(message: JsonObject): void | Promise<void>;
  /** The request is over, answered or not. */
  release?(id: number, answered: boolean): void;
}

export interface PeerOptions extends RequestOptions {
  /** Infinity for a request that is meant to stay open. */
  readonly timeoutMs?: number;
}

interface Waiting {
  readonly method: string;
  readonly options: PeerOptions;
  readonly timer: NodeJS.Timeout | undefined;
  settle(outcome: JsonObject | Error): void;
}

/** Our ids are numbers. Like the SDK, this takes one that a server sends back as a string. */
const ownId = (id: Json | undefined) => (typeof id === "string" ? Number(id) : id);

export type Peer = ReturnType<typeof makePeer>;

/** Puts an upstream's question to the client. A refusal is thrown, in the proxy's words. */
export async function ask(
  host: Host,
  relay: Relay | undefined,
  question: JsonObject,
  signal?: AbortSignal,
  key?: string,
) {
  const { method, params } = question;
  if (typeof method !== "string" || !QUESTIONS.has(method) || !relay) {
    throw new Fault("UPSTREAM_ASKED", "asked the client for something that the proxy does not pass on");
  }
  return relay(host.name, method, isObject(params) ? params : {}, signal, key);
}

/** A server may fail a call with pages that the person must visit first. The call is not repeated: the visits may take long. */
export async function askToVisit(server: string, { unsafeBody }: UpstreamError, { relay, signal }: RequestOptions) {
  const pages = unsafeBody.code === VISIT_REQUIRED && isObject(unsafeBody.data) && unsafeBody.data["elicitations"];
  for (const page of isList(pages) ? pages.filter(isObject).slice(0, MAX_PAGES_TO_VISIT) : []) {
    const answer = await relay?.(server, "elicitation/create", { ...page, mode: "url" }, signal).catch(() => undefined);
    if (answer?.["action"] !== "accept") return;
  }
}

export function makePeer(host: Host, wire: Wire) {
  const waiting = new Map<Json | undefined, Waiting>();
  const questions = new Map<Json | undefined, AbortController>();
  let lastId = 0;
  let ended: Fault | undefined;
  let second = -Infinity;
  let unasked = 0;

  /** For messages that have no answer, so nobody to tell of a failure. */
  async function post(message: JsonObject): Promise<void> {
    try {
      if (!ended) await wire.send({ jsonrpc: "2.0", ...message });
    } catch {}
  }

  function request(method: string, params: JsonObject, options: PeerOptions = {}): Promise<JsonObject> {
    return new Promise((resolve, reject) => {
      const { signal, timeoutMs = host.callMs() } = options;
      if (ended) throw ended;
      if (signal?.aborted) throw cancelled();
      const id = ++lastId;
      const giveUp = (fault: Fault) => {
        if (method !== "initialize") void post({ method: "notifications/cancelled", params: { requestId: id } });
        settle(fault);
      };
      const abort = () => giveUp(cancelled());
      // A server that waits for the person is not the one that is slow.
      const expire = () => (questions.size > 0 ? timer?.refresh() : giveUp(timedOut(timeoutMs)));
      const timer: NodeJS.Timeout | undefined = timeoutMs === Infinity ? undefined : setTimeout(expire, timeoutMs);
      function settle(outcome: JsonObject | Error): void {
        if (!waiting.delete(id)) return;
        clearTimeout(timer);
        signal?.removeEventListener("abort", abort);
        wire.release?.(id, !(outcome instanceof Fault));
        if (outcome instanceof Error) reject(outcome);
        else resolve(outcome);
      }
      waiting.set(id, { method, options, timer, settle });
      signal?.addEventListener("abort", abort);
      const sent = options.onProgress || method === "tools/call" ? withMeta(params, { progressToken: id }) : params;
      const unsent = (error: unknown) => settle(asFault(error, words`could not be sent the request`));
      try {
        wire.send({ jsonrpc: "2.0", id, method, params: sent })?.catch(unsent);
      } catch (error) {
        unsent(error);
      }
    });
  }

  /** Counts something that nobody asked for, and says whether it is within the rate. */
  function countMessage(): boolean {
    const now = performance.now();
    if (now - second >= 1000) [second, unasked] = [now, 0];
    if (++unasked > FLOOD_PER_SECOND) {
      host.end(new Fault("UPSTREAM_FLOOD", `sent more than ${FLOOD_PER_SECOND} unrequested messages in a second`));
    }
    return unasked <= PASSED_PER_SECOND;
  }

  /** The old protocol does not say which call a question is for, so it goes with the newest that can carry one. */
  function relayFor(method: Json | undefined): Relay | undefined {
    const open = [...waiting.values()];
    // A call that was given no relay must not borrow another's: its arguments may be hidden, and be quoted.
    if (method !== "roots/list" && open.some((it) => it.method === "tools/call" && !it.options.relay)) return undefined;
    return open.findLast((it) => it.options.relay)?.options.relay ?? host.relay;
  }

  async function answer(id: Json, question: JsonObject): Promise<void> {
    if (question["method"] === "ping") return post({ id, result: {} });
    if (questions.size >= MAX_OPEN_QUESTIONS || questions.has(id)) {
      return post({ id, error: { code: -32600, message: "Too many requests are open." } });
    }
    const stop = new AbortController();
    questions.set(id, stop);
    const reply = await ask(host, relayFor(question["method"]), question, stop.signal).then(
      (result): JsonObject => ({ result }),
      (error: unknown): JsonObject => ({ error: errorFor(error) }),
    );
    questions.delete(id);
    for (const it of waiting.values()) it.timer?.refresh();
    if (!stop.signal.aborted) await post({ id, ...reply });
  }

  function notified(method: string, params: JsonObject, isInRate: boolean): void {
    if (method === "notifications/cancelled") return questions.get(params["requestId"])?.abort();
    if (method !== "notifications/progress") {
      // Dropping this one would leave a changed tool on offer.
      if (isInRate || method === "notifications/tools/list_changed") host.onNotification(method, params);
      return;
    }
    const { progressToken, progress, total, message } = params;
    const call = waiting.get(ownId(progressToken));
    call?.timer?.refresh();
    if (!isInRate || typeof progress !== "number") return;
    call?.options.onProgress?.({
      progress,
      ...(typeof total === "number" && { total }),
      ...(typeof message === "string" && { message }),
    });
  }

  function receive(message: JsonObject): void {
    if (ended) return;
    const { id, method, params } = message;
    if (typeof method !== "string") {
      const call = waiting.get(ownId(id));
      return call ? call.settle(outcomeOf(message)) : void countMessage();
    }
    const isInRate = countMessage();
    if (ended) return;
    const deep = isTooDeep(message);
    if (typeof id !== "string" && typeof id !== "number") {
      if (!deep) notified(method, isObject(params) ? params : {}, isInRate);
    } else if (isInRate && !deep) void answer(id, message);
    else void post({ id, error: { code: -32600, message: "The request is over the proxy's limits." } });
  }

  /** Fails one request, or all that are in flight when it is not known which one a bad message was for. */
  function fail(id: number | undefined, fault: Fault): void {
    if (id !== undefined) return waiting.get(id)?.settle(fault);
    for (const call of waiting.values()) call.settle(fault);
  }

  host.atEnd((fault) => {
    ended = fault;
    fail(undefined, fault);
    for (const question of questions.values()) question.abort();
  });

  return { request, receive, countMessage, fail, notify: (method: string) => post({ method }) };
}

export const withMeta = ({ _meta: old, ...params }: JsonObject, meta: JsonObject): JsonObject => ({
  _meta: isObject(old) ? { ...old, ...meta } : meta,
  ...params,
});

export function outcomeOf(message: JsonObject): JsonObject | Error {
  if (isTooDeep(message)) return malformed(words`a message nested more than ${MAX_DEPTH} deep`);
  const { result, error } = message;
  if (isObject(result)) return result;
  if (!isObject(error) || typeof error["code"] !== "number")
    return malformed(words`an answer with no result and no error`);
  const text = typeof error["message"] === "string" ? error["message"] : "";
  return new UpstreamError({ code: error["code"], message: text, ...("data" in error && { data: error["data"] }) });
}

function errorFor(error: unknown): JsonObject {
  if (error instanceof Fault) return { code: -32601, message: "The proxy does not pass this request on." };
  return { code: -32603, message: error instanceof Refusal ? error.message : "The client did not answer." };
}
