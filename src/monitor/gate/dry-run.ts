// A dry run is `decide` alone. It sends and spends nothing, but can put the calls that would ask to the person.
import { afterSpending } from "../../core/chat-state.ts";
import { decide, digestOfCall } from "../../core/decide.ts";
import type { Decision, Finding } from "../../core/decision.ts";
import { words } from "../../core/for-planner.ts";
import { fromRequest } from "../../core/known-words.ts";
import { asRefusal, Refusal } from "../../core/refusal.ts";
import { callsOf } from "../../explain/detail.ts";
import type { StoredChat, StoredQuestion } from "../../store/chat-states.ts";
import { digestOf, newId } from "../../store/ids.ts";
import type { Approval } from "../../store/types.ts";
import { actorOf, logged } from "../audit.ts";
import { hasRoomForBatch, seal } from "../questions/batch.ts";
import { draft, requireRoom } from "../questions/draft.ts";
import { asShown } from "../questions/inbox.ts";
import { noteCall } from "../questions/pauses.ts";
import type { Intended, Monitor } from "../types.ts";
import { earlierOf } from "./pass.ts";
import { load, type Loaded } from "./snapshot.ts";
import { withQuestion } from "./spend.ts";

export interface Foreseen {
  readonly loaded: Loaded;
  readonly decision: Decision;
  readonly verdict: Decision["verdict"];
  readonly finding?: Omit<Finding, "parties"> | undefined;
  /** What the person wrote with a denial. */
  readonly note?: string | undefined;
  /** Its own question, which waits or has been answered. */
  readonly own?: Approval | undefined;
}

/** Changes the snapshot of a dry run, to ask "what if". */
export type Assumption = (snapshot: Loaded["snapshot"]) => Loaded["snapshot"];

function loadAt(monitor: Monitor, { scope, tool, args }: Intended, at: number): Promise<Loaded> {
  try {
    return load(monitor.config, scope, monitor.describe(scope, tool, args));
  } catch (error) {
    const { code, message, next, argument } = asRefusal(error);
    throw new Refusal(code, words`calls[${fromRequest(at)}]: ${message}`, next, { argument });
  }
}

/** What would become of these calls of one chat, if they were made in this order. Throws a `Refusal`. */
export async function foresee(monitor: Monitor, calls: readonly Intended[], assume?: Assumption): Promise<Foreseen[]> {
  const foreseen: Foreseen[] = [];
  let chat: StoredChat | undefined;
  for (const [at, intended] of calls.entries()) {
    const found = await loadAt(monitor, intended, at);
    const paidBefore = foreseen.flatMap(({ loaded, decision: { spends } }) =>
      spends.payment && loaded.call.name === intended.tool ? { ...spends.payment, at: found.snapshot.now } : [],
    );
    const now = { ...found.snapshot, chat: chat ?? found.snapshot.chat, paid: [...found.snapshot.paid, ...paidBefore] };
    const loaded = { ...found, snapshot: assume?.(now) ?? now };
    const decision = decide(loaded.snapshot, loaded.call);
    const { verdict, findings, spends, question } = decision;
    const earlier = earlierOf(loaded, decision);
    noteCall(intended.scope.turn.person, loaded.context);
    // A call that asks may yet be allowed, and would then use up its committed step. A denial stays one throughout.
    const spent = verdict === "allow" ? spends : { uses: decision.ifAllowed };
    chat = afterSpending(loaded.snapshot.chat, spent) ?? loaded.snapshot.chat;
    const finding = verdict === "allow" ? undefined : (findings[0] ?? earlier?.approval.findings[0]);
    const isOwn = question?.is !== "other";
    foreseen.push({
      loaded,
      decision,
      verdict,
      finding,
      ...(isOwn && { note: earlier?.note, own: earlier?.approval }),
    });
  }
  return foreseen;
}

/** Puts the calls that would ask to the person as one question, numbered by their places here. Gives what then waits. */
export async function askTogether(monitor: Monitor, calls: readonly Foreseen[]): Promise<Approval | undefined> {
  if (!calls[0]) return undefined;
  const { scope, snapshot } = calls[0].loaded;
  const { person, context } = scope.turn;
  const count = calls.filter(({ verdict, own }) => verdict === "ask" && !own).length;
  if (count > 1 && !(await hasRoomForBatch(person, context, snapshot.chat.questions))) {
    throw new Refusal("TOO_MANY_WAITING", "A batch of calls already waits.", "Ask the person to answer that first.");
  }
  if (count > 0) await requireRoom(person, count);

  const numbers = new Map<string, number>();
  const fresh = new Map<string, { question: StoredQuestion; decision: Decision }>();
  for (const [at, { loaded, decision, verdict, own }] of calls.entries()) {
    if (verdict !== "ask") continue;
    const key = `${digestOfCall(loaded.call, digestOf)} ${loaded.call.step}`;
    if (!own && !fresh.has(key)) {
      const held = earlierOf(loaded, decision)?.approval;
      fresh.set(key, { decision, question: await draft(monitor.config, loaded, decision, newId("c"), held) });
    }
    const id = (own ?? fresh.get(key)?.question.approval)?.id;
    if (id && !numbers.has(id)) numbers.set(id, at + 1);
  }
  await seal(person, context, numbers, (stored) => {
    const added: StoredQuestion[] = [];
    let chat = stored;
    for (const { question, decision } of fresh.values()) {
      const isRepeat = added.some(({ approval }) => approval.digest === question.approval.digest);
      const after = isRepeat
        ? { ...chat, questions: [...chat.questions, question] }
        : withQuestion(chat, decision.spends, question);
      if (after) added.push(question);
      chat = after ?? chat;
    }
    return chat;
  });

  for (const id of numbers.keys()) {
    const shown = await asShown(person, { id, context });
    if (!shown) continue;
    for (const { id: permit, call, tool, findings, contextLabel } of callsOf(shown)) {
      if (![...fresh.values()].some(({ question }) => question.approval.id === permit)) continue;
      const about = { tool, findings, permit, context: logged(contextLabel) };
      monitor.audit({ id: call, ...actorOf(scope), event: "call", outcome: "pending", ...about });
    }
    return shown;
  }
  return undefined;
}
