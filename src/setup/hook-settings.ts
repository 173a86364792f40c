import { homeFolder } from "../policy/places.ts";
import { canonical, type Json, type JsonObject } from "../core/json/json.ts";
import type { Launcher } from "./entry.ts";
import { listAt, objectAt, valueAt } from "./formats/format.ts";
import { jsonc } from "./formats/jsonc.ts";
import { EVENTS, FORWARDED, HOOK_SECONDS, TOOL_EVENTS } from "../hooks/protocol.ts";
import { hooksFolder } from "../hooks/shell-setup.ts";
import { quoted } from "../policy/shell-word.ts";

type Event = (typeof EVENTS)[number];

/** Hands the event to a proxy that is running, which takes no start of Node, and to `program` where none answers. */
function viaProxy(program: string, folder: string): string {
  const variables = FORWARDED.map((name) => `-H "${name}: $${name}"`).join(" ");
  const curl = `curl -q -sf -m ${HOOK_SECONDS / 2} --noproxy '*' --unix-socket "$s" ${variables} --data-binary @- http://localhost/`;
  const attempt = `[ -S "$s" ] && o=$(printf %s "$e" | ${curl} 2>/dev/null) && { printf %s "$o"; exit 0; }`;
  return `for s in ${folder}/*.sock; do ${attempt}; done; printf %s "$e" | ${program}`;
}

function hookFor(event: Event, { node, script, home }: Launcher, platform: NodeJS.Platform): JsonObject {
  const args = [script, "hook", ...(home ? ["--home", home] : [])];
  // Only status 2 blocks a call in releases that lack `onFailure`. Nothing rests on the other events being heard.
  const blocks = TOOL_EVENTS.some((it) => it === event);
  const rest = { timeout: HOOK_SECONDS * 3, ...(blocks && { onFailure: "block" }) };
  // On Windows the shell could be either of two.
  if (platform === "win32") return { type: "command", command: node, args, ...rest };
  const program = `${[node, ...args].map(quoted).join(" ")} || exit ${blocks ? 2 : 1}`;
  if (event === "SessionStart") return { type: "command", command: program, ...rest };
  const filter = event === "MessageDisplay" ? `case $e in *'{{'*) ;; *) exit 0;; esac; ` : "";
  return {
    type: "command",
    command: `e=$(cat); ${filter}${viaProxy(program, quoted(hooksFolder(home ?? homeFolder())))}`,
    ...rest,
  };
}

const isOurs = (hook: Json) =>
  /sheepfold(\.js)?'? hook\b/.test(
    [valueAt(hook, ["command"]), ...listAt(hook, ["args"])].filter((word) => typeof word === "string").join(" "),
  );

const ourHooks = (settings: JsonObject, event: string) =>
  listAt(settings, ["hooks", event]).flatMap((group, index) => {
    const hooks = listAt(group, ["hooks"]);
    const at = hooks.findIndex(isOurs);
    const path = ["hooks", event, index, ...(hooks.length > 1 ? ["hooks", at] : [])];
    return at < 0 ? [] : [{ path, hook: hooks[at] }];
  });

/** How many of Sheepfold's hooks Claude Code's settings files have between them. */
export function hooksIn(settings: readonly JsonObject[]): "all" | "some" | "none" {
  // The others work without the hook for a skill's commands.
  const needed = EVENTS.filter((event) => event !== "PreSkillShellCommand");
  const found = needed.filter((event) => settings.some((it) => ourHooks(it, event).length > 0));
  return found.length === needed.length ? "all" : found.length > 0 ? "some" : "none";
}

/** Claude Code's settings with the hooks added or brought up to date. The person's own hooks stay. */
export function withHooks(text: string, file: string, launcher: Launcher, platform: NodeJS.Platform): string {
  const hook = (event: Event) => hookFor(event, launcher, platform);
  const settings = jsonc.parse(text, file);
  if (EVENTS.every((event) => canonical(ourHooks(settings, event)[0]?.hook) === canonical(hook(event)))) return text;
  return EVENTS.reduce(
    (all, event) => {
      const end = listAt(jsonc.parse(all, file), ["hooks", event]).length;
      return jsonc.set(all, ["hooks", event, end], { matcher: "*", hooks: [hook(event)] });
    },
    withoutHooks(text, file),
  );
}

export function withoutHooks(text: string, file: string): string {
  const settings = jsonc.parse(text, file);
  const paths = EVENTS.flatMap((event) => {
    const ours = ourHooks(settings, event).map(({ path }) => path);
    const wholeGroups = ours.filter((path) => path.length === 3).length;
    return wholeGroups > 0 && wholeGroups === listAt(settings, ["hooks", event]).length ? [["hooks", event]] : ours;
  });
  const rest = paths.reduceRight((all, path) => jsonc.set(all, path, undefined), text);
  const isEmptied = paths.length > 0 && Object.keys(objectAt(jsonc.parse(rest, file), ["hooks"])).length === 0;
  return isEmptied ? jsonc.set(rest, ["hooks"], undefined) : rest;
}
