// What the rest of the proxy uses of this folder. The interpreter loads with the first plan.
import type { OwnTool } from "../monitor/types.ts";
import { commitPlan } from "../monitor/commitments/commit.ts";
import type { PlanParts } from "./parts.ts";

export { makeActionTools } from "./actions.ts";
export { resultShape } from "./result-shape.ts";
export { callAsPlanner } from "../monitor/commitments/take-step.ts";

const RUN_PLAN = {
  name: "run_plan",
  description:
    "Runs JavaScript on hidden data without showing it to you. Use it to filter, join, sort, count or add exactly, " +
    "or to chain calls. `code` is the body of an async function. `await tools.NAME({…})` calls a server's tool, " +
    "query_llm, query_llm_structured or show, and gives plain data in the shape that the tool's description states. " +
    'A quoted handle is its value: `const rows = "{{h_x.rows}}"`. Returns your `return` value, untrusted text as ' +
    "handles and up to 64 booleans and numbers in clear. No imports or classes; `new Date()` is now, in UTC. " +
    "If it waits for the person, send the same code again: it resumes.",
  inputSchema: { type: "object", properties: { code: { type: "string" } }, required: ["code"] },
};

const step = {
  type: "object",
  properties: {
    tool: { type: "string" },
    args: { type: "object" },
    free: { type: "array", items: { type: "string" } },
    within: { type: "object" },
  },
  required: ["tool"],
};

const COMMIT_PLAN = {
  name: "commit_plan",
  description:
    "Call this first when hidden or revealed text will supply a file name, link, recipient or number for a call with " +
    "effects: the job then needs one approval at most. List those calls. `args` holds the fixed arguments; `free` names " +
    'text written later; `within` bounds the rest: {"path":"/in/*","url":"https://a.example/**","to":"*@a.example",' +
    '"tag":["a","b"],"n":{"min":1,"max":5}}. Then make the calls yourself, in order, once each.',
  inputSchema: { type: "object", properties: { steps: { type: "array", items: step } }, required: ["steps"] },
};

export function makePlanTools(parts: PlanParts): OwnTool[] {
  return [
    { definition: RUN_PLAN, run: async (turn, args) => (await import("./run.ts")).runPlan(parts, turn, args) },
    { definition: COMMIT_PLAN, run: (turn, args) => commitPlan(parts.monitor, turn, args) },
  ];
}
