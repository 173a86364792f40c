import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { onTestFinished } from "vitest";

export async function listen(handler) {
  const requests = [];
  const server = createServer((request, response) => (requests.push(request), handler(request, response)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  return { server, requests, origin, url: `${origin}/mcp` };
}

/** A forward proxy for these servers of ours, and no other. */
export const proxyTo = (...servers) =>
  listen((request, response) => {
    const { method, headers, url } = request;
    if (!servers.some((it) => new URL(it.url).origin === new URL(url).origin)) return response.writeHead(502).end();
    const onward = forward(url, { method, headers }, (reply) => {
      response.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.on("error", () => {}).pipe(response);
    });
    request.pipe(onward.on("error", () => response.destroy()));
  });

export function oldServer(seen = []) {
  const server = new McpServer({ name: "old", version: "1" });
  const text = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
  server.registerTool("hello", {}, () => text("hello"));
  server.registerTool("roots", {}, async () => text(await server.server.listRoots()));
  server.registerTool("hang", {}, () => (seen.push("began"), new Promise(() => {})));
  return server;
}

/** Streamable HTTP with sessions, on version 1 of the SDK. */
export function withSessions(sessions = new Map(), seen = []) {
  return async (request, response, body?) => {
    const id = request.headers["mcp-session-id"];
    if (id && !sessions.has(id)) return response.writeHead(404).end("SECRET");
    if (id) return sessions.get(id).handleRequest(request, response, body);
    const onsessioninitialized = (made) => sessions.set(made, transport);
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessioninitialized });
    await oldServer(seen).connect(transport);
    await transport.handleRequest(request, response, body);
  };
}

export function overSse() {
  let transport;
  return async (request, response) => {
    if (request.method === "GET") await oldServer().connect((transport = new SSEServerTransport("/post", response)));
    else if (request.url.startsWith("/post")) await transport.handlePostMessage(request, response);
    else response.writeHead(405).end();
  };
}
