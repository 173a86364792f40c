import type { ToolDefinition } from "../core/tool-definition.ts";

const NO_MODEL = "Unavailable until the person sets up a model: `sheepfold model`, or Model in the Sheepfold console.";

/** What these tools say instead where no model can answer, so that a planner goes straight to what works. */
const WITHOUT_MODEL = new Map([
  [
    "query_llm",
    `${NO_MODEL} Results hide untrusted text behind {{h_…}} handles. Pass a handle as any tool's argument to copy it, ` +
      "use run_plan to search, parse, count or add hidden data, and `show` to put it before the person. If you must " +
      "read it yourself, call `reveal` once, with all the `handles`. With a model, this answers a `prompt` that holds handles.",
  ],
  ["query_llm_structured", `${NO_MODEL} Use run_plan to filter or add. With a model, the answer fits \`json_schema\`.`],
  [
    "reveal",
    "Gives you hidden values, for a job that needs you to read them. The person is asked, and afterwards must approve " +
      "every action. So first fetch all that you need and commit_plan your actions, then ask once, with all of it in " +
      "`handles`. To copy, compute or answer you need no reveal: pass the handle on, or use run_plan or show.",
  ],
]);

export const describedWithoutModel = ({ name, description }: ToolDefinition): string | undefined =>
  name === "run_plan" ? description?.replace(/, query_llm\w*/g, "") : WITHOUT_MODEL.get(name);
