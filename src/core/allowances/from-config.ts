// The allowances that the config gives, each spelled out for the call at hand. docs/reference/asking-less.md has the arguments.
import { CHAT_MS, type Lasting } from "../chat-state.ts";
import type { Judged, Snapshot } from "../decision.ts";
import { own } from "../json/json.ts";
import { argumentOf, valuesAt } from "../json/template.ts";
import { isUntrusted } from "../label.ts";
import { audienceOf } from "../rules/audience.ts";
import { chosenHosts } from "../rules/urls.ts";
import { labelOf, plainArgs } from "../value.ts";
import { isMoney, MAX_VISITS, type Allowance, type Condition } from "./allowance.ts";

const DAY_MS = 24 * 3_600_000;

export interface Payment {
  readonly payee: string;
  readonly amount: number;
  readonly currency?: string;
}

export interface Paid extends Payment {
  readonly at: number;
}

export interface StandingRule {
  readonly tool: string;
  readonly payees: readonly string[];
  readonly max: number;
  readonly perDay: number;
  readonly currency?: string | undefined;
}

const each = (names: readonly string[], condition: Condition) =>
  Object.fromEntries(names.map((name) => [name, condition]));

/** The payment that a call makes, where its label says which arguments are one. */
export function paymentIn({ tool, args }: Pick<Judged, "tool" | "args">): Payment | undefined {
  const { payment } = tool.input;
  if (!payment) return undefined;
  const [payee, amount, currency] = [payment.payee, payment.amount, payment.currency].map((name) =>
    name === undefined ? undefined : own(args, name)?.value,
  );
  if (typeof payee !== "string" || !isMoney(amount)) return undefined;
  if (payment.currency === undefined) return { payee, amount };
  return typeof currency === "string" ? { payee, amount, currency } : undefined;
}

/** The rule that covers one such payment a day. */
export const standingRuleFor = (tool: string, { payee, amount, currency }: Payment): StandingRule => ({
  tool,
  payees: [payee],
  max: amount,
  perDay: amount,
  currency,
});

export const isRecent = ({ at }: Paid, now: number): boolean => at > now - DAY_MS;

/** The most that a rule lets the next payment be. The sum is in thousandths, so that it is exact. */
export function roomUnder(rule: StandingRule, paid: readonly Paid[], now: number): number {
  const counted = paid.filter(
    (it) => isRecent(it, now) && rule.payees.includes(it.payee) && rule.currency === it.currency,
  );
  const left = counted.reduce((sum, it) => sum - Math.round(it.amount * 1000), Math.round(rule.perDay * 1000));
  return Math.min(rule.max, left / 1000);
}

/** An outsider may pick the amount, the moment, and the payee from the rule's. The payee learns how much they get. */
export function standingAllowance(rule: StandingRule, call: Judged, room: number): Allowance[] {
  const { payment } = call.tool.input;
  if (!payment || (payment.currency === undefined) !== (rule.currency === undefined)) return [];
  const isText = (name: string) => {
    const arg = own(call.args, name);
    return arg !== undefined && isUntrusted(labelOf(arg.labels));
  };
  const args: Record<string, Condition> = {
    [payment.payee]: { oneOf: rule.payees },
    [payment.amount]: { upTo: room },
    ...(payment.currency !== undefined && { [payment.currency]: { oneOf: [rule.currency ?? null] } }),
  };
  const picked = [...Object.keys(args), ...(payment.picked ?? []).filter((name) => !isText(name))];
  return [
    {
      id: "standing_rule",
      kind: "standing_rule",
      tool: rule.tool,
      args,
      othersAreFree: true,
      needsOwnControl: true,
      passes: ["UNTRUSTED_CONTROL", "PRIVATE_DISCLOSURE:*", ...picked.map((name) => `UNTRUSTED_ARGUMENT:${name}`)],
      discloses: Object.keys(args),
      uses: 1,
    },
  ];
}

/** With `"disclosure": "named"`: the planner wrote every recipient, and named every file, by itself. */
function namedDisclosure(call: Judged): Allowance[] {
  const members = audienceOf(call);
  if (members.length === 0 || !members.every(({ parties }) => parties)) return [];
  const referring = call.tool.input.refers.filter((name) => valuesAt(name, plainArgs(call.args)).length > 0);
  const naming = [...members.flatMap(({ from }) => from.map(({ argument }) => argument)), ...referring.map(argumentOf)];
  const terms = { args: each(naming, { isPlanners: true }), passes: ["PRIVATE_DISCLOSURE:*"] };
  return [{ id: "named", kind: "named", othersAreFree: true, needsOwnControl: true, ...terms }];
}

/** Every chat starts with this: untrusted control may follow links as they stood, a limited number of times. */
export function visits(call: Judged, { chat, epoch, now }: Snapshot): Allowance & Lasting {
  const id = `visits_${epoch}`;
  const args = each(
    Object.keys(call.args).filter((argument) => chosenHosts(call, argument).length > 0),
    { isLinkRead: true },
  );
  const { uses = MAX_VISITS } = chat.allowances.find((it) => it.id === id) ?? {};
  const terms = { args, othersAreFree: true, passes: ["UNTRUSTED_URL:*"], uses } as const;
  return { id, kind: "visits", ...terms, epoch, until: now + CHAT_MS };
}

const REVEAL: Allowance = { id: "reveal", kind: "reveal", args: {}, othersAreFree: true, passes: ["REVEAL:*"] };

export const fromConfig = (call: Judged, { reveal, mayName, standingRules, paid, now }: Snapshot): Allowance[] => [
  ...(reveal === "allow" ? [REVEAL] : []),
  ...(mayName && call.caller === "planner" ? namedDisclosure(call) : []),
  ...standingRules.flatMap((rule) => standingAllowance(rule, call, roomUnder(rule, paid, now))),
];
