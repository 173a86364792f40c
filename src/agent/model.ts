import type { LanguageModel } from "ai";

/** A model object from any AI SDK provider. */
export type SdkModel = Extract<LanguageModel, { specificationVersion: "v3" }>;
export type ModelRequest = Parameters<SdkModel["doGenerate"]>[0];
export type Message = ModelRequest["prompt"][number];
export type UserPart = Extract<Message, { role: "user" }>["content"][number];
export type FilePart = Extract<UserPart, { type: "file" }>;
export type ModelTool = Extract<NonNullable<ModelRequest["tools"]>[number], { type: "function" }>;
export type ReplyPart = Awaited<ReturnType<SdkModel["doGenerate"]>>["content"][number];
export type ToolCall = Extract<ReplyPart, { type: "tool-call" }>;

export interface ModelReply {
  readonly content: readonly ReplyPart[];
  readonly finish: string;
  readonly tokens: { readonly input: number; readonly output: number };
}

/** One way to reach a model: a provider, an object that the library was given, or the client's sampling. */
export interface Model {
  readonly name: string;
  readonly takesTools: boolean;
  readonly schemaWithTools: boolean;
  readonly contextTokens?: number;
  /** The server may drop input that does not fit, instead of refusing it. */
  readonly mayCutInput?: boolean;
  /** It keeps what it has read only up to a part that is marked with `CACHE_END`. */
  readonly takesCacheEnd?: boolean;
  /** Whether input beyond the window is read in parts. */
  readonly readsInParts?: boolean;
  /** How a PDF is sent, where not as a file: as its text, or as its text if it has any. */
  readonly pdf?: "text" | "text-or-file";
  /** It runs in one slot on this machine: `each` takes turns, and a prompt that has data gets no default tools. */
  readonly isEmbedded?: boolean;
  /** The most batches in which a list may be sent, however few at a time the config asks for. */
  readonly maxBatches?: number;
  /** One request, and no tool is run. Throws a `Refusal` with a fixed code. */
  generate(request: ModelRequest): Promise<ModelReply>;
}
