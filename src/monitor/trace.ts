import { inspect } from "node:util";
import type { Finding } from "../core/decision.ts";
import { UNKNOWN, type Label } from "../core/label.ts";
import { fromOutcome } from "../core/learned.ts";
import { asRefusal } from "../core/refusal.ts";
import { labelled, labelOf, type Args } from "../core/value.ts";
import { newId } from "../store/ids.ts";
import { actorOf, logged } from "./audit.ts";
import { learn } from "./release/learn.ts";
import type { Audit, Outcome, Scope } from "./types.ts";

/** What is learned about a call on its way, for its audit entry. */
export interface Trace {
  readonly id: string;
  tool: string;
  /** An argument's name as it may be logged or told to a model. */
  nameOf: (argument: string) => string;
  args?: Args;
  context?: Label;
  findings?: readonly Finding[];
  permit?: string;
  /** From when it is sent: the worst that its result could be. */
  expected?: Label;
  result?: Label;
  /** The code of an error that the server reported. */
  error?: string;
  isSent?: boolean;
  /** One of the proxy's own tools broke no rule. The tool logs its own call, so this adds no entry. */
  isRoutine?: boolean;
}

/** INVARIANT: whoever made a request, the planner may hear how it went. Even a time-out can depend on what was read. */
async function noteOutcome({ turn }: Scope, { isSent, result, expected = UNKNOWN }: Trace): Promise<void> {
  if (isSent) await learn(turn, fromOutcome(result ?? expected));
}

/** Runs a call and audits it. Whatever it throws becomes a refusal, and only the person gets the cause. */
export async function traced<T>(
  audit: Audit,
  scope: Scope,
  tool: string,
  run: (trace: Trace) => Promise<Outcome<T>>,
): Promise<Outcome<T>> {
  const started = performance.now();
  const id = scope.caller === "planner" ? scope.turn.id : newId("c");
  const trace: Trace = { id, tool, nameOf: (argument) => argument };
  let outcome: Outcome<T>;
  try {
    outcome = await run(trace).finally(() => noteOutcome(scope, trace));
  } catch (error) {
    outcome = { status: "refused", refusal: asRefusal(error) };
    await postCause(scope, trace, outcome.refusal.cause);
  }
  if (trace.isRoutine) return outcome;
  const code = outcome.status === "refused" ? outcome.refusal.code : trace.error;
  const args = trace.args && Object.entries(trace.args);
  audit({
    id,
    ...actorOf(scope),
    event: "call",
    tool: trace.tool,
    outcome: trace.isSent && code ? "failed" : outcome.status,
    code,
    findings: trace.findings?.map(({ rule, argument }) => ({ rule, argument })),
    permit: trace.permit,
    context: trace.context && logged(trace.context),
    args: args && Object.fromEntries(args.map(([name, { labels }]) => [trace.nameOf(name), logged(labelOf(labels))])),
    result: trace.result && logged(trace.result),
    ms: Math.round((performance.now() - started) * 100) / 100,
  });
  return outcome;
}

export async function postCause(
  { turn }: Pick<Scope, "turn">,
  { id, tool }: Pick<Trace, "id" | "tool">,
  cause: unknown,
) {
  if (cause === undefined) return;
  const text = labelled(cause instanceof Error ? (cause.stack ?? cause.message) : inspect(cause), UNKNOWN);
  // The store may be what failed.
  await turn.person.notices.post({ kind: "cause", call: id, tool }, text).catch(() => {});
}
