import { isObject, isTooDeep, parseJson } from "../core/json/json.ts";
import { asRefusal, Refusal } from "../core/refusal.ts";
import { words } from "../core/for-planner.ts";
import { fromRequest, fromSetup } from "../core/known-words.ts";
import { mayBeOutward, type SubAgent } from "../monitor/queries.ts";
import type { Monitor, ServedTool } from "../monitor/types.ts";
import type { Account } from "./account.ts";
import type { Toolbox } from "./loop.ts";
import type { FilePart, ToolCall } from "./model.ts";
import type { Reader } from "./reader.ts";
import type { Report } from "./report.ts";
import { descriptionOf } from "../monitor/served-tools.ts";

const isBounded = (tool: ServedTool): boolean => tool.label.access === "bounded";

export const defaultTools = (monitor: Monitor): ServedTool[] =>
  [...monitor.tools().values()].filter((tool) => isBounded(tool) && !mayBeOutward(tool));

/** The tools that a caller named. The proxy's own are not among the monitor's. */
export function namedTools(monitor: Monitor, names: readonly string[]): ServedTool[] {
  const served = monitor.tools();
  return [...new Set(names)].map((name) => {
    const tool = served.get(name);
    if (tool && isBounded(tool)) return tool;
    const allowed = [...served.values()].filter(isBounded).map((it) => it.name);
    throw new Refusal(
      tool ? "AGENT_PRIVILEGED" : "UNKNOWN_TOOL",
      words`tools[${fromRequest(names.indexOf(name))}] is not a tool that a sub-agent may use: it only reads.`,
      words`Make other calls yourself, passing the answer's handle. It may use: ${fromSetup(allowed.join(", ") || "none")}.`,
      { argument: "tools" },
    );
  });
}

interface Parts {
  readonly monitor: Monitor;
  readonly subAgent: SubAgent;
  readonly reader: Reader;
  readonly report: Report;
  readonly account: Account;
  /** Given where the tools are the default ones. Those that bear least on it are left out if the model cannot take them all. */
  readonly task?: string;
}

/** OpenAI, and most servers that imitate it, refuse more. */
const MAX_TOOLS = 128;

/** The first letters of each word, so that "mails" matches `mail_list`. */
const stemsOf = (text = "") => new Set(text.toLowerCase().match(/(?<!\p{L})\p{L}{3,4}/gu));

/** The tools, starting with those whose names and descriptions share most with the task. A word that few of them have counts more. */
function byRelevance(tools: readonly ServedTool[], task: string): ServedTool[] {
  const scored = tools.map((tool) => ({
    tool,
    name: stemsOf(tool.name),
    text: stemsOf(descriptionOf(tool)),
    score: 0,
  }));
  for (const stem of stemsOf(task)) {
    const matches = scored.filter(({ name, text }) => name.has(stem) || text.has(stem));
    for (const it of matches) it.score += (it.name.has(stem) ? 2 : 1) / matches.length;
  }
  for (const it of scored) if (task.includes(it.tool.name)) it.score += MAX_TOOLS;
  return scored.sort((a, b) => b.score - a.score).map(({ tool }) => tool);
}

export function makeToolbox(all: readonly ServedTool[], parts: Parts): Toolbox {
  const { monitor, subAgent, reader, report, account, task } = parts;
  let tools = all;
  const used = new Set<ServedTool>();

  /** Keeps that many of the tools that it has not used. False if nothing was left out. */
  function keep(count: number): boolean {
    if (task === undefined || tools.length - used.size <= count) return false;
    const dropped = byRelevance(
      tools.filter((tool) => !used.has(tool)),
      task,
    ).slice(count);
    account.leftOut(dropped.map(({ name }) => name));
    tools = tools.filter((tool) => !dropped.includes(tool));
    return true;
  }
  keep(MAX_TOOLS);

  function refuseUnoffered(name: string): never {
    const known = monitor.tools().get(name);
    const code = known && !isBounded(known) ? "AGENT_PRIVILEGED" : "UNKNOWN_TOOL";
    // Any other name is the model's own text, and stays out of the log.
    report.refusedCall(known?.name ?? "(unknown)", code, subAgent.context());
    throw new Refusal(code, "That tool is not one of yours.", "Go on without it.");
  }

  async function call({ toolName, input }: ToolCall, files: FilePart[], signal: AbortSignal): Promise<string> {
    const tool = tools.find(({ name }) => name === toolName) ?? refuseUnoffered(toolName);
    used.add(tool);
    const written = parseJson(input || "{}");
    if (!isObject(written) || isTooDeep(written)) {
      throw new Refusal("BAD_ARGUMENTS", "The arguments are not a JSON object.", "Call it again.");
    }
    const outcome = await subAgent.call(tool.name, written, signal);
    if (outcome.status !== "done") throw outcome.status === "refused" ? outcome.refusal : new Error("pending");
    const { data, attachments, error } = outcome.result;
    const texts = (attachments ? [data, attachments] : [data]).map((item) =>
      reader.read(item, files, { toolName, input }),
    );
    account.called(tool.name, !error);
    return (error ? [`The tool failed (${error}):`, ...texts] : texts).join("\n");
  }

  return {
    leaveOut: (how) => keep(how === "all" ? 0 : Math.floor((tools.length - used.size) / 2)),
    offered: () =>
      tools.map((tool) => ({
        type: "function",
        name: tool.name,
        description: descriptionOf(tool),
        inputSchema: tool.definition.inputSchema,
        // OpenAI's default would make every optional argument required.
        strict: false,
      })),
    call: (...request) =>
      call(...request).catch((error: unknown) => {
        account.called(request[0].toolName, false);
        const { code, message } = asRefusal(error);
        return `Refused (${code}): ${message}`;
      }),
  };
}
