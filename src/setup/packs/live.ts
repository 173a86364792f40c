import { pino } from "pino";
import { startServers } from "../../monitor/servers.ts";
import { unsaved } from "../doctor/probe.ts";
import type { Config } from "../../policy/schema.ts";
import { openHome } from "../../home.ts";
import { isObject, mapValues } from "../../core/json/json.ts";
import { servedTools } from "../../monitor/served-tools.ts";
import type { ServedTool } from "../../monitor/types.ts";
import type { UpstreamState } from "../../monitor/upstream-types.ts";

export interface LiveServer {
  readonly state: UpstreamState;
  readonly tools: readonly ServedTool[];
}

/** Starts the config's servers, or one of them, for as long as it takes to list their tools. It calls and pins nothing. */
export async function liveServers(config: Config, only?: string): Promise<LiveServer[]> {
  const mcpServers = mapValues(config.mcpServers, (server, name) =>
    only === undefined ? server : { ...server, disabled: name !== only },
  );
  const opened = await openHome(config);
  const servers = startServers({
    config: { ...config, mcpServers },
    records: unsaved(opened.person.records),
    log: pino({ enabled: false }),
    home: opened.home,
    relay: () => Promise.resolve({ roots: [] }),
  });
  try {
    await servers.ready;
    const states = servers.states();
    const tools = [...servedTools(config, states).values()];
    return states.map((state) => ({ state, tools: tools.filter(({ server }) => server === state.name) }));
  } finally {
    await servers.close();
    await opened.close();
  }
}

export const whyDown = ({ name, status, problem }: UpstreamState): string | undefined =>
  status === "up" ? undefined : `${name} does not answer: it ${problem ?? "is still starting"}`;

/** The arguments that a tool declares, or undefined where its schema does not list them. */
export function argumentsOf({ definition: { inputSchema } }: ServedTool): string[] | undefined {
  return isObject(inputSchema["properties"]) ? Object.keys(inputSchema["properties"]) : undefined;
}
