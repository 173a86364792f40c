// The shell around `decide`: load a snapshot, decide, and commit what is spent. If the state has changed, decide again.
import { decide } from "../../core/decide.ts";
import type { Decision, Finding, Purpose } from "../../core/decision.ts";
import type { Label } from "../../core/label.ts";
import type { ToolLabel } from "../../core/tool-label.ts";
import type { Args } from "../../core/value.ts";
import { deniedByGate, deniedByPerson } from "../../explain/denials.ts";
import { noteRecipients } from "../../explain/recipients.ts";
import type { Config } from "../../policy/schema.ts";
import type { StoredQuestion } from "../../store/chat-states.ts";
import { noteSteering } from "./steering.ts";
import { draft, requireRoom } from "../questions/draft.ts";
import { noteCall } from "../questions/pauses.ts";
import { traced, type Trace } from "../trace.ts";
import type { Audit, Outcome, Scope } from "../types.ts";
import { load, type Loaded, type Request } from "./snapshot.ts";
import { changeChat, commit, withQuestion } from "./spend.ts";

/** Each try that fails means that another call has got through. */
const MAX_TRIES = 1000;

/** How the audit log's `permit` names what let a call pass, where that has no id of its own. */
const PERMITS: Readonly<Record<string, string>> = {
  endorsement: "assurance",
  value: "assurance",
  reader: "assurance",
  site: "assurance",
  step: "job",
  standing_rule: "standing_rule",
};

export interface Passed {
  readonly args: Args;
  /** What chose the arguments. */
  readonly control: Label;
  readonly knownTo?: readonly string[];
  /** The arguments as they were judged, with what the person has endorsed in this chat as trusted. */
  readonly judged: Args;
  /** The person endorsed the value that it reveals, or the code that it saves. */
  readonly isEndorsed: boolean;
}

const firstOf = (findings: readonly Finding[] = []): Finding => findings[0] ?? { rule: "GATE_ERROR" };

export const earlierOf = ({ snapshot }: Loaded, { question }: Decision): StoredQuestion | undefined =>
  question && snapshot.chat.questions.find(({ approval }) => approval.id === question.id);

function permitOf({ question, by }: Decision): string | undefined {
  if (question || !by) return question?.id;
  return by !== "endorsement" && by.kind === "grant" ? by.id : PERMITS[by === "endorsement" ? by : by.kind];
}

/** Undefined if the chat's state changed before the decision was committed. */
async function actOn(config: Config, loaded: Loaded, decision: Decision, trace: Trace) {
  const { verdict, findings, spends, question, judged, sent } = decision;
  const { person } = loaded.scope.turn;
  const earlier = earlierOf(loaded, decision);
  if (verdict === "ask" && question?.is !== "waiting") {
    await requireRoom(person, 1);
    const fresh = await draft(config, loaded, decision, trace.id, earlier?.approval);
    const isStored = await changeChat(loaded, (chat) => withQuestion(chat, spends, fresh));
    return isStored ? ({ status: "pending", approval: fresh.approval } as const) : undefined;
  }
  if (!(await commit(config, loaded, spends))) return undefined;
  if (verdict === "ask" && earlier) return { status: "pending", approval: earlier.approval } as const;
  if (verdict !== "allow" || !judged || !sent) {
    const finding = firstOf(earlier?.approval.findings ?? findings);
    const refusal = question?.is === "denied" ? deniedByPerson(finding, earlier?.note) : deniedByGate(finding);
    return { status: "refused", refusal } as const;
  }
  const isByPerson = question !== undefined || permitOf(decision) !== undefined;
  if (isByPerson) loaded.scope.onAllowed?.(question ? "now" : "earlier");
  if (question) noteCall(person, loaded.context, true);
  await noteRecipients(person, judged, ![undefined, "assurance"].includes(permitOf(decision)));
  return { status: "done", result: { judged: judged.args, isEndorsed: earlier?.isVouched === true, ...sent } } as const;
}

export async function passGate(config: Config, scope: Scope, trace: Trace, request: Request): Promise<Outcome<Passed>> {
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const loaded = await load(config, scope, request);
    const { snapshot, call, context } = loaded;
    const decision = decide(snapshot, call);
    noteCall(scope.turn.person, context);
    await noteSteering(config, scope.turn, call);
    Object.assign(trace, { context: snapshot.context, args: decision.sent?.args ?? call.args, nameOf: call.nameOf });
    const outcome = await actOn(config, loaded, decision, trace);
    if (!outcome) continue;
    const approval = outcome.status === "pending" ? outcome.approval : undefined;
    trace.findings = decision.findings.length > 0 ? decision.findings : approval?.findings;
    trace.permit = approval?.id ?? permitOf(decision);
    trace.isRoutine = !call.target && outcome.status === "done" && !decision.by && !decision.question;
    return outcome;
  }
  throw new Error("The chat's state kept changing.");
}

/** The proxy's own tools change nothing and send nothing. What they do is their purpose. */
const OWN_TOOL: ToolLabel = {
  access: "bounded",
  input: {
    integrity: "untrusted",
    args: {},
    confidentiality: "private",
    audience: [],
    unaddressed: "private",
    refers: [],
    picks: {},
  },
  output: { integrity: "untrusted", confidentiality: "private", fields: {} },
};

export interface OwnRequest extends Pick<Request, "name" | "args" | "trustable"> {
  readonly purpose: Extract<Purpose, "reveal" | "browse" | "job">;
}

/** A call to one of the proxy's own tools takes the same way as any other. */
export const passOwn = (config: Config, audit: Audit, scope: Scope, request: OwnRequest): Promise<Outcome<Passed>> =>
  traced(audit, scope, request.name, (trace) => passGate(config, scope, trace, { ...request, tool: OWN_TOOL }));
