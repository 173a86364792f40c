import { setTimeout as sleep } from "node:timers/promises";
import type { FetchLike } from "@modelcontextprotocol/client";
import { SessionLost, type Host } from "./connection.ts";

/** How long requests beside the first may take to be turned away too. Any that is still open then may have run. */
const GRACE_MS = 2000;

const NO_SESSION =
  /(no valid|no active|(invalid|unknown|expired)( or \w+)?) session|no transport found|session( ?id)?( is| has| was)? (not found|expired|invalid)/i;

/** The spec says 404. Servers copied from the SDKs' examples say 400, or now and then 410, and name the session. */
const isUnknownSession = async (response: Response): Promise<boolean> =>
  response.status === 404 || ([400, 410].includes(response.status) && NO_SESSION.test(await response.clone().text()));

/** Ends this life when the server no longer knows its session. Over SSE the session is in the address of every POST. */
export function sessionFetch(host: Host, inner: FetchLike, isSse = false): FetchLike {
  const posting = new Set<Promise<unknown>>();
  let ending: Promise<void> | undefined;

  async function end(): Promise<void> {
    await Promise.race([Promise.allSettled(posting), sleep(GRACE_MS, undefined, { ref: false })]);
    // Each request that was turned away must learn that before the end fails all the rest.
    await sleep(0);
    host.end(new SessionLost(Promise.resolve()));
  }

  return async (url, init) => {
    if (init?.method !== "POST" || !(isSse || new Headers(init.headers).has("mcp-session-id"))) return inner(url, init);
    if (ending) throw new SessionLost(ending);
    const posted = inner(url, init).then(async (response) => {
      if (!(await isUnknownSession(response))) return response;
      void response.body?.cancel().catch(() => {});
      throw new SessionLost((ending ??= end()));
    });
    posting.add(posted);
    return posted.finally(() => posting.delete(posted));
  };
}
