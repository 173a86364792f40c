// A call as the gate judges it after the person has vouched for sources or confirmed values, and what a question may offer.
import type { Config } from "../policy/schema.ts";
import { doubtfulValues, isShort } from "../core/rules/argument.ts";
import type { Call, Finding } from "../core/decision.ts";
import { sourcesAtFault, unsafeCleared, unsafeClearedValue } from "../core/doubts.ts";
import { mapValues } from "../core/json/json.ts";
import { pickedPayment, type Payment } from "../core/rules/payment.ts";
import type { Offer } from "./questions/asked-call.ts";
import { confirmationOf } from "./questions/assurances.ts";

/** INVARIANT: only the verdict changes. Stored values, marks and the context keep their labels, so no other chat is affected. */
export function asAssured(call: Call, assured: readonly string[], basis: string): Call {
  const { context, conditions, committed, args } = call;
  return {
    ...call,
    context: unsafeCleared(context, assured),
    conditions: conditions && unsafeCleared(conditions, assured),
    committed: committed && { ...committed, context: unsafeCleared(committed.context, assured) },
    args: mapValues(args, (arg) => unsafeClearedValue(arg, assured)),
    isConfirmed: (argument, value) => assured.includes(confirmationOf(basis, argument, value)),
  };
}

/** Only a payee that the person can check, and only where there is a config file to save the rule in. */
function enrollable(config: Config, call: Call, findings: readonly Finding[]): Payment | undefined {
  const payment = config.file === undefined ? undefined : pickedPayment(call, findings);
  return payment && isShort(payment.payee) && isShort(payment.currency ?? 0) ? payment : undefined;
}

export const offerFor = (config: Config, call: Call, findings: readonly Finding[], basis: string): Offer => ({
  payment: enrollable(config, call, findings),
  enrolled: config.standingNow().flatMap(({ payees }) => payees),
  sources: sourcesAtFault(call, findings),
  values: findings.flatMap(({ rule, argument }) =>
    rule === "UNTRUSTED_ARGUMENT" && argument !== undefined
      ? doubtfulValues(call, argument).map((value) => ({
          key: confirmationOf(basis, argument, value),
          argument,
          value,
        }))
      : [],
  ),
});
