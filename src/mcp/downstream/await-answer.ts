import { setTimeout as sleep } from "node:timers/promises";
import type { JsonObject } from "../../core/json/json.ts";
import { answerApproval } from "../../monitor/questions/answer.ts";
import { isWaiting } from "../../monitor/questions/inbox.ts";
import { companyOf, seeThrough } from "../../monitor/questions/request.ts";
import type { Outcome } from "../../monitor/types.ts";
import type { Proxy } from "../../monitor/proxy.ts";
import type { Aside, Outgoing } from "../../monitor/release/for-planner.ts";
import type { Approval } from "../../store/types.ts";
import { inputRequired, objectAt, type Exchange } from "./exchange.ts";
import type { Hub } from "./hub.ts";
import { canUseForms, ELICIT, MIN_PATIENCE_MS, putForm } from "./forms.ts";
import { afterNoticeForm, type NoticeTicket } from "./notices.ts";
import { answerIn, formFor, type Form, type Put } from "./question-form.ts";
import { issueTicket, redeemTicket } from "./request-state.ts";

const POLL_MS = 200;
const FORM_KEY = "approval";

/** What a modern client's retry stands for: the answer to an approval, or a result that waited behind a notice. */
type Ticket = { readonly question: Approval; readonly put?: Put } | NoticeTicket;

/** `relayed` is a result that is ready for the wire. */
export type Settled<T> = Outcome<T> | { readonly status: "relayed"; readonly result: Outgoing };

/** INVARIANT: only a form that names one of the choices is the person's answer. Clients decline and accept by themselves. */
async function record({ answerer }: Hub, form: Put, reply: JsonObject): Promise<void> {
  const answer = answerIn(form, reply);
  if (answer) await answerApproval(answerer, form, answer.choice, answer.terms);
}

/** Returns when the question no longer waits, as after an answer in the console or a terminal, or at `until`. */
async function whileWaiting({ person }: Proxy, approval: Approval, signal: AbortSignal, until = Infinity) {
  while (performance.now() < until && !signal.aborted && (await isWaiting(person, approval))) await sleep(POLL_MS);
}

/** The form is taken down if the person answers somewhere else first. */
async function askByForm(hub: Hub, exchange: Exchange, approval: Approval, { form, put }: Form): Promise<void> {
  const [over, needless] = [new AbortController(), new AbortController()];
  let recording: Promise<void> | undefined;
  const byForm = putForm(hub, exchange, form, (it) => (recording = record(hub, put, it)), needless.signal);
  const elsewhere = whileWaiting(hub.proxy, approval, over.signal).then(() => {
    if (!over.signal.aborted && !recording) needless.abort();
    // The next call may count on the grant or the insider that comes with the answer.
    return recording;
  });
  await Promise.race([byForm, elsewhere]).finally(() => over.abort());
}

/** Makes attempts, and asks the person between them, until one is not pending or there is no answer to be had. */
export async function settle<T>(hub: Hub, exchange: Exchange, attempt: () => Promise<Outcome<T>>): Promise<Settled<T>> {
  const { proxy } = hub;
  const { person } = proxy;
  const { round, signal } = exchange;
  // INVARIANT: an answer counts only with the ticket that its form went out with.
  const ticket =
    round?.state === undefined ? undefined : await redeemTicket<Ticket>(person.records, exchange, round.state);
  if (ticket && "result" in ticket) return { status: "relayed", result: await afterNoticeForm(hub, exchange, ticket) };
  const resumes = ticket?.question;
  const reply = objectAt(round?.answers, FORM_KEY);
  if (resumes && reply && !signal.aborted) await record(hub, ticket.put ?? resumes, reply);
  let nextRound: Aside | undefined;

  async function present(approval: Approval, own: Approval): Promise<void> {
    if (!(await isWaiting(person, approval))) return;
    const hadForm = reply !== undefined && own.id === resumes?.id;
    const form =
      canUseForms(hub, exchange) && !hadForm ? await formFor(person, approval, exchange.client.name) : undefined;
    if (form && round) {
      const state = await issueTicket<Ticket>(person.records, exchange, { question: own, put: form.put });
      nextRound = inputRequired({ [FORM_KEY]: { method: ELICIT, params: form.form } }, state);
      return;
    }
    // One allowance for both waits, since it stands for the client's own time-out.
    const until = performance.now() + proxy.config.limits.waitSeconds * 1000;
    if (form) await askByForm(hub, exchange, approval, form);
    if (signal.aborted || !(await isWaiting(person, approval))) return;
    if (await hub.summon({ approval: approval.id })) await whileWaiting(proxy, approval, signal, until);
  }

  /** A modern client has been handed the form by another request, which has ended. This one waits for the answer. */
  async function follow(approval: Approval): Promise<void> {
    const patience = Math.max(proxy.config.limits.waitSeconds * 1000, MIN_PATIENCE_MS);
    if (round && canUseForms(hub, exchange)) await whileWaiting(proxy, approval, signal, performance.now() + patience);
  }

  const outcome = await seeThrough({
    company: companyOf(person),
    follow,
    person,
    signal,
    resumes,
    present,
    attempt: () => ((nextRound = undefined), attempt()),
  });
  return outcome.status === "pending" && nextRound ? { status: "relayed", result: nextRound } : outcome;
}
