// After a config is written: which of its folders and servers are the person's own.
import { localLabel, seemsToRead, summaryOf } from "../../policy/drafts.ts";
import { addTrusted, setInConfig } from "../../policy/edit.ts";
import { loadConfig } from "../../policy/load.ts";
import type { Config } from "../../policy/schema.ts";
import { own } from "../../core/json/json.ts";
import { realPath } from "../../policy/paths.ts";
import { warningFor } from "../../policy/trust-warning.ts";
import { isTrustedSource } from "../../policy/trusted-sources.ts";
import { foldersIn } from "../../setup/init/given-folders.ts";
import { whyDown } from "../../setup/packs/live.ts";
import { agrees, say, type Ask } from "../../setup/init/questions.ts";

async function walkThrough(ask: Ask, config: Config, file: string, server: string): Promise<void> {
  const question = `Does all that is passed to ${server} stay with you, as with a database on this machine?`;
  if (!(await agrees(ask, question))) return;
  setInConfig(file, [[["mcpServers", server, "local"], true]]);
  const { liveServers } = await import("./servers.ts");
  const live = (await liveServers(config, server)).find(({ state }) => state.name === server);
  const down = live && whyDown(live.state);
  if (!live || down) return say(`${down ?? server}. Later, run \`sheepfold labels suggest ${server}\`.`);
  say("A sub-agent may call a tool that only reads. Results stay hidden either way.");
  for (const { definition, labelSource } of live.tools) {
    // A label for a tool named "*" would cover every tool that is added later.
    if (labelSource !== "default" || definition.name === "*") continue;
    const about = `${definition.name} (${summaryOf(definition)}): does it only read?`;
    const label = localLabel(definition, await agrees(ask, about, seemsToRead(definition)));
    setInConfig(file, [[["labels", server, definition.name], label]]);
  }
}

/** Each answer is saved as it is given, and every default but a draft's is no. */
export async function askWhatIsOwn(ask: Ask, file: string): Promise<void> {
  const config = loadConfig(file);
  for (const folder of foldersIn(config)) {
    if (isTrustedSource(config, realPath(folder))) continue;
    const warning = warningFor(folder);
    if (warning) say(`Warning for ${folder}: ${warning}`);
    const question = `Trust the folder ${folder}? Your assistant then reads it in clear, so no outsider may write there.`;
    if (await agrees(ask, question)) addTrusted(file, folder.replace(/\/?$/, "/**"));
  }
  for (const [name, { pack, local, disabled, command }] of Object.entries(config.mcpServers)) {
    const isUnknown = pack === undefined && local === undefined && !own(config.labels, name);
    if (isUnknown && !disabled && command !== undefined) await walkThrough(ask, config, file, name);
  }
}
