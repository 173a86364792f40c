// Runs in the model's own process. node-llama-cpp is downloaded and not installed, so the part that is used is typed here.
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Json } from "../../core/json/json.ts";
import type { HostFiles, HostReply, HostRequest } from "./protocol.ts";

/** What the model has read. */
interface Sequence {
  readonly tokenMeter: { readonly usedOutputTokens: number };
  readonly nextTokenIndex: number;
  readonly needsCheckpoints: boolean;
  compareContextTokens(tokens: unknown[]): { firstDifferentIndex: number };
  adaptStateToTokens(tokens: unknown[], allowShift: boolean): Promise<void>;
  evaluateWithoutGeneratingNewTokens(tokens: unknown[]): Promise<void>;
  takeCheckpoint(): Promise<void>;
}

interface Context {
  readonly contextSize: number;
  getSequence(): Sequence;
  dispose(): Promise<void>;
}

interface Runtime {
  getLlama(options: object): Promise<{
    readonly cpuMathCores: number;
    loadModel(options: object): Promise<{ tokenizer: unknown; createContext(options: object): Promise<Context> }>;
    createGrammarForJsonSchema(schema: object): Promise<unknown>;
  }>;
  resolveChatWrapper(
    model: unknown,
    options: object,
  ): { generateContextState(options: object): { contextText: { tokenize(tokenizer: unknown): unknown[] } } };
  LlamaChat: new (options: object) => {
    generateResponse(
      history: unknown,
      options: object,
    ): Promise<{
      response: string;
      functionCalls?: { functionName: string; params?: Json }[];
      metadata: { stopReason: string };
    }>;
    dispose(): void;
  };
}

/** The window is never filled to its end, where the library would start to drop the oldest text. */
const MARGIN_TOKENS = 32;
const ANSWER_TOKENS = 1024;

function neverCut(): never {
  throw new Error("The model's window is full.");
}

/** The first characters of a question can change how the last ones before it are cut into tokens. */
const SEAM_TOKENS = 4;
/** A cancelled request stops after this many. */
const BATCH_TOKENS = 512;

/**
 * A hybrid model such as Qwen3.5 cannot step back in what it has read, except to a checkpoint. The library takes its own
 * after the question, where the next request already differs, so this takes one between the documents and the question.
 */
async function readToCheckpoint(sequence: Sequence, all: unknown[], documents: unknown[], signal: AbortSignal) {
  const differsAt = all.findIndex((token, at) => token !== documents[at]);
  const tokens = all.slice(0, Math.max(0, differsAt - SEAM_TOKENS));
  if (sequence.compareContextTokens(tokens).firstDifferentIndex >= tokens.length) return;
  await sequence.adaptStateToTokens(tokens, false);
  for (let from = sequence.nextTokenIndex; from < tokens.length; from += BATCH_TOKENS) {
    signal.throwIfAborted();
    await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(from, from + BATCH_TOKENS));
  }
  await sequence.takeCheckpoint();
}

export async function loadEngine({ runtime, weights }: HostFiles) {
  const entry = pathToFileURL(join(runtime, "node_modules/node-llama-cpp/dist/index.js"));
  const library = (await import(entry.href)) as Runtime;
  // It takes Metal or Vulkan where that works, and otherwise the CPU. It may neither compile nor download.
  const llama = await library.getLlama({ gpu: "auto", build: "never", skipDownload: true, progressLogs: false });
  // Threads spin while they wait for each other, so one more than there are free cores slows it many times over.
  const threads = Math.max(1, Math.min(llama.cpuMathCores, availableParallelism() - 1));
  const model = await llama.loadModel({ modelPath: weights });
  const chatWrapper = library.resolveChatWrapper(model, {
    customWrapperSettings: { qwen: { thoughts: "discourage" } },
  });
  let slot: { window: number; context: Context; sequence: Sequence } | undefined;

  async function slotFor(window: number) {
    if (slot?.window === window) return slot;
    await slot?.context.dispose();
    slot = undefined;
    // As large as the model and the free memory allow.
    const context = await model.createContext({ contextSize: { max: window }, threads });
    return (slot = { window, context, sequence: context.getSequence() });
  }

  /**
   * One at a time. Of the request before, only the work on tokens that this one also begins with is kept. Two people's
   * requests differ before any data, at the conversation's `cacheId`.
   */
  return async function generate(request: HostRequest, signal: AbortSignal): Promise<HostReply> {
    const { history, documents, functions, temperature } = request;
    const { context, sequence } = await slotFor(request.window);
    const tokensOf = (chatHistory: unknown) =>
      chatWrapper
        .generateContextState({ chatHistory, availableFunctions: functions, documentFunctionParams: true })
        .contextText.tokenize(model.tokenizer);
    const all = tokensOf(history);
    const input = all.length;
    const room = context.contextSize - MARGIN_TOKENS;
    const most = room - Math.min(request.maxTokens, ANSWER_TOKENS, Math.floor(room / 4));
    if (input > most) return { tooLong: { tokens: input, most } };
    if (documents && sequence.needsCheckpoints) await readToCheckpoint(sequence, all, tokensOf(documents), signal);

    // The schema is in the prompt as well, and the answer is validated, so a grammar that cannot be built is done without.
    const grammar = request.grammar && (await llama.createGrammarForJsonSchema(request.grammar).catch(() => undefined));
    const chat = new library.LlamaChat({ contextSequence: sequence, chatWrapper, autoDisposeSequence: false });
    const before = sequence.tokenMeter.usedOutputTokens;
    try {
      const { response, functionCalls, metadata } = await chat.generateResponse(history, {
        ...(functions ? { functions, documentFunctionParams: true } : { grammar }),
        signal,
        temperature,
        maxTokens: Math.min(request.maxTokens, room - input),
        // The penalty would work against copying a number or an account.
        repeatPenalty: false,
        budgets: { thoughtTokens: 0 },
        contextShift: { size: 1, strategy: neverCut },
      });
      const tokens = { input, output: sequence.tokenMeter.usedOutputTokens - before };
      return { text: response, calls: functionCalls ?? [], isCut: metadata.stopReason === "maxTokens", tokens };
    } finally {
      chat.dispose();
    }
  };
}
