import type { JsonObject } from "../core/json/json.ts";
import type { ToolDefinition } from "../monitor/upstream-types.ts";

const string = { type: "string" };
const options = { tools: { type: "array", items: string }, each: string };
const inputOf = (required: JsonObject): JsonObject => ({
  type: "object",
  properties: { ...required, ...options },
  required: Object.keys(required),
});

// Some clients drop a server's instructions, so these two descriptions are all that a planner is sure to read.
export const QUERY_LLM: ToolDefinition = {
  name: "query_llm",
  description:
    "Results hide untrusted text behind {{h_…}} handles. Here a sub-agent reads it for you: put handles in `prompt`, " +
    'as in "Summarize {{h_x.messages}}". It cannot see this chat or act. The answer is a new handle: pass it to ' +
    "`show`, or as any tool's argument. With no handle in `prompt` it has the read-only tools (not web), so one call " +
    "can search and answer; otherwise only those named in `tools`. `each`: a handle to a list; runs the prompt per " +
    "{{item}}, in isolation, and lists the answers in order (null if failed). To open a link in a text, skip this and " +
    "pass {{h_x.body.links[0]}} as the URL.",
  inputSchema: inputOf({ prompt: string }),
};

export const QUERY_LLM_STRUCTURED: ToolDefinition = {
  name: "query_llm_structured",
  description:
    "Like query_llm, but the answer fits `json_schema`. Use it to decide or extract; ask for all fields at once. " +
    "You see booleans, enums, numbers (up to 7 digits) and date, time or date-time strings (set `format`), up to 64 " +
    "per answer. Other strings come back as handles to pass on. To filter or sum a list, use `each`: answer n is " +
    "about item n, so then use {{h_x.messages[n]}}.",
  inputSchema: inputOf({ prompt: string, json_schema: { type: "object" } }),
};
