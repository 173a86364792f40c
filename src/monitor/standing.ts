// Standing rules: payments that the person has allowed in advance. docs/asking-less.md has the argument.
import type { Config } from "../policy/schema.ts";
import type { StandingRule } from "../policy/standing-schema.ts";
import type { Payment } from "../core/rules/payment.ts";
import { digestOf, newId } from "../store/ids.ts";
import type { Person } from "../store/types.ts";

const DAY_MS = 24 * 3_600_000;

interface Paid extends Payment {
  readonly id: string;
  readonly at: number;
}

/** Sums of these are exact. */
const thousandths = (amount: number): number => Math.round(amount * 1000);

/** Counts a payment against a rule that has room for it, and gives the way to take it back. A dry run counts nothing. */
export async function spendStanding(config: Config, person: Person, tool: string, payment: Payment, isDry = false) {
  const isFor = ({ payees, currency }: StandingRule, it: Payment) =>
    payees.includes(it.payee) && currency === it.currency;
  const rules = config
    .standingNow()
    .filter((rule) => rule.tool === tool && isFor(rule, payment) && payment.amount <= rule.max);
  if (rules.length === 0) return undefined;
  // One record for the tool, so that to edit or repeat a rule does not start its total again.
  const key = `paid/${digestOf([config.path, tool])}`;
  const own: Paid = { ...payment, id: newId("c"), at: Date.now() };
  function withOwn(old: Paid[] = []): Paid[] {
    const all = [...old.filter(({ at }) => at > own.at - DAY_MS), own];
    const total = (rule: StandingRule) =>
      all.filter((it) => isFor(rule, it)).reduce((sum, it) => sum + thousandths(it.amount), 0);
    return rules.some((rule) => total(rule) <= thousandths(rule.perDay)) ? all : old;
  }
  // INVARIANT: the total is read and raised in one step, for every process.
  const after = isDry ? withOwn(await person.records.get(key)) : await person.records.update<Paid[]>(key, withOwn);
  const giveBack = () =>
    isDry || person.records.update<Paid[]>(key, (old = []) => old.filter(({ id }) => id !== own.id));
  return after?.some(({ id }) => id === own.id) ? giveBack : undefined;
}
