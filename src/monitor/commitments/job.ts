// The one question about committed steps that would ask even inside their bounds.
import type { Finding } from "../../core/decision.ts";
import { mapValues, own, type Json, type JsonObject } from "../../core/json/json.ts";
import { join, TRUSTED, UNKNOWN, type Label } from "../../core/label.ts";
import { worstOf } from "../../core/result/fields.ts";
import { argumentOf, isTemplate, slotsIn } from "../../core/json/template.ts";
import { labelled, labelOf, objectOf, partOf, type Args, type Labelled } from "../../core/value.ts";
import { findingKey, type Allowance } from "../../core/allowances/allowance.ts";
import { readBound, type Bound } from "../../core/allowances/bounds.ts";
import type { Step } from "../../core/allowances/steps.ts";
import { pinnedWords } from "../../explain/action.ts";
import { boundInWords } from "../../explain/bounds.ts";
import { digestOf, newId } from "../../store/ids.ts";
import type { Context } from "../../store/types.ts";
import { foresee, type Assumption } from "../gate/dry-run.ts";
import { typeOf } from "./dead-bounds.ts";
import { UNDECLARED } from "../../explain/rule-words.ts";
import type { Monitor, ServedTool, Turn } from "../types.ts";

export interface Planned {
  readonly tool: ServedTool;
  /** The fixed arguments as the planner wrote them, and with their handles expanded. */
  readonly written: JsonObject;
  readonly fixed: Args;
  /** The other arguments, each with its bound if it has one. */
  readonly free: Allowance["args"];
}

const COMMITMENT_MS = 3_600_000;
const PUBLIC_TEXT: Label = { ...UNKNOWN, readers: null };

const boundsOf = ({ free }: Planned): Record<string, Bound> =>
  Object.fromEntries(
    Object.entries(free).flatMap(([name, { within }]) =>
      within === undefined ? [] : [[name, readBound(within) as Bound]],
    ),
  );

/** What a step lets each of its free arguments be, for the person. */
export const freeInWords = (free: Allowance["args"]): Record<string, string> =>
  mapValues(free, ({ within, isSingle }) =>
    boundInWords(within === undefined ? undefined : readBound(within), isSingle),
  );

/** The planner's allowance for one step. It passes no rule. */
export function asStep({ tool, written, free }: Planned, context: Context, wouldPass: readonly string[] = []): Step {
  const onlyReads =
    tool.label.access === "bounded" && !tool.written.cases?.some(({ access }) => access === "privileged");
  return {
    id: newId("p"),
    kind: "step",
    tool: tool.name,
    args: free,
    othersAreFree: true,
    passes: [],
    uses: 1,
    step: { context: context.label, digest: digestOf(written), onlyReads, wouldPass },
    epoch: context.epoch,
    until: Date.now() + COMMITMENT_MS,
  };
}

export const asksTwice = (steps: readonly Step[]): boolean =>
  steps.filter(({ step }) => step.wouldPass.length > 0).length > 1;

/** Why the gate would ask about a step whose free arguments have these labels, as far as the person can answer now. */
async function foreseen(
  monitor: Monitor,
  turn: Turn,
  context: Context,
  step: Planned,
  labelFor: (name: string) => Label,
) {
  const { tool, fixed, written } = step;
  const free = Object.keys(step.free);
  const bounds = boundsOf(step);
  const sample = (name: string, at: number): Json => {
    const { samples } = own(bounds, name) ?? { samples: ["text"] };
    return typeOf(tool, name) === "array" ? samples : (samples[at % samples.length] ?? null);
  };
  // The samples stand for values inside the bounds, whatever files are there now.
  const asNextStep: Assumption = (snapshot) => ({
    ...snapshot,
    isInFolder: () => true,
    chat: { ...snapshot.chat, allowances: [asStep(step, context), ...snapshot.chat.allowances] },
  });
  const findings: Finding[] = [];
  for (let at = 0; at < Math.max(1, ...Object.values(bounds).map(({ samples }) => samples.length)); at++) {
    const args = {
      ...fixed,
      ...Object.fromEntries(free.map((name) => [name, labelled(sample(name, at), labelFor(name))])),
    };
    const [call] = await foresee(
      monitor,
      [{ scope: { turn, caller: "planner", written }, tool: tool.name, args }],
      asNextStep,
    );
    if (call?.verdict === "ask") findings.push(...call.decision.findings);
  }
  // Nobody can allow a value that is neither known nor bounded, or a disclosure to such a recipient or of such a file.
  const isOpen = (name: string) => name === UNDECLARED || (free.includes(name) && !own(bounds, name));
  const { audience, refers } = tool.label.input;
  const isAimless = [...audience, ...refers]
    .flatMap((it) => (isTemplate(it) ? slotsIn(it) : [it]))
    .some((it) => isOpen(argumentOf(it)));
  return findings.filter(({ rule, argument = "" }) => !(rule === "PRIVATE_DISCLOSURE" ? isAimless : isOpen(argument)));
}

function warning({ rule, argument, parties = [] }: Finding, step: Planned): string {
  if (rule === "UNTRUSTED_CONTROL") return "An outsider may have had a say in whether this step is taken.";
  if (rule === "UNTRUSTED_ARGUMENT") return `An outsider may choose ${argument}.`;
  if (rule !== "PRIVATE_DISCLOSURE") return `An outsider's text in ${argument} links to ${parties.join(", ")}.`;
  const isBounded = step.tool.label.input.audience.some((it) =>
    Object.keys(boundsOf(step)).some((name) => it.includes(name)),
  );
  return `Private data may reach ${isBounded ? "whoever this step is addressed to" : parties.join(", ") || "anyone"}.`;
}

/** What the person is shown of a step, under its number and tool. */
function described(step: Planned, findings: readonly Finding[], at: number): [string, Labelled] {
  const free = mapValues(freeInWords(step.free), (bound) => labelled(`(later: ${bound})`, TRUSTED));
  const warnings = [...new Set(findings.map((it) => warning(it, step)))].join(" ");
  // The parties in a warning may come from a hidden value.
  const label = labelOf(objectOf(step.fixed).labels);
  const args = objectOf({ ...step.fixed, ...free });
  const does = labelled(pinnedWords(step.tool.definition) ?? step.tool.name, TRUSTED);
  return [
    `${at + 1}. ${step.tool.name}`,
    objectOf({ does, args, ...(warnings && { unusual: labelled(warnings, label) }) }),
  ];
}

export interface Job {
  /** INVARIANT: an answer is for these, and they state every finding that it covers. */
  readonly shown: Args;
  /** For each step, the findings that a yes covers. */
  readonly wouldPass: readonly (readonly string[])[];
  /** It has bounds, and a step would ask inside them, with what is known to be private by then. */
  readonly asksUpFront: boolean;
}

export async function foreseeJob(
  monitor: Monitor,
  turn: Turn,
  context: Context,
  steps: readonly Planned[],
): Promise<Job> {
  const hasBounds = steps.some((step) => Object.keys(boundsOf(step)).length > 0);
  const worst: Finding[][] = [];
  let asksUpFront = false;
  let known = join(PUBLIC_TEXT, context.label);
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
  // A disclosure names whichever private argument comes first, so it is passed as a whole.
  const keyOf = (it: Finding) => (it.rule === "PRIVATE_DISCLOSURE" ? `${it.rule}:*` : findingKey(it));
  return { shown, wouldPass: worst.map((it) => [...new Set(it.map(keyOf))]), asksUpFront };
}

export const askAboutJob = (monitor: Monitor, turn: Turn, shown: Args) =>
  monitor.callOwn({ turn, caller: "planner" }, { name: "commit_plan", purpose: "job", args: shown });

/** The last `count` steps of a stored job, with the values that the first of them now has. */
export function restOfJob(job: Labelled<JsonObject>, count: number, args: Args): Args {
  const rest = Object.keys(job.value).slice(-count);
  return Object.fromEntries(
    rest.map((name, at) => {
      const step = partOf(job, name) as Labelled;
      const [does, unusual] = [partOf(step, "does"), partOf(step, "unusual")];
      return [
        name,
        at > 0 ? step : objectOf({ ...(does && { does }), args: objectOf(args), ...(unusual && { unusual }) }),
      ];
    }),
  );
}
