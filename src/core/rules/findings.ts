import type { Finding, Judged } from "../decision.ts";
import { CONTROL } from "./disclosure.ts";
import { RULES, type RuleCode } from "./rules.ts";
import { untrustedTextIn } from "./untrusted-text.ts";

const CODES = Object.keys(RULES) as RuleCode[];
const DENYING = CODES.filter((rule) => RULES[rule].denies);
const ASKING = CODES.filter((rule) => !RULES[rule].denies);

const MAX_LISTED = 50;

/** The count that stands for the rest is no party, so nobody is offered to add hosts that they have not seen. */
function listed(hosts: readonly string[]): string[] {
  const all = [...new Set(hosts)];
  return all.length > MAX_LISTED ? [...all.slice(0, MAX_LISTED), `and ${all.length - MAX_LISTED} more`] : all;
}

function onCall(call: Judged, rules: readonly RuleCode[]): Finding[] {
  const findings: Finding[] = [];
  for (const rule of rules) for (const fault of RULES[rule].onCall?.(call) ?? []) findings.push({ rule, ...fault });
  return findings;
}

const onText = (call: Judged): Finding[] =>
  Object.entries(call.args).flatMap(([argument, arg]) => {
    const text = untrustedTextIn(call, argument, arg);
    if (!text) return [];
    return CODES.flatMap((rule) => {
      const hosts = RULES[rule].onText?.(call, text, argument) ?? [];
      return hosts.length > 0 ? [{ rule, argument, parties: listed(hosts) }] : [];
    });
  });

const withNames = ({ argument, carriers, ...rest }: Finding, nameOf: (argument: string) => string): Finding => ({
  ...rest,
  ...(argument !== undefined && { argument: nameOf(argument) }),
  ...(carriers && { carriers: carriers.map((it) => (it === CONTROL ? it : nameOf(it))) }),
});

/** Every rule that a call breaks. Those that deny come first. */
export function findingsOf(call: Judged): Finding[] {
  const denials = onCall(call, DENYING);
  if (call.tool.denied && denials.length > 0) return denials.slice(0, 1);
  // The proxy's own tools send their arguments to no server.
  const all = [...denials, ...onCall(call, ASKING), ...(call.target ? onText(call) : [])];
  const { nameOf } = call;
  return nameOf ? all.map((it) => withNames(it, nameOf)) : all;
}
