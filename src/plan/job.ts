// The one question about committed steps that would ask even inside their bounds.
import type { Finding } from "../core/decision.ts";
import { isObject, mapValues, own, type Json, type JsonObject } from "../core/json/json.ts";
import { join, TRUSTED, UNKNOWN, type Label } from "../core/label.ts";
import { worstOf } from "../core/result/fields.ts";
import { argumentOf, isTemplate, slotsIn } from "../core/json/template.ts";
import { labelled, labelOf, objectOf, partOf, type Args, type Labelled } from "../core/value.ts";
import { readBound, type Bound, type Bounds } from "../monitor/bounds.ts";
import { foresee } from "../monitor/dry-run.ts";
import { coverKey } from "../monitor/leave.ts";
import { declaredSchema } from "../monitor/resolve/prepare.ts";
import { UNDECLARED } from "../monitor/trace.ts";
import type { Monitor, ServedTool, Turn } from "../monitor/types.ts";

export interface Planned {
  readonly tool: ServedTool;
  readonly fixed: Args;
  readonly free: readonly string[];
  readonly within: Bounds;
}

const PUBLIC_TEXT: Label = { ...UNKNOWN, readers: null };

const boundsOf = ({ within }: Planned) => mapValues(within, (it) => readBound(it) as Bound);

/** Why the gate would ask about a step whose free arguments have these labels, as far as the person can answer now. */
async function foreseen(
  monitor: Monitor,
  turn: Turn,
  context: Label,
  step: Planned,
  labelFor: (name: string) => Label,
) {
  const { tool, fixed, free } = step;
  const bounds = boundsOf(step);
  const sample = (name: string, at: number): Json => {
    const { samples } = own(bounds, name) ?? { samples: ["text"] };
    const schema = declaredSchema(tool, name);
    return isObject(schema) && schema["type"] === "array" ? samples : (samples[at % samples.length] ?? null);
  };
  const committed = { context, fixed: Object.keys(fixed), free, inside: Object.keys(bounds) };
  const findings: Finding[] = [];
  for (let at = 0; at < Math.max(1, ...Object.values(bounds).map(({ samples }) => samples.length)); at++) {
    const args = {
      ...fixed,
      ...Object.fromEntries(free.map((name) => [name, labelled(sample(name, at), labelFor(name))])),
    };
    const [call] = await foresee(monitor, [{ scope: { turn, caller: "planner", committed }, tool: tool.name, args }]);
    if (call?.verdict === "ask") findings.push(...call.request.findings);
  }
  // Nobody can allow a value that is neither known nor bounded, or a disclosure to such a recipient or of such a file.
  const isOpen = (name: string) => name === UNDECLARED || (free.includes(name) && !own(bounds, name));
  const { audience, refers } = tool.label.input;
  const isAimless = [...audience, ...refers]
    .flatMap((it) => (isTemplate(it) ? slotsIn(it) : [it]))
    .some((it) => isOpen(argumentOf(it)));
  return findings.filter(({ rule, argument = "" }) => !(rule === "PRIVATE_DISCLOSURE" ? isAimless : isOpen(argument)));
}

function warning({ rule, argument, parties = [] }: Finding, { tool, within }: Planned): string {
  if (rule === "UNTRUSTED_CONTROL") return "An outsider may have had a say in whether this step is taken.";
  if (rule === "UNTRUSTED_ARGUMENT") return `An outsider may choose ${argument}.`;
  if (rule !== "PRIVATE_DISCLOSURE") return `An outsider's text in ${argument} links to ${parties.join(", ")}.`;
  const isBounded = tool.label.input.audience.some((it) => Object.keys(within).some((name) => it.includes(name)));
  return `Private data may reach ${isBounded ? "whoever this step is addressed to" : parties.join(", ") || "anyone"}.`;
}

/** What the person is shown of a step, under its number and tool. */
function described(step: Planned, findings: readonly Finding[], at: number): [string, Labelled] {
  const bounds = boundsOf(step);
  const free = step.free.map((name) => [
    name,
    labelled(`(later: ${own(bounds, name)?.words ?? "any value"})`, TRUSTED),
  ]);
  const warnings = [...new Set(findings.map((it) => warning(it, step)))].join(" ");
  // The parties in a warning may come from a hidden value.
  const label = labelOf(objectOf(step.fixed).labels);
  const args = objectOf({ ...step.fixed, ...(Object.fromEntries(free) as Args) });
  return [`${at + 1}. ${step.tool.name}`, objectOf({ args, ...(warnings && { unusual: labelled(warnings, label) }) })];
}

export interface Job {
  /** INVARIANT: an answer is for these, and they state every finding that it covers. */
  readonly shown: Args;
  /** For each step, the findings that a yes covers. */
  readonly covers: readonly (readonly string[])[];
  /** It has bounds, and a step would ask inside them, with what is known to be private by then. */
  readonly asksUpFront: boolean;
}

export async function foreseeJob(
  monitor: Monitor,
  turn: Turn,
  context: Label,
  steps: readonly Planned[],
): Promise<Job> {
  const hasBounds = steps.some(({ within }) => Object.keys(within).length > 0);
  const worst: Finding[][] = [];
  let asksUpFront = false;
  let known = join(PUBLIC_TEXT, context);
  for (const step of steps) {
    const { access, output } = step.tool.label;
    known = join(known, labelOf(objectOf(step.fixed).labels));
    // An address on a site is mostly a link as it stood.
    const likely = (name: string) => (own(boundsOf(step), name)?.isSite ? PUBLIC_TEXT : known);
    asksUpFront ||= hasBounds && (await foreseen(monitor, turn, context, step, likely)).length > 0;
    worst.push(await foreseen(monitor, turn, context, step, () => UNKNOWN));
    if (access === "bounded") known = join(known, worstOf(output));
  }
  const shown = Object.fromEntries(steps.map((step, at) => described(step, worst[at] ?? [], at)));
  return { shown, covers: worst.map((it) => [...new Set(it.map(coverKey))]), asksUpFront };
}

export const askAboutJob = (monitor: Monitor, turn: Turn, shown: Args) =>
  monitor.consent({ turn, caller: "planner" }, "commit_plan", shown, { rule: "COMMITTED_JOB" });

/** The last `count` steps of a stored job, with the values that the first of them now has. */
export function restOfJob(job: Labelled<JsonObject>, count: number, args: Args): Args {
  const rest = Object.keys(job.value).slice(-count);
  return Object.fromEntries(
    rest.map((name, at) => {
      const step = partOf(job, name) as Labelled;
      const unusual = partOf(step, "unusual");
      return [name, at > 0 ? step : objectOf({ args: objectOf(args), ...(unusual && { unusual }) })];
    }),
  );
}
