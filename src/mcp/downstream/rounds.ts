import { mapValues, type JsonObject } from "../../core/json/json.ts";
import { fixed, type Outgoing } from "../../monitor/release/for-planner.ts";
import { merged } from "../../monitor/release/wire-result.ts";
import { partOfRequest } from "../../monitor/release/words.ts";
import { ANSWER_MS, inputRequired, objectAt, type Ask, type Exchange, type Requests } from "./exchange.ts";
import { callDigest, invalidState, newState, TICKET } from "./request-state.ts";

const MAX_PARKED = 256;

interface InputRequest {
  readonly request: Requests[string];
  readonly resolve: (answer: JsonObject) => void;
  readonly reject: (reason: unknown) => void;
}

/** Work that may outlast the request that started it. */
interface Run {
  readonly stop: AbortController;
  readonly questions: Map<string, InputRequest>;
  result?: Promise<Outgoing>;
  /** The request that is waiting for it now, if any. */
  attendant?: { readonly exchange: Exchange; readonly wake: () => void };
}

/**
 * A modern client can be asked only by ending its request. An upstream that asks in the middle of a call has begun its
 * work and must not be called twice, so the call is parked in memory and the client's retry picks it up.
 */
export function makeRounds() {
  const parked = new Map<string, { readonly run: Run; readonly digest: string; readonly timer: NodeJS.Timeout }>();

  function unpark(state: string): Run | undefined {
    const found = parked.get(state);
    clearTimeout(found?.timer);
    parked.delete(state);
    return found?.run;
  }

  function abandon(run: Run | undefined): void {
    run?.stop.abort();
    for (const question of run?.questions.values() ?? []) question.reject(new Error("The client did not answer."));
  }

  function park(run: Run, exchange: Exchange): Outgoing {
    const [oldest] = parked.keys();
    if (oldest !== undefined && parked.size >= MAX_PARKED) abandon(unpark(oldest));
    const state = newState("r_");
    const timer = setTimeout(() => abandon(unpark(state)), ANSWER_MS).unref();
    parked.set(state, { run, digest: callDigest(exchange), timer });
    const requests = mapValues(Object.fromEntries(run.questions), (question) => question.request);
    return inputRequired(requests, state);
  }

  async function attend(run: Run, exchange: Exchange, start?: () => Promise<Outgoing>): Promise<Outgoing> {
    const cancel = () => abandon(run);
    exchange.signal.addEventListener("abort", cancel);
    try {
      const result = await new Promise<Outgoing | undefined>((resolve, reject) => {
        // Questions that are put together go out together.
        const wake = () => void setImmediate(() => run.questions.size > 0 && resolve(undefined));
        run.attendant = { exchange, wake };
        (run.result ??= start?.())?.then(resolve, reject);
        if (run.questions.size > 0) wake();
      });
      return result ?? park(run, exchange);
    } finally {
      run.attendant = undefined;
      exchange.signal.removeEventListener("abort", cancel);
    }
  }

  function begin(exchange: Exchange, work: (exchange: Exchange) => Promise<Outgoing>): Promise<Outgoing> {
    const run: Run = { stop: new AbortController(), questions: new Map() };
    const asked = new Set<string>();
    const ask: Ask = (method, params, { key, signal } = {}) =>
      new Promise((resolve, reject) => {
        run.stop.signal.throwIfAborted();
        const isFirst = key !== undefined && !asked.has(key);
        const name = isFirst ? key : `input_${asked.size + 1}`;
        asked.add(name);
        // A client may send an upstream's answers along with the first request, as it could without the proxy.
        const given = isFirst && !exchange.round?.state ? objectAt(exchange.round?.answers, key) : undefined;
        if (given) return resolve(given);
        run.questions.set(name, { request: { method, params }, resolve, reject });
        signal?.addEventListener("abort", () => run.questions.delete(name) && reject(signal.reason), { once: true });
        run.attendant?.wake();
      });
    const notify: Exchange["notify"] = (method, params) => {
      const current = run.attendant?.exchange;
      if (method !== "notifications/progress") return current?.notify(method, params);
      if (current?.meta["progressToken"] === undefined) return;
      current.notify(method, merged(params, fixed({ progressToken: partOfRequest(current.meta, "progressToken") })));
    };
    return attend(run, exchange, () => work({ ...exchange, signal: run.stop.signal, ask, notify }));
  }

  function resume(exchange: Exchange, state: string): Promise<Outgoing> {
    const run = parked.get(state)?.digest === callDigest(exchange) ? unpark(state) : undefined;
    if (!run) throw invalidState();
    for (const [name, question] of run.questions) {
      const answer = objectAt(exchange.round?.answers, name);
      if (!answer) continue;
      run.questions.delete(name);
      question.resolve(answer);
    }
    return attend(run, exchange);
  }

  return {
    /** Runs `work` with an exchange whose `ask` works in either era. */
    serve(exchange: Exchange, work: (exchange: Exchange) => Promise<Outgoing>): Promise<Outgoing> {
      if (!exchange.round) return work(exchange);
      const { state } = exchange.round;
      return state === undefined || state.startsWith(TICKET) ? begin(exchange, work) : resume(exchange, state);
    },
  };
}
