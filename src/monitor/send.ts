// The steps that every request to a server takes, once it has been resolved: decide, mark, send, label.
import type { Config } from "../policy/schema.ts";
import type { JsonObject } from "../core/json/json.ts";
import { join, joinAll, TRUSTED, withoutDoubts, type Label } from "../core/label.ts";
import { Refusal } from "../core/refusal.ts";
import type { ToolLabel } from "../core/tool-label.ts";
import { labelOf, plainArgs, type Args } from "../core/value.ts";
import type { Lease } from "../store/leases.ts";
import { UpstreamError, type Upstreams } from "./upstream-types.ts";
import { passGate } from "./gate/pass.ts";
import type { Request } from "./gate/snapshot.ts";
import { unsafeEndorsed } from "./marks/written.ts";
import { mendedResult } from "./result/mend.ts";
import type { ServerLabels } from "./channels/server-labels.ts";
import type { Trace } from "./trace.ts";
import type { Outcome, Scope } from "./types.ts";

/** A request that the gate has let through. */
export interface Cleared {
  readonly args: Args;
  /** Covers the arguments, and in a plan the conditions that led here. */
  readonly passed: Label;
  /** The readers of the reply, for a call to a site that the person works with. */
  readonly knownTo?: readonly string[] | undefined;
  /** What chose the request. */
  readonly control: Label;
}

export interface Passage<T> extends Pick<
  Request,
  "says" | "wording" | "isDeclared" | "useOfPath" | "bringsUntrusted" | "amendments" | "savesCode"
> {
  readonly server: string;
  readonly method: string;
  /** The server's own name for the tool, if it is one. */
  readonly tool?: string;
  readonly label: ToolLabel;
  /** INVARIANT: all that is sent, so all that is sent has passed the gate. */
  readonly args: Args;
  /** The worst that the result could be, before the arguments are joined in. */
  expected(): Promise<Label>;
  /** Gives the turn that the request holds until it is answered. */
  readonly leaveMarks?: ((cleared: Cleared, signal?: AbortSignal) => Promise<Lease | undefined>) | undefined;
  /** With the marks on what was read, which it loads afresh. */
  labelled(reply: JsonObject | UpstreamError, cleared: Cleared): Promise<T>;
  /** Puts the result down to its source. `passed` has the request's own doubts. */
  attribute(result: T, scope: Scope, passed: Label): Promise<T>;
}

/** What is decided about a passage. `name` is what the client calls it. */
export function requestOf<T>(name: string, passage: Passage<T>): Request {
  const { server, method, tool, label, args, says, wording, isDeclared, useOfPath, bringsUntrusted } = passage;
  return {
    name,
    target: [server, tool ?? method],
    tool: label,
    args,
    says,
    wording,
    isDeclared,
    useOfPath,
    bringsUntrusted,
    amendments: passage.amendments,
    savesCode: passage.savesCode,
  };
}

export const makePass = (config: Config, upstreams: Upstreams, serverLabels: ServerLabels) =>
  async function pass<T>(scope: Scope, trace: Trace, passage: Passage<T>): Promise<Outcome<T>> {
    const { server, method, tool } = passage;
    const { signal, relay } = scope.turn;
    const gated = await passGate(config, scope, trace, requestOf(trace.tool, passage));
    if (gated.status !== "done") return gated;

    const { knownTo } = gated.result;
    // Whoever allows text to be saved where it may run has allowed more than that it is read.
    const isEndorsed = gated.result.isEndorsed && passage.savesCode?.() === true;
    const { args, control } = isEndorsed ? unsafeEndorsed(gated.result.control, gated.result.args) : gated.result;
    const passed = joinAll([...Object.values(args).map((arg) => labelOf(arg.labels)), scope.conditions ?? TRUSTED]);
    // INVARIANT: a reply adds text of its own, so no part of it inherits a list of doubts. Only `attribute` gives one.
    const cleared = { args, knownTo, passed: withoutDoubts(passed), control: withoutDoubts(control) };
    // INVARIANT: marks are left before the request and looked up after it, so no read sees text without its mark.
    const lease = await passage.leaveMarks?.(cleared, signal);
    const expected = async () => join(await passage.expected(), cleared.passed);
    let reply: JsonObject | UpstreamError | undefined;
    try {
      const onProgress = scope.turn.progress && (await scope.progressFor?.(await expected()));
      if (signal?.aborted)
        throw new Refusal("CANCELLED", "The call was cancelled before it was made.", "Nothing to do.");
      await scope.beforeDispatch?.();
      serverLabels.noteSent(server, cleared);
      trace.isSent = true;
      const params = tool === undefined ? plainArgs(args) : { name: tool, arguments: plainArgs(args) };
      const options = { signal, relay: relay && serverLabels.relayTo(relay), onProgress };
      reply = await upstreams.request(server, method, params, options).then(
        (result) => mendedResult(method, result),
        (error: unknown) => {
          if (error instanceof UpstreamError) return error;
          throw error;
        },
      );
    } finally {
      // A server that has not answered may still be writing, so that turn is left to run out.
      if (trace.isSent && reply === undefined) {
        lease?.abandon();
        trace.expected = await expected();
      } else await lease?.end();
    }
    const result = await passage.labelled(reply, cleared);
    return { status: "done", result: await passage.attribute(result, scope, passed) };
  };

export type Pass = ReturnType<typeof makePass>;
