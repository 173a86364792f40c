// Model calls for the person's own commands, which run without a proxy. Nothing here may be served to a planner.
import type { ModelConfig } from "../policy/agent-schema.ts";
import type { Config } from "../policy/schema.ts";
import { asText, type Json, type JsonObject } from "../core/json/json.ts";
import { PLAIN_TEXT, structured } from "./answer.ts";
import { causeOf, failure, modelUnset } from "./failures.ts";
import { converse } from "./loop.ts";
import { fromConfig } from "./providers.ts";
import { makeSpotlight } from "./spotlight.ts";

const CHECK_SECONDS = 60;

interface Prompt {
  readonly task: string;
  readonly data?: Json;
  readonly schema?: JsonObject;
  readonly signal?: AbortSignal | undefined;
}

/** The validated answer. Throws a `Refusal`; `causeOf` gives the person its reason. */
export async function askModel(
  config: Pick<Config, "model" | "limits"> & Partial<Pick<Config, "modelUnset">>,
  { task, data, schema, signal }: Prompt,
): Promise<Json> {
  if (!config.model && config.modelUnset?.length) throw modelUnset(config.modelUnset);
  if (!config.model) throw failure("NO_MODEL", 'The config has no "model".');
  const { rule, mark } = makeSpotlight(data === undefined ? "off" : "delimiters");
  const text = data === undefined ? task : `${task}\n${mark(asText(data))}\n\nYour task, again: ${task}`;
  return converse({
    model: await fromConfig(config.model, config.limits.messageBytes),
    limits: config.limits,
    format: schema ? await structured(schema) : PLAIN_TEXT,
    spotlightRule: rule,
    signal,
    content: [{ type: "text", text }],
  });
}

/** Puts one short question to each model in the config. */
export async function checkModel(config: Config): Promise<{ ok: boolean; problem?: string }> {
  const limits = { ...config.limits, agentSeconds: Math.min(config.limits.agentSeconds, CHECK_SECONDS) };
  const models: (ModelConfig | undefined)[] = config.eachModel ? [config.model, config.eachModel] : [config.model];
  for (const model of models) {
    try {
      await askModel({ model: model && { ...model, retries: 0 }, limits }, { task: "Reply with the word: ready" });
    } catch (error) {
      return { ok: false, problem: model ? `${model.name}: ${causeOf(error)}` : causeOf(error) };
    }
  }
  return { ok: true };
}
