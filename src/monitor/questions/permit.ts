// The call's side of a question. Every call that the gate does not deny comes through here.
import type { Finding } from "../../core/decision.ts";
import type { Outcome, Scope } from "../types.ts";
import type { Approval } from "../../store/types.ts";
import { mayAsk, recognise, type Request } from "./asked-call.ts";
import { change, questionsIn } from "./question-store.ts";
import { deniedByGate, deniedByPerson } from "../../explain/denials.ts";
import { draft, requireRoom } from "./draft.ts";
import { spendGrant } from "./grants.ts";
import { hasLapsed, isOpen, meet, type Fate, type Question } from "./life.ts";
import { noteCall } from "./pauses.ts";

export type { Request };

export type Permit = Outcome<"allow" | "trust"> & { readonly permit?: string };

/** Spends the call's answer, if it has one. With `fresh`, a call that has no open question gets that one. */
async function consult(scope: Scope, request: Request, seen: readonly Question[], fresh?: Question): Promise<Fate> {
  const { person, context } = scope.turn;
  const { isAbout, isOwn } = recognise(request, scope.step);
  if (!fresh && !seen.some(isAbout)) return { is: "free" };
  // Read after the questions, so that one from a later epoch cannot be taken for one from an earlier.
  const { epoch } = await person.contexts.get(context);
  const lapsed = new Set(seen.filter((it) => hasLapsed(it, epoch)).map(({ approval }) => approval.id));
  // A committed step that was tried out of turn has its leave from before that question, which it makes needless.
  const isInTurn = scope.committed !== undefined && request.findings.length === 0;
  const stillAsks = (it: Question) => !(isInTurn && it.state === "waiting" && it.askedAfterCommitments === epoch);
  return change<Fate>(person, context, (stored) => {
    const all = stored.filter((it) => !(lapsed.has(it.approval.id) && hasLapsed(it, epoch)));
    const [about, rest] = [all.filter(isAbout).filter(stillAsks), all.filter((it) => !isAbout(it))];
    const { fate, left } = meet(about, mayAsk(scope) ? about.find(isOwn) : undefined, epoch, Date.now());
    if (!fresh || (fate.is !== "free" && fate.is !== "ask")) return [[...rest, ...left], fate];
    // The new question stands in the way of the call as the closed ones did.
    return [[...rest, ...left.filter(isOpen), fresh], { is: "wait", question: fresh }];
  });
}

const firstOf = ({ findings }: Approval): Finding => findings[0] ?? { rule: "GATE_ERROR" };

/** A call's own question decides first. Without one, the gate does, then a grant, and last a new question. */
export async function seekPermit(scope: Scope, request: Request): Promise<Permit> {
  const { person, context } = scope.turn;
  const [objection] = request.findings;
  noteCall(person, request.context);
  if (objection && !mayAsk(scope)) return { status: "refused", refusal: deniedByGate(objection) };
  const seen = (await questionsIn(person, context)).filter(({ approval }) => approval.tool === request.tool);
  let fate: Fate = seen.length > 0 ? await consult(scope, request, seen) : { is: "free" };
  if (fate.is === "free") {
    if (!objection) return { status: "done", result: "allow" };
    const grant = await spendGrant(person, request);
    if (grant) return { status: "done", result: "allow", permit: grant };
  }
  if (fate.is === "free" || fate.is === "ask") {
    const held = fate.is === "ask" ? fate.question.approval : undefined;
    if (held && !mayAsk(scope)) return { status: "refused", refusal: deniedByGate(firstOf(held)), permit: held.id };
    await requireRoom(person, 1);
    fate = await consult(scope, request, seen, await draft(scope, request, held));
  }
  if (fate.is === "free") throw new Error("A question was not stored.");
  const { approval, isVouched, note } = fate.question;
  const permit = approval.id;
  if (fate.is === "run") noteCall(person, request.context, true);
  if (fate.is === "run") return { status: "done", result: isVouched ? "trust" : "allow", permit };
  if (fate.is === "refuse") return { status: "refused", refusal: deniedByPerson(firstOf(approval), note), permit };
  return { status: "pending", approval, permit };
}
