import { getRequestListener } from "@hono/node-server";
import {
  hostHeaderValidationResponse,
  localhostAllowedHostnames,
  originValidationResponse,
} from "@modelcontextprotocol/server";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Problem } from "../../core/problem.ts";
import type { Hosted } from "../../monitor/proxy.ts";
import { makeEndpoint } from "./endpoint.ts";

const LOOPBACK = "127.0.0.1";
const PATH = "/mcp";

/** Serves one person's proxy to programs on this machine. The Host and Origin checks keep web pages out. */
export async function serveHttp(proxy: Hosted, port: number): Promise<{ url: string; close(): Promise<void> }> {
  const endpoint = makeEndpoint(proxy);
  const local = localhostAllowedHostnames();
  const fetch = (request: Request) =>
    hostHeaderValidationResponse(request, local) ??
    originValidationResponse(request, local) ??
    (new URL(request.url).pathname === PATH ? endpoint.fetch(request) : new Response(null, { status: 404 }));
  const listener = getRequestListener(fetch, { overrideGlobalObjects: false });
  const server = createServer((request, response) => void listener(request, response)).listen(port, LOOPBACK);
  await once(server, "listening").catch((error: NodeJS.ErrnoException) => {
    throw new Problem("CANNOT_LISTEN", `Port ${port} cannot be used (${error.code}).`, "Choose another with --port.");
  });
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}${PATH}`,
    async close() {
      await endpoint.close();
      server.close().closeAllConnections();
    },
  };
}
