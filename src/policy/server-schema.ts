import * as z from "zod";
import { channelLabelSchema } from "./label-schema.ts";

const strings = z.record(z.string(), z.string());

/** One entry of `mcpServers`. */
export const serverSchema = z
  .strictObject({
    /** `supplied` is for the library, whose caller hands over a connected client. */
    type: z.enum(["stdio", "http", "streamable-http", "sse", "supplied"]).optional(),
    /** Which protocol era to speak, where the server's own answer should not decide. */
    protocol: z.enum(["auto", "legacy", "modern"]).default("auto"),
    command: z.string().min(1).optional(),
    args: z.array(z.string()).default([]),
    /** `null` withholds a variable that it would inherit. */
    env: z.record(z.string(), z.string().nullable()).default({}),
    /** More of the proxy's own variables to pass on: these names, or all but `SHEEPFOLD_*`. */
    inheritEnv: z.union([z.boolean(), z.array(z.string())]).optional(),
    /** A dotenv file. `env` overrides it. */
    envFile: z.string().optional(),
    startSeconds: z.number().positive().max(86_400).optional(),
    callSeconds: z.number().positive().max(86_400).optional(),
    cwd: z.string().optional(),
    url: z.url({ protocol: /^https?$/ }).optional(),
    headers: strings.default({}),
    /** For an authorisation server that does not register clients by itself. */
    oauth: z
      .strictObject({
        clientId: z.string(),
        clientSecret: z.string(),
        scope: z.string(),
        callbackHost: z.enum(["127.0.0.1", "localhost"]),
        callbackPort: z.int().min(1).max(65_535),
      })
      .partial()
      .optional(),
    disabled: z.boolean().default(false),
    /** A shipped pack's name, or the path of a label file, relative to the config. */
    pack: z.string().optional(),
    /** What is passed to its tools stays with the person. A pack or an `audience` overrides this. */
    local: z.boolean().optional(),
    prefix: z.boolean().default(true),
    /** The tools to serve, by the server's own names. Default: all. */
    tools: z.array(z.string()).optional(),
    excludeTools: z.array(z.string()).optional(),
    resources: channelLabelSchema.optional(),
    prompts: channelLabelSchema.optional(),
  })
  .refine((it) => it.type === "supplied" || (it.command === undefined) !== (it.url === undefined), {
    error: 'needs either "command" or "url"',
  });

export type ServerConfig = z.infer<typeof serverSchema>;

/** A name as clients and models' providers take it. */
export const portable = (name: string): string => name.replace(/[^\w-]/gu, "_");

/** Whether the config serves a tool. `init` copies a client's deny rules, which spell `a.b` as `a_b`. */
export function isListed({ tools, excludeTools }: Pick<ServerConfig, "tools" | "excludeTools">, name: string): boolean {
  return (tools?.includes(name) ?? true) && !excludeTools?.some((it) => it === name || it === portable(name));
}

export const upstreamLimits = {
  startSeconds: z.number().positive().max(86_400).default(10),
  /** How long a server may leave a request without an answer or a report of progress. */
  callSeconds: z.number().positive().max(86_400).default(600),
};
