// The models that a person already has, or can get. `sheepfold model`, `init` and the console offer the same list.
import { existsSync, readFileSync } from "node:fs";
import * as z from "zod";
import { DEFAULT_WEIGHTS, KEY_VARIABLES, type ModelConfig } from "../../policy/agent-schema.ts";
import { USUAL_NAMES } from "../../policy/saved-model.ts";
import type { Environment } from "../../policy/variables.ts";
import { isLoopback, modelFetch } from "../../network/fetch.ts";
import { runtimeFolder, wantedFile, weightsFile } from "../embedded/files.ts";
import { nodeForModel } from "../embedded/node.ts";

export interface ModelOption {
  readonly title: string;
  /** Where private text will go, as a sentence. */
  readonly goesTo: string;
  /** As it is saved. A key is a reference to its variable. */
  readonly model: ModelConfig;
  /** A config names it, so it is only downloaded, and the saved choice stays. */
  readonly isForConfig?: true;
}

const MAX_MODELS = 12;
const WAIT_MS = 2000;
/** What both servers give a model unless they are told otherwise. */
const USUAL_WINDOW = 4096;
const COMPANIES: Partial<Record<string, string>> = { anthropic: "Anthropic", openai: "OpenAI", google: "Google" };

export function goesTo({ provider, baseURL }: ModelConfig): string {
  if (provider === "local") return "Private text stays on this machine.";
  if (baseURL === undefined) return `Private text goes to ${COMPANIES[provider]}.`;
  const { host, hostname } = new URL(baseURL);
  return isLoopback(hostname) ? `Private text goes to ${host}, on this machine.` : `Private text goes to ${host}.`;
}

/** A server's address, from a variable in Ollama's form: a host, with or without a scheme and a port. `none` for no server. */
function addressOf(given: string | undefined, port: number): string | undefined {
  const text = given?.trim() || "127.0.0.1";
  const written = text.includes("://") ? text : `http://${text.replace(/^:/, "127.0.0.1:")}`;
  if (text === "none" || !URL.canParse(written)) return undefined;
  const url = new URL(written);
  if (written !== text && !/:\d+(\/|$)/.test(text)) url.port = String(port);
  if (url.hostname === "0.0.0.0" || url.hostname === "[::]") url.hostname = "127.0.0.1";
  return url.href.replace(/\/+$/, "");
}

/** Undefined where nothing answers, or something else does. */
const ask = <T>(url: string, schema: z.ZodType<T>, body?: object): Promise<T | undefined> =>
  modelFetch(url, {
    redirect: "error",
    signal: AbortSignal.timeout(WAIT_MS),
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  })
    .then(async (response) => schema.parse(await response.json()))
    .catch(() => undefined);

function served(server: string, base: string, name: string, contextTokens = USUAL_WINDOW): ModelOption {
  const baseURL = `${base}/v1`;
  const model = { provider: "openai-compatible", name, baseURL, contextTokens, longInput: "parts" } as const;
  return { title: `${name} in ${server}`, goesTo: goesTo(model), model };
}

const window = z.int().positive().optional().catch(undefined);
const remote = z.string().optional();
const ollamaList = z.object({
  models: z.array(z.object({ name: z.string().min(1), remote_host: remote, context_length: window })),
});
const ollamaModel = z.object({
  capabilities: z.array(z.string()).optional(),
  parameters: z.string().optional(),
  remote_host: remote,
});

async function inOllama(base: string): Promise<ModelOption[]> {
  const [all, loaded] = await Promise.all([ask(`${base}/api/tags`, ollamaList), ask(`${base}/api/ps`, ollamaList)]);
  const offers = (all?.models ?? []).slice(0, MAX_MODELS).map(async ({ name, remote_host: listed }) => {
    const shown = await ask(`${base}/api/show`, ollamaModel, { model: name });
    if (shown?.capabilities?.includes("completion") === false) return [];
    // The window of a loaded model may be one that another program asked for, so it can only lower ours.
    const set = Number(/^num_ctx\s+(\d+)/m.exec(shown?.parameters ?? "")?.[1]) || USUAL_WINDOW;
    const now = loaded?.models.find((it) => it.name === name)?.context_length ?? set;
    const offer = served("Ollama", base, name, Math.min(set, now));
    const cloud = listed || shown?.remote_host;
    return [cloud ? { ...offer, goesTo: `Private text goes to ${cloud}: this model runs in the cloud.` } : offer];
  });
  return (await Promise.all(offers)).flat();
}

const instance = z.object({ config: z.object({ context_length: window }).optional() });
const studioList = z.object({
  models: z.array(
    z.object({ key: z.string().min(1), type: z.string(), loaded_instances: z.array(instance).optional() }),
  ),
});

async function inLmStudio(base: string): Promise<ModelOption[]> {
  const { models = [] } = (await ask(`${base}/api/v1/models`, studioList)) ?? {};
  return models
    .filter(({ type }) => type === "llm")
    .slice(0, MAX_MODELS)
    .map((it) => served("LM Studio", base, it.key, it.loaded_instances?.[0]?.config?.context_length));
}

function keysIn(env: Environment): ModelOption[] {
  // The bundle's settings have one field for any provider's key.
  const pasted = env["SHEEPFOLD_MODEL_KEY"] ?? "";
  const starts = { anthropic: /^sk-ant-/, openai: /^sk-(?!ant-|or-)/, google: /^(AIza|AQ\.)/ };
  return (["anthropic", "openai", "google"] as const).flatMap((provider) => {
    const usual = [KEY_VARIABLES[provider] ?? "", ...(provider === "google" ? ["GEMINI_API_KEY"] : [])];
    const variable = starts[provider].test(pasted) ? "SHEEPFOLD_MODEL_KEY" : usual.find((name) => env[name]);
    const model = { provider, name: USUAL_NAMES[provider] ?? "", apiKey: `\${${variable}}` };
    return variable ? [{ title: `${model.name}, with the key in ${variable}`, goesTo: goesTo(model), model }] : [];
  });
}

export const isInstalled = (name: string): boolean => existsSync(runtimeFolder()) && existsSync(weightsFile(name));

function embedded(): ModelOption[] {
  if (!nodeForModel()) return [];
  const offer = (name: string, title: string) => {
    const model = { provider: "local", name } as const;
    return { title, goesTo: goesTo(model), model };
  };
  const cost = isInstalled(DEFAULT_WEIGHTS) ? "downloaded" : "a download of about 3 GB";
  const usual = offer(DEFAULT_WEIGHTS, `The embedded model, Qwen3.5-4B (no key; ${cost})`);
  const wanted = existsSync(wantedFile()) ? readFileSync(wantedFile(), "utf8") : undefined;
  if (wanted === undefined || isInstalled(wanted)) return [usual];
  return [{ ...offer(wanted, `Download what a config needs for ${wanted}`), isForConfig: true }, usual];
}

export async function findOffers(env: Environment = process.env): Promise<ModelOption[]> {
  const [ollama, studio] = [addressOf(env["OLLAMA_HOST"], 11_434), addressOf(env["LM_STUDIO_HOST"], 1234)];
  const running = await Promise.all([ollama ? inOllama(ollama) : [], studio ? inLmStudio(studio) : []]);
  return [...embedded(), ...running.flat(), ...keysIn(env)];
}
