import type { System } from "../policy/client-files.ts";
import type { Config } from "../policy/schema.ts";

import { noteCall } from "../store/call-ids.ts";
import { isProxied } from "./built-ins.ts";
import { plannerOf, startChat, taintNotice, type HookHome } from "./chat.ts";
import { displayed, isWatched } from "./display.ts";
import { catchUp, makeJudge } from "./judge.ts";
import { closeCalls } from "./memory.ts";
import type { HookEvent, Verdict } from "./protocol.ts";
import { makeSettling } from "./settle.ts";
import { setHiding } from "./shell-setup.ts";

/** Answers one of Claude Code's events. `system.cwd` is the project's real path. */
export async function answer(home: HookHome, config: Config, system: System, event: HookEvent): Promise<Verdict> {
  if (event.hook_event_name === "SessionStart") return startChat(home, config, system, event);
  if (event.hook_event_name === "MessageDisplay")
    return isWatched(system.env) ? displayed(home.person, event.delta) : {};
  if (event.hook_event_name !== "PostToolBatch" && !isProxied(event.tool_name, event.tool_input)) {
    const { before, after } = makeJudge(home, config, system, event);
    return event.hook_event_name === "PreToolUse" ? before() : after();
  }
  const planner = await plannerOf(home, config, event);
  if (planner.context.conversation === undefined) return {};
  if (event.hook_event_name === "PostToolBatch") {
    const settling = makeSettling(planner, event);
    await closeCalls(home.person, (id) => event.tool_calls.some((it) => it.tool_use_id === id));
    const wasRead = await settling.afterBatch(event);
    if ((await settling.open()).length === 0) setHiding(home.home, planner.context, false);
    return wasRead ? { notice: taintNotice("a result from outside could not be hidden", planner) } : {};
  }
  // The proxy judges its own tools, and needs only to know whose call this is.
  const notice = await catchUp(planner, config, system, event);
  if (event.tool_use_id !== undefined) await noteCall(home.person, planner.context, event.tool_use_id);
  return { notice };
}
