// The hidden part of a question or a grant, which is kept in the vault.
import type { Finding } from "../../core/decision.ts";
import { isObject, mapValues } from "../../core/json/json.ts";
import { Refusal } from "../../core/refusal.ts";
import { RULES } from "../../core/rules/rules.ts";
import { labelled, partOf, type Args, type Labelled } from "../../core/value.ts";
import { TRUSTED } from "../../core/label.ts";
import type { Approval, Person } from "../../store/types.ts";
import type { Offer } from "./asked-call.ts";
import type { Summary } from "../../explain/summary.ts";

export const offers = ({ rule }: Finding, choice: "add_insider" | "trust"): boolean =>
  RULES[rule].offers.includes(choice);

export const isReveal = ({ findings }: Pick<Approval, "findings">): boolean =>
  findings.some((it) => offers(it, "trust"));

export interface Detail {
  readonly args: Args;
  /** For each finding, in order. */
  readonly parties: readonly (readonly string[])[];
  /** The entry that `trust_source` adds to `trusted`. */
  readonly source?: string | undefined;
  readonly offer: Offer;
  /** Absent from a question that an earlier release stored. */
  readonly summary?: Summary | undefined;
}

export async function stored(person: Person, id: string): Promise<Labelled> {
  const item = await person.vault.get(id);
  if (item) return item;
  throw new Refusal(
    "VALUE_GONE",
    "Its content has expired or was forgotten.",
    "Have the assistant make the call again.",
  );
}

export async function detailOf(person: Person, { detail }: { readonly detail: string }): Promise<Detail> {
  const whole = await stored(person, detail);
  const args = partOf(whole, "args") ?? labelled({}, TRUSTED);
  const {
    parties = [],
    offer = { sources: [], values: [] },
    source,
    summary,
  } = whole.value as unknown as Partial<Detail>;
  return {
    args: mapValues(
      isObject(args.value) ? args.value : {},
      (value, name) => partOf(args, name) ?? labelled(value, TRUSTED),
    ),
    parties,
    source,
    offer,
    summary,
  };
}

export const newInsiders = ({ findings }: Approval, { parties }: Detail): string[] => [
  ...new Set(findings.flatMap((finding, index) => (offers(finding, "add_insider") ? (parties[index] ?? []) : []))),
];
