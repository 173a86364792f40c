import { isTooDeep, MAX_DEPTH, type JsonObject } from "../core/json/json.ts";
import { asRefusal, Refusal } from "../core/refusal.ts";
import { actorOf } from "../monitor/audit.ts";
import { UNDECLARED } from "../explain/rule-words.ts";
import { postCause } from "../monitor/trace.ts";
import type { Monitor, Outcome, OwnTool, Reply, ServedTool, Turn } from "../monitor/types.ts";
import type { ForPlanner } from "../monitor/release/for-planner.ts";
import { toolList } from "../monitor/release/tool-list.ts";
import type { ToolDefinition } from "../monitor/upstream-types.ts";

export interface ToolsetParts {
  readonly monitor: Monitor;
  /** Settles when the servers have started. */
  readonly ready: Promise<void>;
  readonly own: readonly OwnTool[];
  /** The planner's call to a server's tool. */
  readonly callServed: (turn: Turn, name: string, args: JsonObject) => Promise<Outcome<Reply>>;
  readonly shapeOf: (tool: ServedTool) => string | undefined;
}

/** What the planner is offered, and the way in for each of its calls. */
export function makeToolset({ monitor, ready, own, callServed, shapeOf }: ToolsetParts) {
  const ownTools = new Map(own.map((tool) => [tool.definition.name, tool]));
  const servesAll = monitor.config.mode !== "actions";
  const lists = new WeakMap<object, ForPlanner<ToolDefinition>[]>();

  async function attempt(turn: Turn, name: string, args: JsonObject): Promise<Outcome<Reply>> {
    if (isTooDeep(args)) {
      throw new Refusal("BAD_ARGUMENTS", `The arguments nest over ${MAX_DEPTH} deep.`, "Send flatter arguments.");
    }
    await ready;
    const tool = ownTools.get(name);
    if (tool) return tool.run(turn, args);
    if (servesAll) return callServed(turn, name, args);
    throw new Refusal("UNKNOWN_TOOL", "There is no such tool.", "Use a name from the tool list.");
  }

  return {
    async listTools(this: void): Promise<readonly ForPlanner<ToolDefinition>[]> {
      await ready;
      const served = monitor.tools();
      const definitions = own.map((tool) => tool.definition);
      const list = lists.get(served) ?? toolList(servesAll ? [...served.values()] : [], shapeOf, definitions);
      lists.set(served, list);
      return list;
    },

    async callTool(this: void, turn: Turn, name: string, args: JsonObject): Promise<Outcome<Reply>> {
      const started = performance.now();
      let outcome: Outcome<Reply>;
      try {
        outcome = await attempt(turn, name, args);
        // The monitor has logged a server's tool, and every question.
        if (outcome.status === "pending" || !ownTools.has(name)) return outcome;
      } catch (error) {
        outcome = { status: "refused", refusal: asRefusal(error) };
        await postCause({ turn }, { id: turn.id, tool: ownTools.has(name) ? name : UNDECLARED }, outcome.refusal.cause);
      }
      monitor.audit({
        id: turn.id,
        ...actorOf({ turn, caller: "planner" }),
        event: "call",
        tool: ownTools.has(name) || monitor.tools().has(name) ? name : UNDECLARED,
        outcome: outcome.status,
        code: outcome.status === "refused" ? outcome.refusal.code : undefined,
        ms: Math.round(performance.now() - started),
      });
      return outcome;
    },
  };
}
