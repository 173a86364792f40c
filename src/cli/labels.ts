import { causeOf } from "../agent/failures.ts";
import { counted, sectionText } from "../setup/doctor/report.ts";
import { didYouMean } from "../policy/jsonc.ts";
import { loadConfig } from "../policy/load.ts";
import { withSavedModel } from "../policy/saved-model.ts";
import type { Config } from "../policy/schema.ts";
import { own, type JsonObject } from "../core/json/json.ts";
import { Problem } from "../core/problem.ts";
import { visible } from "../core/text/visible.ts";
import { checkServer } from "../setup/packs/check.ts";
import { effectiveLabel, labelTable } from "../setup/packs/describe.ts";
import { liveServers } from "./live/servers.ts";
import { whyDown, type LiveServer } from "../setup/packs/live.ts";
import { draftLabel } from "../setup/packs/suggest.ts";
import { confirm, isTerminal, print, readFlags, usageError, type Command } from "./command.ts";
import { setInConfig } from "../policy/edit.ts";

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
  const [{ state, tools }] = servers as [LiveServer];
  const down = whyDown(state);
  if (down) throw new Problem("UPSTREAM_DOWN", `${down}.`, "`sheepfold doctor` says more.");
  // A label for a tool named "*" would cover every tool that is added later.
  const unlabelled = tools.filter((it) => it.labelSource === "default" && it.definition.name !== "*");
  const author = config.model ? `the model ${config.model.name}` : "the server's own hints";
  remark(
    unlabelled.length > 0
      ? `Drafting labels for ${counted(unlabelled.length, "tool")} from ${author}.`
      : `Every tool that ${state.name} serves has a label.`,
  );
  const drafts: [string, JsonObject][] = [];
  for (const tool of unlabelled) {
    try {
      drafts.push([tool.definition.name, (await draftLabel(config, tool)) as JsonObject]);
    } catch (error) {
      remark(`${tool.name} keeps the strict label: ${causeOf(error)}`);
    }
  }
  if (drafts.length === 0) return unlabelled.length > 0 ? 1 : 0;

  print(visible(JSON.stringify({ labels: { [state.name]: Object.fromEntries(drafts) } }, null, 2)));
  remark('Check each "bounded" (sub-agents may call it) and each "private" (it may be given private data).');
  const { local, pack, command } = own(config.mcpServers, state.name) ?? {};
  if (local === undefined && pack === undefined && command !== undefined) {
    remark("If all that is passed to it stays with you, as with a database on this machine, use --local instead.");
  }
  if (asJson || !isTerminal()) remark("Nothing was changed. Run this in a terminal to accept the draft.");
  else if (await confirm(`Add these labels to ${visible(config.path)}?`)) {
    const settings = drafts.map(([tool, label]) => [["labels", state.name, tool], label] as const);
    setInConfig(config.path, local ? [[["mcpServers", state.name, "local"], true], ...settings] : settings);
    print("Added. They take effect when the client next starts the proxy.");
  } else print("Nothing was changed.");
  return drafts.length < unlabelled.length ? 1 : 0;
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
