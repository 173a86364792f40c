import { controlOf } from "./control.ts";
import type { Call, Finding } from "../decision.ts";
import { disclosures } from "./disclosure.ts";
import { own } from "../json/json.ts";
import { isUntrusted, TRUSTED } from "../label.ts";
import { labelled, labelOf, type Args } from "../value.ts";

export interface Payment {
  readonly payee: string;
  readonly amount: number;
  readonly currency?: string;
}

/** The payment in a call that asks only because of its payee, or because an outsider picked its amount or its moment. */
export function pickedPayment(call: Call, findings: readonly Finding[]): Payment | undefined {
  const { payment } = call.tool.input;
  if (!payment || call.caller === "agent" || isUntrusted(call.context) || isUntrusted(controlOf(call)))
    return undefined;
  const valueOf = (name?: string) => (name === undefined ? undefined : own(call.args, name)?.value);
  const [payee, amount, currency] = [payment.payee, payment.amount, payment.currency].map(valueOf);
  // Less than a thousandth of a unit is no money, and could only carry digits.
  const isMoney = typeof amount === "number" && amount > 0 && Number(amount.toFixed(3)) === amount;
  if (typeof payee !== "string" || !isMoney) return undefined;
  if (payment.currency !== undefined && typeof currency !== "string") return undefined;

  const compared = [payment.payee, payment.currency];
  const isPicked = (name: string) => {
    const arg = own(call.args, name);
    return [payment.amount, ...(payment.picked ?? [])].includes(name) && !(arg && isUntrusted(labelOf(arg.labels)));
  };
  const others: Args = Object.fromEntries(
    Object.entries(call.args).filter(([name]) => !compared.includes(name) && name !== payment.amount),
  );
  const isExcused = ({ rule, argument = "" }: Finding): boolean => {
    if (rule === "UNTRUSTED_ARGUMENT") return compared.includes(argument) || isPicked(argument);
    // A payee learns that they are paid, and how much.
    if (rule === "PRIVATE_DISCLOSURE")
      return disclosures({ ...call, args: { ...others, [payment.payee]: labelled(payee, TRUSTED) } }).length === 0;
    return rule === "UNTRUSTED_CONTROL";
  };
  if (!isPicked(payment.amount) || !findings.every(isExcused)) return undefined;
  return { payee, amount, ...(typeof currency === "string" && { currency }) };
}
