import manifest from "../../../package.json" with { type: "json" };
import type { ServerConfig } from "../../policy/server-schema.ts";
import { isObject, type Json, type JsonObject } from "../../core/json/json.ts";
import { Fault, type Connection, type Host } from "./connection.ts";
import type { Peer } from "./peer.ts";
import { UpstreamError } from "../../monitor/upstream-types.ts";

const LEGACY = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05", "2024-10-07"];

export const CLIENT_INFO = { name: "sheepfold", version: manifest.version };

/** The same whichever client is attached: some servers choose their tools by these, and pins hold across clients. */
export const CAPABILITIES = { roots: { listChanged: true }, sampling: {}, elicitation: { form: {}, url: {} } };

/** Only numbers and dots are kept, since the rest is a server's own text. */
function versionIn(info: Json | undefined): string | undefined {
  const version = isObject(info) ? info["version"] : undefined;
  return typeof version === "string" ? /^v?(\d{1,9}(?:\.\d{1,9}){0,3})$/.exec(version)?.[1] : undefined;
}

export const introduction = (hello: JsonObject, info = hello["serverInfo"]) => ({
  version: versionIn(info),
  capabilities: Object.fromEntries(
    Object.entries(isObject(hello["capabilities"]) ? hello["capabilities"] : {}).filter(([, it]) => it),
  ),
  instructions: typeof hello["instructions"] === "string" ? hello["instructions"] : undefined,
});

export async function connectLegacy(peer: Peer, agreed?: (protocol: string) => void): Promise<Connection> {
  const offer = { protocolVersion: LEGACY[0]!, capabilities: CAPABILITIES, clientInfo: CLIENT_INFO };
  const hello = await peer.request("initialize", offer);
  const protocol = LEGACY.find((it) => it === hello["protocolVersion"]);
  if (!protocol) throw new Fault("UPSTREAM_FAILED", "speaks no protocol revision that the proxy knows");
  agreed?.(protocol);
  await peer.notify("notifications/initialized");
  return {
    ...introduction(hello),
    protocol,
    request: peer.request,
    rootsChanged: () => void peer.notify("notifications/roots/list_changed"),
  };
}

/**
 * `initialize` goes first. Old servers may exit or fall silent on any other opening, while a server that speaks only
 * the modern revision must refuse it with an error, after which the same process is asked `server/discover`.
 */
export async function handshake(host: Host, peer: Peer, era: ServerConfig["protocol"]): Promise<Connection> {
  const modern = async () => (await import("./modern.ts")).connectModern(host, peer);
  if (era === "modern") return modern();
  try {
    return await connectLegacy(peer);
  } catch (error) {
    if (era === "legacy" || !(error instanceof UpstreamError)) throw error;
    host.onOutput("stderr", `initialize: ${error.unsafeBody.message}\n`);
    return modern();
  }
}
