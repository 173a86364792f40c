import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { serverFile } from "./bundled.ts";
import { PROGRAM } from "./terminal.ts";

const jsonLines = (file) =>
  existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean).map(JSON.parse) : [];

/** A published server, such as `filesystem`, as an entry of `mcpServers`. */
export const published = (name, ...args) => ({
  command: process.execPath,
  args: [serverFile(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`), ...args],
});

/** One of servers/, with its pack. */
export const sample = (name, ...args) => ({
  command: process.execPath,
  args: [serverFile(`dist/servers/${name}.js`), ...args],
  pack: `sample-${name}`,
});

/** A scratch folder with its own HOME and store, which is removed when the test ends. */
export function scratch() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "sheepfold-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
  const path = (...names) => join(root, ...names);
  mkdirSync(path("home"));
  function write(name, text) {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), text);
    return path(name);
  }
  return {
    path,
    write,
    config: path("config.json"),
    env: {
      PATH: process.env.PATH,
      HOME: path("home"),
      USERPROFILE: path("home"),
      SHEEPFOLD_HOME: path("state"),
      BROWSER: "none",
      OLLAMA_HOST: "none",
      LM_STUDIO_HOST: "none",
    },
    /** On a busy machine a server can take longer to start than the default limit allows. */
    configure: (config) =>
      write(
        "config.json",
        JSON.stringify({ ...config, limits: { waitSeconds: 0, startSeconds: 50, ...config.limits } }),
      ),
    audit: () => jsonLines(path("state", "audit", "audit.jsonl")),
    /** A server whose tools give fixed results: `{ name: { result, inputSchema?, outputSchema? } }`. With no result, one echoes. */
    canned: (name, tools) => ({
      command: process.execPath,
      args: [
        serverFile("test/support/canned-server.mjs"),
        write(`${name}.tools`, JSON.stringify(tools)),
        path(`${name}.calls`),
      ],
    }),
    /** The calls that reached a canned server. */
    reached: (name) => jsonLines(path(`${name}.calls`)),
  };
}

/**
 * Starts the built proxy on a place's config, under a legacy client. With `decide(message, choices)` the client takes
 * forms, and that gives the decision. `received` is all that the client's model could have seen; `forms` is the person's.
 */
export async function connect(place, { program = PROGRAM, ...options } = {}) {
  const args = [program, "serve", "--config", place.config];
  const transport = new StdioClientTransport({ command: process.execPath, args, env: place.env, stderr: "pipe" });
  let log = "";
  transport.stderr.on("data", (text) => (log += text));
  return { ...(await clientOn(transport, options)), pid: transport.pid, log: () => log };
}

/** The client's side of `connect`. */
export async function clientOn(transport, { decide, capabilities, name = "test-client" }) {
  const client = new Client(
    { name, version: "1" },
    { capabilities: capabilities ?? (decide ? { elicitation: {} } : {}) },
  );
  const [messages, forms, questions] = [[], [], []];
  if (decide) {
    client.setRequestHandler(ElicitRequestSchema, async ({ params: { message, requestedSchema } }) => {
      forms.push(message);
      const choices = requestedSchema.properties.decision?.enum;
      if (!choices) return { action: "accept", content: { read: true } };
      questions.push(message);
      return { action: "accept", content: { decision: await decide(message, choices) } };
    });
  }
  // The SDK calls a handler that is already there before its own.
  Object.assign(transport, {
    onmessage: (message) => message.method === "elicitation/create" || messages.push(message),
  });
  await client.connect(transport);
  onTestFinished(() => client.close());

  /** The result, with its `text` and, where that is JSON, its members. */
  async function call(tool, given = {}) {
    const result = await client.callTool({ name: tool, arguments: given });
    const text = result.content[0]?.text ?? "";
    return { ...(text.startsWith("{") && JSON.parse(text)), ...result, text };
  }
  return {
    client,
    call,
    forms,
    questions,
    received: () => JSON.stringify(messages),
  };
}
