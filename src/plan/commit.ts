// Plan-then-execute: calls that were fixed before the planner read untrusted text keep the control that they had then.
import * as z from "zod";
import type { JsonObject } from "../core/json/json.ts";
import { isUntrusted } from "../core/label.ts";
import { Refusal } from "../core/refusal.ts";
import { objectOf } from "../core/value.ts";
import { readBound } from "../monitor/bounds.ts";
import type { Monitor, Outcome, Reply, Turn } from "../monitor/types.ts";
import { fixed as ownWords } from "../monitor/release/for-planner.ts";
import { jsonResult, toolNames } from "../monitor/release/words.ts";
import { digestOf, newId } from "../store/ids.ts";
import { askAboutJob, foreseeJob, type Planned } from "./job.ts";
import { asksTwice, keyOf, without, type Commitment, type Step } from "./steps.ts";

const COMMITMENT_MS = 3_600_000;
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
    `steps[${index}].within.${bad[0]} is not a bound.`,
    'Write "/folder/*", "https://host/**", "*@domain", { min, max }, a value, or a list of up to 100 of those, with no handle.',
    { argument: "steps" },
  );
}

async function readSteps(monitor: Monitor, turn: Turn, given: JsonObject) {
  const parsed = stepsSchema.safeParse(given["steps"]);
  if (!parsed.success) {
    const message = `steps must be a list of up to ${MAX_STEPS} calls, each { tool, args, free, within }.`;
    throw new Refusal("BAD_ARGUMENTS", message, "Correct it and call again.", { argument: "steps" });
  }
  const steps: (Planned & Pick<Step, "digest">)[] = [];
  for (const [index, step] of parsed.data.entries()) {
    const tool = monitor.tools().get(step.tool);
    if (!tool) {
      if (NEEDS_NO_COMMITMENT.test(step.tool)) continue;
      const next = "Use the name of a server's tool, without the client's own prefix.";
      throw new Refusal("UNKNOWN_TOOL", `steps[${index}] names no such tool.`, next, { argument: "steps" });
    }
    const within = step.within ?? {};
    checkBounds(within, index);
    const free = [...new Set([...(step.free ?? []), ...Object.keys(within)])];
    const fixed = without(step.args ?? {}, free);
    // A mistyped handle can be corrected now, but not after the reveal.
    steps.push({ tool, fixed: await monitor.expand(turn, fixed), free, within, digest: digestOf(fixed) });
  }
  return steps;
}

export async function commitPlan(monitor: Monitor, turn: Turn, args: JsonObject): Promise<Outcome<Reply>> {
  const planned = await readSteps(monitor, turn, args);
  const { label, epoch } = await turn.person.contexts.get(turn.context);
  if (isUntrusted(label)) {
    throw new Refusal(
      "UNTRUSTED_CONTROL",
      "You have already read untrusted text, so it is too late to commit to a plan.",
      "Make the calls directly: the person will be asked.",
    );
  }
  const { shown, covers, asksUpFront } = await foreseeJob(monitor, turn, label, planned);
  const answer = asksUpFront ? await askAboutJob(monitor, turn, shown) : undefined;
  if (answer && answer.status !== "done") return answer;
  const steps = planned.map(({ tool, free, digest, within }, at): Step => ({
    tool: tool.name,
    free,
    digest,
    within,
    covers: covers[at],
    onlyReads: tool.label.access === "bounded" && !tool.written.cases?.some(({ access }) => access === "privileged"),
  }));
  const job = !asksUpFront && asksTwice(steps) ? await turn.person.vault.put(objectOf(shown)) : undefined;
  const expiresAt = Date.now() + COMMITMENT_MS;
  const commitment = { id: newId("p"), epoch, context: label, expiresAt, steps, isAllowed: asksUpFront, job };
  await turn.person.records.update<Commitment>(keyOf(turn), () => commitment);
  const committed = toolNames(planned.map(({ tool }) => tool));
  const next = "Make these calls in this order within an hour, with the fixed arguments exactly as you wrote them.";
  return { status: "done", result: jsonResult(ownWords({ committed, next })) };
}
