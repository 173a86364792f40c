// Standing permission for like calls.
import { own } from "../../core/json/json.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Args } from "../../core/value.ts";
import { digestOf, newId } from "../../store/ids.ts";
import { isSameContext } from "../../store/contexts.ts";
import { unsealPermits } from "../../store/permits.ts";
import type { Approval, Grant, Person } from "../../store/types.ts";
import type { Request } from "./asked-call.ts";
import { detailOf } from "./detail.ts";
import { GRANT_CALLS, GRANT_MINUTES, ruleKey } from "../../explain/question.ts";

export interface GrantTerms {
  /** Arguments to fix, although the label accepts them as untrusted. */
  readonly fixed?: readonly string[] | undefined;
  /** Arguments to leave free, although it does not. */
  readonly free?: readonly string[] | undefined;
  /** With the call that asked. */
  readonly count?: number | undefined;
  readonly minutes?: number | undefined;
}

const MAX_CALLS = 10_000;
const MAX_MINUTES = 30 * 24 * 60;
/** A grant of an earlier release names no epoch, so it holds only in a context that has never been reset. */
const NEVER_RESET = "first";

const shelf = ({ permits }: Person) => unsealPermits(permits).grants;

const digestsBut = (args: Args, free: readonly string[]): Record<string, string> =>
  Object.fromEntries(
    Object.entries(args).flatMap(([name, { value }]) => (free.includes(name) ? [] : [[name, digestOf(value)]])),
  );

/** The grant that these terms would make. Throws a `Refusal` for bad ones. */
export async function draftGrant(person: Person, approval: Approval, terms: GrantTerms): Promise<Grant> {
  const { fixed = [], free: freed = [], count = GRANT_CALLS, minutes = GRANT_MINUTES } = terms;
  if (!(Number.isInteger(count) && count >= 1 && count <= MAX_CALLS && minutes > 0 && minutes <= MAX_MINUTES)) {
    const limits = `A grant covers 1 to ${MAX_CALLS} calls, for up to ${MAX_MINUTES} minutes.`;
    throw new Refusal("BAD_GRANT", limits, "Choose a count and a time within those.");
  }
  const { context, tool, detail, audience, basis } = approval;
  if (freed.some((name) => audience.includes(name))) {
    throw new Refusal("BAD_GRANT", `A grant of this call always fixes ${audience.join(", ")}.`, "Free only others.");
  }
  const free = [...new Set([...(approval.free ?? []), ...freed])].filter((name) => !fixed.includes(name));
  return {
    id: newId("g"),
    context,
    epoch: (await person.contexts.get(context)).epoch,
    tool,
    basis,
    free,
    fixed: digestsBut((await detailOf(person, approval)).args, free),
    rules: approval.findings.map(ruleKey),
    detail,
    remaining: count - 1,
    expiresAt: Date.now() + minutes * 60_000,
  };
}

export async function addGrant(person: Person, grant: Grant): Promise<void> {
  if (grant.remaining > 0) await shelf(person).update<Grant>(grant.id, () => grant);
}

/** Says whether the grant was still there. */
async function take(person: Person, id: string, leave: (grant: Grant) => Grant | undefined): Promise<boolean> {
  let wasThere = false;
  await shelf(person).update<Grant>(id, (old) => {
    wasThere = old !== undefined && old.expiresAt > Date.now();
    return old && wasThere ? leave(old) : undefined;
  });
  return wasThere;
}

export const revokeGrant = (person: Person, id: string): Promise<boolean> => take(person, id, () => undefined);

/** Those that have expired, or that a reset has ended, are deleted on the way. */
export async function listGrants(person: Person): Promise<Grant[]> {
  const live: Grant[] = [];
  for (const { value: grant } of await shelf(person).list<Grant>("")) {
    const { epoch } = await person.contexts.get(grant.context);
    if (grant.expiresAt > Date.now() && (grant.epoch ?? NEVER_RESET) === epoch) live.push(grant);
    else await revokeGrant(person, grant.id);
  }
  return live;
}

/** A grant of an earlier release left free whatever it did not name. It gets today's default as well. */
async function termsOf(person: Person, grant: Grant, byDefault: readonly string[]) {
  if (grant.free) return { free: grant.free, fixed: grant.fixed };
  const free = byDefault.filter((name) => own(grant.fixed, name) === undefined);
  if (!(await person.vault.get(grant.detail))) return undefined;
  return { free, fixed: digestsBut((await detailOf(person, grant)).args, free) };
}

/** The grants that cover a request. */
export async function grantsFor(person: Person, { context, tool, findings, args, grantable }: Request) {
  const covering: Grant[] = [];
  if (!grantable) return covering;
  for (const grant of await listGrants(person)) {
    const isAlike =
      grant.tool === tool &&
      isSameContext(grant.context, context) &&
      (grant.basis ?? grantable.basis) === grantable.basis &&
      findings.every((finding) => grant.rules.includes(ruleKey(finding)));
    const terms = isAlike && (await termsOf(person, grant, grantable.free));
    // INVARIANT: all but the free arguments are compared as a whole, so none can be added or left out.
    if (terms && digestOf(digestsBut(args, terms.free)) === digestOf(terms.fixed)) covering.push(grant);
  }
  return covering;
}

/** Uses one call of a grant that covers the request, and gives its id. */
export async function spendGrant(person: Person, request: Request) {
  const useOne = (it: Grant) => (it.remaining > 1 ? { ...it, remaining: it.remaining - 1 } : undefined);
  for (const { id } of await grantsFor(person, request)) if (await take(person, id, useOne)) return id;
  return undefined;
}
