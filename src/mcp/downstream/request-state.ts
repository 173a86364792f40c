import { INVALID_PARAMS } from "@modelcontextprotocol/server";
import { randomBytes } from "node:crypto";
import { own } from "../../core/json/json.ts";
import { fixed, words } from "../../monitor/release/for-planner.ts";
import type { Records } from "../../store/backend.ts";
import { digestOf } from "../../store/ids.ts";
import { ANSWER_MS, RpcFailure, type Exchange } from "./exchange.ts";

// A requestState is a random name for something that the proxy keeps. It carries nothing that could be altered, and
// what it names is removed when it is used.
export const newState = (prefix: string): string => prefix + randomBytes(24).toString("base64url");

/** Ties a state to the client, method and arguments that it was given for. */
export const callDigest = ({ client, method, params }: Exchange): string => digestOf([client.name, method, params]);

export const invalidState = (): RpcFailure =>
  new RpcFailure(
    INVALID_PARAMS,
    words`The requestState is unknown, used or expired, or belongs to another call.`,
    fixed({ reason: "invalid_request_state" }),
  );

export const TICKET = "t_";
const RECORD = "face/tickets";
const MAX_TICKETS = 200;

type Tickets<T> = Readonly<Record<string, { readonly digest: string; readonly expiresAt: number; readonly holds: T }>>;

/** A state that is kept in the store, so that the retry may reach another process. */
export async function issueTicket<T>(records: Records, exchange: Exchange, holds: T): Promise<string> {
  const state = newState(TICKET);
  const now = Date.now();
  const ticket = { digest: callDigest(exchange), expiresAt: now + ANSWER_MS, holds };
  await records.update<Tickets<T>>(RECORD, (old = {}) => {
    const live = Object.entries(old).filter(([, { expiresAt }]) => expiresAt > now);
    return Object.fromEntries([...live, [state, ticket] as const].slice(-MAX_TICKETS));
  });
  return state;
}

/** What a ticket holds, once only, and only for the call that it was issued for. */
export async function redeemTicket<T>(records: Records, exchange: Exchange, state: string): Promise<T> {
  const digest = callDigest(exchange);
  let found: Tickets<T>[string] | undefined;
  await records.update<Tickets<T>>(RECORD, (old) => {
    const ticket = own(old, state);
    found = ticket?.digest === digest && ticket.expiresAt > Date.now() ? ticket : undefined;
    return found ? Object.fromEntries(Object.entries(old ?? {}).filter(([key]) => key !== state)) : old;
  });
  if (!found) throw invalidState();
  return found.holds;
}
