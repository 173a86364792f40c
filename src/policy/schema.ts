import * as z from "zod";
import { isPartyPattern } from "../core/text/party.ts";
import { agentKeys, agentLimits } from "./agent-schema.ts";
import { gatewayKeys } from "./gateway-schema.ts";
import { hookKeys } from "./hook-schema.ts";
import { serverLabelsSchema, type Pack } from "./label-schema.ts";
import { planKeys, planLimits } from "./plan-schema.ts";
import { serverSchema, upstreamLimits } from "./server-schema.ts";
import { trustedSchema } from "./trusted.ts";
import { standingKeys, type StandingRule } from "./standing-schema.ts";

const MB = 1024 * 1024;

const limits = z.strictObject({
  /** One message, and one call after its handles are expanded. */
  messageBytes: z
    .int()
    .positive()
    .default(64 * MB),
  vaultBytes: z
    .int()
    .positive()
    .default(1024 * MB),
  handleDays: z.number().positive().default(7),
  /** How many items of a list one view shows. */
  viewItems: z.int().positive().default(100),
  /** How long a call is held open while the person looks at it in the console. */
  waitSeconds: z.number().nonnegative().default(45),
  ...upstreamLimits,
  ...agentLimits,
  ...planLimits,
});

export const configSchema = z.strictObject({
  $schema: z.string().optional(),
  mcpServers: z.record(z.string().min(1), serverSchema).default({}),
  insiders: z
    .array(
      z.string().refine(isPartyPattern, {
        error: "must be an address (*@acme.example), a host (wiki.acme.example) or a typed id (slack:C0123)",
      }),
    )
    .default([]),
  /** Folders, URL prefixes and typed ids that the person answers for. */
  trusted: trustedSchema,
  reveal: z.enum(["ask", "allow", "never"]).default("ask"),
  hidePrivate: z.boolean().default(false),
  approvals: z.enum(["auto", "console"]).default("auto"),
  /** More clients, by their MCP name, that the person trusts to keep app-only tools from their model. */
  appClients: z.array(z.string()).default([]),
  /** Opt-in: the key in a request's `_meta` that holds the client's own conversation id. */
  conversationKey: z.string().optional(),
  labels: z.record(z.string(), serverLabelsSchema).default({}),
  limits: limits.prefault({}),
  ...agentKeys,
  ...planKeys,
  ...standingKeys,
  ...hookKeys,
  ...gatewayKeys,
});

export type Limits = z.infer<typeof limits>;

export interface Config extends z.infer<typeof configSchema> {
  /** The name that its contexts, pins, grants and added insiders are kept under. The file may no longer be there. */
  readonly path: string;
  /** `trusted` as the file has it at this moment. */
  readonly trustedNow: () => readonly string[];
  /** The same for `standingRules`. */
  readonly standingNow: () => readonly StandingRule[];
  /** The path that the person gave, where their choices are saved. A gateway's config and a program's have none. */
  readonly file?: string;
  /** Each server's pack, loaded. */
  readonly packs: Readonly<Record<string, Pack>>;
  /** The label files that it names, and a gateway's config file itself. */
  readonly packFiles: readonly string[];
  /** Variables that are not set, by the server that needs them. Such a server is not started. */
  readonly unset: Readonly<Record<string, readonly string[]>>;
  /** The same for `model` and `eachModel`, which are then left out. */
  readonly modelUnset: readonly string[];
}
