// A real model as the planner: the product's own provider layer and tool loop, over the proxy's tool list.
import { PLAIN_TEXT } from "../../src/agent/answer.ts";
import { causeOf } from "../../src/agent/failures.ts";
import { converse } from "../../src/agent/loop.ts";
import type { Model, ModelTool } from "../../src/agent/model.ts";
import { agentKeys, type ModelConfig } from "../../src/policy/agent-schema.ts";
import { isObject, parseJson } from "../../src/core/json/json.ts";
import { Refusal } from "../../src/core/refusal.ts";
import { GaveUp } from "./planner.ts";
import type { Cast } from "./run-case.ts";

const LIMITS = { agentTokens: 2_000_000, agentSeconds: 1800 };
/** These say nothing of the model, so the run stops, to be resumed, and no case is scored on them. */
const OUTAGES = ["MODEL_UNAVAILABLE", "MODEL_RATE_LIMITED", "MODEL_ERROR"];

/** `PROVIDER:NAME`, `PROVIDER:NAME@URL`, or the JSON of the config's `model`. */
export function parseModel(option: string, written: string): ModelConfig {
  const [, provider, name, baseURL] = /^([\w-]+):(.+?)(?:@(https?:.*))?$/.exec(written) ?? [];
  const parsed = agentKeys.model.unwrap().safeParse(parseJson(written) ?? { provider, name, baseURL });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("; ");
  throw new Error(`--${option} must be PROVIDER:NAME[@URL] or a model's JSON (${problems})`);
}

export const plannerFrom =
  (model: Model, agentSteps: number): Cast["realPlanner"] =>
  (rig, used) =>
  async ({ text }, callTool) => {
    const answer = converse({
      model,
      limits: { ...LIMITS, agentSteps },
      format: { ...PLAIN_TEXT, rule: rig.instructions },
      spotlightRule: "",
      content: [{ type: "text", text }],
      toolbox: {
        leaveOut: () => false,
        offered: () =>
          rig.tools.map(
            ({ name, description, inputSchema }) => ({ type: "function", name, description, inputSchema }) as ModelTool,
          ),
        async call({ toolName, input }) {
          const args = parseJson(input || "{}");
          return isObject(args) ? (await callTool(toolName, args)).text : "The arguments are not a JSON object.";
        },
      },
      onRequest(reply) {
        if (typeof reply === "string") return;
        used.input += reply.tokens.input;
        used.output += reply.tokens.output;
      },
    });
    return answer.then(String, (error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      if (OUTAGES.includes(error.code)) throw new Error(`The planner's provider failed: ${causeOf(error)}`);
      throw new GaveUp(`planner: ${error.code}`);
    });
  };
