import type { Logger } from "pino";
import { reloadServer } from "../../policy/reload-server.ts";
import type { Config } from "../../policy/schema.ts";
import { describeUnset } from "../../policy/variables.ts";
import { own, type JsonObject } from "../../core/json/json.ts";
import { Refusal } from "../../core/refusal.ts";
import { visible } from "../../core/text/visible.ts";
import { words, type Words } from "../../core/for-planner.ts";
import { fromSetup, fromSystem } from "../../core/known-words.ts";
import type { Records } from "../../store/backend.ts";
import { watchOffer } from "./watch-offer.ts";
import { Fault, SessionLost, type Connection, type Host } from "./connection.ts";
import { publishHealth } from "../../store/servers/health.ts";
import { startLife } from "./server-run.ts";
import { askToVisit } from "./peer.ts";
import { makePins } from "./pins.ts";
import { makeRetries } from "../../store/servers/retry.ts";
import { UpstreamError, type Relay, type RequestOptions, type UpstreamState } from "../../monitor/upstream-types.ts";

/** The wait before each further start. It returns to the first once a call is answered or the server has been steady. */
const BACK_OFF_MS = [0, 250, 500, 1000, 2000, 4000, 8000, 15_000, 30_000];
const STEADY_MS = 30_000;
/** A request waits for a start that is due within this time, and is refused at once otherwise. */
const WORTH_WAITING_MS = 1000;
const OUTPUT_KEPT = 8192;
const BANNERS_LOGGED = 20;
/** Health is written to disk, so it waits: for start-up to be over, and longer when only the output is new. */
const PUBLISH_MS = { state: 300, output: 5000 };
const NOT_RELOADED = {
  invalid: words`was not started again: the config cannot be used as it now is, and \`sheepfold doctor\` says why`,
  "needs restart": words`was not started again: its labels or its list of tools have changed in the config, so the client must be restarted`,
};

export interface SupervisorParts {
  readonly name: string;
  readonly config: Config;
  readonly records: Records;
  readonly log: Logger;
  readonly relay: Relay;
  connect(host: Host): Promise<Connection>;
  onChange(): void;
  onNotification(method: string, params: JsonObject): void;
}

/** Keeps one server running, and stands for it while it is not. */
export function supervise(parts: SupervisorParts) {
  const { name, config, records, log } = parts;
  const settings = () => config.mcpServers[name]!;
  const retries = makeRetries(records, config.path, name);
  let state: UpstreamState = { name, status: "starting", capabilities: {}, tools: [] };
  let connection: Connection | undefined;
  let endLife: ((fault: Fault) => void) | undefined;
  let released: Promise<unknown> = Promise.resolve();
  let [failures, restarts, upSince, nextStart, banners] = [0, 0, Infinity, 0, 0];
  let [closed, called] = [false, false];
  let unsafeOutput = "";
  let timer: NodeJS.Timeout | undefined;
  let publishing: { timer: NodeJS.Timeout; due: number } | undefined;
  /** Those who wait for the start in hand to succeed, fail or pass its deadline. Undefined when none is in hand. */
  let waiters: (() => void)[] | undefined;
  /** Subscriptions and the log level, which a new life must be told again. */
  const standing = new Map<string, [method: string, params: JsonObject]>();

  async function publish(): Promise<void> {
    clearTimeout(publishing?.timer);
    publishing = undefined;
    const { status, problem, tools, withheld = 0 } = state;
    const health = { status, problem, withheld, restarts, unsafeOutput, protocol: connection?.protocol };
    await publishHealth(records, { ...health, config: config.path, server: name, tools: tools.length }).catch(() => {});
  }

  function publishIn(ms: number): void {
    const due = performance.now() + ms;
    if (closed || (publishing && publishing.due <= due)) return;
    clearTimeout(publishing?.timer);
    publishing = { due, timer: setTimeout(() => void publish(), ms).unref() };
  }

  function change(next: Partial<UpstreamState>): void {
    state = { ...state, ...next };
    publishIn(PUBLISH_MS.state);
    parts.onChange();
  }

  function wake(): void {
    for (const waiter of waiters ?? []) waiter();
    waiters = undefined;
  }

  const pins = makePins(records, config.path, name, settings());
  const offer = watchOffer(pins, ({ tools, unserved, leftOut, instructions, withheld }) => {
    const sameTools = JSON.stringify(tools) === JSON.stringify(state.tools);
    if (withheld > (state.withheld ?? 0))
      log.warn({ server: name, withheld }, "new or changed text: run `sheepfold pins`");
    const sameRest = JSON.stringify([unserved, leftOut]) === JSON.stringify([state.unserved, state.leftOut]);
    if (sameTools && sameRest && instructions === state.instructions && withheld === state.withheld) return;
    change({ tools: sameTools ? state.tools : tools, unserved, leftOut, instructions, withheld });
  });

  function onOutput(stream: "stdout" | "stderr", unsafeText: string): void {
    // INVARIANT: only a banner from before the first call is logged. Later text may quote an argument or a result.
    if (stream === "stdout" && !called && banners++ < BANNERS_LOGGED) {
      log.info({ server: name, banner: visible(unsafeText.slice(0, 500).trimEnd()) }, "printed on stdout");
    }
    unsafeOutput = (unsafeOutput + unsafeText.slice(-OUTPUT_KEPT)).slice(-OUTPUT_KEPT);
    publishIn(PUBLISH_MS.output);
  }

  function onUp(opened: Connection): void {
    clearTimeout(timer);
    connection = opened;
    upSince = performance.now();
    for (const [method, params] of standing.values()) opened.request(method, params).catch(() => {});
    log.info({ server: name, protocol: opened.protocol, tools: state.tools.length }, "upstream is up");
    change({ status: "up", problem: undefined, capabilities: opened.capabilities, version: opened.version });
    wake();
  }

  function onEnd(fault: Fault, gone: Promise<unknown>): void {
    clearTimeout(timer);
    connection = undefined;
    released = Promise.all([released, gone]).then(() => {});
    wake();
    if (closed) return;
    if (performance.now() - upSince > STEADY_MS) failures = 0;
    const wait = BACK_OFF_MS[Math.min(failures++, BACK_OFF_MS.length - 1)]!;
    [upSince, nextStart] = [Infinity, performance.now() + wait];
    if (wait <= WORTH_WAITING_MS) waiters = [];
    log.warn({ server: name, code: fault.code, retryMs: wait }, `The server "${name}" ${fault.message}.`);
    change({ status: "down", problem: fault.message, version: undefined });
    // The old processes go first: they may hold a port or a lock that the new ones need.
    timer = retries.after(wait, () => void released.then(restart));
  }

  /** The server cannot start until the person corrects the config and asks again. */
  function standBy(problem: Words): void {
    nextStart = Infinity;
    log.warn({ server: name, code: "UPSTREAM_UNSET" }, `The server "${name}" ${problem}.`);
    state = { ...state, status: "down", problem };
    publishIn(PUBLISH_MS.state);
    wake();
    if (config.file !== undefined) timer = retries.after(Infinity, () => void restart()).unref();
  }

  async function restart(): Promise<void> {
    const reloaded = (await retries.takeRequest()) ? reloadServer(config, name) : "done";
    if (closed) return;
    if (reloaded === "done") {
      restarts++;
      start();
    } else standBy(NOT_RELOADED[reloaded]);
  }

  function start(): void {
    const unset = own(config.unset, name);
    if (unset) return standBy(words`was not started: ${fromSetup(describeUnset(unset))}`);
    const startMs = (settings().startSeconds ?? config.limits.startSeconds) * 1000;
    waiters ??= [];
    timer = setTimeout(() => {
      const problem = words`did not start within ${fromSetup(startMs / 1000)} s (startSeconds); it joins when it is ready`;
      log.warn({ server: name, code: "UPSTREAM_LATE" }, `The server "${name}" ${problem}.`);
      change({ status: "starting", problem });
      wake();
    }, startMs);
    const host = {
      name,
      relay: parts.relay,
      messageBytes: config.limits.messageBytes,
      // A server's own time-out is for its calls, and must not cut a slow start short.
      callMs: () => ((connection && settings().callSeconds) ?? config.limits.callSeconds) * 1000,
      inputSchemaOf: (tool: string) => state.tools.find((it) => it.name === tool)?.inputSchema,
      onNotification: (method: string, params: JsonObject) => parts.onNotification(method, params),
      onOutput,
    };
    endLife = startLife({ host, offer, connect: (it) => parts.connect(it), onUp, onEnd });
  }

  const settled = () => new Promise<void>((resolve) => (waiters ? waiters.push(resolve) : resolve()));

  /** Nothing has been sent yet, so waiting here replays nothing. */
  async function connected(method: string, params: JsonObject): Promise<Connection> {
    await settled();
    if (!connection) {
      const seconds = Math.max(1, Math.ceil((nextStart - performance.now()) / 1000));
      const message = words`The server "${fromSetup(name)}" is not running: it ${state.problem ?? "was closed"}. The call was not made.`;
      const next =
        seconds === Infinity ? "Tell the person." : words`Try again in ${fromSystem(seconds)} s, or tell the person.`;
      throw new Refusal("UPSTREAM_DOWN", message, next);
    }
    // The caller chose this tool from the list of an earlier life.
    if (method === "tools/call" && !state.tools.some((tool) => tool.name === params["name"])) {
      const message = words`The server "${fromSetup(name)}" has changed or removed this tool. The call was not made.`;
      throw new Refusal("TOOL_WITHHELD", message, "Ask the person to run `sheepfold pins`.");
    }
    return connection;
  }

  async function request(
    method: string,
    params: JsonObject,
    options?: RequestOptions,
    isSecond = false,
  ): Promise<JsonObject> {
    const open = connection ?? (await connected(method, params));
    called = true;
    try {
      const result = await open.request(method, params, options);
      if (method === "tools/call") failures = 0;
      else if (method === "logging/setLevel") standing.set(method, [method, params]);
      else if (method === "resources/subscribe") standing.set(JSON.stringify(params["uri"]), [method, params]);
      else if (method === "resources/unsubscribe") standing.delete(JSON.stringify(params["uri"]));
      return result;
    } catch (error) {
      if (error instanceof UpstreamError && options) await askToVisit(name, error, options);
      if (!(error instanceof Fault)) throw error;
      const isUnread = error instanceof SessionLost;
      if (isUnread && !isSecond) return error.ended.then(() => request(method, params, options, true));
      const next = isUnread
        ? "The call was not made. Try again, or tell the person."
        : "The call may have taken effect, and was not repeated. Check before you repeat an action.";
      throw new Refusal(error.code, words`The server "${fromSetup(name)}" ${error.message}.`, next, {
        cause: error.cause,
      });
    }
  }

  start();
  return {
    ready: settled(),
    state: () => state,
    request,
    rootsChanged: () => connection?.rootsChanged(),
    async close(): Promise<void> {
      closed = true;
      clearTimeout(timer);
      offer.close();
      const published = publishing && publish();
      endLife?.(new Fault("UPSTREAM_DOWN", "was closed with the proxy"));
      wake();
      await Promise.all([published, released]);
    },
  };
}
