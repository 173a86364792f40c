// What a provider's error means, and whether to try again.
import { setTimeout as sleep } from "node:timers/promises";
import { APICallError, UnsupportedFunctionalityError } from "ai";
import { Refusal } from "../core/refusal.ts";
import { TEMPLATE_REFUSES } from "./concessions.ts";
import type { FailureCode } from "./failures.ts";

const FIRST_WAIT_MS = 2000;
const MAX_ASKED_WAIT_MS = 60_000;

// Providers share no code for this, only a 400 and a sentence.
const TOO_LONG =
  /context[ _](length|size|window|limit)|(prompt|input) is too long|input token count|maximum number of tokens|too many tokens/i;
const TOO_MANY_TOOLS =
  /tools\W.{0,60}(array too long|maximum number of items)|too many (tools|function)|at most \d+ (tools|function)/i;
// As Ollama, OpenRouter, Gemini, Groq, vLLM and llama.cpp put it.
const NO_TOOLS =
  /support (tools|tool (use|call)|function call)|(tools?|calling|tool use)\W* (is|are) not (enabled|supported)|enable-auto-tool-choice|tools param requires|unsupported param\w*: \W*tools/i;
const NO_SUCH_MODEL =
  /model_(not_found|decommissioned)|invalid[_ ]model|not a valid model|model.{0,80}(decommissioned|retired|no longer (available|supported))/i;
const BAD_KEY = /API_KEY_INVALID/;

// An empty account, a gateway's budget or a daily quota. Gemini words a limit by the minute as OpenAI does an empty account.
const NO_QUOTA =
  /insufficient[_ ](quota|credits?|balance)|billing_(hard_limit|not_active|error)|credit balance is too low|API usage limits|spending cap|credits are depleted|PerDay|models-per-day|exceeded_current_quota|budget_exceeded|key limit exceeded/i;

/** The SDK wraps what a response's body throws. */
export const refusalIn = (error: unknown): Refusal | undefined =>
  error instanceof Refusal ? error : error instanceof Error ? refusalIn(error.cause) : undefined;

export function codeOf(error: unknown): FailureCode | "GONE" {
  if (UnsupportedFunctionalityError.isInstance(error) && /file|media|image|audio/i.test(error.functionality)) {
    return "MEDIA_UNSUPPORTED";
  }
  if (!APICallError.isInstance(error)) return "MODEL_ERROR";
  const { statusCode: status, responseBody: body = "" } = error;
  if (status === undefined || status === 401 || BAD_KEY.test(body)) return "MODEL_UNAVAILABLE";
  if (status >= 400 && NO_TOOLS.test(body)) return "NO_AGENT_TOOLS";
  if (status === 404 || status === 410 || (status === 400 && NO_SUCH_MODEL.test(body))) return "GONE";
  if (status === 402 || (status >= 400 && status < 500 && NO_QUOTA.test(body))) return "MODEL_QUOTA";
  if (status === 429) return "MODEL_RATE_LIMITED";
  const isTooMuch = status === 413 || (status === 400 && (TOO_LONG.test(body) || TOO_MANY_TOOLS.test(body)));
  return isTooMuch ? "INPUT_TOO_LONG" : "MODEL_ERROR";
}

/** Whether it is the form of the request that was refused, so that a simpler one may pass. */
export function isAboutForm(error: unknown): boolean {
  if (codeOf(error) !== "MODEL_ERROR") return false;
  if (!APICallError.isInstance(error)) return UnsupportedFunctionalityError.isInstance(error);
  const { statusCode: status, responseBody: body = "" } = error;
  return status === 400 || status === 422 || (status === 500 && TEMPLATE_REFUSES.test(body));
}

export function describe(error: unknown): string {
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

export async function retrying<T>(attempt: () => PromiseLike<T>, retries = 2, signal?: AbortSignal): Promise<T> {
  for (let failed = 0; ; failed++) {
    try {
      return await attempt();
    } catch (error) {
      if (failed >= retries || !APICallError.isInstance(error) || !error.isRetryable) throw error;
      if (["MODEL_QUOTA", "NO_AGENT_TOOLS"].includes(codeOf(error)) || isAboutForm(error) || refusalIn(error))
        throw error;
      const [asked, usual] = [askedWait(error), FIRST_WAIT_MS * 2 ** failed];
      await sleep(asked >= 0 && asked < Math.max(MAX_ASKED_WAIT_MS, usual) ? asked : usual, undefined, { signal });
    }
  }
}
