// Connects a running plan to the monitor, through its journal.
import { textOf } from "../core/handles.ts";
import { isObject, own } from "../core/json/json.ts";
import {
  isPrivate,
  isUntrusted,
  join,
  joinAll,
  TRUSTED,
  UNKNOWN,
  withIntegrity,
  withoutDoubts,
  type Label,
} from "../core/label.ts";
import { Refusal } from "../core/refusal.ts";
import { isOutward } from "../core/tool-label.ts";
import { joinedWith, labelled, labelOf, partsOf, type Args, type Labelled } from "../core/value.ts";
import { words } from "../core/for-planner.ts";
import { fromSetup } from "../core/known-words.ts";
import type { Outcome, Scope, ServedTool, Turn } from "../monitor/types.ts";
import type { ToolDefinition } from "../monitor/upstream-types.ts";
import { batching, Paused } from "./ahead.ts";
import type { Journal } from "./journal.ts";
import type { PlanParts } from "./parts.ts";
import { overLimit } from "./runtime/budget.ts";
import type { Called, Powers } from "./runtime/machine.ts";
import { isQuery } from "./runtime/tool-call.ts";

/** A sub-agent's failures that depend on what it read. A plan may catch these; any other refusal ends it. */
const CATCHABLE =
  /^(NOT_ENOUGH_INFORMATION|INVALID_ANSWER|\w+_TOO_LONG|MEDIA_UNSUPPORTED|MODEL_REFUSED|AGENT_(\w+_LIMIT|TIMEOUT))$/;

function settled<T>(outcome: Outcome<T>): T {
  if (outcome.status === "done") return outcome.result;
  throw outcome.status === "pending" ? new Paused(outcome.approval) : outcome.refusal;
}

const argumentNames = ({ inputSchema: { properties } }: ToolDefinition) =>
  isObject(properties) ? Object.keys(properties) : [];

const mayHaveEffect = ({ label, written }: ServedTool): boolean =>
  label.access === "privileged" ||
  isOutward(label) ||
  (written.cases ?? []).some(({ access, input }) => access === "privileged" || input?.confidentiality === "public");

const labelOfAll = (values: readonly (Labelled | undefined)[]): Label =>
  joinAll(values.map((value) => (value ? labelOf(value.labels) : TRUSTED)));

/** A query's refusal may quote its arguments. The planner's own are safe to quote, but a plan's may hold data. */
function withoutHidden(refusal: Refusal, args: Args): Refusal {
  const quoted = refusal.code === "BAD_PATH" ? [args["prompt"]] : [args["json_schema"], args["tools"]];
  const label = labelOfAll(quoted);
  if (!isUntrusted(label) && !isPrivate(label)) return refusal;
  return new Refusal(refusal.code, "A query was refused.", refusal.next);
}

/** `copied` covers the private figures in the code. Any call may depend on them, as it does on a condition. */
export function makePowers(parts: PlanParts, turn: Turn, journal: Journal, key: string, copied: Label) {
  const { monitor, agent, config, release } = parts;
  const served = monitor.tools();
  const toShow: Labelled[] = [];
  let count = 0;
  let shownLength = 0;
  /** Covers which calls were made. */
  let reached = copied;

  async function query(scope: Scope, tool: string, args: Args): Promise<Called> {
    const outcome = await agent.query(scope, { tool, args });
    if (outcome.status !== "refused") return { data: settled(outcome) };
    const { code, message } = outcome.refusal;
    const label = withIntegrity(
      withoutDoubts(join(labelOfAll(Object.values(args)), outcome.dependsOn ?? UNKNOWN)),
      "untrusted",
    );
    if (CATCHABLE.test(code)) return { data: labelled(message, label), error: code };
    throw withoutHidden(outcome.refusal, args);
  }

  async function send(scope: Scope, tool: string, args: Args): Promise<Called> {
    const isEffect = mayHaveEffect(served.get(tool) as ServedTool);
    const beforeDispatch = isEffect ? () => journal.beforeEffect(tool, args) : undefined;
    const outcome = await monitor.call({ ...scope, beforeDispatch }, tool, args);
    if (outcome.status !== "refused") return settled(outcome);
    const { code, message, next, argument, rule } = outcome.refusal;
    const value = rule && argument && own(args, argument);
    if (!value) throw outcome.refusal;
    const handle = (await release.hide(turn, joinedWith(value, reached)))();
    throw new Refusal(code, words`${message} The value of ${argument} was ${handle}.`, next, { argument, rule });
  }

  function show({ text }: Args): Called {
    if (!text) throw new Refusal("BAD_ARGUMENTS", "show needs a text.", "Write tools.show({ text }).");
    const { messageBytes } = config.limits;
    if ((shownLength += textOf(text).length) > messageBytes) {
      throw overLimit(
        "PLAN_MEMORY_LIMIT",
        words`showed over ${fromSetup(messageBytes)} characters (limits.messageBytes)`,
      );
    }
    toShow.push(text);
    return { data: labelled(null, TRUSTED) };
  }

  const batch = batching(monitor, turn, key, async ({ scope, tool, args }) => {
    let called = await journal.replay(count, tool, args);
    if (!called) {
      called = await (isQuery(tool) ? query : send)(scope, tool, args);
      await journal.after(count, tool, args, called);
    }
    count++;
    // Not in `query`: a resumed run replays the answer, and has still to show it.
    if (isQuery(tool) && args["show"]?.value === true && called.error === undefined) show({ text: called.data });
    return called;
  });

  const powers: Powers = {
    now: journal.startedAt,
    tools: new Map([
      ...[...served].map(([name, { definition }]) => [name, argumentNames(definition)] as const),
      ...agent.tools.map(({ definition }) => [definition.name, argumentNames(definition)] as const),
      ["show", ["text"]],
    ]),
    expand: async (texts) => partsOf((await monitor.expand(turn, { texts }))["texts"] as Labelled),
    async call(tool, args, conditions) {
      const { planCalls } = config.limits;
      if (count + toShow.length >= planCalls) {
        throw overLimit("PLAN_CALL_LIMIT", words`made over ${fromSetup(planCalls)} calls (limits.planCalls)`);
      }
      reached = join(reached, conditions);
      if (tool === "show") return show(args);
      return batch.call(tool, args, join(conditions, copied));
    },
  };
  return { powers, toShow, reached: () => reached, finish: () => batch.finish() };
}
