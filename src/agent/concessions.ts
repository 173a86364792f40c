// Servers that speak one API still refuse different requests. These are the simpler forms in which one is sent again.
import { asText, type Json } from "../core/json/json.ts";
import type { Message, ModelRequest, UserPart } from "./model.ts";

/** Undefined where the request has nothing of the kind. */
type Concession = (request: ModelRequest) => ModelRequest | undefined;

const said = (text: string) => ({ type: "text" as const, text });

/** Ollama thinks unless it is told not to, which is slow and fills a small window. */
export const NO_THINKING = { compatible: { reasoningEffort: "none" } };

const letThink: Concession = (request) => request.providerOptions && { ...request, providerOptions: undefined };

/** The schema is in the prompt as well, and the answer is validated, so a server need not enforce it. */
const dropSchema: Concession = (request) => request.responseFormat && { ...request, responseFormat: undefined };

/** DeepSeek wants a model's reasoning back, and Groq and Cerebras refuse it. */
const dropReasoning: Concession = (request) => {
  const hasReasoning = (it: Message) => it.role === "assistant" && it.content.some(({ type }) => type === "reasoning");
  if (!request.prompt.some(hasReasoning)) return undefined;
  const prompt = request.prompt.map((it) =>
    it.role === "assistant" ? { ...it, content: it.content.filter(({ type }) => type !== "reasoning") } : it,
  );
  return { ...request, prompt };
};

function plainParts(message: Message): UserPart[] {
  if (message.role === "system") return [said(message.content)];
  return message.content.flatMap((part): UserPart[] => {
    if (part.type === "text" || part.type === "file") return [part];
    if (part.type === "tool-call") return [said(`I have called ${part.toolName} with ${asText(part.input as Json)}.`)];
    const isResult = part.type === "tool-result" && part.output.type === "text";
    return isResult ? [said(`${part.toolName} gave:\n${(part.output as { value: string }).value}`)] : [];
  });
}

/** What every chat template takes: the user and the assistant in turn, with no system message and no tool's. */
const onlyTurns: Concession = (request) => {
  if (request.prompt.every(({ role }) => role === "user" || role === "assistant")) return undefined;
  const prompt: { role: "user" | "assistant"; content: UserPart[] }[] = [];
  for (const message of request.prompt) {
    const role = message.role === "assistant" ? "assistant" : "user";
    if (prompt.at(-1)?.role !== role) prompt.push({ role, content: [] });
    const content = prompt.at(-1)?.content ?? [];
    for (const part of plainParts(message)) {
      const last = content.at(-1);
      if (part.type === "text" && last?.type === "text") content.splice(-1, 1, said(`${last.text}\n\n${part.text}`));
      else content.push(part);
    }
  }
  return { ...request, prompt };
};

/** llama.cpp reports these with status 500. */
export const TEMPLATE_REFUSES = /must alternate|unexpected role|system (role|message|prompt)|roles are supported/i;

/** The request to send after a server has refused this one with these words. Each concession applies only once. */
export function simpler(request: ModelRequest, complaint: string): ModelRequest | undefined {
  const hasResults = request.prompt.some(({ role }) => role === "tool");
  const tried = [
    /reasoning[_ .]effort|think/i.test(complaint) && letThink,
    /reasoning/i.test(complaint) && dropReasoning,
    TEMPLATE_REFUSES.test(complaint) && onlyTurns,
    dropSchema,
    dropReasoning,
    hasResults && onlyTurns,
    letThink,
  ];
  return tried.map((concede) => concede && concede(request)).find(Boolean) || undefined;
}

/** Mistral's models take no message from the user straight after a tool's result, which is how attachments are sent. */
export const withBridges = (prompt: readonly Message[]): Message[] =>
  prompt.flatMap((message, at): Message[] =>
    message.role === "user" && prompt[at - 1]?.role === "tool"
      ? [{ role: "assistant", content: [said("I have the results.")] }, message]
      : [message],
  );
