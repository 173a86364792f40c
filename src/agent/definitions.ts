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
    "`show`, or as any tool's argument. It may use read-only tools, so one call can search, read and answer; " +
    "`tools` names them ([] for none; web tools only if named). `each`: a handle to a list; runs the prompt per " +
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

const NO_MODEL = "Unavailable until the person sets up a model: `sheepfold model`, or Model in the Sheepfold console.";

/** What these tools say instead where no model can answer, so that a planner goes straight to what works. */
const WITHOUT_MODEL = new Map([
  [
    QUERY_LLM.name,
    `${NO_MODEL} Results hide untrusted text behind {{h_…}} handles. Pass a handle as any tool's argument to copy it, ` +
      "use run_plan to search, parse, count or add hidden data, and `show` to put it before the person. If you must " +
      "read it yourself, call `reveal` once, with all the `handles`. With a model, this answers a `prompt` that holds handles.",
  ],
  [
    QUERY_LLM_STRUCTURED.name,
    `${NO_MODEL} Use run_plan to filter or add. With a model, the answer fits \`json_schema\`.`,
  ],
  [
    "reveal",
    "Gives you hidden values, for a job that needs you to read them. The person is asked, and afterwards must approve " +
      "every action. So first fetch all that you need and commit_plan your actions, then ask once, with all of it in " +
      "`handles`. To copy, compute or answer you need no reveal: pass the handle on, or use run_plan or show.",
  ],
]);

export const describedWithoutModel = ({ name, description }: ToolDefinition): string | undefined =>
  name === "run_plan" ? description?.replace(/, query_llm\w*/g, "") : WITHOUT_MODEL.get(name);
