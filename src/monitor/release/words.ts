// What the planner is told that holds no server's data: the proxy's words, the config's names, and its own request.
import type { Config } from "../../policy/schema.ts";
import { writeJson, type JsonObject } from "../../core/json/json.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Reply, ServedTool } from "../types.ts";
import { explained } from "../../explain/denials.ts";
import type { Approval, Notice } from "../../store/types.ts";
import type { Progress, ToolResult } from "../upstream-types.ts";
import type { ForPlanner } from "./for-planner.ts";
import { aboutArgument } from "./help.ts";
import { seal } from "./seal.ts";

export type Result = ForPlanner<ToolResult>;

export const jsonText = (body: ForPlanner<object>): ForPlanner<string> => seal(writeJson(body));

export const jsonResult = (body: ForPlanner<object>, isError = false): Result =>
  seal({ content: [{ type: "text", text: jsonText(body) }], ...(isError && { isError }) });

/** One result after another. */
export const followedBy = (first: Result, second: Result): Result =>
  seal({ ...second, content: [...first.content, ...second.content] });

const ALLOWED = {
  now: "Sheepfold: the person was asked, and allowed this call.",
  earlier: "Sheepfold: this call ran under something that the person allowed earlier.",
};

/** The result, with a last block that says why its call ran. */
export const asAllowed = (result: Result, when: keyof typeof ALLOWED): Result =>
  seal({ ...result, content: [...result.content, { type: "text", text: ALLOWED[when] }] });

/** The result, and what is to be put before the person on the way. */
export const withNotice = (result: Result, notice: Notice | undefined): Reply => seal({ ...result, notice });

/** A rule's refusal, with the planner's own handles that are at fault. */
export function withHandles(refusal: Refusal, args: JsonObject, tool: ServedTool | undefined): Refusal {
  const { code, message, next, argument, rule, cause } = refusal;
  return new Refusal(code, seal(message + aboutArgument(refusal, args, tool)), next, { argument, rule, cause });
}

export const refusalResult = ({ code, rule, argument, message, next }: Refusal): Result =>
  jsonResult(seal({ code, rule, argument, message, next }), true);

/** For a request that has no `isError`. */
export const refusalText = ({ code, message, next }: Refusal) => ({
  text: seal(`${code}: ${message} ${next}`),
  data: seal<JsonObject>({ code }),
});

export const refusalForHook = ({ code, message, next }: Refusal) => seal(`Sheepfold: ${message} ${next} [${code}]`);

/** `args` are as the planner wrote them, for a call to `tool`. */
export function pendingBody(
  approval: Approval,
  { gateway }: Config,
  args: JsonObject = {},
  tool?: ServedTool,
): ForPlanner<object> {
  const {
    id,
    findings: [first],
  } = approval;
  const place = gateway ? ` at ${gateway.url}/console/` : ", or with `sheepfold approvals` in their terminal";
  return seal({
    code: "APPROVAL_PENDING",
    rule: first?.rule,
    argument: first?.argument,
    approval: id,
    message: `The call was not made: it waits for the person. ${first ? explained(first.rule) + aboutArgument(first, args, tool) : ""}`,
    next:
      `Ask the person to answer in the Sheepfold console${place}. ` +
      "When they have, repeat this exact call. Do not answer for them, or look for another way.",
  });
}

/** The names of the tools that a commitment lists. Each has been found among those that are served. */
export const toolNames = (tools: readonly ServedTool[]) => tools.map(({ name }) => seal(name));

/** The name that the config gives a server. */
export const serverName = ({ mcpServers }: Config, name: string): ForPlanner<string> =>
  seal(Object.hasOwn(mcpServers, name) ? name : "(unknown)");

/** How far a call has got, without its text. */
export const progressNumbers = ({ progress, total }: Progress): ForPlanner<Progress> =>
  seal({ progress, ...(total !== undefined && { total }) });

/** A part of what the client itself sent, which may be told back to it. */
export const partOfRequest = (request: ForPlanner, key: string): ForPlanner<string> => seal(request[key] as string);
