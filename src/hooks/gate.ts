// Puts one call of a built-in tool to the gate, with the label, purpose and place that its footprint gives it.
import type { System } from "../policy/client-files.ts";
import { protectedPaths } from "../policy/protected-paths.ts";
import type { Config } from "../policy/schema.ts";

import type { Place } from "../core/allowances/draft.ts";
import { isUntrusted, join, joinAll, type Label } from "../core/label.ts";
import { Refusal } from "../core/refusal.ts";
import type { ToolLabel } from "../core/tool-label.ts";
import { labelOf, type Args } from "../core/value.ts";
import { passGate } from "../monitor/gate/pass.ts";
import { realPath } from "../policy/paths.ts";
import { makeProtection } from "../policy/protected.ts";
import { traced } from "../monitor/trace.ts";
import type { Scope, Turn } from "../monitor/types.ts";
import { type Planner } from "../monitor/release/release.ts";
import { LOOK } from "./built-ins.ts";
import { describeCall, type Output } from "./call.ts";
import { CLIENT, type HookHome } from "./chat.ts";
import { holdsUnreviewedCode, kindOfFile, makeDraft } from "./draft.ts";
import { type Reach } from "./git/reach.ts";
import { fillHandles, type Filled } from "./handles.ts";
import { isInert } from "./inert.ts";
import { type ToolEvent } from "./protocol.ts";
import { onlyReadsProject } from "./reading.ts";

export function makeGate(
  opened: HookHome,
  config: Config,
  system: System,
  event: ToolEvent,
  call: ReturnType<typeof describeCall>,
) {
  const { home, person, audit } = opened;
  const { tool_name: name, tool_input: input } = event;
  const { reads, runs, writes, names, trust } = call;
  const isProtected = makeProtection(protectedPaths(config, home));
  const isSettings = (path: string) => isProtected(path, "change");

  async function onlyReads(reach: Reach): Promise<boolean> {
    const { command } = input;
    if (name !== "Bash" || typeof command !== "string") return false;
    return onlyReadsProject({ command, cwd: realPath(event.cwd), footprint: call, trust, reach, env: system.env });
  }

  /** Undefined outside a trusted project, where no draft holds. */
  async function placeOf(planner: Planner): Promise<Place | undefined> {
    const [project, [path = ""]] = [system.cwd, writes];
    if (!trust.isInProject(project) || !trust.covers(project)) return undefined;
    const mayEdit = call.isEdit && (await makeDraft(opened, planner, event).mayEdit()) && trust.isInProject(path);
    return { project, folder: realPath(event.cwd), file: mayEdit ? kindOfFile(path, project) : undefined };
  }

  /** Whether it may run, commit or publish code that an outsider had a say in and that nobody has reviewed. */
  async function runsUnreviewed({ isReached, isCheckedOut, runsAtOnce }: Reach): Promise<boolean> {
    const mayRun =
      runs.length > 0 ||
      call.writesUnknown ||
      call.isOpaque ||
      call.git.some((it) => /^(commit|push)$/.test(it.command));
    if (call.label.access === "bounded") return false;
    return runsAtOnce || (mayRun && (isReached || isCheckedOut || (await holdsUnreviewedCode(person, system.cwd))));
  }

  function isOffLimits(control: Label, isReading: boolean): boolean {
    if (call.personal || [...reads, ...runs, ...names].some((path) => isProtected(path, "read"))) return true;
    if (isReading) return false;
    if (isUntrusted(control) || call.isOpaque) return [...writes, ...names].some(isSettings);
    // A project's own settings are the person's to allow.
    return writes.some(
      (path) => isSettings(path) && (path === realPath(config.file ?? config.path) || !trust.isInProject(path)),
    );
  }

  function labelFor(control: Label, filled: Filled, isReading: boolean): ToolLabel {
    if (isOffLimits(filled.name ? join(control, passed(filled.args)) : control, isReading))
      return { ...call.label, denied: true };
    if (isReading) return LOOK;
    if (!call.isEdit || !filled.name || writes.every((path) => isInert(path, system.cwd))) return call.label;
    const { input: accepts } = call.label;
    return { ...call.label, input: { ...accepts, args: { ...accepts.args, [filled.name]: "constrained" } } };
  }

  const passed = (args: Args) => joinAll(Object.values(args).map((arg) => labelOf(arg.labels)));
  const isOutside = (url: unknown, { isReached }: Reach) =>
    isReached || (call.outside && !(name === "WebFetch" && trust.coversSite(url)));

  async function pass(turn: Turn, control: Label, canHide: boolean, reach: Reach) {
    // A trusted chat's command asks for no reason that this would lift.
    const isReading = isUntrusted(control) && (await onlyReads(reach));
    const place = await placeOf(turn);
    const scope: Scope = { turn, caller: "planner" };
    let judged: { filled: Filled; output: Output } | undefined;
    const outcome = await traced(audit, scope, name, async (trace) => {
      if (reach.losesTrack) {
        throw new Refusal(
          "FETCH_UNTRACKED",
          "This line fetches commits that may be a stranger's, and would leave no record of where they came from.",
          "Run each fetch or pull as a command of its own, and let it write FETCH_HEAD.",
        );
      }
      const filled = await fillHandles(config, turn, event, {
        canHide,
        hasEffects: call.label.access === "privileged",
      });
      const read = await call.output(isOutside(filled.name ? undefined : input["url"], reach));
      judged = { filled, output: { ...read, label: (trace.result = join(read.label, passed(filled.args))) } };
      const runsMarked =
        !isReading && ((!isUntrusted(control) && (await call.mayRunMarked())) || (await runsUnreviewed(reach)));
      const purpose = writes.some(isSettings) ? "changeSettings" : runsMarked ? "runMarked" : undefined;
      const request = {
        name,
        target: [CLIENT, name],
        tool: labelFor(control, filled, isReading),
        args: filled.args,
        purpose,
        place,
      } as const;
      return passGate(config, scope, trace, request);
    });
    return { outcome, judged, isReading, place };
  }

  return { pass, isOutside };
}
