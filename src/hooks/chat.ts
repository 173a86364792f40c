// Which chat an event is from, and what a chat starts with.
import { appendFileSync, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { System } from "../policy/client-files.ts";
import { parentChats } from "../policy/parent-chats.ts";
import type { Config } from "../policy/schema.ts";

import type { Home } from "../monitor/home.ts";
import { isUntrusted } from "../core/label.ts";
import { visible } from "../core/text/visible.ts";
import { realPath } from "../policy/paths.ts";
import { readsUnhidden, type Planner } from "../monitor/release/release.ts";
import { joinReadings, readingOf } from "./files.ts";
import { reachOf } from "./git/reach.ts";
import { inHomeOfClient, makeTrust } from "./trust.ts";
import { instructionsIn } from "./inert.ts";
import { launchingChats } from "./memory.ts";
import type { HookEvent, Verdict } from "./protocol.ts";
import { shellSetup } from "./shell-setup.ts";
import { makeWatched } from "./watched.ts";

export type HookHome = Pick<Home, "home" | "person" | "powers" | "audit">;

/** The name that Claude Code gives itself over MCP, so that its own tools and the wrapped ones share a context. */
export const CLIENT = "claude-code";

/** A chat whose start was not heard of gets the shared context. */
export async function plannerOf({ person }: HookHome, config: Config, event: HookEvent): Promise<Planner> {
  const shared = { config: config.path, client: CLIENT };
  const chat = { ...shared, conversation: event.session_id };
  const isKnown = event.session_id !== undefined && (await person.contexts.chats.isKnown(chat));
  return { person, context: isKnown ? chat : shared };
}

export const taintNotice = (cause: string, { context }: Planner): string =>
  visible(
    `Sheepfold: ${cause}. Actions will ask from now on, until ${context.conversation ? "/clear" : "`sheepfold reset`"}.`,
  );

/** Marks what the project holds of a stranger's commits, which the person may have checked out by hand. */
export const lookAtProject = (home: HookHome, config: Config, system: System): Promise<unknown> =>
  reachOf(home, config, makeTrust(config, system), { git: [], reads: [system.cwd], runs: [] });

export async function startChat(
  opened: HookHome,
  config: Config,
  system: System,
  { session_id: conversation, source, transcript_path: transcript }: Extract<HookEvent, { source?: unknown }>,
): Promise<Verdict> {
  if (conversation === undefined) return {};
  const { home, person } = opened;
  await lookAtProject(opened, config, system);
  const planner = { person, context: { config: config.path, client: CLIENT, conversation } };
  // A mark on what every chat is given holds for this one before it counts as known.
  const memory = transcript ? [realPath(join(dirname(transcript), "memory"))] : [];
  const given = [...instructionsIn(system.cwd), ...inHomeOfClient(system, "CLAUDE.md", "rules"), ...memory];
  const readings = given.filter(existsSync).map((path) => readingOf(path, true, person));
  const { label, why } = joinReadings(await Promise.all(readings));
  if (isUntrusted(label)) await readsUnhidden(planner, label);

  const parents = [...parentChats(system.env), ...(await launchingChats(person))];
  const is = source === "startup" || source === "clear" ? "new" : "continued";
  if (is === "continued" && !(await person.contexts.chats.isKnown(planner.context))) {
    const kin = (await person.contexts.list()).filter(({ chat }) => chat?.project === system.cwd);
    const paths = await Promise.all(kin.map((context) => makeWatched({ person, context }).paths()));
    await makeWatched(planner).note(paths.flat());
  }
  await person.contexts.chats.start(planner.context, {
    is,
    startedBy: parents.filter((it) => it !== conversation),
    project: system.cwd,
  });
  const file = system.env["CLAUDE_ENV_FILE"];
  if (file) appendFileSync(file, shellSetup(home, planner.context));
  if (why !== undefined) return { notice: taintNotice(`this chat ${why}`, planner) };
  if (!isUntrusted((await person.contexts.get(planner.context)).label)) return {};
  return { notice: taintNotice("this chat, or one that it may come from, has read untrusted text", planner) };
}
