// Downloads, tests and saves a choice of model. Only a person at a terminal or in the console gets here.
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { basename } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { KEY_VARIABLES, modelSchema, withFullPath, type ModelConfig } from "../../policy/agent-schema.ts";
import { check, sourceOf } from "../../policy/jsonc.ts";
import { choiceFile, modelFolder, savedModel, USUAL_NAMES } from "../../policy/saved-model.ts";
import { describeUnset, expandVariables } from "../../policy/variables.ts";
import { own, type JsonObject } from "../../core/json/json.ts";
import { Problem } from "../../core/problem.ts";
import { planInstallation, type OnProgress } from "../embedded/install.ts";
import { currentName } from "./catalogue.ts";
import { goesTo, isInstalled } from "./offers.ts";

/** INVARIANT: it holds no key, since a model with a shell may read it. */
export interface Standing {
  readonly provider: string;
  readonly name: string;
  readonly goesTo: string;
  readonly problem?: string;
}

/** A key as a choice holds it, so that no part of it is taken for a variable. */
const literal = (key: string): string => key.replaceAll("${", () => "$${");

/** From what a person typed. What they left empty is the provider's usual model, and its usual variable. */
export function choiceOf(typed: { provider: string; name?: string; baseURL?: string; apiKey?: string }): ModelConfig {
  const { provider, baseURL } = typed;
  const variable = own<string>(KEY_VARIABLES, provider);
  const name = typed.name || own(USUAL_NAMES, provider);
  const apiKey = literal(typed.apiKey ?? "") || (variable && `\${${variable}}`);
  const written = { provider, ...(name && { name }), ...(baseURL && { baseURL }), ...(apiKey && { apiKey }) };
  return withFullPath(check(sourceOf(written, "The model"), modelSchema), process.cwd());
}

export function standingOf(model: ModelConfig, unset: readonly string[] = []): Standing {
  const { provider, name } = model;
  const isMissing = provider === "local" && !isInstalled(name);
  const problem = unset.length > 0 ? describeUnset(unset) : isMissing ? "it has not been downloaded" : undefined;
  return { provider, name: provider === "local" ? basename(name) : name, goesTo: goesTo(model), problem };
}

export function savedStanding(): Standing | undefined {
  const { model, unset } = savedModel();
  return model && standingOf(model, unset);
}

/** Says how the model did, or throws why it cannot be used. The providers' code is loaded only now. */
export const testModel = async (model: ModelConfig, signal?: AbortSignal): Promise<string> =>
  (await import("./trial.ts")).testModel(model, signal);

export const forgetChoice = (): void => rmSync(choiceFile(), { force: true });

export interface Adoption {
  /** What has to be downloaded or copied. The person must agree to it before `run`. */
  readonly fetches: readonly string[];
  readonly warning?: string;
  /** Says how it ended. A choice that fails its test, or is cancelled, is not saved. */
  run(onProgress: OnProgress, signal?: AbortSignal): Promise<string>;
}

/** `written` may refer to variables, which are saved as references. */
export async function planAdoption(written: ModelConfig, { saves = true } = {}): Promise<Adoption> {
  const install = written.provider === "local" ? await planInstallation(written.name, { copies: saves }) : undefined;
  const choice = { ...written, name: install?.name ?? written.name };
  return {
    fetches: install?.fetches ?? [],
    warning: install?.warning,
    async run(onProgress, signal) {
      await install?.run(onProgress);
      signal?.throwIfAborted();
      const { value, unset } = expandVariables(choice as JsonObject, process.env);
      const lack = unset.length > 0 && `${describeUnset(unset.map(({ name }) => name))} here`;
      // The saved model may work, and nothing shows that this one does.
      if (lack && saves && existsSync(choiceFile())) {
        const next = "Your saved model is kept. Give an API key, or remove the saved model first.";
        throw new Problem("MODEL_TEST", `The model cannot be tested: ${lack}.`, next);
      }
      onProgress("Testing", 0, 1);
      const model = lack ? undefined : modelSchema.parse(value);
      const name = model && (await currentName(model));
      const tested = model && name ? await testModel({ ...model, name }, signal) : `It was not tested: ${lack}.`;
      if (!saves) return tested;
      signal?.throwIfAborted();
      const renamed = name !== model?.name && { name };
      mkdirSync(modelFolder(), { recursive: true, mode: 0o700 });
      await writeFileAtomic(choiceFile(), `${JSON.stringify({ ...choice, ...renamed }, null, 2)}\n`, { mode: 0o600 });
      const instead = renamed ? `The provider no longer lists ${choice.name}, so ${name} takes its place. ` : "";
      return `${instead}${tested} Saved for every config that names no model of its own.`;
    },
  };
}

/** The choice with its key in place of a reference, for clients that pass on no variables. */
export function withKey(model: ModelConfig): ModelConfig {
  const { value } = expandVariables(model.apiKey ?? "", process.env);
  return model.apiKey ? { ...model, apiKey: literal(value as string) } : model;
}
