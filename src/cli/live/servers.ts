// Servers that a command starts only to look at them.
import { pino } from "pino";
import { mapValues } from "../../core/json/json.ts";
import { startServers } from "../../mcp/start-servers.ts";
import { openHome } from "../../monitor/home.ts";
import { servedTools } from "../../monitor/served-tools.ts";
import type { Config } from "../../policy/schema.ts";
import type { LiveServer } from "../../setup/packs/live.ts";
import type { Records } from "../../store/backend.ts";
import type { Person } from "../../store/types.ts";

/** Keeps writes in memory, so that a check neither pins a server nor overwrites what a running proxy has reported. */
function unsaved(records: Records): Records {
  const changed = new Map<string, unknown>();
  const get = async <T>(key: string) => (changed.has(key) ? (changed.get(key) as T) : records.get<T>(key));
  return {
    get,
    list: (prefix) => records.list(prefix),
    update: async <T>(key: string, change: (old: T | undefined) => T | undefined) =>
      changed.set(key, change(await get<T>(key))).get(key) as T | undefined,
  };
}

/** Starts the config's servers for as long as `use` runs. It calls and pins nothing. */
export async function withServers<T>(
  config: Config,
  use: (servers: ReturnType<typeof startServers>, person: Person, records: Records) => Promise<T>,
): Promise<T> {
  const opened = await openHome(config);
  const { home, person } = opened;
  const [records, log] = [unsaved(person.records), pino({ enabled: false })];
  const servers = startServers({ config, records, log, home, relay: async () => ({ roots: [] }) });
  try {
    return await use(servers, person, records);
  } finally {
    await servers.close();
    await opened.close();
  }
}

/** The tools of the config's servers, or of one of them. */
export function liveServers(config: Config, only?: string): Promise<LiveServer[]> {
  const mcpServers = mapValues(config.mcpServers, (server, name) =>
    only === undefined ? server : { ...server, disabled: name !== only },
  );
  return withServers({ ...config, mcpServers }, async (servers) => {
    await servers.ready;
    const states = servers.states();
    const tools = [...servedTools(config, states).values()];
    return states.map((state) => ({ state, tools: tools.filter(({ server }) => server === state.name) }));
  });
}
