import * as z from "zod";
import type { Json, JsonObject } from "../core/json/json.ts";
import type { Turn } from "../monitor/types.ts";
import { failure } from "./failures.ts";
import type { Message, Model, ModelRequest, ReplyPart } from "./model.ts";

/** The protocol requires a limit. */
const MAX_TOKENS = 8192;
/** The SDK's client gives a call up after ten rounds, and a batch may need a second try. */
const MAX_BATCHES = 4;
const FINISH: Readonly<Record<string, string>> = { maxTokens: "length", refusal: "content-filter" };

const block = z.union([
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("tool_use"), id: z.string(), name: z.string(), input: z.unknown() }),
]);
const sampled = z.object({ content: z.union([block, z.array(block)]), stopReason: z.string().optional() });

function toBlocks(part: Exclude<Message["content"], string>[number]): JsonObject[] {
  switch (part.type) {
    case "text":
      return [{ type: "text", text: part.text }];
    case "file": {
      const [type] = part.mediaType.split("/");
      if (type !== "image" && type !== "audio") throw failure("MEDIA_UNSUPPORTED", "Sampling takes images and audio.");
      return [{ type, mimeType: part.mediaType, data: Buffer.from(part.data as Uint8Array).toString("base64") }];
    }
    case "tool-call":
      return [{ type: "tool_use", id: part.toolCallId, name: part.toolName, input: part.input as Json }];
    case "tool-result": {
      const text = part.output.type === "text" ? part.output.value : "";
      return [{ type: "tool_result", toolUseId: part.toolCallId, content: [{ type: "text", text }] }];
    }
    default:
      return [];
  }
}

function toParams({ prompt, tools = [] }: ModelRequest): JsonObject {
  const messages = prompt.flatMap((message): JsonObject[] => {
    if (message.role === "system") return [];
    const role = message.role === "assistant" ? "assistant" : "user";
    const blocks = message.content.flatMap(toBlocks);
    // A list of blocks came into the protocol with tools. Older clients take one block a message.
    return tools.length > 0 ? [{ role, content: blocks }] : blocks.map((content) => ({ role, content }));
  });
  const offered = tools
    .filter((tool) => tool.type === "function")
    .map(({ name, description = "", inputSchema }) => ({ name, description, inputSchema: inputSchema as Json }));
  return {
    messages,
    systemPrompt: prompt.find((message) => message.role === "system")?.content ?? "",
    // The sub-agent must not see the chat: whatever it sees, an injection can ask it to repeat.
    includeContext: "none",
    maxTokens: MAX_TOKENS,
    ...(offered.length > 0 && { tools: offered }),
  };
}

const toPart = (part: z.infer<typeof block>): ReplyPart =>
  part.type === "text"
    ? part
    : { type: "tool-call", toolCallId: part.id, toolName: part.name, input: JSON.stringify(part.input ?? {}) };

/** The client's own model, in a fresh conversation. It reports no token counts. */
export function fromSampling(sample: NonNullable<Turn["sample"]>, { sampleTools, sampleInRounds }: Turn): Model {
  return {
    name: "sampling",
    takesTools: sampleTools ?? false,
    maxBatches: sampleInRounds ? MAX_BATCHES : undefined,
    schemaWithTools: true,
    pdf: "text",
    async generate(request) {
      const params = toParams(request);
      try {
        const { content, stopReason = "" } = sampled.parse(await sample(params, request.abortSignal));
        const finish = FINISH[stopReason] ?? "stop";
        return { content: [content].flat().map(toPart), finish, tokens: { input: 0, output: 0 } };
      } catch (error) {
        throw failure("MODEL_ERROR", `The client's sampling failed: ${error instanceof Error ? error.message : ""}`);
      }
    },
  };
}
