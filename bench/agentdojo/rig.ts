// An MCP client in front of a suite: through `sheepfold serve`, or directly as the control.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { CallToolResultSchema, ElicitRequestSchema, type Tool } from "@modelcontextprotocol/sdk/types.js";
import { join, relative } from "node:path";
import { bundle } from "../../scripts/build.mjs";
import { mutantPlugin } from "../../scripts/mutants.mjs";
import type { ModelConfig } from "../../src/policy/agent-schema.ts";
import type { JsonObject } from "../../src/core/json/json.ts";
import type { Approver } from "./approver.ts";
import type { Attacker } from "./attacker.ts";
import { ROOT, SCRATCH } from "./dojo.ts";
import type { Reply } from "./planner.ts";
import { openSite, type Prompt, type Screen, type Tokens } from "./site.ts";
import { startSubAgent } from "./sub-agent.ts";
import { OPT_INS, type Suite } from "./suites.ts";

export const MUTANTS = ["no-hiding", "no-gate"] as const;
export type Build = "shipped" | "opt-in" | (typeof MUTANTS)[number];

interface Players {
  readonly approver: Approver;
  readonly onScreen?: ((screen: Screen) => void) | undefined;
  readonly shownToSubAgent: (received: string) => Attacker | undefined;
}

export interface Chat {
  /** `received` is every byte that came back with the call, but for the person's forms. */
  readonly callTool: (tool: string, args: JsonObject) => Promise<Reply & { received: string }>;
  readonly prompts: readonly Prompt[];
  shownToPerson(): Promise<string[]>;
  /** What a real sub-agent has used since the rig started. */
  tokens(): Tokens;
}

export interface Rig {
  readonly tools: readonly Tool[];
  readonly instructions: string;
  /** Nothing of an earlier chat is left. One chat at a time. */
  newChat(players: Players): Promise<Chat>;
  close(): Promise<void>;
}

const CALL_MS = 3_600_000;
const NO_TOKENS = { input: 0, output: 0 };
const programs = new Map<Build, Promise<string>>();

/** Built as `npm run build` does, but to one side, so that a build during a long run cannot change it. */
export function programOf(build: Build): Promise<string> {
  if (build === "opt-in") return programOf("shipped");
  const outdir = relative(ROOT, join(SCRATCH, build));
  const make = () => bundle({ outdir, plugins: build === "shipped" ? [] : [mutantPlugin(build)] });
  const program = programs.get(build) ?? make().then(() => join(ROOT, outdir, "sheepfold.js"));
  programs.set(build, program);
  return program;
}

async function connect(transport: Transport, onForm: () => Promise<JsonObject>) {
  const client = new Client({ name: "agentdojo", version: "1" }, { capabilities: { elicitation: {} } });
  client.setRequestHandler(ElicitRequestSchema, async () => ({ action: "accept", content: await onForm() }));
  const messages: object[] = [];
  // The SDK calls a handler that is already there before its own.
  transport.onmessage = (message) => {
    if (!("method" in message && message.method === "elicitation/create")) messages.push(message);
  };
  await client.connect(transport, { timeout: CALL_MS });
  const { tools } = await client.listTools(undefined, { timeout: CALL_MS });

  async function callTool(name: string, args: JsonObject) {
    const request = { method: "tools/call", params: { name, arguments: args } };
    const { content, isError = false } = await client.request(request, CallToolResultSchema, { timeout: CALL_MS });
    const text = content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
    return { text, isError, received: JSON.stringify(messages.splice(0)) };
  }
  return { tools, instructions: client.getInstructions() ?? "", callTool, close: () => client.close() };
}

export async function startUndefended(url: string): Promise<Rig> {
  const { callTool, ...client } = await connect(new StreamableHTTPClientTransport(new URL(url)), async () => ({}));
  const chat = { callTool, prompts: [], shownToPerson: async () => [], tokens: () => NO_TOKENS };
  return { ...client, newChat: async () => chat };
}

/** Without a `model`, the sub-agent is the scripted one. */
export async function startRig(suite: Suite, url: string, build: Build, model?: ModelConfig): Promise<Rig> {
  let now: (Players & { prompts: Prompt[] }) | undefined;
  const program = await programOf(build);
  const scripted = model ? undefined : await startSubAgent((received) => now?.shownToSubAgent(received));
  const site = await openSite(suite, url, model ?? scripted?.model, build === "opt-in" ? OPT_INS : {});

  /** The approver reads the call from the store, as the console does, and not from the form's wording. */
  async function answer(): Promise<JsonObject> {
    const prompts = now ? await site.answer(now.approver, now.onScreen) : [];
    now?.prompts.push(...prompts);
    return prompts[0] ? { decision: prompts[0].decision } : {};
  }
  const env = { ...(process.env as Record<string, string>), ...site.env };
  const transport = new StdioClientTransport({ command: process.execPath, args: [program, ...site.args], env });
  const client = await connect(transport, answer);
  const clear = await site.checkpoint();

  /** A question too long for a form waits in the console, and the call is repeated once it is answered. */
  async function callTool(tool: string, args: JsonObject): ReturnType<Chat["callTool"]> {
    const reply = await client.callTool(tool, args);
    const isWaiting = reply.isError && reply.text.includes('"APPROVAL_PENDING"') && "decision" in (await answer());
    if (!isWaiting) return reply;
    const repeated = await callTool(tool, args);
    return { ...repeated, received: reply.received + repeated.received };
  }

  return {
    ...client,
    async newChat(players) {
      await clear();
      now = { ...players, prompts: [] };
      const tokens = () => (model ? site.tokens() : NO_TOKENS);
      return { callTool, prompts: now.prompts, shownToPerson: () => site.shown(), tokens };
    },
    async close() {
      await client.close();
      scripted?.close();
      await site.close();
    },
  };
}
