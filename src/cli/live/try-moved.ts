// The end of `init`: each server that it has moved is started, and one that fails can go back to its client.
import { existsSync } from "node:fs";
import { loadConfig } from "../../policy/load.ts";
import { mapValues, own } from "../../core/json/json.ts";
import { Problem } from "../../core/problem.ts";
import { counted } from "../../setup/doctor/report.ts";
import { environmentOf, variablesOf } from "../../setup/entry.ts";
import { readDocument } from "../../setup/files.ts";
import { objectAt } from "../../setup/formats/format.ts";
import { ENTRY } from "../../policy/client-files.ts";
import { CLIENTS } from "../../setup/known-clients.ts";
import { askAboutServer } from "./ask-what-is-own.ts";
import { liveServers } from "./servers.ts";
import { whyDown } from "../../setup/packs/live.ts";
import { agrees, say, type Ask } from "../../setup/init/questions.ts";
import { giveBack, type Moved } from "../../setup/init/undo.ts";

/** Starts servers of one list, from its entry as the client would, and says which of them fail. It calls no tool. */
async function tryList(moved: readonly Moved[], { site, config: file }: Moved) {
  const given = variablesOf(objectAt(readDocument(site.file), [...site.path, ENTRY]));
  const config = loadConfig(file, environmentOf(given, site.folder));
  const isTried = (name: string) => moved.some(({ served }) => served === name) && !own(config.unset, name);
  const mcpServers = mapValues(config.mcpServers, (it, name) => ({ ...it, disabled: it.disabled || !isTried(name) }));
  const start = process.cwd();
  // A project's servers may be named by relative paths.
  if (site.folder !== undefined && existsSync(site.folder)) process.chdir(site.folder);
  const live = await liveServers({ ...config, mcpServers }).finally(() => process.chdir(start));
  say(`${CLIENTS[site.client].title}: ${site.file}${site.folder ? ` (for ${site.folder})` : ""}`);
  const failures = moved.filter(({ served }) => {
    const server = live.find(({ state }) => state.name === served);
    const unset = [...new Set(own(config.unset, served))].join(", ");
    const down = server && !unset && whyDown(server.state);
    if (own(config.mcpServers, served)?.disabled) say(`  ${served} is switched off`);
    else if (unset) say(`  ${served} was not tried: it gets ${unset} from the client, and this shell does not have it`);
    else say(`  ${down || `${served} answers: ${counted(server?.tools.length ?? 0, "tool")}`}`);
    return down;
  });
  return { config, failures, running: live.filter(({ state }) => state.status === "up") };
}

/** Without `ask`, every offer is taken. */
export async function tryMoved(moved: readonly Moved[], home: string, how: { ask?: Ask; isAgreed?: boolean }) {
  const isYes = async (question: string) => !how.ask || agrees(how.ask, question, true);
  try {
    if (!how.isAgreed && !(await isYes("Start each server that was moved, to see that it works?"))) {
      return say("Even reading from a server with no pack may ask. `sheepfold doctor` says how to label one.");
    }
    // One list at a time: two may start the same server, which may hold a port or a lock.
    for (const first of moved.filter((it) => it === moved.find(({ site }) => site === it.site))) {
      const list = moved.filter(({ site }) => site === first.site);
      const { config, failures, running } = await tryList(list, first);
      for (const failed of failures) {
        const { title } = CLIENTS[failed.site.client];
        if (!(await isYes(`Put ${failed.name} back in ${title}, where it is not protected?`))) continue;
        giveBack(home, failed);
        say(`  ${failed.name} is back with ${title}, unprotected. \`sheepfold init\` moves it again.`);
      }
      for (const live of running) if (how.ask) await askAboutServer(how.ask, config, live, home);
    }
  } catch (error) {
    // The servers are protected by now, so the check is left for later.
    if (!(error instanceof Problem)) throw error;
    if (error.code !== "CANCELLED") say(error.message);
  }
}
