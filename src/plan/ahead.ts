// A plan's like calls as one question. When a call waits, the plan runs on without sending anything, to find those whose
// arguments are known already. A wrong guess is harmless: an answer covers only its own arguments, at its own step.
import { UNKNOWN, type Label } from "../core/label.ts";
import { Refusal } from "../core/refusal.ts";
import { labelled, labelOf, type Args } from "../core/value.ts";
import { words } from "../core/for-planner.ts";
import { fromPerson } from "../core/known-words.ts";
import { askTogether, foresee } from "../monitor/gate/dry-run.ts";
import type { Intended, Monitor, Turn } from "../monitor/types.ts";
import { hasAllowedStep, MAX_BATCH, noteStepsRefused } from "../monitor/questions/inbox.ts";
import type { Approval } from "../store/types.ts";
import type { Called } from "./runtime/machine.ts";

/** Ends an attempt at a call that waits for the person. */
export class Paused {
  constructor(readonly approval: Approval) {}
}

const NOT_MADE = "(not made)";
/** Stands for the result of a call that was not made. */
const UNMADE: Called = { data: labelled({}, { ...UNKNOWN, readers: null, sources: [NOT_MADE] }) };

const NO_FURTHER = new Refusal("PLAN_WAITS", "It waits for the person.", "Send it again.");

const isUnknown = (label: Label | undefined): boolean => label?.sources.includes(NOT_MADE) === true;
const needsUnmade = (args: Args): boolean => Object.values(args).some(({ labels }) => isUnknown(labelOf(labels)));

/** `key` names the run, and `make` makes one of its calls. */
export function batching(monitor: Monitor, turn: Turn, key: string, make: (call: Intended) => Promise<Called>) {
  const { person, context } = turn;
  let steps = 0;
  let waiting: { readonly paused: Paused; readonly calls: [Intended, ...Intended[]] } | undefined;
  let denial: Refusal | undefined;
  const unticked: number[] = [];

  function lookAhead(call: Intended, { calls }: NonNullable<typeof waiting>): Called {
    if (isUnknown(call.scope.conditions) || calls.length >= MAX_BATCH || steps > monitor.config.limits.planCalls)
      throw NO_FURTHER;
    if (call.tool === calls[0].tool && !needsUnmade(call.args)) calls.push(call);
    return UNMADE;
  }

  async function ask(calls: readonly Intended[]): Promise<void> {
    try {
      const foreseen = await foresee(monitor, calls);
      const end = foreseen.findIndex(({ verdict }) => verdict === "deny");
      await askTogether(monitor, end < 0 ? foreseen : foreseen.slice(0, end));
    } catch (error) {
      // Then each call asks, or fails, in its turn.
      if (!(error instanceof Refusal)) throw error;
    }
  }

  /** INVARIANT: after a denial, a plan makes no call but those that the person allowed in the same answer. */
  async function isAnswered(call: Intended): Promise<boolean> {
    if (!monitor.tools().has(call.tool) || needsUnmade(call.args)) return false;
    const [foreseen] = await foresee(monitor, [call]);
    return foreseen?.own !== undefined && foreseen.verdict !== "ask";
  }

  function leftOut({ code, message, next, argument }: Refusal): Refusal {
    return new Refusal(
      code,
      words`${message} Left out, counting the plan's calls from 1: ${fromPerson(unticked.join(", "))}.`,
      next,
      {
        argument,
      },
    );
  }

  return {
    async call(tool: string, args: Args, conditions: Label): Promise<Called> {
      const call: Intended = { scope: { turn, caller: "plan", conditions, step: `${key}:${steps++}` }, tool, args };
      if (waiting) return lookAhead(call, waiting);
      if (denial && !(await isAnswered(call))) throw denial;
      try {
        return await make(call);
      } catch (error) {
        if (error instanceof Paused && monitor.tools().has(tool)) {
          waiting = { paused: error, calls: [call] };
          return UNMADE;
        }
        if (!(error instanceof Refusal && error.code === "DENIED")) throw error;
        if (!denial && !(await hasAllowedStep(person, context, key))) {
          await noteStepsRefused(person, context, key);
          throw error;
        }
        denial = error;
        unticked.push(steps);
        return UNMADE;
      }
    },

    /** Whatever the plan did after a call that was not made counts for nothing, so this throws its pause, or gives its denial. */
    async finish(): Promise<Refusal | undefined> {
      if (waiting) {
        if (waiting.calls.length > 1) await ask(waiting.calls);
        throw waiting.paused;
      }
      if (!denial) return undefined;
      await noteStepsRefused(person, context, key);
      return leftOut(denial);
    },
  };
}
