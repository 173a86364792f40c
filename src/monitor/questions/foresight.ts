// Questions about calls that have not been made yet. Nothing here spends an answer or a grant.
import type { Finding } from "../../core/decision.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Scope } from "../types.ts";
import type { Approval } from "../../store/types.ts";
import { hasRoomForBatch, seal } from "./batch.ts";
import { questionsIn } from "./question-store.ts";
import { draft, requireRoom } from "./draft.ts";
import { grantsFor } from "./grants.ts";
import { asShown } from "./inbox.ts";
import { hasLapsed, isOpen, meet, type Question } from "./life.ts";
import { noteCall } from "./pauses.ts";
import { mayAsk, recognise, type Request } from "./asked-call.ts";

/** A call as the gate has judged it. */
export interface Judged {
  readonly scope: Scope;
  readonly request: Request;
}

export interface Foreseen extends Judged {
  readonly verdict: "allow" | "ask" | "deny";
  readonly finding?: Omit<Finding, "parties"> | undefined;
  /** What the person wrote with a denial. */
  readonly note?: string | undefined;
  /** Its own question, which waits or has been answered. */
  readonly own?: Approval;
  /** Another question that stands in its way. */
  readonly held?: Approval;
}

/** What would become of each call, if they were made in this order. */
export async function fatesOf(calls: readonly Judged[]): Promise<Foreseen[]> {
  const used = new Map<string, number>();
  const use = (id: string, times: number) => (used.get(id) ?? 0) < times && used.set(id, (used.get(id) ?? 0) + 1);

  async function one({ scope, request }: Judged): Promise<Omit<Foreseen, keyof Judged>> {
    const { person, context } = scope.turn;
    const [objection] = request.findings;
    noteCall(person, request.context);
    if (objection && !mayAsk(scope)) return { verdict: "deny", finding: objection };
    const { isAbout, isOwn } = recognise(request, scope.step);
    const { epoch } = request.context;
    const about = (await questionsIn(person, context)).filter((it) => isAbout(it) && !hasLapsed(it, epoch));
    const { fate } = meet(about, about.find(isOwn), epoch, Date.now());
    if (fate.is === "free") {
      const isCovered = !objection || (await grantsFor(person, request)).some((it) => use(it.id, it.remaining));
      return isCovered ? { verdict: "allow" } : { verdict: "ask", finding: objection };
    }
    const { approval, note } = fate.question;
    const finding = objection ?? approval.findings[0];
    if (fate.is === "ask") return { verdict: "ask", finding, held: approval };
    if (fate.is === "run" && use(approval.id, 1)) return { verdict: "allow", own: approval };
    return { verdict: fate.is === "refuse" ? "deny" : "ask", finding, note, own: approval };
  }

  const foreseen: Foreseen[] = [];
  for (const call of calls) foreseen.push({ ...call, ...(await one(call)) });
  return foreseen;
}

/**
 * Puts the calls that would ask to the person as one question, numbered by their places here, and gives what waits for
 * them. They are of one context.
 */
export async function askAbout(calls: readonly Foreseen[]): Promise<Approval | undefined> {
  if (!calls[0]) return undefined;
  const { person, context } = calls[0].scope.turn;
  const numbers = new Map<string, number>();
  const fresh = new Map<
    string,
    { question: Question; isAbout: (it: Question) => boolean; isOwn: (it: Question) => boolean }
  >();
  const asking = calls.filter(({ verdict, own }) => verdict === "ask" && !own);
  if (asking.length > 1 && !(await hasRoomForBatch(person, context, await questionsIn(person, context)))) {
    throw new Refusal("TOO_MANY_WAITING", "A batch of calls already waits.", "Ask the person to answer that first.");
  }
  if (asking.length > 0) await requireRoom(person, asking.length);
  for (const [at, { scope, request, verdict, own, held }] of calls.entries()) {
    if (verdict !== "ask") continue;
    const { digest, ...tests } = recognise(request, scope.step);
    const key = `${digest} ${scope.step}`;
    if (!own && !fresh.has(key)) fresh.set(key, { ...tests, question: await draft(scope, request, held) });
    const id = (own ?? fresh.get(key)?.question.approval)?.id;
    if (id && !numbers.has(id)) numbers.set(id, at + 1);
  }
  const { epoch } = await person.contexts.get(context);
  await seal(person, context, numbers, (stored) =>
    [...fresh.values()].reduce((all, { question, isAbout, isOwn }) => {
      // As for a single call: it has one open question at each step, which takes the place of the closed ones.
      const left = all.filter((it) => !isAbout(it) || (isOpen(it) && !hasLapsed(it, epoch)));
      return left.some((it) => isAbout(it) && isOwn(it)) ? all : [...left, question];
    }, stored),
  );
  for (const id of numbers.keys()) {
    const shown = await asShown(person, { id, context });
    if (shown) return shown;
  }
  return undefined;
}
