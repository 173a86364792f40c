import { INTERNAL_ERROR, INVALID_PARAMS, METHOD_NOT_FOUND } from "@modelcontextprotocol/server";
import type { JsonObject } from "../../../core/json/json.ts";
import type { Labelled } from "../../../core/value.ts";
import type { Consultation, Consulted } from "../../../monitor/channels/requests.ts";
import type { Outcome, Scope, Turn } from "../../../monitor/types.ts";
import type { Proxy } from "../../../monitor/proxy.ts";
import { words, type ForPlanner } from "../../../monitor/release/for-planner.ts";
import { serverName } from "../../../monitor/release/words.ts";
import { RpcFailure } from "../exchange.ts";

type Marked = Labelled<JsonObject> & Pick<Consulted, "mark">;

const NOT_FOUND = -32002;
/** Any other code could be an outsider's number. */
const KNOWN_CODES = [NOT_FOUND, INVALID_PARAMS, METHOD_NOT_FOUND];

/** A server's error becomes a JSON-RPC error that holds a handle to it. `about` is that error's `data`. */
export async function orFailure(
  proxy: Proxy,
  server: string,
  outcome: Outcome<Consulted>,
  about?: ForPlanner,
): Promise<Outcome<Marked>> {
  if (outcome.status !== "done") return outcome;
  const { data, errorCode, mark } = outcome.result;
  if (errorCode === undefined) return { status: "done", result: { ...data, mark } };
  const [name, handle] = [serverName(proxy.config, server), await proxy.release.hide(proxy, data)];
  const message = words`UPSTREAM_ERROR: The server ${name} reported an error. Its text is in ${handle()}.`;
  throw new RpcFailure(KNOWN_CODES.includes(errorCode) ? errorCode : INTERNAL_ERROR, message, about);
}

/** The planner's own request for a resource, a prompt or a completion. */
export async function consult(
  proxy: Proxy,
  turn: Turn,
  what: Consultation,
  { about, unattended }: { readonly about?: ForPlanner } & Pick<Scope, "unattended"> = {},
): Promise<Outcome<Marked>> {
  const progressFor: Scope["progressFor"] = (label) => proxy.release.progress(turn, label);
  const outcome = await proxy.monitor.channels.consult({ turn, caller: "planner", unattended, progressFor }, what);
  return orFailure(proxy, what.server, outcome, about);
}
