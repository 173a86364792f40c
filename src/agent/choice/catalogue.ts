// The models that a provider says it has.
import * as z from "zod";
import type { ModelConfig } from "../../policy/agent-schema.ts";
import { USUAL_NAMES } from "../../policy/saved-model.ts";
import { modelFetch } from "../../network/fetch.ts";

const WAIT_MS = 10_000;

/** Each provider's small general models, which can stand in for its usual one. */
const SMALL: Partial<Record<string, RegExp>> = {
  anthropic: /^claude-haiku-[\d-]+$/,
  openai: /^gpt-[\d.]+-(luna|mini)$/,
  google: /^gemini-[\d.]+-flash(-lite)?$/,
};

const listing = z.union([
  z.object({ data: z.array(z.object({ id: z.string() })) }).transform(({ data }) => data.map(({ id }) => id)),
  z
    .object({ models: z.array(z.object({ name: z.string() })) })
    .transform(({ models }) => models.map(({ name }) => name.replace(/^models\//, ""))),
]);

function howToList({ provider, apiKey = "" }: ModelConfig): [query: string, headers: Record<string, string>] {
  if (provider === "anthropic") return ["?limit=1000", { "x-api-key": apiKey, "anthropic-version": "2023-06-01" }];
  if (provider === "google") return ["?pageSize=1000", { "x-goog-api-key": apiKey }];
  return ["", apiKey ? { authorization: `Bearer ${apiKey}` } : {}];
}

/** The highest version first. Empty if the provider does not say: a key may be allowed to ask a model, and not to list them. */
export async function listModels(model: ModelConfig): Promise<string[]> {
  try {
    const remote = (await import("../providers.ts")).withAccess(model);
    const [query, headers] = howToList(remote);
    const response = await modelFetch(`${remote.baseURL.replace(/\/+$/, "")}/models${query}`, {
      headers: { ...headers, ...model.headers },
      redirect: "error",
      signal: AbortSignal.timeout(WAIT_MS),
    });
    return listing.parse(await response.json()).sort((a, b) => b.localeCompare(a, "en", { numeric: true }));
  } catch {
    return [];
  }
}

/** The name to use. Where the provider no longer lists its usual model, that is its newest small one. */
export async function currentName(model: ModelConfig): Promise<string> {
  const { provider, name } = model;
  if (name !== USUAL_NAMES[provider]) return name;
  const listed = await listModels(model);
  // Anthropic lists a model under its dated name.
  if (listed.some((it) => it.replace(/-\d{8}$/, "") === name)) return name;
  return listed.find((it) => SMALL[provider]?.test(it)) ?? name;
}
