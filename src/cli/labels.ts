import { counted, sectionText } from "../setup/doctor/report.ts";
import { didYouMean } from "../policy/jsonc.ts";
import { loadConfig } from "../policy/load.ts";
import { withSavedModel } from "../policy/saved-model.ts";
import type { Config } from "../policy/schema.ts";
import { own } from "../core/json/json.ts";
import { Problem } from "../core/problem.ts";
import { visible } from "../core/text/visible.ts";
import { checkServer } from "../setup/packs/check.ts";
import { effectiveLabel, labelTable } from "../setup/packs/describe.ts";
import { liveServers } from "./live/servers.ts";
import { whyDown, type LiveServer } from "../setup/packs/live.ts";
import { openDialogue, type Ask } from "../setup/init/questions.ts";
import { draftServer, labelsOf, reviewDraft } from "./live/review-draft.ts";
import { isTerminal, print, readFlags, usageError, type Command } from "./command.ts";

type Action = (config: Config, servers: readonly LiveServer[], asJson: boolean) => number | Promise<number>;

const remark = (text: string): void => void process.stderr.write(`${visible(text)}\n`);

const list: Action = (_config, servers, asJson) => {
  const tools = servers.flatMap((it) => it.tools);
  const entries = tools.map((it) => ({
    name: it.name,
    server: it.server,
    tool: it.definition.name,
    source: it.labelSource,
    label: effectiveLabel(it),
  }));
  print(asJson ? JSON.stringify(entries, null, 2) : visible(labelTable(tools)));
  for (const { name, withheld } of servers.map(({ state }) => state)) {
    if (withheld) remark(`${name} has ${counted(withheld, "new or changed tool")} withheld: see \`sheepfold pins\`.`);
  }
  const down = servers.flatMap(({ state }) => whyDown(state) ?? []);
  down.forEach(remark);
  return down.length > 0 ? 1 : 0;
};

const check: Action = (config, servers, asJson) => {
  const sections = servers.map((it) => ({ title: it.state.name, checks: checkServer(config, it) }));
  const failures = sections.flatMap(({ checks }) => checks).filter(({ status }) => status === "fail").length;
  const text = [...sections.map(sectionText), `${counted(failures, "failure")}.`].join("\n");
  print(asJson ? JSON.stringify({ sections }, null, 2) : text);
  return failures > 0 ? 1 : 0;
};

const suggest: Action = async (config, servers, asJson) => {
  const [live] = servers as [LiveServer];
  const { state } = live;
  const down = whyDown(state);
  if (down) throw new Problem("UPSTREAM_DOWN", `${down}.`, "`sheepfold doctor` says more.");
  const author = config.model ? `with the model ${config.model.name}` : "from their names, schemas and hints";
  remark(`Drafting labels for the tools of ${state.name} that have none, ${author}.`);
  const draft = await draftServer(config, live, () => true);
  draft.failures.forEach(remark);
  const status = draft.failures.length > 0 ? 1 : 0;
  if (draft.judged.size === 0) {
    if (status === 0) remark(`Every tool that ${state.name} serves has a label. The console can correct them.`);
    return status;
  }
  if (!draft.server.isLocal && draft.entry.pack === undefined && draft.entry.command !== undefined) {
    remark("If all that is passed to it stays with you, as with a database on this machine, use --local instead.");
  }
  if (asJson || !isTerminal()) {
    print(visible(JSON.stringify({ labels: { [state.name]: Object.fromEntries(labelsOf(draft)) } }, null, 2)));
    remark("Nothing was changed. Run this in a terminal to accept the draft.");
    return status;
  }
  const { ask, close } = openDialogue();
  // Input that has ended is a no.
  const orNo: Ask = (question) => ask(question).catch(() => "n");
  if (!(await reviewDraft(orNo, config, draft).finally(close))) print("Nothing was changed.");
  return status;
};

function asLocal(config: Config, server: string): Config {
  const entry = own(config.mcpServers, server);
  if (!entry || entry.pack !== undefined) throw usageError(`${server} has a pack, which says where its arguments go.`);
  return { ...config, mcpServers: { ...config.mcpServers, [server]: { ...entry, local: true } } };
}

export const run: Command = async (argv) => {
  const { values, positionals } = readFlags(argv, { json: { type: "boolean" }, local: { type: "boolean" } });
  const [verb = "list", server, ...more] = positionals;
  const action = own({ list, check, suggest }, verb);
  if (!action || more.length > 0)
    throw usageError("Use `labels list`, `labels check` or `labels suggest`, with at most one server.");
  if (action === suggest && server === undefined) throw usageError("Name the server to draft labels for.");
  if (values.local && action !== suggest) throw usageError("--local goes with `labels suggest`.");
  const config = withSavedModel(loadConfig(values.config));
  if (server !== undefined && !own(config.mcpServers, server)) {
    throw usageError(`The config has no server "${server}"${didYouMean(server, Object.keys(config.mcpServers))}`);
  }
  const meant = values.local && server !== undefined ? asLocal(config, server) : config;
  return action(meant, await liveServers(meant, server), values.json === true);
};
