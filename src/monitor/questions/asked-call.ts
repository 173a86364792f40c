// A call as it comes from the gate, and how its questions are told from others.
import type { Call, Finding } from "../../core/decision.ts";
import type { Payment } from "../../core/rules/payment.ts";
import { plainArgs, type Args } from "../../core/value.ts";
import type { Scope } from "../types.ts";
import { digestOf } from "../../store/ids.ts";
import type { Approval, Context } from "../../store/types.ts";
import { isOpen, type Question } from "./life.ts";

/** A short value that the person may confirm for one argument. */
export type Confirmable = { readonly key: string; readonly argument: string; readonly value: string | number };

/** What the person can settle with a call's question, besides the call. */
export interface Offer {
  /** Those that the findings are due to. */
  readonly sources: readonly string[];
  readonly values: readonly Confirmable[];
  /** One that a standing rule could cover. */
  readonly payment?: Payment | undefined;
  /** The payees of the standing rules. */
  readonly enrolled?: readonly string[];
}

export interface Request {
  /** Its audit id. */
  readonly call: string;
  readonly tool: string;
  /** The server and its own name for the tool, since a served name can pass to another. */
  readonly target?: readonly string[];
  readonly args: Args;
  /** Why the gate asks. None where it would allow the call. */
  readonly findings: readonly Finding[];
  readonly context: Context;
  /** Undefined where no grant may be made. */
  readonly grantable?: Required<Pick<Approval, "audience" | "free" | "basis">> | undefined;
  readonly offer?: Offer;
  /** For a server's tool that asks: the call as the gate saw it, and the label's words for what it does. */
  readonly judged?: Call;
  readonly says?: readonly string[] | undefined;
}

export const digestOfCall = ({ tool, target, args }: Request): string =>
  digestOf([tool, target ?? null, plainArgs(args)]);

/** Finds the questions about a call among others, and the one that is for this step. */
export function recognise(request: Request, step: string | undefined) {
  const { context, tool, target = null, args } = request;
  const digest = digestOfCall(request);
  const isAbout = ({ approval, digestEpoch }: Question) =>
    approval.tool === tool &&
    approval.digest ===
      (digestEpoch ? digestOf([context.id, digestEpoch, step ?? null, tool, target, plainArgs(args)]) : digest);
  const isOwn = (it: Question) => isOpen(it) && (it.digestEpoch !== undefined || it.step === step);
  return { digest, isAbout, isOwn };
}

export const mayAsk = ({ caller, unattended }: Scope): boolean => caller !== "agent" && !unattended;
