import { loadConfig } from "../../policy/load.ts";
import { withSavedModel } from "../../policy/saved-model.ts";
import { servedTools } from "../../monitor/served-tools.ts";
import { environmentOf } from "../../setup/entry.ts";
import type { Use } from "../../setup/doctor/bypasses.ts";
import { checkExposure } from "../../setup/doctor/exposure.ts";
import { lastWords } from "../../setup/doctor/last-words.ts";
import { note, type Check } from "../../setup/doctor/report.ts";
import { checkModels, checkServers } from "../../setup/doctor/servers.ts";
import { withServers } from "./servers.ts";

/** Starts a config's servers as its client would, and asks them and the model whether they answer. It calls no tool. */
export async function probe(use: Use, isForPerson: boolean): Promise<Check[]> {
  const env = environmentOf(use.env, use.folder);
  const config = withSavedModel(loadConfig(use.config, env), env);
  const fromClient = Object.keys(use.env).filter((name) => name.startsWith("SHEEPFOLD_"));
  return withServers(config, async (servers, person, records) => {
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
  });
}
