import { setTimeout as sleep } from "node:timers/promises";
import type { JsonObject } from "../../core/json/json.ts";
import { words } from "../../core/for-planner.ts";
import type { watchOffer } from "./watch-offer.ts";
import { asFault, Fault, SessionLost, type Connection, type Host } from "./connection.ts";
import { UpstreamError } from "../../monitor/upstream-types.ts";

/** The least time between two readings of a tool list, however often the server says that it has changed. */
const REREAD_MS = 100;

export interface LifeParts {
  readonly host: Omit<Host, "end" | "atEnd">;
  readonly offer: ReturnType<typeof watchOffer>;
  connect(host: Host): Promise<Connection>;
  onUp(connection: Connection): void;
  /** `released` settles when all that the life held, its processes above all, is gone. */
  onEnd(fault: Fault, released: Promise<unknown>): void;
}

/** One run of a server: connect, read its tools, and keep them current until it ends. Returns the way to end it. */
export function startLife(parts: LifeParts): (fault: Fault) => void {
  const releases: Parameters<Host["atEnd"]>[0][] = [];
  let ended: Fault | undefined;
  let connection: Connection | undefined;
  let stale = false;
  let reading = true;

  function end(cause: Fault): void {
    if (ended) return;
    // INVARIANT: the requests that fail with a life may have run, so none of them is told that it may be sent again.
    const fault = (ended = cause instanceof SessionLost ? new Fault(cause.code, cause.message) : cause);
    parts.onEnd(fault, Promise.allSettled(releases.map(async (release) => release(fault))));
  }

  function fail(error: unknown, doing: "connecting" | "listing its tools"): void {
    if (ended || error instanceof SessionLost) return;
    if (!(error instanceof UpstreamError)) return end(asFault(error, words`failed while ${doing}`));
    parts.host.onOutput("stderr", `${error.unsafeBody.message}\n`);
    end(new Fault("UPSTREAM_FAILED", `answered with an error while ${doing}`));
  }

  function takeStale(): boolean {
    const was = stale;
    stale = false;
    return was;
  }

  async function reread(from: Connection): Promise<void> {
    reading = true;
    while (!ended && takeStale()) {
      await parts.offer.read(from, takeStale).catch((error: unknown) => fail(error, "listing its tools"));
      await sleep(REREAD_MS, undefined, { ref: false });
    }
    reading = false;
  }

  function onNotification(method: string, params: JsonObject): void {
    if (method === "notifications/subscriptions/acknowledged") return;
    parts.host.onNotification(method, params);
    if (method !== "notifications/tools/list_changed") return;
    stale = true;
    if (connection && !reading) void reread(connection);
  }

  const atEnd: Host["atEnd"] = (release) => void (ended ? release(ended) : releases.push(release));

  async function run(): Promise<void> {
    connection = await parts.connect({ ...parts.host, onNotification, end, atEnd });
    stale = false;
    await parts.offer.read(connection, takeStale);
    if (ended) return;
    parts.onUp(connection);
    await reread(connection);
  }

  run().catch((error: unknown) => fail(error, connection ? "listing its tools" : "connecting"));
  return end;
}
