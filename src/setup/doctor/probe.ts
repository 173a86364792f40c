import { pino } from "pino";
import { loadConfig } from "../../policy/load.ts";
import { withSavedModel } from "../../policy/saved-model.ts";
import { openHome } from "../../home.ts";
import { servedTools } from "../../monitor/served-tools.ts";
import { startServers } from "../../monitor/servers.ts";
import type { Records } from "../../store/backend.ts";
import { environmentOf } from "../entry.ts";
import type { Use } from "./bypasses.ts";
import { checkExposure } from "./exposure.ts";
import { lastWords } from "./last-words.ts";
import { note, type Check } from "./report.ts";
import { checkModels, checkServers } from "./servers.ts";

/** Keeps writes in memory, so that a check neither pins a server nor overwrites what a running proxy has reported. */
export function unsaved(records: Records): Records {
  const changed = new Map<string, unknown>();
  const get = async <T>(key: string) => (changed.has(key) ? (changed.get(key) as T) : records.get<T>(key));
  return {
    get,
    list: (prefix) => records.list(prefix),
    update: async <T>(key: string, change: (old: T | undefined) => T | undefined) =>
      changed.set(key, change(await get<T>(key))).get(key) as T | undefined,
  };
}

/** Starts a config's servers as its client would, and asks them and the model whether they answer. It calls no tool. */
export async function probe(use: Use, isForPerson: boolean): Promise<Check[]> {
  const env = environmentOf(use.env, use.folder);
  const config = withSavedModel(loadConfig(use.config, env), env);
  const fromClient = Object.keys(use.env).filter((name) => name.startsWith("SHEEPFOLD_"));
  const opened = await openHome(config);
  const { home, person } = opened;
  const [records, log] = [unsaved(person.records), pino({ enabled: false })];
  const servers = startServers({ config, records, log, home, relay: async () => ({ roots: [] }) });
  try {
    const [model] = await Promise.all([checkModels(config, fromClient), servers.ready]);
    const tools = [...servedTools(config, servers.states()).values()];
    const tainted = (await person.contexts.list()).filter(
      (it) => it.config === config.path && !it.chat && it.label.integrity === "untrusted",
    );
    const states = servers.states();
    // A server's last words are recorded when it is closed.
    await servers.close();
    return [
      ...checkServers(config, states, tools, fromClient),
      ...(await lastWords(records, config.path, states, isForPerson)),
      model,
      ...checkExposure(tools, config),
      ...[...new Set(tainted.map(({ client }) => client))].map((client) =>
        note(`${client} has read untrusted text, so its actions ask. For a new chat, run \`sheepfold reset\`.`),
      ),
    ];
  } finally {
    await servers.close();
    await opened.close();
  }
}
