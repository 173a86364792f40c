// The model that a person has chosen for all their configs. It is in the home folder, which no tool may read or change.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { modelSchema, type ModelConfig } from "./agent-schema.ts";
import { check, readJsonc, sourceOf } from "./jsonc.ts";
import { homeFolder } from "./places.ts";
import type { Config } from "./schema.ts";
import { expandVariables, type Environment } from "./variables.ts";

export interface SavedModel {
  readonly model?: ModelConfig;
  /** Variables that it needs, and that are not set. */
  readonly unset?: readonly string[];
}

export const modelFolder = (): string => join(homeFolder(), "model");
export const choiceFile = (): string => join(modelFolder(), "choice.json");

export const USUAL_NAMES: Readonly<Record<string, string>> = {
  anthropic: "claude-haiku-5-5",
  openai: "gpt-6-luna",
  google: "gemini-3.5-flash-lite",
};

/** The Claude Desktop bundle's settings: `PROVIDER` or `PROVIDER NAME`, and a key. */
function fromBundle({ SHEEPFOLD_MODEL: given = "", SHEEPFOLD_MODEL_KEY: key }: Environment): ModelConfig | undefined {
  const [, word, name] = /^(\S+)\s*(.*)$/.exec(given.trim()) ?? [];
  // A client may leave a setting's placeholder in place of a value that is not given.
  if (word === undefined || word.startsWith("${")) return undefined;
  const provider = word.toLowerCase();
  const named = name || USUAL_NAMES[provider];
  const written = { provider, ...(named && { name: named }), ...(key && { apiKey: key }) };
  return check(sourceOf(written, "SHEEPFOLD_MODEL"), modelSchema);
}

/** A file that cannot be read throws: no other model stands in for the one that was chosen. */
export function savedModel(env: Environment = process.env): SavedModel {
  const ofBundle = fromBundle(env);
  if (ofBundle || !existsSync(choiceFile())) return { model: ofBundle };
  const source = readJsonc(choiceFile());
  const { value, unset } = expandVariables(source.value, env);
  return { model: check(source, modelSchema, value), unset: unset.map(({ name }) => name) };
}

/** Read for each query, so that a change needs no restart. A gateway, and a config that is no file, do without. */
export const savedFor = ({ file }: Config): SavedModel => (file === undefined ? {} : savedModel());

/** Whether a config is known to have no model, apart from a client's sampling. A program may supply its own. */
export function lacksModel(config: Config): boolean {
  const { model, eachModel, modelUnset, file, gateway } = config;
  if (model || eachModel || modelUnset.length > 0 || (file === undefined && !gateway)) return false;
  try {
    return !savedFor(config).model;
  } catch {
    // A query will say what is wrong with the saved choice.
    return false;
  }
}

/** The saved key as it is written, which may be a reference to a variable. */
export const savedKey = (): string | undefined =>
  existsSync(choiceFile()) ? check(readJsonc(choiceFile()), modelSchema).apiKey : undefined;

/** The config as one person's own commands see it. */
export function withSavedModel(config: Config, env?: Environment): Config {
  if (config.model || config.gateway || config.modelUnset.length > 0) return config;
  const { model, unset = [] } = savedModel(env);
  return unset.length > 0 ? { ...config, modelUnset: unset } : { ...config, model };
}
