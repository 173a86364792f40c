// What src/mcp/upstream/stdio.ts would be with the SDK's client and transport: the yardstick for its speed and behaviour.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { CAPABILITIES, CLIENT_INFO } from "../../src/mcp/upstream/handshake.ts";

export async function connectStdio(host, command, { args, protocol }) {
  const versionNegotiation = { mode: protocol === "modern" ? { pin: "2026-07-28" } : "legacy" };
  const client = new Client(CLIENT_INFO, { capabilities: CAPABILITIES, versionNegotiation });
  for (const method of ["roots/list", "sampling/createMessage", "elicitation/create"]) {
    client.setRequestHandler(method, ({ params = {} }) => host.relay(host.name, method, params));
  }
  client.fallbackNotificationHandler = async ({ method, params = {} }) => host.onNotification(method, params);
  host.atEnd(() => client.close());
  await client.connect(new StdioClientTransport({ command, args, stderr: "ignore" }));
  return {
    capabilities: client.getServerCapabilities(),
    instructions: client.getInstructions(),
    protocol: client.getNegotiatedProtocolVersion(),
    request: (method, params, { signal, onProgress } = {}) =>
      client.request({ method, params }, { signal, onprogress: onProgress, timeout: host.callMs() }),
    rootsChanged: () => {},
  };
}
