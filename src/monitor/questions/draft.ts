// Makes the question for a call.
import type { RuleCode } from "../../core/decision.ts";
import { untrustedSourcesOf } from "../../core/doubts.ts";
import { isUntrusted, UNKNOWN } from "../../core/label.ts";
import { asText, type Json } from "../../core/json/json.ts";
import { isPartyPattern } from "../../core/text/party.ts";
import { Refusal } from "../../core/refusal.ts";
import { labelled, objectOf } from "../../core/value.ts";
import type { Scope } from "../types.ts";
import { digestOf, newId } from "../../store/ids.ts";
import type { Approval, Choice, Person } from "../../store/types.ts";
import { digestOfCall, type Request } from "./asked-call.ts";
import { allQuestions } from "./question-store.ts";
import { detailOf, isReveal, offers } from "./detail.ts";
import { LIFE_MS, type Question } from "./life.ts";
import { mayBeNewChat } from "./pauses.ts";
import { MAX_CHARACTERS, sourcesAt } from "../../explain/sources.ts";
import { summaryOf } from "../../explain/summary.ts";

/** More than a person would read. It keeps a hijacked planner from burying a question. */
const MAX_WAITING = 200;

export async function requireRoom(person: Person, count: number): Promise<void> {
  if ((await allQuestions(person)).filter(({ state }) => state === "waiting").length + count > MAX_WAITING) {
    const message = `No more than ${MAX_WAITING} calls may wait for the person.`;
    throw new Refusal("TOO_MANY_WAITING", message, "Ask them to answer those first.");
  }
}

function choicesFor(person: Person, { findings, context, grantable, args, offer }: Request): Choice[] {
  const has = (...rules: RuleCode[]) => findings.some(({ rule }) => rules.includes(rule));
  const parties = findings.filter((it) => offers(it, "add_insider")).flatMap((it) => it.parties ?? []);
  const { integrity } = context.label;
  const isContextAtFault =
    has("AGENT_OUTWARD") ||
    (integrity === "untrusted" && !has("REVEAL")) ||
    (integrity === "constrained" && has("UNTRUSTED_CONTROL", "UNTRUSTED_ARGUMENT"));
  const areAddable = parties.length > 0 && parties.every((it) => !it.includes("*") && isPartyPattern(it));
  const offered: [Choice, boolean][] = [
    ["allow", true],
    ["deny", true],
    ["trust", isReveal({ findings }) && asText(args["handle"]?.value ?? "").length <= MAX_CHARACTERS],
    ["grant", grantable !== undefined],
    ["add_insider", areAddable && !person.insiders.areFixed],
    ["standing_rule", offer?.payment !== undefined],
    ["new_chat", isContextAtFault],
  ];
  const choices = offered.filter(([, isOffered]) => isOffered).map(([choice]) => choice);
  return isContextAtFault && mayBeNewChat(person, context) ? ["new_chat", ...choices.slice(0, -1)] : choices;
}

/** Where the gate no longer objects, a call that was held is asked about for the reasons that held it. */
async function reasonsFor(person: Person, request: Request, held: Approval | undefined) {
  const { findings, context } = request;
  if (findings.length > 0 || !held) {
    const parties = findings.map((finding) => finding.parties ?? []);
    return { findings, parties, contextLabel: context.label, choices: choicesFor(person, request) };
  }
  const parties = (await person.vault.get(held.detail)) ? (await detailOf(person, held)).parties : [];
  return { findings: held.findings, parties, contextLabel: held.contextLabel, choices: ["allow", "deny"] as const };
}

/** Where the findings are due to none, the next step's may be due to those of this call's text. */
async function sourcesToOffer(person: Person, { findings, offer, args }: Request): Promise<string[]> {
  const ids = offer?.sources.length ? offer.sources : untrustedSourcesOf(args);
  const readable = (await sourcesAt(person, ids)).filter(({ text }) => text !== undefined);
  // A reveal shows one value, and its answer is about that alone.
  const isShown = ({ value }: { value: Json }) => digestOf(value) === digestOf(args["handle"]?.value ?? null);
  return (isReveal({ findings }) ? readable.filter(isShown) : readable).map(({ id }) => id);
}

const hidden = (data: object) => labelled(JSON.parse(JSON.stringify(data)) as Json, UNKNOWN);

export async function draft(
  { turn, caller, step, committed, trustable }: Scope,
  request: Request,
  held?: Approval,
): Promise<Question> {
  const { person } = turn;
  const { findings, parties, ...shown } = await reasonsFor(person, request, held);
  const source = findings.length > 0 && !held ? trustable : undefined;
  const sources = request.findings.length > 0 ? await sourcesToOffer(person, request) : [];
  const choices = new Set<Choice>(shown.choices);
  if (sources.length > 0 && !isReveal({ findings })) choices.add("vouch");
  if (source !== undefined) choices.add("trust_source");
  const detail = objectOf({
    args: objectOf(request.args),
    parties: labelled(parties, UNKNOWN),
    ...(source !== undefined && { source: labelled(source, UNKNOWN) }),
    offer: hidden({ sources, values: request.offer?.values ?? [], payment: request.offer?.payment }),
    summary: hidden(await summaryOf(person, request, shown.choices[0] === "new_chat")),
  });
  const approval: Approval = {
    id: newId("a"),
    digest: digestOfCall(request),
    call: request.call,
    run: turn.id,
    tool: request.tool,
    caller,
    context: turn.context,
    findings: findings.map(({ rule, argument }) => ({ rule, argument })),
    ...shown,
    choices: [...choices],
    ...(request.grantable ?? { audience: [] }),
    detail: await person.vault.put(detail),
    createdAt: Date.now(),
    expiresAt: Date.now() + LIFE_MS,
  };
  const { label, epoch } = request.context;
  const askedAfterCommitments = isUntrusted(label) && !committed ? epoch : undefined;
  return { approval, step, state: "waiting", expiresAt: approval.expiresAt, askedAfterCommitments };
}
