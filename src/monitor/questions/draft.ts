// Makes the question for a call.
import { digestOfCall } from "../../core/decide.ts";
import type { Decision, Judged } from "../../core/decision.ts";
import { words } from "../../core/for-planner.ts";
import type { Json } from "../../core/json/json.ts";
import { isUntrusted, UNKNOWN } from "../../core/label.ts";
import { LIFE_MS } from "../../core/question-life.ts";
import { Refusal } from "../../core/refusal.ts";
import { labelled, labelOf, objectOf } from "../../core/value.ts";
import { detailOf, type Offer } from "../../explain/detail.ts";
import { summaryOf } from "../../explain/summary.ts";
import type { Config } from "../../policy/schema.ts";
import type { StoredQuestion } from "../../store/chat-states.ts";
import { digestOf, newId } from "../../store/ids.ts";
import { readsToShow } from "../../store/recent-reads.ts";
import type { Approval, Choice, Person } from "../../store/types.ts";
import type { Loaded } from "../gate/snapshot.ts";
import { withDenial } from "./denied.ts";
import { answersFor, grantTerms } from "./offers.ts";
import { allQuestions } from "./question-store.ts";

/** More than a person would read. It keeps a hijacked planner from burying a question. */
const MAX_WAITING = 200;

export async function requireRoom(person: Person, count: number): Promise<void> {
  if ((await allQuestions(person)).filter(({ state }) => state === "waiting").length + count > MAX_WAITING) {
    const message = words`No more than ${MAX_WAITING} calls may wait for the person.`;
    throw new Refusal("TOO_MANY_WAITING", message, "Ask them to answer those first.");
  }
}

interface Reasons extends Pick<Approval, "findings" | "contextLabel"> {
  readonly parties: readonly (readonly string[])[];
  readonly choices: readonly Choice[];
  readonly offer: Offer;
}

/** Where no rule objects any more, a call that was held is asked about for the reasons that held it. */
async function reasonsOfHeld(person: Person, held: Approval): Promise<Reasons> {
  const parties = (await person.vault.get(held.detail)) ? (await detailOf(person, held)).parties : [];
  const { findings, contextLabel } = held;
  return { findings, parties, contextLabel, choices: ["allow", "deny"], offer: { sources: [], values: [] } };
}

async function reasonsOfCall(config: Config, loaded: Loaded, call: Judged, { findings }: Decision): Promise<Reasons> {
  const parties = findings.map((it) => it.parties ?? []);
  return { findings, parties, contextLabel: call.context, ...(await answersFor(config, loaded, call, findings)) };
}

const holdsUntrusted = ({ context, args }: Judged): boolean =>
  isUntrusted(context) || isUntrusted(labelOf(objectOf(args).labels));

const hidden = (data: object) => labelled(JSON.parse(JSON.stringify(data)) as Json, UNKNOWN);

/** `id` is the call's audit id, and `held` an earlier question that stands in its way. */
export async function draft(
  config: Config,
  loaded: Loaded,
  decision: Decision,
  id: string,
  held?: Approval,
): Promise<StoredQuestion> {
  const { scope, request, context } = loaded;
  const { person } = scope.turn;
  const { judged: call, findings: found } = decision;
  if (!call) throw new Error("A call that was not judged cannot ask.");
  const { findings, parties, offer, ...shown } =
    held && found.length === 0
      ? await reasonsOfHeld(person, held)
      : await reasonsOfCall(config, loaded, call, decision);
  const summary = await summaryOf(person, {
    call,
    findings: found,
    context: { ...context, label: call.context },
    says: request.says,
    wording: request.wording?.(),
    reads: await readsToShow(person, context, config.limits.handleDays),
    enrolled: config.standingNow().flatMap(({ payees }) => payees),
    asksNewChat: shown.choices[0] === "new_chat",
  });
  const detail = objectOf({
    args: objectOf(call.args),
    parties: labelled(parties, UNKNOWN),
    ...(request.trustable !== undefined && { source: labelled(request.trustable, UNKNOWN) }),
    offer: hidden({ ...offer, endorses: holdsUntrusted(call) && request.savesCode?.() }),
    summary: hidden(await withDenial(summary, loaded, call)),
  });
  const approval: Approval = {
    id: newId("a"),
    digest: digestOfCall(call, digestOf),
    call: id,
    run: scope.turn.id,
    tool: call.name,
    caller: call.caller,
    context: scope.turn.context,
    findings: findings.map(({ rule, argument, carriers }) => ({ rule, argument, carriers })),
    ...shown,
    ...(grantTerms(call) ?? { audience: [] }),
    detail: await person.vault.put(detail),
    createdAt: Date.now(),
    expiresAt: Date.now() + LIFE_MS,
  };
  const askedAfterCommitments = isUntrusted(call.context) && !call.committed ? context.epoch : undefined;
  return { approval, step: call.step, state: "waiting", expiresAt: approval.expiresAt, askedAfterCommitments };
}
