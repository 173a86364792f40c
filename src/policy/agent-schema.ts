import { homedir } from "node:os";
import { resolve } from "node:path";
import * as z from "zod";

const count = z.int().positive();

/** Qwen3.5-4B at four bits: 2.7 GB. */
export const DEFAULT_WEIGHTS = "hf:unsloth/Qwen3.5-4B-GGUF/Qwen3.5-4B-Q4_K_M.gguf";

/** A file on the hub, as `hf:OWNER/REPOSITORY/FILE.gguf`. No part of it can climb out of a folder. */
export const HUB_REFERENCE = /^hf:(\w[\w.-]*\/\w[\w.-]*)\/((?:\w[\w.+-]*\/)*\w[\w.+-]*\.gguf)$/;

const isWeights = (name: string) => (name.startsWith("hf:") ? HUB_REFERENCE.test(name) : /\.gguf$/i.test(name));

const written = z
  .strictObject({
    provider: z.enum(["anthropic", "openai", "google", "openai-compatible", "local"]),
    name: z.string().min(1).optional(),
    baseURL: z.url({ protocol: /^https?$/ }).optional(),
    apiKey: z.string().optional(),
    headers: z.record(z.string(), z.string()).optional(),
    temperature: z.number().nonnegative().optional(),
    maxOutputTokens: count.optional(),
    /** The model's window. Set it for a server that drops what does not fit instead of refusing it. */
    contextTokens: count.optional(),
    /** For input beyond the window. By default only the embedded model, which costs nothing, reads it in parts. */
    longInput: z.enum(["parts", "refuse"]).optional(),
    /** How long the embedded model stays loaded after a query. */
    idleSeconds: z.number().positive().max(86_400).optional(),
    /** Further attempts after a 429, a 5xx or a failed connection. */
    retries: z.int().min(0).max(10).optional(),
    /** Whether the server can enforce a schema and still let the model call tools. */
    schemaWithTools: z.boolean().optional(),
  })
  .refine((it) => it.provider !== "openai-compatible" || it.baseURL !== undefined, {
    error: 'needs a "baseURL", such as http://127.0.0.1:11434/v1',
  })
  .refine((it) => it.provider === "local" || it.name !== undefined, { path: ["name"], error: "is missing" })
  .refine((it) => it.provider !== "local" || isWeights(it.name ?? DEFAULT_WEIGHTS), {
    path: ["name"],
    error: "must be the path of a .gguf file, or hf:OWNER/REPOSITORY/FILE.gguf",
  });

export const modelSchema = written.transform((it) => ({ ...it, name: it.name ?? DEFAULT_WEIGHTS }));

export type ModelConfig = z.infer<typeof modelSchema>;

/** The path of a model's weights, if they are named by one. */
export const weightsPath = (model?: ModelConfig): string | undefined =>
  model?.provider === "local" && !model.name.startsWith("hf:") ? model.name : undefined;

export const withFullPath = (model: ModelConfig, base: string): ModelConfig =>
  weightsPath(model) ? { ...model, name: resolve(base, model.name.replace(/^~(?=[\\/])/, homedir)) } : model;

export const KEY_VARIABLES: Partial<Record<ModelConfig["provider"], string>> = {
  anthropic: "ANTHROPIC_API_KEY",
  openai: "OPENAI_API_KEY",
  google: "GOOGLE_GENERATIVE_AI_API_KEY",
};

/** The config keys of the sub-agent. */
export const agentKeys = {
  model: modelSchema.optional(),
  /** A cheaper model for `each` and the detector. */
  eachModel: modelSchema.optional(),
  spotlight: z.enum(["delimiters", "datamarking", "encoding", "off"]).default("delimiters"),
  detector: z.enum(["patterns", "model", "off"]).default("patterns"),
};

export const agentLimits = {
  eachItems: count.default(1000),
  eachAtOnce: count.default(8),
  /** These three bound one sub-agent: a query, or one item of `each`. */
  agentSteps: count.default(12),
  agentTokens: count.default(2_000_000),
  agentSeconds: z.number().positive().max(86_400).default(300),
};
