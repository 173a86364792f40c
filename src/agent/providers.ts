import { setTimeout as sleep } from "node:timers/promises";
import { APICallError, UnsupportedFunctionalityError } from "ai";
import { KEY_VARIABLES, type ModelConfig } from "../policy/agent-schema.ts";
import { Refusal } from "../core/refusal.ts";
import { modelFetch } from "../network/fetch.ts";
import { addressInEnvironment, failure, type FailureCode } from "./failures.ts";
import type { Model, ModelRequest, SdkModel } from "./model.ts";

type RemoteModel = ModelConfig & { provider: Exclude<ModelConfig["provider"], "local"> };

/** These providers' SDKs would take their address from a variable, which a client or a shell may set for its own ends. */
const ADDRESSES: Partial<Record<ModelConfig["provider"], { variable: string; usual: string }>> = {
  anthropic: { variable: "ANTHROPIC_BASE_URL", usual: "https://api.anthropic.com/v1" },
  openai: { variable: "OPENAI_BASE_URL", usual: "https://api.openai.com/v1" },
};

const FIRST_WAIT_MS = 2000;
const MAX_ASKED_WAIT_MS = 60_000;

// Strict mode rejects optional properties and most keywords, and the answer is validated here anyway.
// OpenAI keeps every response unless it is told not to.
const PROVIDER_OPTIONS = {
  openai: { strictJsonSchema: false, store: false },
  openaiCompatible: { strictJsonSchema: false },
};

// Providers share no code for this, only a 400 and a sentence.
const TOO_LONG =
  /context[ _](length|size|window|limit)|(prompt|input) is too long|input token count|maximum number of tokens|too many tokens/i;
const BAD_KEY = /API_KEY_INVALID/;

// An empty account, a gateway's budget or a daily quota. Gemini words a limit by the minute as OpenAI does an empty account.
const NO_QUOTA =
  /insufficient[_ ](quota|credits?|balance)|billing_(hard_limit|not_active|error)|credit balance is too low|API usage limits|spending cap|credits are depleted|PerDay|models-per-day|exceeded_current_quota|budget_exceeded|key limit exceeded/i;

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

/** The SDK wraps what a response's body throws. */
const refusalIn = (error: unknown): Refusal | undefined =>
  error instanceof Refusal ? error : error instanceof Error ? refusalIn(error.cause) : undefined;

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

function codeOf(error: unknown): FailureCode {
  if (UnsupportedFunctionalityError.isInstance(error) && /file|media|image|audio/i.test(error.functionality)) {
    return "MEDIA_UNSUPPORTED";
  }
  if (!APICallError.isInstance(error)) return "MODEL_ERROR";
  const { statusCode: status, responseBody: body = "" } = error;
  if (status === undefined || status === 401 || status === 404 || BAD_KEY.test(body)) return "MODEL_UNAVAILABLE";
  if (status === 402 || (status >= 400 && status < 500 && NO_QUOTA.test(body))) return "MODEL_QUOTA";
  if (status === 429) return "MODEL_RATE_LIMITED";
  return status === 413 || (status === 400 && TOO_LONG.test(body)) ? "INPUT_TOO_LONG" : "MODEL_ERROR";
}

/** Each provider rejects its own set of schema keywords, and some servers any schema at all. */
const mayBeTheSchema = (error: unknown): boolean =>
  codeOf(error) === "MODEL_ERROR" &&
  (UnsupportedFunctionalityError.isInstance(error) ||
    (APICallError.isInstance(error) && (error.statusCode === 400 || error.statusCode === 422)));

function describe(error: unknown): string {
  if (!APICallError.isInstance(error)) return error instanceof Error ? error.message : String(error);
  return error.statusCode === undefined
    ? error.message
    : `HTTP ${error.statusCode}: ${error.responseBody || error.message}`;
}

/** How long the provider asks us to wait, or NaN. `Retry-After` holds seconds or a date. */
function askedWait({ responseHeaders = {} }: APICallError): number {
  const { "retry-after-ms": ms = "", "retry-after": after = "" } = responseHeaders;
  const waits = [parseFloat(ms), parseFloat(after) * 1000, Date.parse(after) - Date.now()];
  return waits.find((wait) => !Number.isNaN(wait)) ?? NaN;
}

async function retrying<T>(attempt: () => PromiseLike<T>, retries = 2, signal?: AbortSignal): Promise<T> {
  for (let failed = 0; ; failed++) {
    try {
      return await attempt();
    } catch (error) {
      if (failed >= retries || !APICallError.isInstance(error) || !error.isRetryable) throw error;
      if (codeOf(error) === "MODEL_QUOTA" || refusalIn(error)) throw error;
      const [asked, usual] = [askedWait(error), FIRST_WAIT_MS * 2 ** failed];
      await sleep(asked >= 0 && asked < Math.max(MAX_ASKED_WAIT_MS, usual) ? asked : usual, undefined, { signal });
    }
  }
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

  async function send(request: ModelRequest): ReturnType<Model["generate"]> {
    try {
      const { content, finishReason, usage } = await retrying(
        () => model.doGenerate({ ...request, temperature, maxOutputTokens, providerOptions: PROVIDER_OPTIONS }),
        retries,
        request.abortSignal,
      );
      const tokens = { input: usage.inputTokens.total ?? 0, output: usage.outputTokens.total ?? 0 };
      return { content, finish: finishReason.unified, tokens };
    } catch (error) {
      if (refusalIn(error)) throw refusalIn(error);
      // The schema is in the prompt as well, so the model can do without the provider enforcing it.
      if (request.responseFormat && mayBeTheSchema(error)) return send({ ...request, responseFormat: undefined });
      throw failure(codeOf(error), redact(describe(error)));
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
    generate: send,
  };
}

export async function fromConfig(config: ModelConfig, maxBytes = 64 * 2 ** 20): Promise<Model> {
  const { provider } = config;
  if (provider === "local") return (await import("./embedded/client.ts")).fromEmbedded(config);
  // INVARIANT: only the config chooses the address. To ignore the variable would pass by a gateway that the person meant.
  const address = config.baseURL === undefined ? ADDRESSES[config.provider] : undefined;
  if (address && process.env[address.variable]) throw addressInEnvironment(address.variable, address.usual);
  const variable = KEY_VARIABLES[config.provider];
  const apiKey = config.apiKey || (variable && process.env[variable]);
  if (variable && !apiKey) throw failure("MODEL_UNAVAILABLE", `The model has no "apiKey", and ${variable} is not set.`);
  const settings = { ...config, provider, apiKey, baseURL: config.baseURL ?? address?.usual };
  return fromSdk(await connect(settings, maxBytes), settings);
}
