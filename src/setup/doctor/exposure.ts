import { isVoidInsider } from "../../core/text/party.ts";
import { voidInsiderWarning } from "../../policy/trust-warning.ts";
import type { Config } from "../../policy/schema.ts";
import { isOutward } from "../../core/tool-label.ts";
import type { ServedTool } from "../../monitor/types.ts";
import { listed, note, ok, type Check } from "./report.ts";

/** Every label that a part of a tool's result may have. */
const outputsOf = ({ label, written }: ServedTool) => [
  label.output,
  ...Object.values(label.output.fields),
  ...(written.cases ?? []).map((it) => it.output),
];

const isSource = (tool: ServedTool) => outputsOf(tool).some((it) => it?.integrity === "untrusted");
const isSecret = (tool: ServedTool) => outputsOf(tool).some((it) => it?.confidentiality === "private");
const isExit = ({ label, written }: ServedTool) =>
  isOutward(label) || (written.cases ?? []).some((it) => it.input?.confidentiality === "public");
const isAction = ({ label }: ServedTool) => label.access === "privileged";
const takesHiddenText = ({ label: { input } }: ServedTool) =>
  [input.integrity, ...Object.values(input.args)].includes("untrusted") || Object.keys(input.picks).length > 0;

/** The patterns are tried from the one that lets results do least. */
function patternFor(tools: readonly ServedTool[], config: Config): string {
  const never = config.reveal === "never" ? "" : ' You can set "reveal": "never".';
  const actions = tools.filter(isAction);
  if (config.mode === "actions") return "action-selector, which is in force.";
  if (actions.length === tools.length && tools.every((it) => it.labelSource !== "default")) {
    return 'action-selector, since no tool is there to be read. Define "actions" and set "mode": "actions".';
  }
  if (!tools.some(isSource)) return "none is needed, since no tool returns untrusted text.";
  if (actions.length === 0) return `dual LLM (query_llm, show), since no tool has effects.${never}`;
  if (!actions.some(takesHiddenText)) {
    return "plan-then-execute (commit_plan), since no tool with effects accepts untrusted text.";
  }
  return `code-then-execute (run_plan), since untrusted text must reach tools with effects.${never}`;
}

/** Where untrusted text, private data and a way out meet, going by the labels. */
export function checkExposure(tools: readonly ServedTool[], config: Config): Check[] {
  if (tools.length === 0) return [];
  const legs = Object.entries({ "untrusted sources": isSource, "private data": isSecret, "outward tools": isExit }).map(
    ([leg, has]) => ({ leg, names: tools.filter(has).map(({ name }) => name) }),
  );
  const missing = legs.find(({ names }) => names.length === 0);
  const insiders = config.insiders.length > 0 ? "an insider or a reader of it" : 'a reader of it ("insiders" is empty)';
  return [
    ...config.insiders.filter(isVoidInsider).map((entry) => note(voidInsiderWarning(entry))),
    ...legs.map(({ leg, names }) => note(`${leg}: ${listed(names)}`)),
    missing
      ? ok(`no lethal trifecta: these servers have no ${missing.leg}`)
      : note(`all three meet: the lethal trifecta. The gate asks before private data goes to anyone but ${insiders}.`),
    note(`most restrictive pattern that would serve: ${patternFor(tools, config)}`),
  ];
}
