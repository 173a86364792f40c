// The allowances and endorsements that the person's answers leave in a chat.
import type { Allowance } from "../../core/allowances/allowance.ts";
import { GRANT_CALLS, GRANT_MINUTES, grantFor } from "../../core/allowances/grant.ts";
import { endOfChat, holds, type Lasting } from "../../core/chat-state.ts";
import { Problem } from "../../core/problem.ts";
import { detailOf } from "../../explain/detail.ts";
import { chatStatesOf } from "../../store/chat-states.ts";
import { digestOf, newId } from "../../store/ids.ts";
import type { Approval, ContextKey, Person } from "../../store/types.ts";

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
const MAX_KEPT = 1000;

/** The grant that these terms would make. Throws for bad ones. */
export async function draftGrant(person: Person, approval: Approval, terms: GrantTerms) {
  const { fixed = [], free: freed = [], count = GRANT_CALLS, minutes = GRANT_MINUTES } = terms;
  if (!(Number.isInteger(count) && count >= 1 && count <= MAX_CALLS && minutes > 0 && minutes <= MAX_MINUTES)) {
    const limits = `A grant covers 1 to ${MAX_CALLS} calls, for up to ${MAX_MINUTES} minutes.`;
    throw new Problem("BAD_GRANT", limits, "Choose a count and a time within those.");
  }
  const { detail, audience } = approval;
  if (freed.some((name) => audience.includes(name))) {
    throw new Problem(
      "BAD_GRANT",
      `A grant of this call always fixes ${audience.join(", ")}.`,
      "Free only its other arguments.",
    );
  }
  const free = [...(approval.free ?? []), ...freed].filter((name) => !fixed.includes(name));
  const grant = grantFor(newId("g"), { ...approval, free }, (await detailOf(person, approval)).args, digestOf);
  return { ...grant, detail, uses: count, until: Date.now() + minutes * 60_000 };
}

interface Additions {
  readonly allowances?: readonly (Allowance & Partial<Lasting>)[];
  readonly sources?: readonly string[];
}

/** Only the person's answer may cause this. */
export async function unsafeAddToChat(person: Person, key: ContextKey, { allowances = [], sources = [] }: Additions) {
  if (allowances.length + sources.length === 0) return;
  const { epoch } = await person.contexts.get(key);
  const now = Date.now();
  const lasting = { epoch, until: endOfChat(key.conversation, now) };
  const isKept = (it: Lasting) => holds(it, { epoch, now });
  await chatStatesOf(person).change(key, (chat) => {
    const oldAllowances = chat.allowances.filter((it) => isKept(it) && !allowances.some(({ id }) => id === it.id));
    const oldSources = chat.endorsements.filter((it) => isKept(it) && !sources.includes(it.source));
    const endorsements = [...oldSources, ...[...new Set(sources)].map((source) => ({ source, ...lasting }))];
    const all = [...oldAllowances, ...allowances.map((it) => ({ ...lasting, ...it }))];
    // The count of visits is never dropped for room, since the chat would then get new ones.
    const kept = all.filter(({ kind }, at) => kind === "visits" || at >= all.length - MAX_KEPT);
    return [{ ...chat, allowances: kept, endorsements: endorsements.slice(-MAX_KEPT) }, undefined];
  });
}

/** Takes back what an answer added before it turned out to have come too late. */
export const takeBack = (person: Person, key: ContextKey, ids: readonly string[]): Promise<void> =>
  chatStatesOf(person).change(key, (chat) => [
    { ...chat, allowances: chat.allowances.filter(({ id }) => !ids.includes(id)) },
    undefined,
  ]);
