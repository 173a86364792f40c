// The hidden part of a question, which is kept in the vault.
import type { Allowance } from "../core/allowances/allowance.ts";
import type { Payment, StandingRule } from "../core/allowances/from-config.ts";
import type { Finding, RuleCode } from "../core/decision.ts";
import { isObject } from "../core/json/json.ts";
import { Refusal } from "../core/refusal.ts";
import { partOf, partsOf, type Args, type Labelled } from "../core/value.ts";
import type { Approval, Choice, Person } from "../store/types.ts";
import type { Summary } from "./summary.ts";

const PASSED_BY_INSIDERS: readonly RuleCode[] = ["PRIVATE_DISCLOSURE", "UNTRUSTED_LINK", "AGENT_URL", "UNTRUSTED_URL"];

/** Whether the finding would go if its parties were insiders. */
export const isAboutOutsiders = ({ rule }: Finding): boolean => PASSED_BY_INSIDERS.includes(rule);

export const isReveal = ({ findings }: Pick<Approval, "findings">): boolean =>
  findings.some(({ rule }) => rule === "REVEAL");

/** The calls that a question is about: one, or those of a batch. */
export const callsOf = (approval: Approval): readonly Approval[] => approval.calls ?? [approval];

/** What the person can settle with a call's question, besides the call. */
export interface Offer {
  /** The sources that the findings are due to, which they can endorse. */
  readonly sources: readonly string[];
  /** The short values that they can confirm, each with the id of the allowance that this would make. */
  readonly values: readonly { readonly key: string; readonly argument: string; readonly value: string | number }[];
  /** The answers with which this very call would not have asked, best first. */
  readonly helpful?: readonly Choice[];
  /** What `confirm`, `grant` and `standing_rule` would make. Their sentences come from these. */
  readonly confirmed?: readonly Allowance[];
  readonly grant?: { readonly allowance: Allowance; readonly minutes: number } | undefined;
  readonly rule?: StandingRule | undefined;
  /** Whom allowing the call makes a reader. */
  readonly recipients?: readonly string[] | undefined;
  /** The site that the call goes to, and the allowance for working with it. */
  readonly site?: { readonly address: string; readonly allowance: Allowance } | undefined;
  /** A payment that a standing rule could cover. */
  readonly payment?: Payment | undefined;
  /** To allow the call by itself, having been shown all of it, endorses the code that it saves. */
  readonly endorses?: boolean | undefined;
  /** The project in which a draft would start. */
  readonly project?: string | undefined;
}

export interface Detail {
  readonly args: Args;
  /** For each finding, in order. */
  readonly parties: readonly (readonly string[])[];
  /** The entry that `trust_source` adds to `trusted`. */
  readonly source?: string | undefined;
  readonly offer: Offer;
  readonly summary?: Summary | undefined;
}

export async function stored(person: Person, id: string): Promise<Labelled> {
  const item = await person.vault.get(id);
  if (item) return item;
  throw new Refusal("VALUE_GONE", "This text is no longer stored.", "Ask your assistant to make the call again.");
}

export async function detailOf(person: Person, { detail }: { readonly detail: string }): Promise<Detail> {
  const whole = await stored(person, detail);
  const given = partOf(whole, "args");
  const names = given && isObject(given.value) ? Object.keys(given.value) : [];
  const args = Object.fromEntries((given ? partsOf(given) : []).map((part, at) => [names[at], part])) as Args;
  const { parties = [], offer, source, summary } = whole.value as unknown as Partial<Detail>;
  return { args, parties, source, offer: offer ?? { sources: [], values: [] }, summary };
}

export const newInsiders = ({ findings }: Approval, { parties }: Detail): string[] => [
  ...new Set(findings.flatMap((finding, index) => (isAboutOutsiders(finding) ? (parties[index] ?? []) : []))),
];
