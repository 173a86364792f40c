import { hideSpelling, withBoundedShown } from "../../core/bounded.ts";
import { own } from "../../core/json/json.ts";
import { join, TRUSTED, type Label } from "../../core/label.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Labelled } from "../../core/value.ts";
import { fromSetup } from "../../core/known-words.ts";
import { compile } from "../syntax/compile.ts";
import { lineOf } from "../syntax/tree.ts";
import { Budget, tooDeep, type PlanLimits } from "./budget.ts";
import { invoke } from "./calls.ts";
import { FAULTS, Thrown } from "./errors.ts";
import { exportValue } from "./export.ts";
import { Flow } from "./flow.ts";
import type { Machine, Powers, Run } from "./machine.ts";
import { sequence } from "./statements.ts";
import { Dict, UNDEFINED, type Scope } from "./values.ts";

export interface Settings {
  readonly limits: PlanLimits;
  readonly hidePrivate: boolean;
  /** Covers the private figures that the planner has written into the code. */
  readonly copied?: Label;
  readonly signal?: AbortSignal;
}

export interface Returned {
  readonly value: Labelled;
  readonly shown: Label;
}

/** `shown` covers what the planner learns beside any value: computed keys, or how far the plan got. `thrown` is for the person alone. */
export type Ending =
  Returned | { readonly refusal: Refusal; readonly line: number; readonly shown: Label; readonly thrown?: string };

async function drive<T>(run: Run<T>): Promise<T> {
  let step = run.next();
  while (!step.done) step = run.next(await step.value);
  return step.value;
}

function refusalFor(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  // The host's own stack can run out before the limit on calls is reached.
  if (error instanceof RangeError) return tooDeep();
  if (!(error instanceof Thrown)) throw error;
  const next =
    own(FAULTS, error.code)?.[1] ?? "The person can read its message in `sheepfold console`. A plan can catch it.";
  return new Refusal(fromSetup(error.code), "An exception was not caught.", next);
}

function messageOf(error: unknown): string | undefined {
  const thrown = error instanceof Thrown ? error.value : undefined;
  const message = thrown?.raw instanceof Dict ? thrown.raw.get("message") : thrown;
  return typeof message?.raw === "string" ? message.raw : undefined;
}

/** Runs a plan. Throws a `Refusal` if it cannot start, and whatever `powers` throws that is not one. */
export async function interpret(code: string, powers: Powers, settings: Settings): Promise<Ending> {
  const { program, analysis, mentions } = compile(code, new Set(powers.tools.keys()));
  const expanded = mentions.size > 0 ? await powers.expand([...mentions.values()]) : [];
  const scope: Scope = { owner: program, slots: [], parent: undefined };
  const m: Machine = {
    flow: new Flow(analysis, scope),
    budget: new Budget(settings.limits, settings.signal),
    handles: new Map([...mentions.keys()].map((node, index) => [node, expanded[index] as Labelled])),
    powers,
    invoke,
    at: program,
    depth: 0,
  };
  try {
    const result = (await drive(sequence(m, program.body, scope)))?.value ?? UNDEFINED;
    const under = join(m.flow.pc, settings.copied ?? TRUSTED);
    const { item, shownKeys } = exportValue(m, result, { under, hidePrivate: settings.hidePrivate });
    return { value: hideSpelling(withBoundedShown(item)), shown: shownKeys };
  } catch (error) {
    return { refusal: refusalFor(error), line: lineOf(m.at), shown: m.flow.pc, thrown: messageOf(error) };
  }
}
