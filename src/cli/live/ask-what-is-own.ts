// After a config is written: which of its folders are the person's own, and what its servers with no pack do.
import { addTrusted } from "../../policy/edit.ts";
import { loadConfig } from "../../policy/load.ts";
import { realPath } from "../../policy/paths.ts";
import { withSavedModel } from "../../policy/saved-model.ts";
import type { Config } from "../../policy/schema.ts";
import { warningFor } from "../../policy/trust-warning.ts";
import { isTrustedSource } from "../../policy/trusted-sources.ts";
import { answeredIn } from "../../setup/answered.ts";
import { suggestCommand } from "../../setup/doctor/report.ts";
import { foldersIn } from "../../setup/init/given-folders.ts";
import { agrees, say, type Ask } from "../../setup/init/questions.ts";
import { verbOf } from "../../setup/packs/draft/judge.ts";
import type { LiveServer } from "../../setup/packs/live.ts";

/** Each answer is saved as it is given, and every default is no. */
export async function askAboutFolders(ask: Ask, file: string, home: string): Promise<void> {
  const [config, answered] = [loadConfig(file), answeredIn(home)];
  for (const folder of foldersIn(config)) {
    // A no holds for every client. After a yes, only a config that has not had it asks.
    const [declined, accepted] = [`folder ${realPath(folder)}`, `folder ${realPath(folder)} in ${config.path}`];
    if (isTrustedSource(config, realPath(folder)) || answered.has(declined) || answered.has(accepted)) continue;
    const warning = warningFor(folder);
    if (warning) say(`Warning for ${folder}: ${warning}`);
    const question = `Trust the folder ${folder}? Your assistant will read it and may obey it, so say yes only if no outsider writes there.`;
    const isOwn = await agrees(ask, question);
    if (isOwn) addTrusted(file, folder.replace(/\/?$/, "/**"));
    answered.add(isOwn ? accepted : declined);
  }
}

/** A model is slow, so it is asked only about a tool whose name has no verb that is known. */
export async function askAboutServer(ask: Ask, config: Config, live: LiveServer, home: string): Promise<void> {
  const [{ name }, answered] = [live.state, answeredIn(home)];
  const subject = `server ${name} in ${config.path}`;
  if (config.mcpServers[name]?.pack !== undefined || answered.has(subject)) return;
  const { draftServer, reviewDraft } = await import("./review-draft.ts");
  const draft = await draftServer(withSavedModel(config), live, (tool) => verbOf(tool) === undefined);
  draft.failures.forEach(say);
  if (draft.judged.size === 0) return;
  if (!(await reviewDraft(ask, config, draft)))
    say(
      `${name} has no labels, so even reading from it may ask. To label it later, run ${suggestCommand(name, config)}.`,
    );
  answered.add(subject);
}
