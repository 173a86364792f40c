// The grants, assurances and commitments of formats 1 and 2, as allowances and endorsements.
// INVARIANT: none passes a call that it did not pass before.
import type { Allowance } from "../../core/allowances/allowance.ts";
import { CHAT_MS, type ChatState, type Lasting } from "../../core/chat-state.ts";
import { isObject, mapValues, own, type JsonObject } from "../../core/json/json.ts";
import { isUntrusted, type Label } from "../../core/label.ts";
import { LIFE_MS } from "../../core/question-life.ts";
import { labelOf, partOf } from "../../core/value.ts";
import { digestOf } from "../ids.ts";
import type { ContextKey, Vault } from "../types.ts";

/** Format 1 has no `epoch`, `basis` or `free`. */
export interface OldGrant {
  readonly id: string;
  readonly context: ContextKey;
  readonly tool: string;
  readonly epoch?: string;
  readonly basis?: string;
  readonly free?: readonly string[];
  /** Argument name to a digest of the value that it must have. */
  readonly fixed: Readonly<Record<string, string>>;
  readonly rules: readonly string[];
  readonly detail: string;
  readonly remaining: number;
  readonly expiresAt: number;
}

/** Each entry is a source that was vouched for, or the id of a confirmed value. */
export interface OldAssurances {
  readonly epoch: string;
  readonly entries: readonly { readonly id: string; readonly at: number }[];
}

export interface OldCommitment {
  readonly id: string;
  readonly epoch: string;
  readonly context: Label;
  readonly expiresAt: number;
  readonly steps: readonly {
    readonly tool: string;
    readonly free: readonly string[];
    readonly digest: string;
    readonly within?: JsonObject;
    readonly covers?: readonly string[];
    readonly onlyReads?: boolean;
  }[];
  readonly isAllowed?: boolean;
  readonly job?: string;
}

const anyValue = (names: readonly string[]) => Object.fromEntries(names.map((name) => [name, {}]));

/**
 * Format 1 left free whatever a grant did not name. Now an argument is free only if its label accepts untrusted text,
 * which shows in the call that the grant was made from: it was untrusted there, and no rule objected.
 */
async function conditionsOfFormat1({ fixed, rules, detail }: OldGrant, vault: Vault) {
  const whole = await vault.get(detail);
  const args = whole && partOf(whole, "args");
  if (!args || !isObject(args.value)) return undefined;
  const wasUntrusted = (name: string) => isUntrusted(labelOf((partOf(args, name) ?? args).labels));
  const isFree = (name: string) =>
    own(fixed, name) === undefined && wasUntrusted(name) && !rules.includes(`UNTRUSTED_ARGUMENT:${name}`);
  return mapValues(args.value, (value, name) => (isFree(name) ? {} : { digest: digestOf(value) }));
}

/** Nothing where a grant of format 1 has lost its call, since it then passed none. */
export async function fromGrant(grant: OldGrant, vault: Vault): Promise<(Allowance & Lasting)[]> {
  const { id, tool, basis, free, fixed, rules, detail, remaining, expiresAt, epoch = "first" } = grant;
  const args = free
    ? { ...mapValues(fixed, (digest) => ({ digest })), ...anyValue(free) }
    : await conditionsOfFormat1(grant, vault);
  if (!args) return [];
  return [{ id, kind: "grant", tool, basis, args, passes: rules, detail, uses: remaining, epoch, until: expiresAt }];
}

/** Outside a chat that its client names, each lasted an hour. */
export function fromAssurances({ epoch, entries }: OldAssurances, isChat: boolean): Omit<ChatState, "questions"> {
  const lasting = (at: number) => ({ epoch, until: isChat ? Date.now() + CHAT_MS : at + LIFE_MS });
  const isValue = ({ id }: { id: string }) => id.startsWith("v_");
  return {
    allowances: entries
      .filter(isValue)
      .map(({ id, at }) => ({ id, kind: "value", args: {}, passes: [], ...lasting(at) })),
    endorsements: entries.filter((it) => !isValue(it)).map(({ id, at }) => ({ source: id, ...lasting(at) })),
  };
}

/** A job named a finding `RULE:argument` even where it had no argument, and a disclosure by its rule alone. */
const findingKeyOf = (cover: string): string =>
  cover === "PRIVATE_DISCLOSURE" ? `${cover}:*` : cover.replace(/:$/, "");

export function fromCommitment(commitment: OldCommitment): (Allowance & Lasting)[] {
  const { id, epoch, context, expiresAt, steps, isAllowed, job } = commitment;
  return steps.map(({ tool, free, digest, within = {}, covers = [], onlyReads = false }, at) => {
    const wouldPass = covers.map(findingKeyOf);
    return {
      id: `${id}_${at}`,
      kind: "step",
      tool,
      args: { ...anyValue(free), ...mapValues(within, (bound) => ({ within: bound })) },
      othersAreFree: true,
      passes: isAllowed ? wouldPass : [],
      detail: isAllowed ? undefined : job,
      uses: 1,
      step: { context, digest, onlyReads, wouldPass },
      epoch,
      until: expiresAt,
    };
  });
}
