// The embedded model, as a proxy sees it. The work is done in another process: see host.ts.
import { existsSync, mkdirSync, realpathSync, statSync, writeFileSync } from "node:fs";
import type { ModelConfig } from "../../policy/agent-schema.ts";
import { modelFolder } from "../../policy/saved-model.ts";
import { asText, isObject, type Json, type JsonObject } from "../../core/json/json.ts";
import { newId } from "../../store/ids.ts";
import { ENOUGH } from "../answer.ts";
import { failure, TooLong } from "../failures.ts";
import type { Message, Model, ModelRequest, ReplyPart } from "../model.ts";
import { CACHE_END } from "../sources.ts";
import { runtimeFolder, wantedFile, weightsFile } from "./files.ts";
import { forGrammar, withoutGaps } from "./grammar.ts";
import { askHost } from "./host.ts";
import { NO_NODE, nodeForModel } from "./node.ts";

function historyOf(prompt: readonly Message[]): JsonObject[] {
  const results = prompt.flatMap((message) => (message.role === "tool" ? message.content : []));
  const resultOf = (id: string): Json => {
    const found = results.find((it) => it.type === "tool-result" && it.toolCallId === id);
    return found?.type === "tool-result" && found.output.type === "text" ? found.output.value : "";
  };
  const history: JsonObject[] = [];
  let response: Json[] = [];
  for (const message of prompt) {
    if (message.role === "system") history.push({ type: "system", text: message.content });
    if (message.role === "user") {
      if (message.content.some(({ type }) => type === "file")) {
        throw failure("MEDIA_UNSUPPORTED", "The embedded model reads only text and PDFs.");
      }
      const text = message.content.map((part) => (part.type === "text" ? part.text : "")).join("");
      // A model's calls, their results and its answer are one turn, which the last message leaves open.
      history.push({ type: "user", text }, { type: "model", response: (response = []) });
    }
    if (message.role !== "assistant") continue;
    for (const part of message.content) {
      if (part.type === "text") response.push(part.text);
      if (part.type !== "tool-call") continue;
      const [name, params] = [part.toolName, part.input as Json];
      response.push({ type: "functionCall", name, params, result: resultOf(part.toolCallId), startsNewChunk: true });
    }
  }
  return history;
}

/** The messages up to the part that is marked as the end of what later requests will repeat. */
function upToCacheEnd(prompt: readonly Message[]): Message[] | undefined {
  for (const [at, message] of prompt.entries()) {
    if (message.role !== "user") continue;
    const end = message.content.findIndex((part) => part.providerOptions === CACHE_END);
    if (end >= 0) return [...prompt.slice(0, at), { ...message, content: message.content.slice(0, end + 1) }];
  }
  return undefined;
}

/** A model this small cannot tell whether it has enough information: it says no at random, beside a right answer. */
const TINY_BYTES = 1e9;

const alwaysAnswering = ({ properties, ...rest }: JsonObject): JsonObject => ({
  ...rest,
  properties: { ...(isObject(properties) && properties), [ENOUGH]: { const: true } },
});

/** Nothing is downloaded here: that needs the person. */
export function fromEmbedded(config: ModelConfig): Model {
  const { name, contextTokens = 16_384, maxOutputTokens = 2048, temperature = 0, idleSeconds = 300 } = config;
  const file = weightsFile(name);
  if (file === name && !existsSync(file)) throw failure("MODEL_UNAVAILABLE", `${file} does not exist.`);
  if (!existsSync(file) || !existsSync(runtimeFolder())) {
    if (!nodeForModel()) throw failure("MODEL_UNAVAILABLE", NO_NODE);
    mkdirSync(modelFolder(), { recursive: true, mode: 0o700 });
    writeFileSync(wantedFile(), name);
    throw failure("MODEL_NOT_DOWNLOADED", `${name} waits for a download. Run \`sheepfold model\`.`);
  }

  async function generate({ prompt, tools = [], responseFormat, abortSignal }: ModelRequest) {
    const schema = responseFormat?.type === "json" ? (responseFormat.schema as JsonObject | undefined) : undefined;
    const offered = tools.filter((tool) => tool.type === "function");
    const functions = offered.map((it) => [
      it.name,
      { description: it.description, params: forGrammar(it.inputSchema as JsonObject) },
    ]);
    const repeated = upToCacheEnd(prompt);
    const request = {
      history: historyOf(prompt),
      ...(repeated && { documents: historyOf(repeated) }),
      ...(functions.length > 0 && { functions: Object.fromEntries(functions) as JsonObject }),
      ...(schema && { grammar: forGrammar(statSync(file).size < TINY_BYTES ? alwaysAnswering(schema) : schema) }),
      window: contextTokens,
      maxTokens: maxOutputTokens,
      temperature,
      idleSeconds,
    };
    const reply = await askHost(realpathSync(file), request, abortSignal);
    if ("tooLong" in reply) throw new TooLong(reply.tooLong.tokens, reply.tooLong.most);
    if ("error" in reply) {
      const isMemory = /memory|alloc|VRAM|too large for the available/i.test(reply.error);
      throw failure(isMemory ? "MODEL_CRASHED" : reply.isLoading ? "MODEL_UNAVAILABLE" : "MODEL_ERROR", reply.error);
    }
    const calls = reply.calls.map(({ functionName: toolName, params = {} }): ReplyPart => {
      const input = withoutGaps(params, offered.find((it) => it.name === toolName)?.inputSchema as JsonObject);
      return { type: "tool-call", toolCallId: newId("c"), toolName, input: asText(input) };
    });
    const content: ReplyPart[] = [{ type: "text", text: reply.text }, ...calls];
    return { content, finish: reply.isCut ? "length" : "stop", tokens: reply.tokens };
  }

  return {
    name: name.split(/[\\/]/).at(-1) ?? name,
    takesTools: true,
    schemaWithTools: false,
    contextTokens,
    readsInParts: config.longInput !== "refuse",
    pdf: "text",
    isEmbedded: true,
    takesCacheEnd: true,
    generate,
  };
}
