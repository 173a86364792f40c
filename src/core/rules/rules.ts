// Every rule, in the order of docs/reference/rules.md. explain/rule-words.ts has the words for each.
import type { Fault, Judged } from "../decision.ts";
import { isPrivate, isUntrusted, isWorse, joinAll, type Label } from "../label.ts";
import { isOutward } from "../tool-label.ts";
import { labelOf } from "../value.ts";
import { badArguments } from "./argument.ts";
import { controlOf } from "./control.ts";
import { disclosures } from "./disclosure.ts";
import { savedLeaks } from "./saved.ts";
import type { UntrustedText } from "./untrusted-text.ts";
import { chosenHosts } from "./urls.ts";

/** A rule asks unless it `denies`. One `onText` is tried on each argument that holds untrusted text, and gives hosts. */
export interface Rule {
  readonly denies?: true;
  readonly onCall?: (call: Judged) => Fault[];
  readonly onText?: (call: Judged, text: UntrustedText, argument: string) => string[];
}

const when = (isBroken: boolean, fault: Fault = {}): Fault[] => (isBroken ? [fault] : []);
const isPrivileged = (call: Judged): boolean => call.tool.access !== "bounded";
const sendsLinks = (call: Judged, text: UntrustedText): boolean =>
  isOutward(call.tool) && isPrivileged(call) && !text.isForwarded;
const labelOfArgs = ({ args }: Judged): Label => joinAll(Object.values(args).map(({ labels }) => labelOf(labels)));

function hasBadControl(call: Judged): boolean {
  const control = controlOf(call);
  return isUntrusted(control) || isWorse(control.integrity, call.tool.input.integrity);
}

function staysHidden(call: Judged): boolean {
  const label = labelOfArgs(call);
  return (call.hidePrivate && isPrivate(label)) || (call.reveal === "never" && isUntrusted(label));
}

const TABLE = {
  UNTRUSTED_CONTROL: { onCall: (call) => when(isPrivileged(call) && call.caller !== "agent" && hasBadControl(call)) },
  UNTRUSTED_ARGUMENT: { onCall: (call) => badArguments(call).map((argument) => ({ argument })) },
  PRIVATE_DISCLOSURE: {
    onCall: (call) => (isOutward(call.tool) ? disclosures(call.asKnown ? { ...call, ...call.asKnown } : call) : []),
  },
  UNTRUSTED_LINK: { onText: (call, text) => (sendsLinks(call, text) ? text.links() : []) },
  PRIVATE_ADDRESS: { onText: (_call, text) => text.localHosts() },
  // Where UNTRUSTED_LINK applies, it has named these hosts already.
  AGENT_URL: { onText: (call, text) => (call.caller === "agent" || sendsLinks(call, text) ? [] : text.agentLinks()) },
  UNTRUSTED_URL: { onText: (call, _text, argument) => chosenHosts(call, argument) },
  UNTRUSTED_FILE: { onCall: ({ bringsUntrusted }) => when(bringsUntrusted) },
  SAVED_LEAK: { onCall: savedLeaks },
  CLIENT_SETTINGS: { onCall: ({ purpose }) => when(purpose === "changeSettings") },
  RUNS_MARKED: { onCall: ({ purpose }) => when(purpose === "runMarked") },
  REVEAL: {
    onCall: (call) => when(call.purpose === "reveal" && isUntrusted(labelOfArgs(call)), { argument: "handle" }),
  },
  // A sub-agent takes on an untrusted context whole, so each of its own calls is then judged for disclosure.
  AGENT_OUTWARD: {
    onCall: ({ purpose, context }) =>
      when(purpose === "browse" && isPrivate(context) && !isUntrusted(context), { argument: "tools" }),
  },
  COMMITTED_JOB: { onCall: ({ purpose }) => when(purpose === "job") },
  DENIED_BY_LABEL: { denies: true, onCall: ({ tool }) => when(tool.denied === true) },
  AGENT_PRIVILEGED: { denies: true, onCall: (call) => when(isPrivileged(call) && call.caller === "agent") },
  REVEAL_OFF: { denies: true, onCall: (call) => when(call.purpose === "reveal" && staysHidden(call)) },
  GATE_ERROR: { denies: true },
} satisfies Record<string, Rule>;

export type RuleCode = keyof typeof TABLE;
export const RULES: Readonly<Record<RuleCode, Rule>> = TABLE;
