import { checkModel } from "../../agent/standalone.ts";
import { isVoid } from "../../policy/labels.ts";
import type { Config } from "../../policy/schema.ts";
import { own } from "../../core/json/json.ts";
import { visible } from "../../core/text/visible.ts";
import type { ServedTool } from "../../monitor/types.ts";
import type { UpstreamState } from "../../monitor/upstream-types.ts";
import { valueAt } from "../formats/format.ts";
import { checkVersion } from "../packs/version.ts";
import { counted, fail, listed, note, ok, suggestCommand, warn, type Check } from "./report.ts";

/** Where a tool's `_meta` names the page that draws its result: in MCP Apps, its first draft, and OpenAI's Apps SDK. */
const APP_KEYS = [["ui", "resourceUri"], ["ui/resourceUri"], ["openai/outputTemplate"]];

/** A variable that the client's entry supplies is missing only from this shell. */
function checkUnset(subject: string, names: readonly string[], fromClient: readonly string[]): Check {
  const missing = names.filter((name) => !fromClient.includes(name));
  return missing.length > 0
    ? fail(`${subject} needs the variable ${listed(missing)}, which is not set`)
    : warn(`${subject} was not tried: it gets ${listed(names)} from the client, and this shell does not have it`);
}

function checkLabels(server: string, tools: readonly ServedTool[], config: Config): Check[] {
  const changed = tools.filter(({ gained }) => gained.length > 0);
  const strict = tools.filter(({ labelSource }) => labelSource === "default").map(({ name }) => name);
  const pack = config.mcpServers[server]?.pack;
  const checks: Check[] = [];
  if (changed.length > 0) {
    const gains = listed(changed.map(({ name, gained }) => `${name} (gained ${gained.join(", ")})`));
    checks.push(
      warn(
        `${server} has changed since pack ${pack} was written, so these tools now count as sending and their results are hidden: ${gains}`,
      ),
    );
  }
  if (strict.length > 0) {
    const lack = pack === undefined ? "no label" : `no label in pack ${pack}`;
    const isRedrafted = tools.some(({ definition }) =>
      isVoid(own(own(config.labels, server), definition.name) ?? {}, definition),
    );
    const why = isRedrafted ? " A tool that changes loses its drafted label." : "";
    const next = `Run ${suggestCommand(server, config)}, and accept its draft.`;
    checks.push(warn(`${server} has ${lack} for ${listed(strict)}, so even reading may ask.${why} ${next}`));
  }
  return checks;
}

function checkApps(server: string, tools: readonly ServedTool[]): Check[] {
  const hasPage = ({ definition }: ServedTool) =>
    APP_KEYS.some((path) => valueAt(definition._meta, path) !== undefined);
  const names = tools.filter(hasPage).map(({ name }) => name);
  if (names.length === 0) return [];
  const why = "Such a page could hand hidden text to the model. The tools work without it.";
  return [note(`${server} has its own MCP App, for ${listed(names)}, which is not shown. ${why}`)];
}

export function checkServers(
  config: Config,
  states: readonly UpstreamState[],
  allTools: readonly ServedTool[],
  fromClient: readonly string[],
): Check[] {
  const entries = Object.entries(config.mcpServers);
  if (entries.length === 0) return [note("there are no servers")];
  return entries.flatMap(([name, { disabled, pack }]) => {
    const state = states.find((it) => it.name === name);
    const unset = own(config.unset, name);
    if (disabled || !state) return [note(`${name} is switched off`)];
    if (unset) return [checkUnset(name, unset, fromClient)];
    if (state.status !== "up") return [fail(`${name} does not answer: ${state.problem ?? "it is still starting"}`)];
    const tools = allTools.filter(({ server }) => server === name);
    const next = "Review with `sheepfold pins`.";
    return [
      ok(`${name} answers: ${counted(tools.length, "tool")}${pack === undefined ? "" : `, pack ${pack}`}`),
      ...(state.withheld
        ? [warn(`${name} has ${counted(state.withheld, "new or changed tool")} withheld. ${next}`)]
        : []),
      ...(state.leftOut ?? []).map((it) =>
        warn(`${name}'s tool ${visible(JSON.stringify(it.name.slice(0, 80)))} is left out: ${it.why}`),
      ),
      ...checkApps(name, tools),
      ...checkVersion(config, state),
      ...checkLabels(name, tools, config),
    ];
  });
}

export async function checkModels(config: Config, fromClient: readonly string[]): Promise<Check> {
  if (config.modelUnset.length > 0) return checkUnset("the model", config.modelUnset, fromClient);
  if (!config.model) {
    return warn(
      'no "model" is set, so hidden text can be summarised only in a client that offers sampling. Run `sheepfold model`.',
    );
  }
  const { ok: answers, problem } = await checkModel(config);
  return answers ? ok(`the model ${config.model.name} answers`) : fail(`the model does not answer: ${problem}`);
}
