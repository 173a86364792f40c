import type { System } from "../policy/client-files.ts";
import type { Config } from "../policy/schema.ts";

import { noteCall } from "../store/call-ids.ts";
import { isProxied } from "./built-ins.ts";
import { lookAtProject, plannerOf, startChat, taintNotice, type HookHome } from "./chat.ts";
import { displayed, isWatched } from "./display.ts";
import { closeQuestions } from "./draft.ts";
import { endReaching } from "./git/reach.ts";
import { catchUp, makeJudge } from "./judge.ts";
import { closeCalls } from "./memory.ts";
import type { HookEvent, ToolEvent, Verdict } from "./protocol.ts";
import { makeSettling } from "./settle.ts";
import { setHiding } from "./shell-setup.ts";

/** A skill runs it as it loads. No later hook sees it, so its output cannot be hidden, and a question stops it. */
async function skillCommand(home: HookHome, config: Config, system: System, given: ToolEvent): Promise<Verdict> {
  const event = { ...given, tool_use_id: undefined };
  const caughtUp = await catchUp(await plannerOf(home, config, event), config, system, event);
  const verdict = await makeJudge(home, config, system, event).before();
  return { ...verdict, notice: verdict.notice ?? caughtUp };
}

/** Answers one of Claude Code's events. `system.cwd` is the project's real path. */
export async function answer(home: HookHome, config: Config, system: System, event: HookEvent): Promise<Verdict> {
  if (event.hook_event_name === "SessionStart") return startChat(home, config, system, event);
  if (event.hook_event_name === "MessageDisplay")
    return isWatched(system.env) ? displayed(home.person, event.delta) : {};
  if (event.hook_event_name === "PreSkillShellCommand") return skillCommand(home, config, system, event);
  if (event.hook_event_name !== "PostToolBatch" && !isProxied(event.tool_name, event.tool_input)) {
    const { before, after } = makeJudge(home, config, system, event);
    return event.hook_event_name === "PreToolUse" ? before() : after();
  }
  const planner = await plannerOf(home, config, event);
  if (planner.context.conversation === undefined) return {};
  if (event.hook_event_name === "PostToolBatch") {
    const settling = makeSettling(planner, event);
    const isOver = (id: string) => event.tool_calls.some((it) => it.tool_use_id === id);
    await closeCalls(home.person, isOver);
    await closeQuestions(planner, ({ id }) => isOver(id));
    await lookAtProject(home, config, system);
    await endReaching(home, isOver);
    const wasRead = await settling.afterBatch(event);
    if ((await settling.open()).length === 0) setHiding(home.home, planner.context, false);
    return wasRead ? { notice: taintNotice("a result from outside could not be hidden", planner) } : {};
  }
  // The proxy judges its own tools, and needs only to know whose call this is.
  await lookAtProject(home, config, system);
  const notice = await catchUp(planner, config, system, event);
  if (event.tool_use_id !== undefined) await noteCall(home.person, planner.context, event.tool_use_id);
  return { notice };
}
