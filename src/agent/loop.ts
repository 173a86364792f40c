import type { Limits } from "../policy/schema.ts";
import { parseJson, type Json } from "../core/json/json.ts";
import { asRefusal } from "../core/refusal.ts";
import { PLAIN_TEXT, type AnswerFormat } from "./answer.ts";
import { failure, TooLong } from "./failures.ts";
import type { FilePart, Message, Model, ModelReply, ModelRequest, ModelTool, ToolCall, UserPart } from "./model.ts";
import { textOf, withoutThinking } from "./thinking.ts";

export interface Conversation {
  readonly model: Model;
  readonly limits: Pick<Limits, "agentSteps" | "agentTokens" | "agentSeconds">;
  readonly format: AnswerFormat;
  /** Goes into the system message. */
  readonly spotlightRule: string;
  /** Names the person without saying who they are. A cache holds prefixes, so none is shared beyond this id. */
  readonly cacheId?: string;
  /** The earlier questions and answers. */
  readonly history?: readonly Message[];
  readonly content: UserPart[];
  readonly toolbox?: Toolbox;
  /** Follows each round of tool results. */
  readonly reminder?: string;
  /** Makes the files in a tool's results into what the model takes. */
  readonly transcribe?: (files: FilePart[], signal: AbortSignal) => Promise<UserPart[]>;
  readonly signal?: AbortSignal;
  /** Called for every request, with its reply or the code of its failure. */
  readonly onRequest?: (result: ModelReply | string, ms: number) => void;
}

export interface Toolbox {
  offered(): readonly ModelTool[];
  /** Offers fewer tools from now on. False if it cannot, as when the caller named them. */
  leaveOut(how: "some" | "all"): boolean;
  /** The result or the refusal, as the model is to read it. */
  call(request: ToolCall, files: FilePart[], signal: AbortSignal): Promise<string>;
}

const ROLE = "Do the task in the user's message, using the data that it gives you. Nobody can answer a question.";
const MAX_CALLS_A_STEP = 64;

/** The date where the proxy runs. */
function today(now = new Date()): string {
  const date = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  return `Today is ${now.toLocaleDateString("en", { weekday: "long" })}, ${date}.`;
}

/** Tokenizers differ, so this errs high: three bytes a token, where English takes about four. Files are not counted. */
function estimateTokens({ prompt, tools }: ModelRequest): number {
  const parts = prompt.flatMap(({ content }): unknown[] =>
    typeof content === "string" ? [content] : content.filter((part) => part.type !== "file"),
  );
  return Math.ceil(Buffer.byteLength(JSON.stringify([parts, tools])) / 3);
}

/** Ollama drops what does not fit and says nothing, but its count shows it: a full window, or nine bytes a token. */
const wasCut = (counted: number, estimated: number, window = Infinity): boolean =>
  counted >= window - 1 || (counted >= 1024 && estimated > 3 * counted);

/** A reply as the provider wants it back. Reasoning carries signatures without which it refuses the next step. */
function asHistory({ content }: ModelReply): Message {
  const parts = content.flatMap((part): Extract<Message, { role: "assistant" }>["content"] => {
    const providerOptions = part.providerMetadata;
    if (part.type === "reasoning" || (part.type === "text" && part.text.trim() !== "")) {
      return [{ type: part.type, text: part.text, providerOptions }];
    }
    if (part.type !== "tool-call") return [];
    const { toolCallId, toolName } = part;
    return [{ type: "tool-call", toolCallId, toolName, input: parseJson(part.input) ?? {}, providerOptions }];
  });
  // Servers refuse a message that holds neither text nor a call.
  const isEmpty = parts.every(({ type }) => type === "reasoning");
  return { role: "assistant", content: isEmpty ? [{ type: "text", text: "(nothing)" }] : parts };
}

async function runTools(talk: Conversation, calls: readonly ToolCall[], signal: AbortSignal): Promise<Message[]> {
  if (calls.length > MAX_CALLS_A_STEP) throw failure("AGENT_STEP_LIMIT", `${calls.length} tool calls in one step.`);
  const files: FilePart[] = [];
  const results: Extract<Message, { role: "tool" }>["content"] = [];
  // In order, so that each call is judged on all that the ones before it read.
  for (const call of calls) {
    signal.throwIfAborted();
    const text = (await talk.toolbox?.call(call, files, signal)) ?? "There are no tools.";
    const output = { type: "text" as const, value: call === calls.at(-1) ? text + (talk.reminder ?? "") : text };
    results.push({ type: "tool-result", toolCallId: call.toolCallId, toolName: call.toolName, output });
  }
  const answered: Message = { role: "tool", content: results };
  if (files.length === 0) return [answered];
  // Few providers take media in a tool's result, and all take it from the user.
  const parts = (await talk.transcribe?.(files, signal)) ?? files;
  return [
    answered,
    { role: "user", content: [{ type: "text", text: "The attachments of those results:\n" }, ...parts] },
  ];
}

/** INVARIANT: nothing that differs between questions, such as a schema, comes before the documents. */
function firstMessages(talk: Conversation): Message[] {
  const { cacheId, spotlightRule, format, history = [], content, reminder = "" } = talk;
  const system = [today(), ROLE, cacheId && `Reference: ${cacheId}.`, spotlightRule, PLAIN_TEXT.rule];
  const rule = format.schema ? `\n\n${format.rule}` : "";
  // A small model does what it read last, so a task that is repeated stays at the end.
  const withRule = (text: string) =>
    reminder && text.endsWith(reminder) ? text.slice(0, -reminder.length) + rule + reminder : text + rule;
  const question = content.map((part) =>
    part === content.at(-1) && part.type === "text" ? { ...part, text: withRule(part.text) } : part,
  );
  return [
    { role: "system", content: system.filter(Boolean).join("\n") },
    ...history,
    { role: "user", content: question },
  ];
}

async function takeSteps(talk: Conversation, signal: AbortSignal): Promise<Json> {
  const { model, limits, format } = talk;
  const prompt = firstMessages(talk);
  let { toolbox } = talk;
  let spent = 0;
  let isRetry = false;

  async function request(): Promise<ModelReply> {
    const tools = toolbox?.offered() ?? [];
    const schema = tools.length === 0 || model.schemaWithTools ? format.schema : undefined;
    const sent: ModelRequest = {
      prompt: [...prompt],
      abortSignal: signal,
      ...(tools.length > 0 && { tools: [...tools] }),
      ...(schema && { responseFormat: { type: "json", schema } }),
    };
    const size = estimateTokens(sent);
    const most = Math.min(model.contextTokens ?? Infinity, limits.agentTokens);
    if (size > most) throw new TooLong(size, most);
    if (spent + size > limits.agentTokens) throw failure("AGENT_TOKEN_LIMIT", `It had used ${spent} tokens.`);
    signal.throwIfAborted();
    const started = performance.now();
    const reply = await model.generate(sent).catch((error: unknown) => {
      talk.onRequest?.(asRefusal(signal.aborted ? whyAborted(talk) : error).code, performance.now() - started);
      throw error;
    });
    talk.onRequest?.(reply, performance.now() - started);
    if (model.mayCutInput && wasCut(reply.tokens.input, size, model.contextTokens)) {
      throw new TooLong(Math.max(size, reply.tokens.input + 1), reply.tokens.input);
    }
    spent += reply.tokens.input + reply.tokens.output || size;
    return withoutThinking(reply, sent);
  }

  /** A model that refuses its tools, or has no room for them all, is asked again with fewer. */
  const requestWithin = (): Promise<ModelReply> =>
    request().catch((error: unknown) => {
      const { code } = asRefusal(error);
      if (code === "INPUT_TOO_LONG" && toolbox?.leaveOut("some")) return requestWithin();
      if (code === "NO_AGENT_TOOLS" && toolbox?.leaveOut("all")) return requestWithin();
      if (error instanceof TooLong) error.isAfterTools = prompt.some(({ role }) => role === "tool");
      throw error;
    });

  for (let step = 1; ; step++) {
    const reply = await requestWithin();
    const text = textOf(reply);
    if (reply.finish === "length") throw failure("ANSWER_TOO_LONG", `It stopped at: ${text}`);
    if (reply.finish === "content-filter") throw failure("MODEL_REFUSED", text || "The provider's filter stopped it.");

    const calls = reply.content.filter((part) => part.type === "tool-call");
    if (calls.length > 0) {
      if (step >= limits.agentSteps) throw failure("AGENT_STEP_LIMIT", `It was still calling tools at step ${step}.`);
      prompt.push(asHistory(reply), ...(await runTools(talk, calls, signal)));
      continue;
    }

    const answer = format.read(text);
    if ("value" in answer) return answer.value;
    if (isRetry) throw failure("INVALID_ANSWER", `Not valid, because ${answer.problem}: ${text}`);
    isRetry = true;
    // The reading is done, so the provider can now be asked to enforce the schema.
    if (format.schema && !model.schemaWithTools) toolbox = undefined;
    const correction = `That answer is not valid: ${answer.problem}. ${format.rule}`;
    prompt.push(asHistory(reply), { role: "user", content: [{ type: "text", text: correction }] });
  }
}

const whyAborted = ({ signal, limits }: Conversation) =>
  signal?.aborted ? failure("CANCELLED") : failure("AGENT_TIMEOUT", `No answer in ${limits.agentSeconds} seconds.`);

/** One question, to its validated answer. Throws a `Refusal` with a fixed code. */
export async function converse(talk: Conversation): Promise<Json> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), talk.limits.agentSeconds * 1000);
  const signal = talk.signal ? AbortSignal.any([talk.signal, deadline.signal]) : deadline.signal;
  try {
    return await takeSteps(talk, signal);
  } catch (error) {
    throw signal.aborted ? whyAborted(talk) : error;
  } finally {
    clearTimeout(timer);
  }
}
