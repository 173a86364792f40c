import { pino } from "pino";
import type { SdkModel } from "./agent/agent.ts";
import { assembleProxy } from "./tools/assemble.ts";
import { loadConfig, parseConfig } from "./policy/load.ts";
import { keepName } from "./policy/config-names.ts";
import { homeFolder } from "./policy/places.ts";
import type { Config } from "./policy/schema.ts";
import { isObject, mapValues, own } from "./core/json/json.ts";
import { Refusal } from "./core/refusal.ts";
import { Problem } from "./core/problem.ts";
import type * as Api from "./library/api.ts";
import { libraryBackend } from "./library/backend.ts";
import { callTool } from "./library/calls.ts";
import { startServers } from "./mcp/start-servers.ts";
import type { Audit } from "./monitor/types.ts";
import { instructionsFor } from "./monitor/release/instructions.ts";
import { keepTidy } from "./store/tidy.ts";
import { newId } from "./store/ids.ts";
import { makeOwner } from "./store/person.ts";
import { listPinChanges } from "./store/servers/pin-changes.ts";

/** Names the state of a config that has no file. A path from the working folder would lose a context on a move. */
const NO_FILE = "(library)";

function configFrom({ config = {}, clients = {} }: Api.Options): Config {
  if (typeof config !== "string") {
    const listed = isObject(config["mcpServers"]) ? config["mcpServers"] : {};
    const supplied = mapValues(clients, (_, name) => ({ type: "supplied", ...(own(listed, name) as object) }));
    const isWanted = Object.keys(supplied).length > 0;
    return parseConfig({ ...config, ...(isWanted && { mcpServers: { ...listed, ...supplied } }) }, NO_FILE);
  }
  return loadConfig(config);
}

function checkClients({ mcpServers }: Config, clients: Api.Options["clients"] = {}): void {
  for (const name of new Set([...Object.keys(mcpServers), ...Object.keys(clients)])) {
    const server = own(mcpServers, name);
    const isSupplied = server?.type === "supplied" && server.command === undefined && server.url === undefined;
    if (isSupplied === Object.hasOwn(clients, name)) continue;
    const problem = isSupplied ? "has no client" : 'needs an entry with "type": "supplied", and no command or URL';
    throw new Problem("BAD_CONFIG", `The server "${name}" ${problem}.`, "Make `clients` and `mcpServers` agree.");
  }
}

export const createSheepfold: typeof Api.createSheepfold = async (options = {}) => {
  const config = configFrom(options);
  checkClients(config, options.clients);
  if (options.store) keepName(config);
  const backend = await libraryBackend(options.store, config.limits.vaultBytes, config.storeKey);
  const { person, powers } = makeOwner(backend, "local", config.limits.handleDays);
  const [home, log] = [homeFolder(), pino({ enabled: false })];
  // An entry is made after its call, which a listener's failure cannot take back.
  const audit: Audit = (entry) => void (async () => options.audit?.(entry))().catch(() => {});
  const servers = startServers({
    config,
    records: person.records,
    log,
    home,
    clients: options.clients,
    relay: async (_server, method) => {
      if (method === "roots/list") return { roots: [] };
      throw new Refusal("NOT_RELAYED", "The library answers no server's questions.", "Supply a client that does.");
    },
  });
  const proxy = assembleProxy({ config, home, person, servers, log, audit, model: options.model as SdkModel });
  const contextOf = (conversation?: string) => ({ config: config.path, client: "library", conversation });
  const { first, stop: stopTidying } = keepTidy(backend, person, config.limits.handleDays);
  await Promise.all([servers.ready, first]);

  return {
    listTools: async () => ({ tools: structuredClone([...(await proxy.listTools())]) }),
    async callTool(call, { conversation, signal } = {}) {
      const turn = { id: newId("c"), person, context: contextOf(conversation), signal };
      return (await callTool(
        proxy,
        { approve: options.approve, show: options.show, powers },
        turn,
        call,
      )) as Api.ToolResult;
    },
    reset: (conversation) => powers.resetContext(contextOf(conversation)),
    instructions: async () => (await instructionsFor(proxy)).instructions ?? "",
    servers: () => servers.states().map(({ name, status, problem }) => ({ name, status, problem })),
    changes: async () =>
      (await listPinChanges(person.records, config.path)).map((change) => ({
        server: change.server,
        tool: change.tool,
        diff: change.lines.map(({ mark, text }) => mark + text).join("\n"),
        accept: () => powers.acceptPin(change),
      })),
    close: () => (stopTidying(), proxy.close()),
  };
};
