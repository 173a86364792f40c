import * as z from "zod";
import { PARENT_VARIABLES } from "../policy/parent-chats.ts";
import { isTooDeep, parseJson, type Json, type JsonObject } from "../core/json/json.ts";
import { Refusal } from "../core/refusal.ts";
import { words, type Words } from "../core/for-planner.ts";
import { fromRequest } from "../core/known-words.ts";
import type { Aside, ForPlanner } from "../monitor/release/for-planner.ts";
import { fromClient } from "../monitor/release/from-client.ts";

export const TOOL_EVENTS = ["PreToolUse", "PostToolUse", "PostToolUseFailure", "PreSkillShellCommand"] as const;
export const EVENTS = [...TOOL_EVENTS, "PostToolBatch", "SessionStart", "MessageDisplay"] as const;

/** The variables of a hook's environment that go along when a proxy answers for it. */
export const FORWARDED = [
  "CLAUDE_PROJECT_DIR",
  "CLAUDE_CODE_SESSION_ATTENDED",
  "CLAUDE_CODE_ENTRYPOINT",
  ...PARENT_VARIABLES,
];

/** The hook gives up, and blocks, well before the client would stop waiting for it. */
export const HOOK_SECONDS = 20;

const anything = (z.unknown() as z.ZodType<Json>).optional();

const common = z.object({
  session_id: z.string().min(1).optional(),
  agent_id: z.string().optional(),
  transcript_path: z.string().nullish(),
  cwd: z.string().min(1).default(process.cwd()),
});

const eventSchema = z.discriminatedUnion("hook_event_name", [
  common.extend({
    hook_event_name: z.enum(TOOL_EVENTS),
    tool_name: z.string().min(1),
    tool_input: z.record(z.string(), z.unknown()).transform((input) => fromClient(input as JsonObject)),
    tool_use_id: z.string().optional(),
    permission_mode: z.string().optional(),
    tool_response: anything,
  }),
  common.extend({
    hook_event_name: z.literal("PostToolBatch"),
    tool_calls: z.array(
      z.object({ tool_use_id: z.string(), tool_name: anything, tool_input: anything, tool_response: anything }),
    ),
  }),
  common.extend({ hook_event_name: z.literal("SessionStart"), source: z.string().optional() }),
  common.extend({ hook_event_name: z.literal("MessageDisplay"), delta: z.string() }),
]);

export type HookEvent = z.infer<typeof eventSchema>;
/** What Claude Code says about one tool call. */
export type ToolEvent = Extract<HookEvent, { tool_name: string }>;

/** Whether a question about this call goes to a person. In any other mode, Claude Code may answer by itself. */
export const isPersonsAnswer = ({ permission_mode: mode }: ToolEvent): boolean => mode === "default" || mode === "plan";

const badInput = (problem: Words) =>
  new Refusal("HOOK_INPUT", words`The hook's input ${problem}.`, "`sheepfold hook` is for Claude Code to run.");

/** Undefined for an event that is of no concern here. */
export function parseEvent(text: string): HookEvent | undefined {
  const input = parseJson(text);
  const name = z.object({ hook_event_name: z.string() }).safeParse(input).data?.hook_event_name;
  if (name === undefined) throw badInput(words`is not JSON with a "hook_event_name"`);
  if (!EVENTS.some((it) => it === name)) return undefined;
  const { data, error } = eventSchema.safeParse(input);
  if (!data) throw badInput(words`has no valid "${fromRequest(String(error.issues[0]?.path[0]))}"`);
  if ("tool_input" in data && isTooDeep(data.tool_input)) throw badInput(words`is nested too deeply`);
  return data;
}

/** There is no `allow`: it would skip Claude Code's own permission prompts. */
export type Verdict = {
  /** For the person. It stops nothing. */
  readonly notice?: string | undefined;
  /** Takes the place of the tool's result. */
  readonly output?: ForPlanner<Json>;
  /** What the tool or the screen gets, and the model does not: `updatedInput` or `displayContent`. */
  readonly aside?: Aside;
} & (
  | { readonly decision?: undefined; readonly reason?: undefined }
  // Where nobody can be asked, the model reads the reason for a question as it does that for a denial.
  | { readonly decision: "ask" | "deny"; readonly reason: ForPlanner<string> }
);

export function verdictText({ hook_event_name: hookEventName }: HookEvent, verdict: Verdict): string {
  const { decision, reason, notice, output, aside } = verdict;
  const isSpecific = Boolean(decision ?? output ?? aside);
  if (!isSpecific && !notice) return "";
  const specific = { permissionDecision: decision, permissionDecisionReason: reason, updatedToolOutput: output };
  const hookSpecificOutput = isSpecific ? Object.assign({ hookEventName }, specific, aside) : undefined;
  return `${JSON.stringify({ hookSpecificOutput, systemMessage: notice })}\n`;
}
