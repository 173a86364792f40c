// A client that speaks either era to the built proxy with no SDK between, so that it can send anything and sees every byte.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { serverFile } from "../support/bundled.ts";
import { serveInProcess } from "../support/in-process.ts";
import { scratch } from "../support/proxy.ts";
import { PROGRAM } from "../support/terminal.ts";

export const ERAS = ["legacy", "modern"];
export const PAIRINGS = ERAS.flatMap((client) => ERAS.map((server) => [client, server]));
export const MARK = "ZQMARK";
export const EVERYTHING = { elicitation: { form: {}, url: {} }, sampling: {}, roots: { listChanged: true } };
const KEY = "io.modelcontextprotocol/";

export const OPEN = { integrity: "trusted", confidentiality: "public" };
export const TRUSTED_TOOLS = { "*": { access: "bounded", input: { confidentiality: "private" }, output: OPEN } };
export const HIDDEN_TOOLS = { "*": { access: "bounded", input: { confidentiality: "private" } } };

/** A scratch place with a config. `configFor` gets a function that gives the entry of a marker server. */
export function configured(configFor) {
  const place = scratch();
  const marker = (name, era, more = {}) => ({
    command: process.execPath,
    args: [serverFile("test/server/marker-server.mjs"), era, place.path(`${name}.calls`)],
    ...more,
  });
  place.configure(configFor(marker));
  /** The messages of one method that a marker server has received. */
  const received = (name, method) => place.reached(name).filter((message) => message.method === method);
  return { ...place, received };
}

export function startProxy({ config, env }, ...flags) {
  const child = spawn(process.execPath, [PROGRAM, "serve", "--config", config, ...flags], { env });
  const exited = once(child, "exit");
  child.stdin.on("error", () => {});
  onTestFinished(async () => {
    child.kill();
    await exited;
  });
  return { child, exited };
}

/** `answer(method, params)` plays the client's side of a question. It may never settle. */
export async function connect(place, era, options = {}) {
  const { child, exited } = startProxy(place);
  let stderr = "";
  child.stderr.on("data", (chunk) => (stderr += chunk));
  return { child, exited, stderr: () => stderr, ...(await speakTo(child, era, options)) };
}

export const connectInProcess = async (place, era, options = {}) => speakTo(await serveInProcess(place), era, options);

async function speakTo({ stdin, stdout }, era, { name = "test", capabilities = {}, answer, logLevel }) {
  const lines = [];
  const messages = [];
  const questions = [];
  const waiting = new Map();
  let lastId = 0;

  const write = (text) => stdin.write(`${text}\n`);
  const post = (message) => write(JSON.stringify({ jsonrpc: "2.0", ...message }));
  const replyTo = (id) => new Promise((resolve) => waiting.set(id, resolve));
  const respond = async ({ method, params }) => {
    questions.push({ method, params });
    return answer(method, params);
  };

  createInterface({ input: stdout }).on("line", (line) => {
    lines.push(line);
    const message = JSON.parse(line);
    messages.push(message);
    const { id, method } = message;
    if (method === undefined) waiting.get(id)?.(message);
    else if (id !== undefined) {
      respond(message).then(
        (result) => post({ id, result }),
        () => post({ id, error: { code: -32601, message: "no" } }),
      );
    }
  });

  const clientInfo = { name, version: "1" };
  const envelope = era === "modern" && {
    [`${KEY}protocolVersion`]: "2026-07-28",
    [`${KEY}clientInfo`]: clientInfo,
    [`${KEY}clientCapabilities`]: capabilities,
    [`${KEY}logLevel`]: logLevel,
  };

  /** One request and its reply, with no retry. */
  function send(method, params = {}, id = ++lastId) {
    post({ id, method, params: { ...params, _meta: envelope ? { ...envelope, ...params._meta } : params._meta } });
    return replyTo(id);
  }

  async function request(method, params = {}) {
    let reply = await send(method, params);
    while (reply.result?.resultType === "input_required") {
      const { inputRequests, requestState } = reply.result;
      const inputResponses = {};
      for (const [key, question] of Object.entries(inputRequests)) inputResponses[key] = await respond(question);
      reply = await send(method, { ...params, inputResponses, requestState });
    }
    return reply;
  }

  const hello = await (envelope
    ? send("server/discover")
    : send("initialize", { protocolVersion: "2025-11-25", clientInfo, capabilities }));
  if (!envelope) post({ method: "notifications/initialized" });
  if (!envelope && logLevel) await send("logging/setLevel", { level: logLevel });

  const notified = (method) => messages.filter((message) => message.method === `notifications/${method}`);
  return {
    lines,
    questions,
    write,
    post,
    replyTo,
    send,
    request,
    notified,
    hello: hello.result,
    result: async (method, params) => (await request(method, params)).result,
    call: async (name, args = {}, _meta) => (await request("tools/call", { name, arguments: args, _meta })).result,
    /** Asks for every kind of change, and for updates of these resources. Resolves to a function that stops it. */
    async watch(...uris) {
      if (!envelope) {
        for (const uri of uris) await send("resources/subscribe", { uri });
        return () => uris.forEach((uri) => void send("resources/unsubscribe", { uri }));
      }
      const lists = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };
      void send("subscriptions/listen", { notifications: { ...lists, resourceSubscriptions: uris } }, "listen");
      await until(() => notified("subscriptions/acknowledged").length > 0);
      return () => post({ method: "notifications/cancelled", params: { requestId: "listen" } });
    },
  };
}

export async function until(isDone) {
  for (const deadline = Date.now() + 30_000; !(await isDone()); await new Promise((done) => setTimeout(done, 20))) {
    if (Date.now() > deadline) throw new Error(`Still waiting for ${isDone}`);
  }
}

export const textOf = (result) => result.content.map((block) => block.text).join("\n");
export const jsonOf = (result) => JSON.parse(result.content[0].text);
export const choose = (decision) => ({ action: "accept", content: { decision } });

/** The address that a server prints on stderr once it listens. */
export async function urlFrom(child) {
  let printed = "";
  child.stderr.on("data", (chunk) => (printed += chunk));
  await until(() => /http:\S+\/mcp/.test(printed));
  return /http:\S+\/mcp/.exec(printed)[0];
}
