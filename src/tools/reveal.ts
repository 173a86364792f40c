import { lacksModel } from "../policy/saved-model.ts";
import { words } from "../core/for-planner.ts";
import { isList, type JsonObject } from "../core/json/json.ts";
import { Refusal } from "../core/refusal.ts";
import { reveal } from "../monitor/reveal.ts";
import type { Monitor, OwnTool } from "../monitor/types.ts";
import { stringArgument } from "./arguments.ts";

const MAX_HANDLES = 100;

function handlesOf(args: JsonObject): string[] {
  const { handles = null, handle = null } = args;
  if (handles === null) return [stringArgument(args, "handle")];
  const all = isList(handles) ? [...(handle ? [handle] : []), ...handles] : [];
  if (all.length > 0 && all.length <= MAX_HANDLES && all.every((it) => typeof it === "string")) return all;
  const message = words`handles must be a list of 1 to ${MAX_HANDLES} handles.`;
  throw new Refusal("BAD_ARGUMENTS", message, "Call it again with one.", { argument: "handles" });
}

export function makeReveal(monitor: Monitor): OwnTool {
  function switchedOff(): Refusal {
    const { config } = monitor;
    const message = config.reveal === "never" ? words`Reveal is switched off.` : words`Private values stay hidden.`;
    const tool = lacksModel(config) ? words`run_plan` : words`query_llm_structured`;
    return new Refusal(
      "REVEAL_OFF",
      message,
      words`Use ${tool} to decide, pass the handle on to act, and ${"`show`"} to answer.`,
    );
  }

  return {
    definition: {
      name: "reveal",
      description:
        "Last resort: gives you a handle's hidden value. The person is asked, and afterwards must approve every action. " +
        "Use it only to follow a document as they ask, or to code from it. To read, decide, copy or answer, use " +
        "query_llm_structured, the handle itself, or show. Pass `handle`, or `handles` for many values in one question.",
      inputSchema: {
        type: "object",
        properties: { handle: { type: "string" }, handles: { type: "array", items: { type: "string" } } },
      },
    },
    async run(turn, args) {
      const outcome = await reveal(monitor, turn, handlesOf(args));
      if (outcome.status === "refused" && outcome.refusal.rule === "REVEAL_OFF") throw switchedOff();
      return outcome;
    },
  };
}
