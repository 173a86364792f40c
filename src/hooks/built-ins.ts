import type { JsonObject } from "../core/json/json.ts";
import { Refusal } from "../core/refusal.ts";
import type { Access, ToolLabel } from "../core/tool-label.ts";
import { words } from "../core/for-planner.ts";
import { fromRequest } from "../core/known-words.ts";
import { ENTRY } from "../policy/client-files.ts";
import { isOnStrangeShare, refuseOddPath } from "../policy/paths.ts";
import type { HookEvent } from "./protocol.ts";
import { absolute, emptyFootprint, globBase, shellFootprint, type Footprint } from "./shell.ts";

/** A call of one of Claude Code's tools, in the gate's terms. The output's label is for what comes from outside. */
export interface BuiltIn {
  readonly label: ToolLabel;
  readonly footprint: Footprint;
  /** It is not understood, so it may change whatever it names. */
  readonly isOpaque?: boolean;
  /** No list here has its name. */
  readonly isUnknown?: boolean;
}

function labelFor(access: Access, outward: false | { audience: string[] }, output: "public" | "private"): ToolLabel {
  return {
    access,
    input: {
      integrity: access === "bounded" ? "untrusted" : "constrained",
      args: {},
      confidentiality: outward ? "public" : "private",
      audience: outward ? outward.audience : [],
      unaddressed: "public",
      refers: [],
      picks: {},
    },
    output: { integrity: "untrusted", confidentiality: output, fields: {} },
  };
}

export const LOOK = labelFor("bounded", false, "private");
const CHANGE = labelFor("privileged", false, "private");
/** What is written is free under a grant, and the file is not. An untrusted chat's edit asks all the same. */
const TEXTS = ["content", "old_string", "new_string", "replace_all", "edits", "new_source"];
export const EDIT: ToolLabel = {
  ...CHANGE,
  input: { ...CHANGE.input, args: Object.fromEntries(TEXTS.map((name) => [name, "untrusted"])) },
};
const STRICT = labelFor("privileged", { audience: [] }, "private");

const setOf = (names: string): ReadonlySet<string> => new Set(names.split(/\s+/));

/** These touch only the chat or speak only to the person, or start a sub-agent whose own calls come through the hook. */
const CHAT_ONLY = setOf(
  `Agent Task AskUserQuestion EnterPlanMode ExitPlanMode TodoWrite TaskCreate TaskGet TaskUpdate TaskList TaskOutput TaskStop
  BashOutput KillShell KillBash ToolSearch CronList ReportFindings StructuredOutput RefreshMcpTools WaitForMcpServers
  SubagentHandback SendUserMessage PushNotification EndConversation OfferChromeSetup ShowOnboardingRolePicker`,
);
/** These have effects, now or later, and return nothing from outside. */
const ACTS = setOf(
  `Skill SlashCommand Workflow EnterWorktree ExitWorktree CronCreate CronDelete ScheduleWakeup SendMessage SetGoal propose_skills`,
);
/** These send data away from this machine, and return nothing from outside. */
const SENDS = setOf("SendFeedback SendUserFile");
/** These change nothing, and return what others may have written. */
const RECEIVES = setOf("ListAgents ReadNotifications");
/** These can both send and bring anything. So can a tool that is not known. */
const EXCHANGES = setOf(
  `Artifact ClaudeDesign Projects RemoteTrigger ShareOnboardingGuide ListMcpResourcesTool ReadMcpResourceTool
  ReadMcpResourceDirTool`,
);

/** The proxy judges its own tools. */
export const isProxied = (tool: string, input: JsonObject): boolean =>
  tool.startsWith(`mcp__${ENTRY}__`) || (/^(List|Read)McpResource/.test(tool) && input["server"] === ENTRY);

export function needsAnswer(event: HookEvent): boolean {
  if (!("tool_name" in event)) return true;
  const { tool_name: tool, tool_input: input } = event;
  if (isProxied(tool, input)) return event.hook_event_name === "PreToolUse" && event.session_id !== undefined;
  // A sub-agent in a worktree changes the repository, and a remote one has no hooks.
  return !CHAT_ONLY.has(tool) || Boolean(input["isolation"]);
}

const HOME = /^(\$HOME|\$\{?env:(USERPROFILE|HOME)\}?)/i;

/** Whatever may be a path in a command of PowerShell, which is not parsed. */
const pathsIn = (command: string, cwd: string): string[] =>
  [...(command.match(/(?<=")[^"]+(?=")|(?<=')[^']+(?=')/g) ?? []), ...command.split(/[\s"'`;|,=<>()]+/)]
    .filter((word) => word !== "" && word.length <= 4096)
    .map((word) => word.replace(HOME, "~").replace(/\$env:(\w+)/gi, (all, name: string) => process.env[name] ?? all))
    .map((word) => absolute(word.replaceAll("\\", "/"), cwd))
    .filter((path) => !isOnStrangeShare(path));

function fileAt(path: string, folder: string): string {
  const file = absolute(path, folder);
  refuseOddPath(file);
  return file;
}

/** A tool that is not known gets the strict label. */
export function builtIn(tool: string, input: JsonObject, cwd: string, programs: readonly string[]): BuiltIn {
  const text = (key: string, fallback?: string): string => {
    const value = input[key] ?? fallback;
    if (typeof value === "string") return value;
    throw new Refusal(
      "HOOK_INPUT",
      words`The call has no "${fromRequest(key)}".`,
      "Repeat the call with that argument.",
    );
  };
  const touching = (label: ToolLabel, parts: Partial<Footprint>) => ({
    label,
    footprint: { ...emptyFootprint(), ...parts },
  });

  if (ACTS.has(tool)) return touching(CHANGE, {});
  if (SENDS.has(tool)) return touching(STRICT, {});
  if (RECEIVES.has(tool)) return touching(LOOK, { outside: true });
  if (EXCHANGES.has(tool)) return touching(STRICT, { outside: true });
  switch (tool) {
    case "Read":
      return touching(LOOK, { reads: [fileAt(text("file_path"), cwd)] });
    case "Grep":
    case "LS":
      return touching(LOOK, { reads: [fileAt(text("path", ""), cwd)] });
    case "Glob":
      return touching(LOOK, {
        reads: [fileAt(globBase(text("pattern")), fileAt(text("path", ""), cwd))],
        outside: /[*?{[].*(?<!\w)\.\.\//s.test(text("pattern")),
      });
    case "LSP":
    case "mcp__ide__getDiagnostics":
      return touching(LOOK, { runs: [cwd] });
    case "Write":
      return touching(EDIT, { writes: [fileAt(text("file_path"), cwd)] });
    case "Edit":
    case "MultiEdit":
    case "NotebookEdit": {
      // An edit answers with the lines around it.
      const file = fileAt(text(tool === "NotebookEdit" ? "notebook_path" : "file_path"), cwd);
      return touching(EDIT, { reads: [file], writes: [file] });
    }
    case "Bash":
      return touching(STRICT, shellFootprint(text("command"), cwd, programs));
    case "Monitor":
      return touching(STRICT, { ...shellFootprint(text("command", ""), cwd, programs), outside: true });
    case "PowerShell":
      return {
        ...touching(STRICT, {
          outside: true,
          personal: /\bsheepfold\b(?![\\/])/i.test(text("command")),
          names: pathsIn(text("command"), cwd),
        }),
        isOpaque: true,
      };
    case "Agent":
    case "Task":
      return input["isolation"] === "worktree" ? touching(CHANGE, {}) : touching(STRICT, { outside: true });
    case "WebFetch":
      return touching(labelFor("bounded", { audience: ["url"] }, "public"), { outside: true });
    case "WebSearch":
      return touching(labelFor("bounded", { audience: [] }, "public"), { outside: true });
    default:
      return { ...touching(STRICT, { outside: true }), isUnknown: true };
  }
}
