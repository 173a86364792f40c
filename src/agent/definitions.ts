import type { JsonObject } from "../core/json/json.ts";
import type { ToolDefinition } from "../monitor/upstream-types.ts";

const string = { type: "string" };
const options = { tools: { type: "array", items: string }, each: string, after: string };
const inputOf = (required: JsonObject, more?: JsonObject): JsonObject => ({
  type: "object",
  properties: { ...required, ...options, ...more },
  required: Object.keys(required),
});

// Some clients drop a server's instructions, so these two descriptions are all that a planner is sure to read.
export const QUERY_LLM: ToolDefinition = {
  name: "query_llm",
  description:
    'A sub-agent reads the untrusted text behind {{h_…}} handles for you: "Summarize {{h_x.messages}}". It cannot see ' +
    "this chat or act. The answer is a new handle. `show: true` also shows it to the person. `after`: an earlier " +
    "answer's handle, to ask a follow-up. With no handle or `after` it has the read-only tools (not web), so one call " +
    "can search and answer; otherwise only those in `tools`. `each`: a list's handle; runs the prompt per {{item}}, in " +
    "isolation, and lists the answers (null if failed). To open a link, just pass {{h_x.body.links[0]}} as the URL.",
  inputSchema: inputOf({ prompt: string }, { show: { type: "boolean" } }),
};

export const QUERY_LLM_STRUCTURED: ToolDefinition = {
  name: "query_llm_structured",
  description:
    "Like query_llm, but the answer fits `json_schema`, to decide or extract. Ask for all fields at once; an optional " +
    "one is null if missing. You see up to 64 booleans, enums, numbers (7 digits) and strings with `format` date, time " +
    "or date-time. Other strings are handles. To filter a list, use `each`: answer n is about {{h_x.messages[n]}}.",
  inputSchema: inputOf({ prompt: string, json_schema: { type: "object" } }),
};
