// The person's side of a question. Only what presents questions may import this.
import { editsOfDraft } from "../../core/allowances/draft.ts";
import { confirmedValue } from "../../core/allowances/allowance.ts";
import { readerFor } from "../../core/allowances/readers.ts";
import { isAmong } from "../../core/label.ts";
import { Refusal } from "../../core/refusal.ts";
import { wordList, words } from "../../core/for-planner.ts";
import type { Audit } from "../types.ts";
import { digestOf, newId } from "../../store/ids.ts";
import type { Approval, Choice, Owner, Person } from "../../store/types.ts";
import { moveAll, type Move } from "./question-store.ts";
import { callsOf, detailOf, newInsiders } from "../../explain/detail.ts";
import { draftGrant, takeBack, unsafeAddToChat, type GrantTerms } from "./allowances.ts";
import { findWaiting } from "./inbox.ts";
import { questionFor } from "../../explain/question.ts";

export const MAX_NOTE = 500;

export interface Terms extends GrantTerms {
  /** The numbers of the calls in a batch that the person unticked. They are denied. */
  readonly except?: readonly number[] | undefined;
  /** The person's own words, which the planner gets with each denial. */
  readonly note?: string | undefined;
  /**
   * What the person was shown in full. With `vouch`, the only sources that are vouched for. With `allow`, the
   * question's own id, for the code that the call saves.
   */
  readonly read?: readonly string[] | undefined;
  /** With an answer that allows: the keys of the values that they confirmed. */
  readonly confirm?: readonly string[] | undefined;
  /** For a standing rule. Each is this payment's amount by default. */
  readonly max?: number | undefined;
  readonly perDay?: number | undefined;
}

interface Answering extends Owner {
  readonly approval: Approval;
  readonly terms: Terms;
  /** The calls that the choice applies to. */
  readonly ticked: readonly Approval[];
  /** Moves those, and denies the rest. Gives the ticked calls for which this was the first answer. */
  readonly settle: (move: Move) => Promise<readonly Approval[]>;
}

/** A batch shows a whole result in place of its items, if one of its calls is due to that. */
const isOffered = (id: string, offered: readonly string[]): boolean => offered.some((it) => isAmong(it, [id]));

const ALLOWED: Move = { state: "allowed", makesReader: true };

/** Confirms these of the values that a call's question offered, or all of them. */
async function confirmValues(person: Person, call: Approval, chosen?: readonly string[]): Promise<void> {
  const keys = (await detailOf(person, call)).offer.values
    .map(({ key }) => key)
    .filter((key) => chosen?.includes(key) ?? true);
  const allowances = keys.map((key) => ({ ...confirmedValue(key, call.tool), detail: call.detail }));
  await unsafeAddToChat(person, call.context, { allowances });
}

/** Whatever outlasts the call in the store is added only by a first answer. */
const ANSWERS: Record<Choice, (answering: Answering) => Promise<unknown>> = {
  async allow({ person, approval, terms: { read = [] }, settle }) {
    const isEndorsed = read.includes(approval.id) && !approval.calls && (await questionFor(person, approval)).endorses;
    await settle(isEndorsed ? { ...ALLOWED, isVouched: true } : ALLOWED);
  },
  deny: ({ settle, terms }) => settle({ state: "denied", note: terms.note }),
  async draft({ person, approval, settle }) {
    const { project } = (await detailOf(person, approval)).offer;
    if ((await settle({ state: "allowed" })).length > 0 && project !== undefined)
      await unsafeAddToChat(person, approval.context, { allowances: editsOfDraft(project) });
  },
  async trust({ person, approval, settle }) {
    // These are the sources that the revealed value is the whole of.
    const { sources } = (await detailOf(person, approval)).offer;
    if ((await settle({ state: "allowed", isVouched: true })).length > 0)
      await unsafeAddToChat(person, approval.context, { sources });
  },
  async vouch({ person, approval, ticked, terms: { read = [] }, settle }) {
    const shown = (await questionFor(person, approval)).sources.map(({ id }) => id).filter((id) => read.includes(id));
    const sources = new Map<Approval, readonly string[]>();
    for (const call of ticked) {
      const { offer } = await detailOf(person, call);
      sources.set(
        call,
        shown.filter((id) => isOffered(id, offer.sources)),
      );
    }
    if ([...sources.values()].flat().length === 0) {
      throw new Refusal("NOT_READ", "Nobody can vouch for a text that was not shown in full.", "Read it first.");
    }
    const allowed = await settle(ALLOWED);
    await unsafeAddToChat(person, approval.context, { sources: allowed.flatMap((call) => sources.get(call) ?? []) });
  },
  async trust_source({ person, approval, settle }) {
    const { source } = await detailOf(person, approval);
    // The file comes first: if it cannot be written, the question still waits.
    if (source !== undefined) (await import("../../policy/edit.ts")).addTrusted(approval.context.config, source);
    await settle({ state: "allowed", isVouched: true });
  },
  async confirm({ person, settle }) {
    for (const call of await settle(ALLOWED)) await confirmValues(person, call);
  },
  async site({ person, powers, approval: { context }, ticked, settle }) {
    const offered = await Promise.all(
      ticked.map(async (call) => ({ call, site: (await detailOf(person, call)).offer.site })),
    );
    const made = offered.flatMap(({ call, site }) =>
      site ? { call, allowance: { ...site.allowance, detail: call.detail } } : [],
    );
    // The allowance comes first, so that the site is known to have sent the reply to this very call.
    await unsafeAddToChat(person, context, { allowances: made.map(({ allowance }) => allowance) });
    for (const { allowance } of made)
      if (allowance.knows?.context) await powers.addReader(context, readerFor(allowance));
    const allowed = await settle({ state: "allowed" });
    await takeBack(
      person,
      context,
      made.filter(({ call }) => !allowed.includes(call)).map(({ allowance }) => allowance.id),
    );
  },
  async grant({ person, approval, ticked, terms, settle }) {
    const drafted = await Promise.all(
      ticked.map(async (call) => ({ call, grant: await draftGrant(person, call, terms) })),
    );
    const allowed = await settle({ state: "allowed" });
    // Calls that differ only in what is free share one grant, and each is one of its uses.
    const grants = new Map<string, (typeof drafted)[number]["grant"]>();
    for (const { grant } of drafted.filter(({ call }) => allowed.includes(call))) {
      const key = digestOf([grant.tool, grant.basis ?? null, grant.args, grant.passes, grant.discloses ?? null]);
      const kept = grants.get(key) ?? grant;
      grants.set(key, { ...kept, uses: Math.max(0, kept.uses - 1) });
    }
    await unsafeAddToChat(person, approval.context, { allowances: [...grants.values()] });
  },
  async add_insider({ person, powers, approval, ticked, settle }) {
    const parties = new Map<Approval, string[]>();
    for (const call of ticked) parties.set(call, newInsiders(call, await detailOf(person, call)));
    const added = (await settle({ state: "allowed" })).flatMap((call) => parties.get(call) ?? []);
    for (const party of new Set(added)) await powers.addInsider(approval.context.config, party);
  },
  async standing_rule({ person, approval, terms, settle }) {
    const { payee, amount, currency } = (await detailOf(person, approval)).offer.payment ?? {};
    const max = terms.max ?? Math.min(amount ?? 0, terms.perDay ?? Infinity);
    const rule = { tool: approval.tool, payees: [payee], max, perDay: terms.perDay ?? max, currency };
    // The file comes first: if the terms are bad or it cannot be written, the question still waits.
    (await import("../../policy/edit.ts")).addStandingRule(approval.context.config, rule);
    await settle({ state: "allowed" });
  },
  async new_chat({ powers, approval, settle }) {
    // The reset comes first, since the call is judged again as soon as its question has an answer.
    await powers.resetContext(approval.context, "question");
    await settle({ state: "reopened" });
  },
};

function check(approval: Approval, choice: Choice, { except = [], note = "" }: Terms): void {
  if (!approval.choices.includes(choice)) {
    throw new Refusal("BAD_CHOICE", "This question does not offer that.", words`Choose ${wordList(approval.choices)}.`);
  }
  if (except.length > 0 && !approval.calls) {
    throw new Refusal("BAD_CHOICE", "This question is about one call.", "Allow it or deny it.");
  }
  if (note.length > MAX_NOTE)
    throw new Refusal("BAD_NOTE", `A note holds ${MAX_NOTE} characters at most.`, "Shorten it.");
}

/** Carries out what the person chose. False if the question no longer waits. */
export async function answerApproval(
  { person, powers, audit }: Owner & { readonly audit: Audit },
  { id }: Pick<Approval, "id">,
  choice: Choice,
  terms: Terms = {},
): Promise<boolean> {
  const approval = await findWaiting(person, id);
  if (!approval) return false;
  check(approval, choice, terms);
  const calls = callsOf(approval);
  const ticked = calls.filter(({ number = 0 }) => !terms.except?.includes(number));
  let answered: readonly Approval[] = [];

  async function settle(move: Move): Promise<readonly Approval[]> {
    const denial: Move = { state: "denied", note: terms.note };
    const moves = new Map(calls.map((call) => [call.id, ticked.includes(call) ? move : denial]));
    const moved = await moveAll(person, (approval as Approval).context, (it) => moves.get(it.approval.id));
    answered = calls.filter((call) => moved.includes(call.id));
    const first = answered.filter((call) => ticked.includes(call));
    for (const call of move.state === "allowed" && terms.confirm?.length ? first : [])
      await confirmValues(person, call, terms.confirm);
    return first;
  }

  await ANSWERS[choice]({ person, powers, approval, terms, ticked, settle });
  const { config, client } = approval.context;
  const who = { person: person.id, config, client, caller: "person", event: "person", outcome: "done" } as const;
  for (const call of answered) {
    const code = ticked.includes(call) ? choice : "deny";
    audit({ id: newId("c"), run: call.run, ...who, tool: call.tool, code, permit: call.id });
  }
  return answered.length > 0;
}

/** A no for want of anyone to ask. The log does not put it down to the person. */
export async function denyUnasked(person: Person, approval: Approval): Promise<void> {
  const ids = new Set(callsOf(approval).map(({ id }) => id));
  await moveAll(person, approval.context, (it) => (ids.has(it.approval.id) ? { state: "denied" } : undefined));
}
