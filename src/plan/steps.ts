// The planner's own calls, and the committed steps that they use up.
import type { JsonObject } from "../core/json/json.ts";
import type { Label } from "../core/label.ts";
import { Refusal } from "../core/refusal.ts";
import type { Labelled } from "../core/value.ts";
import { foresee } from "../monitor/dry-run.ts";
import type { Intended, LabelledResult, Monitor, Outcome, Reply, Scope, Turn } from "../monitor/types.ts";
import { idOf } from "../store/contexts.ts";
import { digestOf } from "../store/ids.ts";
import { askAboutJob, restOfJob } from "./job.ts";
import type { PlanParts } from "./parts.ts";

export interface Step {
  readonly tool: string;
  readonly free: readonly string[];
  /** Of the other arguments as they were written, so that a handle's text cannot take its place and shed its label. */
  readonly digest: string;
  readonly within?: JsonObject;
  /** The findings that pass once the person has allowed the job. */
  readonly covers?: readonly string[] | undefined;
  readonly onlyReads?: boolean;
}

export interface Commitment {
  readonly id: string;
  readonly epoch: string;
  readonly context: Label;
  readonly expiresAt: number;
  /** Those that are still to come. */
  readonly steps: readonly Step[];
  readonly isAllowed?: boolean;
  /** The handle of the job as the person would be shown it, where they may yet be asked. */
  readonly job?: string | undefined;
}

export const keyOf = ({ context }: Turn) => `commitment/${idOf(context)}`;

export const without = (args: JsonObject, free: readonly string[]): JsonObject =>
  Object.fromEntries(Object.entries(args).filter(([name]) => !free.includes(name)));

export const asksTwice = (steps: readonly Step[]): boolean => steps.filter(({ covers }) => covers?.length).length > 1;

async function commitmentOf(turn: Turn): Promise<Commitment | undefined> {
  const found = await turn.person.records.get<Commitment>(keyOf(turn));
  const holds = found && found.expiresAt > Date.now();
  return holds && (await turn.person.contexts.get(turn.context)).epoch === found.epoch ? found : undefined;
}

/** The steps that are left, from the one that this call is. Only steps that change nothing may be passed over. */
function stepsFrom({ steps }: Commitment, tool: string, args: JsonObject): readonly Step[] {
  for (const [at, step] of steps.entries()) {
    if (step.tool === tool && digestOf(without(args, step.free)) === step.digest) return steps.slice(at);
    if (!step.onlyReads) break;
  }
  return [];
}

/** What a call gains by being this step. */
const gainOf = ({ context, isAllowed }: Commitment, { free, within, covers }: Step, args: JsonObject) => ({
  committed: { context, fixed: Object.keys(without(args, free)), free },
  within,
  covered: isAllowed ? covers : undefined,
});

/** What each of these calls would gain, if they were made in this order. It uses up no step. */
export async function gainsOf(
  turn: Turn,
  calls: readonly { tool: string; args: JsonObject }[],
): Promise<Partial<Scope>[]> {
  let left = await commitmentOf(turn);
  return calls.map(({ tool, args }) => {
    const [step, ...steps] = left ? stepsFrom(left, tool, args) : [];
    if (!left || !step) return {};
    left = { ...left, steps };
    return gainOf(left, step, args);
  });
}

async function useUp(turn: Turn, found: Commitment, steps: readonly Step[]): Promise<void> {
  let isOurs = false;
  await turn.person.records.update<Commitment>(keyOf(turn), (old) => {
    isOurs = old?.id === found.id && old.steps.length === found.steps.length;
    if (!isOurs) return old;
    return steps.length > 0 ? { ...found, steps } : undefined;
  });
  if (!isOurs)
    throw new Refusal(
      "STEP_TAKEN",
      "Another call has just used this committed step.",
      "If this call is another step, send it again.",
    );
}

/** Where this step asks and a later one may, one question about the rest of the job takes the place of them all. */
async function askAboutRest(monitor: Monitor, call: Intended, found: Commitment, steps: readonly Step[]) {
  const { turn } = call.scope;
  if (found.isAllowed || !found.job || !asksTwice(steps)) return undefined;
  const ifAllowed = { ...call, scope: { ...call.scope, covered: steps[0]?.covers } };
  // A call that cannot be judged is refused when it is made, in its own words.
  const [now, then] = await foresee(monitor, [call, ifAllowed]).catch(() => []);
  if (now?.verdict !== "ask" || then?.verdict !== "allow") return undefined;
  const job = (await turn.person.vault.get(found.job)) as Labelled<JsonObject> | undefined;
  return job && askAboutJob(monitor, turn, restOfJob(job, steps.length, now.request.args));
}

/** `onSent` is called once the call has used up its step, or is none. */
async function callInTurn(
  monitor: Monitor,
  call: Intended,
  written: JsonObject,
  onSent: () => void,
): Promise<Outcome<LabelledResult>> {
  const { scope, tool, args } = call;
  const stored = await commitmentOf(scope.turn);
  const [step, ...rest] = stored ? stepsFrom(stored, tool, written) : [];
  if (!stored || !step) return (onSent(), monitor.call(scope, tool, args));
  const asStep = { ...call, scope: { ...scope, ...gainOf(stored, step, written) } };
  const answer = await askAboutRest(monitor, asStep, stored, [step, ...rest]);
  if (answer && answer.status !== "done") return answer;
  const found = answer ? { ...stored, isAllowed: true } : stored;
  const beforeDispatch = () => useUp(scope.turn, found, rest).finally(onSent);
  return monitor.call({ ...scope, ...gainOf(found, step, written), beforeDispatch }, tool, args);
}

/** By commitment, the latest call that has yet to take its step. */
const lastInLine = new Map<string, Promise<void>>();

/** Planners send steps side by side. They take their turns in the order in which they came. */
async function inLine<T>(id: string, run: (leave: () => void) => Promise<T>): Promise<T> {
  const before = lastInLine.get(id);
  let leave = (): void => {};
  const own = new Promise<void>((resolve) => (leave = resolve));
  lastInLine.set(id, own);
  await before;
  return run(leave).finally(() => {
    leave();
    if (lastInLine.get(id) === own) lastInLine.delete(id);
  });
}

/** The planner's own call to a server's tool. Throws a `Refusal` for a handle that is unknown. */
export async function callAsPlanner(
  { monitor, release }: PlanParts,
  turn: Turn,
  tool: string,
  args: JsonObject,
): Promise<Outcome<Reply>> {
  const scope: Scope = { turn, caller: "planner", progressFor: (label) => release.progress(turn, label) };
  const found = await turn.person.records.get<Commitment>(keyOf(turn));
  const outcome = found
    ? await inLine(found.id, async (leave) =>
        callInTurn(monitor, { scope, tool, args: await monitor.expand(turn, args) }, args, leave),
      )
    : await monitor.call(scope, tool, await monitor.expand(turn, args));
  return outcome.status === "done" ? { status: "done", result: await release.result(turn, outcome.result) } : outcome;
}
