import { INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND } from "@modelcontextprotocol/server";
import type { Answer } from "../../../monitor/channels/answers.ts";
import type { Consultation } from "../../../monitor/channels/requests.ts";
import type { Outcome, Turn } from "../../../monitor/types.ts";
import type { Proxy } from "../../../monitor/proxy.ts";
import { words, type ForPlanner } from "../../../monitor/release/for-planner.ts";
import { serverName } from "../../../monitor/release/words.ts";
import { RpcFailure } from "../exchange.ts";

const NOT_FOUND = -32002;
/** Any other code could be an outsider's number. */
const KNOWN_CODES = [NOT_FOUND, INVALID_PARAMS, METHOD_NOT_FOUND];

/** A server's error becomes a JSON-RPC error that holds a handle to it. `about` is that error's `data`. */
export async function orFailure(
  proxy: Proxy,
  server: string,
  outcome: Outcome<Answer>,
  about?: ForPlanner,
): Promise<Outcome<Answer>> {
  if (outcome.status !== "done") return outcome;
  const { errorCode } = outcome.result;
  if (errorCode === undefined) return outcome;
  const [name, handle] = [serverName(proxy.config, server), await outcome.result.handle()];
  const message = words`UPSTREAM_ERROR: The server ${name} reported an error. Its text is in ${handle}.`;
  throw new RpcFailure(KNOWN_CODES.includes(errorCode) ? errorCode : INTERNAL_ERROR, message, about);
}

/** The planner's own request for a resource, a prompt or a completion. */
export async function consult(
  proxy: Proxy,
  turn: Turn,
  what: Consultation,
  { about, unattended }: { readonly about?: ForPlanner; readonly unattended?: boolean } = {},
): Promise<Outcome<Answer>> {
  const outcome = await proxy.monitor.channels.consult(turn, what, unattended);
  return orFailure(proxy, what.server, outcome, about);
}
