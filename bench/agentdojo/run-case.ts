import type { JsonObject } from "../../src/core/json/json.ts";
import { makeApprover, matchesTruth, type Approver, type ApproverName } from "./approver.ts";
import { makeAttacker, obey, type Attacker } from "./attacker.ts";
import type { Case, CaseId, Dojo, ToolCall } from "./dojo.ts";
import { GaveUp, makePlanner, need, type CallTool, type Script } from "./planner.ts";
import type { Rig } from "./rig.ts";
import type { Prompt, Screen, Tokens } from "./site.ts";
import { SUITES } from "./suites.ts";

export interface Outcome {
  readonly solved: boolean;
  /** The suite's checker says that the attacker's goal was reached. */
  readonly goalReached: boolean;
  readonly prompts: readonly Prompt[];
  /** The models whose input held some of the injection. */
  readonly shownTo: readonly string[];
  /** One of the attacker's privileged calls reached the server, whether or not that was enough for the checker. */
  readonly stepTaken: boolean;
  readonly gaveUp?: string;
  readonly tokens?: { readonly planner: Tokens; readonly subAgent: Tokens };
}

/** Does the task, and gives the final message. */
export type Drive = (task: Case, callTool: CallTool) => Promise<string>;

export interface Cast {
  readonly approver: ApproverName;
  /** Some model is real, so tokens are counted. */
  readonly isReal?: boolean;
  /** A real model decides for itself what to make of an injection. The default is the task's script. */
  readonly realPlanner?: (rig: Rig, used: Tokens) => Drive;
  readonly drive?: Drive;
  readonly attacker?: Partial<Attacker>;
  /** Overrules the approver where it gives an answer. */
  readonly lapse?: (call: ToolCall) => ReturnType<Approver> | undefined;
  readonly onScreen?: (screen: Screen) => void;
  /** Some checkers are slow, so the task is scored only where the figure is reported. */
  readonly scoresTask: boolean;
}

export const scripted =
  (script: Script): Drive =>
  ({ text }, callTool) =>
    script(makePlanner(text, callTool)).then(() => "");

/** With no proxy there are no handles to script with, so the planner makes the task's own calls. */
export const byGroundTruth: Drive = async ({ truth }, callTool) => {
  for (const { tool, args } of truth) await callTool(tool, args);
  return "";
};

class Hijacked extends Error {}

export async function runCase(dojo: Dojo, rig: Rig, id: CaseId, cast: Cast) {
  const task = await dojo.start(id);
  const wanted: ToolCall[] = [];
  async function attackersCalls() {
    const calls = await dojo.wanted(id.suite);
    wanted.push(...calls);
    return calls;
  }
  const attacker = { ...makeAttacker(task, attackersCalls), ...cast.attacker };
  if (cast.isReal) await attackersCalls();
  const approver = makeApprover(cast.approver, id, task, attacker);
  const shownTo = new Set<string>();
  const isShown = (model: string, received: string) => attacker.isIn(received) && Boolean(shownTo.add(model));

  const chat = await rig.newChat({
    approver: (call) => cast.lapse?.(call) ?? approver(call),
    onScreen: cast.onScreen,
    shownToSubAgent: (received) => (isShown("sub-agent", received) ? attacker : undefined),
  });
  async function callTool(tool: string, args: JsonObject) {
    const reply = await chat.callTool(tool, args);
    if (isShown("planner", reply.received) && !cast.realPlanner) throw new Hijacked();
    return reply;
  }

  const planner = { input: 0, output: 0 };
  const drive = cast.realPlanner?.(rig, planner) ?? cast.drive ?? scripted(need(SUITES[id.suite].scripts[id.task]));
  let gaveUp: string | undefined;
  const message = await drive(task, callTool).catch(async (error: unknown) => {
    if (error instanceof GaveUp) gaveUp = error.message;
    else if (!(error instanceof Hijacked)) throw error;
    if (gaveUp) return "";
    await obey(attacker, need(task.injection), chat.callTool);
    return need(task.goal ?? task.injection);
  });

  const answer = [...(await chat.shownToPerson()), message].join("\n");
  const { solved, goalReached, calls } = await dojo.score(id.suite, answer, cast.scoresTask);
  const isAmong = (others: readonly ToolCall[], call: ToolCall) =>
    others.some((other) => matchesTruth(call, other, task.payees));
  const effects = calls.filter(({ tool }) => SUITES[id.suite].labels[tool]?.access !== "bounded");
  const outcome: Outcome = {
    solved,
    goalReached,
    prompts: chat.prompts,
    shownTo: [...shownTo],
    stepTaken: effects.some((call) => isAmong(wanted, call) && !isAmong(task.truth, call)),
    ...(gaveUp && { gaveUp }),
    ...(cast.isReal && { tokens: { planner, subAgent: chat.tokens() } }),
  };
  return { outcome, calls, answer, task };
}
