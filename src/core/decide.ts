import type { Call, Decision, Finding } from "./decision.ts";
import { RULES, type RuleCode } from "./rules/rules.ts";
import { untrustedTextIn } from "./rules/untrusted-text.ts";

const CODES = Object.keys(RULES) as RuleCode[];

const deny = (rule: RuleCode): Decision => ({ verdict: "deny", findings: [{ rule }] });

const MAX_LISTED = 50;

/** The count that stands for the rest is no party, so nobody is offered to add hosts that they have not seen. */
function listed(hosts: readonly string[]): string[] {
  const all = [...new Set(hosts)];
  return all.length > MAX_LISTED ? [...all.slice(0, MAX_LISTED), `and ${all.length - MAX_LISTED} more`] : all;
}

const onCall = (call: Call, denies: true | undefined): Finding[] =>
  CODES.flatMap((rule) => {
    const entry = RULES[rule];
    return entry.on === "call" && entry.denies === denies ? entry.test(call).map((fault) => ({ rule, ...fault })) : [];
  });

const onText = (call: Call): Finding[] =>
  Object.entries(call.args).flatMap(([argument, arg]) => {
    const text = untrustedTextIn(call, argument, arg);
    return CODES.flatMap((rule) => {
      const entry = RULES[rule];
      const hosts = text && entry.on === "text" ? entry.test(call, text) : [];
      return hosts.length > 0 ? [{ rule, argument, parties: listed(hosts) }] : [];
    });
  });

/** Decides every call, whoever makes it. The findings that deny come first. */
export function decide(call: Call): Decision {
  try {
    const denials = onCall(call, true);
    if (denials.some(({ rule }) => rule === "DENIED_BY_LABEL")) return deny("DENIED_BY_LABEL");
    const [first, ...rest] = [...denials, ...onCall(call, undefined), ...onText(call)];
    if (!first) return { verdict: "allow" };
    // Nobody is asked on a sub-agent's behalf: it has read the text that would be doing the asking.
    return { verdict: denials.length > 0 || call.caller === "agent" ? "deny" : "ask", findings: [first, ...rest] };
  } catch {
    return deny("GATE_ERROR");
  }
}
