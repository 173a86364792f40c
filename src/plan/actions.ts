// The action-selector pattern: the caller picks one of the operator's calls and its bounded parameters, and learns nothing.
import { SLOT, type Action } from "../policy/plan-schema.ts";
import { asText, isList, isObject, mapValues, type Json, type JsonObject } from "../core/json/json.ts";
import { TRUSTED, UNKNOWN } from "../core/label.ts";
import { Refusal } from "../core/refusal.ts";
import { labelled, type Labelled } from "../core/value.ts";
import { words } from "../core/for-planner.ts";
import { fromRequest, fromSetup } from "../core/known-words.ts";
import { compileSchema, type Validate } from "../policy/schemas.ts";
import type { LabelledResult, OwnTool, Turn } from "../monitor/types.ts";
import type { PlanParts } from "./parts.ts";

/** A slot that is a whole string becomes the parameter with its type; inside a longer one it becomes text. */
function fill(template: Json, given: JsonObject): Json {
  if (isList(template)) return template.map((part) => fill(part, given));
  if (isObject(template)) return mapValues(template, (part) => fill(part, given));
  if (typeof template !== "string") return template;
  const [whole, only = ""] = [...template.matchAll(SLOT)][0] ?? [];
  if (whole === template) return given[only] ?? null;
  return template.replace(SLOT, (_slot, name: string) => asText(given[name] ?? null));
}

function makeAction({ monitor, release, agent, show }: PlanParts, name: string, action: Action): OwnTool {
  const inputSchema = {
    type: "object",
    properties: action.parameters as JsonObject,
    required: Object.keys(action.parameters),
    additionalProperties: false,
  };
  let validate: Validate | undefined;

  async function word(turn: Turn, { data, error }: LabelledResult): Promise<Labelled> {
    if (action.reply === undefined) return data;
    const instruction = error === undefined ? action.reply : `${action.reply}\n\nThe call failed, with this message:`;
    const worded = await agent.reply(turn, { tool: name, instruction, data });
    if (worded.status === "done") return worded.result;
    // The operator may have meant the reply to leave things out, so the result is not shown in its place.
    const message = "The action's call was made, but its reply could not be worded.";
    throw new Refusal("REPLY_FAILED", message, "Tell the person. Do not repeat an action that changes something.");
  }

  return {
    definition: { name, description: action.description, inputSchema },
    async run(turn, given) {
      const problem = (validate ??= await compileSchema(inputSchema))(given);
      if (problem !== undefined) {
        // No handle is expanded here, so the reason can only be about the caller's own words.
        const reason = fromRequest(problem.replace(/\bdata\/?/g, "").trim());
        const message = words`The parameters do not fit ${fromSetup(name)}: ${reason}.`;
        throw new Refusal("BAD_ARGUMENTS", message, "Pass exactly the parameters in its schema.");
      }
      if (!monitor.tools().has(action.tool)) {
        const next = "Tell the person: its server may be down, or the config may misspell it.";
        throw new Refusal(
          "UNKNOWN_TOOL",
          words`The action ${fromSetup(name)} calls ${fromSetup(action.tool)}, which is not available.`,
          next,
        );
      }
      const args = mapValues(action.args, (template) => labelled(fill(template, given), TRUSTED));
      // What an action's tool says is for the person alone, trusted or not.
      const progressFor = () => release.progress(turn, UNKNOWN);
      const outcome = await monitor.call({ turn, caller: "planner", progressFor }, action.tool, args);
      if (outcome.status !== "done") return outcome;
      // INVARIANT: the reply is the same whatever the server said, a failure included, so no result steers the caller.
      return { status: "done", result: await show(turn, name, await word(turn, outcome.result)) };
    },
  };
}

export const makeActionTools = (parts: PlanParts): OwnTool[] =>
  Object.entries(parts.config.actions).map(([name, action]) => makeAction(parts, name, action));
