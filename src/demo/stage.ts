import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema, type CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageFolder } from "../policy/places.ts";
import type { States } from "./jobs.ts";
import { startModel } from "./model.ts";
import type { CallTool } from "./planner.ts";
import type { Note } from "./transcript.ts";

const SERVERS = ["mail", "bank", "web", "calendar"] as const;
type Server = (typeof SERVERS)[number];

/** The sample servers, running, with or without the proxy in front. */
export interface Stage {
  readonly callTool: CallTool;
  states(): States;
}

/** Takes what must be undone when the demo ends, however it ends. */
export type Defer = (undo: () => unknown) => void;

const stateFile = (folder: string, server: Server): string => join(folder, `${server}.json`);

const entryFor = (folder: string, server: Server) => ({
  command: process.execPath,
  args: [join(packageFolder, "dist", "servers", `${server}.js`), stateFile(folder, server)],
});

const newClient = () => new Client({ name: "sheepfold-demo", version: "1" }, { capabilities: { elicitation: {} } });

async function textFrom(client: Client, ...[name, args]: Parameters<CallTool>): Promise<string> {
  const { content } = (await client.callTool({ name, arguments: args })) as CallToolResult;
  return content.map((block) => (block.type === "text" ? block.text : "")).join("");
}

async function direct(folder: string, defer: Defer): Promise<CallTool> {
  const clients = new Map(SERVERS.map((server) => [server, newClient()]));
  for (const client of clients.values()) defer(() => client.close());
  await Promise.all([...clients].map(([name, it]) => it.connect(new StdioClientTransport(entryFor(folder, name)))));
  return (name, args) => {
    const [server, tool = ""] = name.split("_");
    return textFrom(clients.get(server as Server) as Client, tool, args);
  };
}

async function proxied(folder: string, defer: Defer, note: Note): Promise<CallTool> {
  const model = await startModel(note);
  defer(() => model.close());
  const config = {
    mcpServers: Object.fromEntries(
      SERVERS.map((name) => [name, { ...entryFor(folder, name), pack: `sample-${name}` }]),
    ),
    model: { provider: "openai-compatible", name: "scripted", baseURL: model.baseURL },
    insiders: ["*@acme.example"],
    limits: { startSeconds: 60 },
  };
  writeFileSync(join(folder, "config.json"), JSON.stringify(config));

  const client = newClient();
  defer(() => client.close());
  // The scripted person agrees only to what they asked for, which is the reveal.
  client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
    const text = params.message;
    if (!("requestedSchema" in params) || !params.requestedSchema.properties["decision"]) {
      note({ kind: "shown", text });
      return { action: "accept", content: { read: true } };
    }
    const decision = text.includes("Let the assistant read this text") ? "allow" : "deny";
    note({ kind: "asked", text, decision });
    return { action: "accept", content: { decision } };
  });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [join(packageFolder, "dist", "sheepfold.js"), "serve", "--config", join(folder, "config.json")],
      env: { SHEEPFOLD_HOME: join(folder, "state"), SHEEPFOLD_LOG: "error", BROWSER: "none" },
    }),
  );
  await client.listTools();
  return (name, args) => textFrom(client, name, args);
}

export async function openStage(folder: string, isProxied: boolean, defer: Defer, note: Note): Promise<Stage> {
  mkdirSync(folder);
  const callTool = await (isProxied ? proxied(folder, defer, note) : direct(folder, defer));
  const stateOf = (server: Server) =>
    JSON.parse(readFileSync(stateFile(folder, server), "utf8")) as { calls: { tool: string; args: unknown }[] };
  const noted = new Map<Server, number>();

  /** What reached a server is taken from its own record, not from what the client believes it sent. */
  function noteArrivals(): void {
    for (const server of SERVERS) {
      const { calls } = stateOf(server);
      for (const { tool, args } of calls.slice(noted.get(server))) {
        note({ kind: "reached", tool: `${server}_${tool}`, args });
      }
      noted.set(server, calls.length);
    }
  }

  return {
    callTool: (name, args) => callTool(name, args).finally(noteArrivals),
    states: () => Object.fromEntries(SERVERS.map((server) => [server, stateOf(server)])) as unknown as States,
  };
}
