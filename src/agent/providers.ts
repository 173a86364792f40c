import { KEY_VARIABLES, type ModelConfig } from "../policy/agent-schema.ts";
import { isObject, type Json } from "../core/json/json.ts";
import { mapSubschemas } from "../core/json/subschemas.ts";
import { isLoopback, modelFetch } from "../network/fetch.ts";
import { isMap } from "./answer.ts";
import { NO_THINKING, simpler, withBridges } from "./concessions.ts";
import { addressInEnvironment, failure, ModelGone } from "./failures.ts";
import type { Model, ModelRequest, SdkModel } from "./model.ts";
import { codeOf, describe, isAboutForm, refusalIn, retrying } from "./provider-errors.ts";

type RemoteModel = ModelConfig & { provider: Exclude<ModelConfig["provider"], "local"> };

/** Some providers' SDKs would take their address from a variable, which a client or a shell may set for its own ends. */
const ADDRESSES: Partial<Record<ModelConfig["provider"], { variable?: string; usual: string }>> = {
  anthropic: { variable: "ANTHROPIC_BASE_URL", usual: "https://api.anthropic.com/v1" },
  openai: { variable: "OPENAI_BASE_URL", usual: "https://api.openai.com/v1" },
  google: { usual: "https://generativelanguage.googleapis.com/v1beta" },
};
const OLLAMA_PORT = "11434";

// Strict mode rejects optional properties and most keywords, and the answer is validated here anyway.
// OpenAI keeps every response unless it is told not to.
const PROVIDER_OPTIONS = {
  openai: { strictJsonSchema: false, store: false },
  openaiCompatible: { strictJsonSchema: false },
};

/** A redirect would carry the key's header, and the private data, to a host that the person never named. */
const fetchAtMost =
  (maxBytes: number): typeof fetch =>
  async (url, init) => {
    const response = await modelFetch(url, { ...init, redirect: "manual" });
    let bytes = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller) {
        if ((bytes += chunk.length) <= maxBytes) return controller.enqueue(chunk);
        throw failure("ANSWER_TOO_LONG", `It was cut off at limits.messageBytes (${maxBytes}).`);
      },
    });
    return response.body ? new Response(response.body.pipeThrough(counter), response) : response;
  };

async function connect({ provider, name, baseURL, headers, apiKey }: RemoteModel, maxBytes: number): Promise<SdkModel> {
  const settings = { baseURL, apiKey, headers, fetch: fetchAtMost(maxBytes) };
  switch (provider) {
    case "anthropic":
      return (await import("@ai-sdk/anthropic")).createAnthropic(settings)(name);
    case "openai":
      return (await import("@ai-sdk/openai")).createOpenAI(settings)(name);
    case "google":
      return (await import("@ai-sdk/google")).createGoogleGenerativeAI(settings)(name);
    case "openai-compatible": {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      const more = { name: "compatible", baseURL: baseURL ?? "", supportsStructuredOutputs: true };
      return createOpenAICompatible({ ...settings, ...more })(name);
    }
  }
}

/**
 * Whether a schema leaves a part's shape to the model. Anthropic's and Google's SDKs close every object and drop what
 * they do not know, so a model that is held to their version writes `{}` for a map.
 */
function hasOpenPart(schema: Json): boolean {
  if (!isObject(schema)) return schema === true;
  const isAnything = Object.keys(schema).every((key) => key === "description" || key === "title");
  let found = isAnything || isMap(schema) || "prefixItems" in schema;
  mapSubschemas(schema, (part) => (found ||= hasOpenPart(part)));
  return found;
}

/**
 * Calls the provider's model directly. The SDK's own loop is not used: it would download URLs that it finds in a
 * prompt and print warnings on stdout, and the tool loop has to be ours in any case.
 */
export function fromSdk(model: SdkModel, settings: Partial<ModelConfig> = {}): Model {
  const { temperature, maxOutputTokens, retries, apiKey, headers = {} } = settings;
  const isCompatible = settings.provider === "openai-compatible";
  // A provider may quote the credential that it refused, with or without its scheme.
  const secrets = [apiKey ?? "", ...Object.values(headers).map((value) => value.replace(/^(Bearer|Basic) /i, ""))];
  const redact = (text: string) => secrets.filter(Boolean).reduce((rest, key) => rest.replaceAll(key, "[key]"), text);

  const server = isCompatible ? new URL(settings.baseURL ?? "") : undefined;
  const isOwnServer = server && (isLoopback(server.hostname) || server.port === OLLAMA_PORT);
  const closesSchemas = /anthropic|google/.test(model.provider) || /claude|gemini/.test(model.modelId);

  function generate({ prompt, responseFormat, ...rest }: ModelRequest) {
    const isOpen = closesSchemas && responseFormat?.type === "json" && hasOpenPart(responseFormat.schema as Json);
    return send({
      ...rest,
      prompt: isCompatible ? withBridges(prompt) : prompt,
      responseFormat: isOpen ? { type: "json" } : responseFormat,
      providerOptions: isOwnServer ? NO_THINKING : undefined,
    });
  }

  async function send(request: ModelRequest): ReturnType<Model["generate"]> {
    const providerOptions = { ...PROVIDER_OPTIONS, ...request.providerOptions };
    try {
      const { content, finishReason, usage } = await retrying(
        () => model.doGenerate({ ...request, temperature, maxOutputTokens, providerOptions }),
        retries,
        request.abortSignal,
      );
      const tokens = { input: usage.inputTokens.total ?? 0, output: usage.outputTokens.total ?? 0 };
      return { content, finish: finishReason.unified, tokens };
    } catch (error) {
      if (refusalIn(error)) throw refusalIn(error);
      const [code, cause] = [codeOf(error), redact(describe(error))];
      const again = isAboutForm(error) && simpler(request, cause);
      if (again) return send(again);
      throw code === "GONE" ? new ModelGone(model.modelId, cause) : failure(code, cause);
    }
  }

  return {
    name: model.modelId,
    takesTools: true,
    // Gemini before 3 refuses the pair. Local servers enforce the schema from the first token, so no call can start.
    schemaWithTools: settings.schemaWithTools ?? /^(anthropic|openai)\./.test(model.provider),
    contextTokens: settings.contextTokens,
    mayCutInput: isCompatible,
    takesCacheEnd: model.provider.includes("anthropic"),
    readsInParts: settings.longInput === "parts",
    // Local servers take no files, and a router may.
    pdf: isCompatible ? "text-or-file" : undefined,
    generate,
  };
}

/** The settings with the address and the key that will be used. */
export function withAccess(config: ModelConfig): ModelConfig & { baseURL: string } {
  // INVARIANT: only the config chooses the address. To ignore the variable would pass by a gateway that the person meant.
  const address = config.baseURL === undefined ? ADDRESSES[config.provider] : undefined;
  if (address?.variable && process.env[address.variable]) throw addressInEnvironment(address.variable, address.usual);
  const variable = KEY_VARIABLES[config.provider];
  const apiKey = config.apiKey || (variable && process.env[variable]);
  if (variable && !apiKey) throw failure("MODEL_UNAVAILABLE", `The model has no "apiKey", and ${variable} is not set.`);
  return { ...config, apiKey, baseURL: config.baseURL ?? address?.usual ?? "" };
}

export async function fromConfig(config: ModelConfig, maxBytes = 64 * 2 ** 20): Promise<Model> {
  const { provider } = config;
  if (provider === "local") return (await import("./embedded/client.ts")).fromEmbedded(config);
  const settings = { ...withAccess(config), provider };
  return fromSdk(await connect(settings, maxBytes), settings);
}
