// Plan-then-execute: calls that were fixed before the planner read untrusted text keep the control that they had then.
import * as z from "zod";
import { own, type JsonObject } from "../../core/json/json.ts";
import { isUntrusted } from "../../core/label.ts";
import { Refusal } from "../../core/refusal.ts";
import { objectOf } from "../../core/value.ts";
import type { Condition } from "../../core/allowances/allowance.ts";
import { readBound } from "../../core/allowances/bounds.ts";
import { fixedOf } from "../../core/allowances/steps.ts";
import { words, type Words } from "../../core/for-planner.ts";
import { fromRequest } from "../../core/known-words.ts";
import { chatStatesOf } from "../../store/chat-states.ts";
import type { Monitor, Outcome, Reply, ServedTool, Turn } from "../types.ts";
import { fixed as ownWords } from "../release/for-planner.ts";
import { jsonResult, toolNames } from "../release/words.ts";
import { typeOf, whyNeverInside } from "./dead-bounds.ts";
import { askAboutJob, asksTwice, asStep, foreseeJob, type Planned } from "./job.ts";

const MAX_STEPS = 100;
/** Planners list these among their steps. They are open in any context, so they take no place in the order. */
const NEEDS_NO_COMMITMENT = /^(reveal|show|view_handle|query_llm|query_llm_structured)$/;

const byName = z.record(z.string(), z.unknown()) as z.ZodType<JsonObject>;
const stepsSchema = z
  .array(
    z.strictObject({
      tool: z.string(),
      args: byName.nullish(),
      free: z.array(z.string()).nullish(),
      within: byName.nullish(),
    }),
  )
  .max(MAX_STEPS);

function checkBounds(within: JsonObject, index: number): void {
  const bad = Object.entries(within).find(([, bound]) => !readBound(bound));
  if (!bad) return;
  throw new Refusal(
    "BAD_ARGUMENTS",
    words`steps[${fromRequest(index)}].within.${fromRequest(bad[0])} is not a bound.`,
    'Write "/folder/*", "https://host/**", "*@domain", { min, max }, a value, or a list of up to 100 of those, with no handle.',
    { argument: "steps" },
  );
}

/** A step's free arguments, and what in them will ask although the step has bounds. A bound that cannot hold is dropped. */
function readFree(tool: ServedTool, names: readonly string[], within: JsonObject, index: number) {
  const free = new Map<string, Condition>(names.map((name) => [name, {}]));
  const willAsk: Words[] = [];
  const warn = (name: string, why: Words) =>
    willAsk.push(
      words`steps[${fromRequest(index)}] will ask if an outsider had a say in ${fromRequest(name)}: ${why}.`,
    );
  for (const [name, bound] of Object.entries(within)) {
    const why = whyNeverInside(tool, name, bound);
    const isSingle = (typeOf(tool, name) ?? "array") !== "array";
    free.set(name, why ? {} : { within: bound, ...(isSingle && { isSingle }) });
    if (why) warn(name, why);
  }
  const { args, integrity } = tool.label.input;
  for (const name of Object.keys(within).length > 0 ? names : []) {
    if (!Object.hasOwn(within, name) && (own(args, name) ?? integrity) !== "untrusted")
      warn(name, words`it has no bound`);
  }
  return { free: Object.fromEntries(free), willAsk };
}

async function readSteps(monitor: Monitor, turn: Turn, given: JsonObject) {
  const parsed = stepsSchema.safeParse(given["steps"]);
  if (!parsed.success) {
    const message = `steps must be a list of up to ${MAX_STEPS} calls, each { tool, args, free, within }.`;
    throw new Refusal("BAD_ARGUMENTS", message, "Correct it and call again.", { argument: "steps" });
  }
  const steps: (Planned & { readonly willAsk: readonly Words[] })[] = [];
  for (const [index, step] of parsed.data.entries()) {
    const tool = monitor.tools().get(step.tool);
    if (!tool) {
      if (NEEDS_NO_COMMITMENT.test(step.tool)) continue;
      const next = "Use the name of a server's tool, without the client's own prefix.";
      throw new Refusal("UNKNOWN_TOOL", words`steps[${fromRequest(index)}] names no such tool.`, next, {
        argument: "steps",
      });
    }
    const within = step.within ?? {};
    checkBounds(within, index);
    const { free, willAsk } = readFree(tool, step.free ?? [], within, index);
    const written = fixedOf(step.args ?? {}, free);
    // A mistyped handle can be corrected now, but not after the reveal.
    steps.push({ tool, written, fixed: await monitor.expand(turn, written), free, willAsk });
  }
  return steps;
}

export async function commitPlan(monitor: Monitor, turn: Turn, args: JsonObject): Promise<Outcome<Reply>> {
  const planned = await readSteps(monitor, turn, args);
  const context = await turn.person.contexts.get(turn.context);
  if (isUntrusted(context.label)) {
    throw new Refusal(
      "UNTRUSTED_CONTROL",
      "You have already read untrusted text, so it is too late to commit to a plan.",
      "Make the calls directly: the person will be asked.",
    );
  }
  const { shown, wouldPass, asksUpFront } = await foreseeJob(monitor, turn, context, planned);
  const answer = asksUpFront ? await askAboutJob(monitor, turn, shown) : undefined;
  if (answer && answer.status !== "done") return answer;
  const steps = planned.map((it, at) => asStep(it, context, wouldPass[at]));
  const detail = !asksUpFront && asksTwice(steps) ? await turn.person.vault.put(objectOf(shown)) : undefined;
  // INVARIANT: a step passes a rule only once the person has allowed the job.
  const added = steps.map((it) => (asksUpFront ? { ...it, passes: it.step.wouldPass } : { ...it, detail }));
  await chatStatesOf(turn.person).change(turn.context, (chat) => [
    { ...chat, allowances: [...chat.allowances.filter(({ kind }) => kind !== "step"), ...added] },
    undefined,
  ]);
  const committed = toolNames(planned.map(({ tool }) => tool));
  const next = "Make these calls in this order within an hour, with the fixed arguments exactly as you wrote them.";
  const willAsk = planned.flatMap((it) => it.willAsk);
  const body = willAsk.length > 0 ? ownWords({ committed, willAsk, next }) : ownWords({ committed, next });
  return { status: "done", result: jsonResult(body) };
}
