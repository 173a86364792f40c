import { join as joinPath } from "node:path";
import type { System } from "../policy/client-files.ts";
import type { Config } from "../policy/schema.ts";

import { isUntrusted, join, type Label } from "../core/label.ts";
import { visible } from "../core/text/visible.ts";
import { plainArgs } from "../core/value.ts";
import { isFolder, realPath } from "../policy/paths.ts";
import { fixed, unsafeAside, words } from "../monitor/release/for-planner.ts";
import { questionForHook } from "../monitor/release/hook-words.ts";
import { readsUnhidden, type Planner } from "../monitor/release/release.ts";
import { refusalForHook } from "../monitor/release/words.ts";
import { noteCall } from "../store/call-ids.ts";
import { newId } from "../store/ids.ts";
import { describeCall, type Output } from "./call.ts";
import { plannerOf, taintNotice, type HookHome } from "./chat.ts";
import { isWatched } from "./display.ts";
import { makeDraft } from "./draft.ts";
import { changedAt, joinReadings, readingOf, type Reading } from "./files.ts";
import { makeGate } from "./gate.ts";
import { endReaching, reachOf, startReaching } from "./git/reach.ts";
import { type Filled } from "./handles.ts";
import { hide } from "./hide.ts";
import { isInert } from "./inert.ts";
import { rememberLinksShown } from "./links.ts";
import {
  asEndorsed,
  mark,
  markChanges,
  owedByCommand,
  owedByEdit,
  withMessages,
  type Owed,
  type Reach,
} from "./marks.ts";
import { leaveOwedMarks, makeMemory, type Started } from "./memory.ts";
import { isPersonsAnswer, type ToolEvent, type Verdict } from "./protocol.ts";
import { makeSettling } from "./settle.ts";
import { setHiding } from "./shell-setup.ts";
import { chatFolder } from "./transcript.ts";
import { makeTrust } from "./trust.ts";
import { makeWatched } from "./watched.ts";

const WILL_TRUST = fixed(
  "Sheepfold: if you allow this, your assistant will trust this text from now on. Read all of it.",
);

const labelOfContext = async ({ person, context }: Planner) => (await person.contexts.get(context)).label;

/** Gives the person's notice, if this is what makes the context untrusted. */
async function raise(planner: Planner, who: string, { label, why }: Reading): Promise<string | undefined> {
  const isNews = why !== undefined && !isUntrusted(await labelOfContext(planner));
  await readsUnhidden(planner, label);
  return isNews ? taintNotice(`${who} ${why}`, planner) : undefined;
}

/** Raises a chat's context by all that its model may have read since the last hook. */
export async function catchUp(planner: Planner, config: Config, system: System, event: ToolEvent) {
  const { person } = planner;
  await leaveOwedMarks(person);
  await makeSettling(planner, event).beforeCall(event);
  const watched = makeWatched(planner);
  const changed = await watched.changed();
  if (changed.length === 0) return undefined;
  const [trust, memory] = [makeTrust(config, system, event.transcript_path ?? undefined), makeMemory(person, event)];
  const readings = changed
    .filter((path) => changedAt(path) !== undefined)
    .map(async (path) => readingOf(path, trust.covers(path) || (await memory.isCreated(path)), person));
  const notice = await raise(
    planner,
    "Claude Code shows what has changed in a file, and so",
    joinReadings(await Promise.all(readings)),
  );
  await watched.note(changed);
  return notice;
}

/** Judges one call of a built-in tool, `before` it runs and `after`. `system.cwd` is the project's real path. */
export function makeJudge(opened: HookHome, config: Config, system: System, event: ToolEvent) {
  const { home, person, audit } = opened;
  const { tool_name: name, tool_input: input, tool_use_id: useId } = event;
  const id = newId("c");
  const call = describeCall(person, config, system, event, id);
  const { reads, runs, writes, names, trust, memory } = call;
  const { pass, isOutside } = makeGate(opened, config, system, event, call);
  const isEdit = name === "Write" || name === "Edit";
  const files = writes.filter((path) => !isFolder(path));

  const lookAtGit = () => reachOf(opened, config, trust, { git: call.git, reads: [system.cwd, ...reads], runs });

  /** Whoever allows text to be saved where it may run has allowed more than that it is read, so that endorses it. */
  async function owedBy(
    control: Label,
    { args }: Filled,
    output: Output,
    asks: boolean,
    isReading: boolean,
  ): Promise<Owed> {
    const [path] = files;
    if (!isEdit || path === undefined) {
      const owed = owedByCommand(person, files, control, output);
      // In that mode, only edits are accepted by themselves.
      const isAnswered = asks && (isPersonsAnswer(event) || event.permission_mode === "acceptEdits");
      return isReading ? owed : withMessages(person, owed, call, { control, args, isAnswered });
    }
    const owed = await owedByEdit(person, name, path, control, args);
    const isCode = trust.covers(path) && !isInert(path, system.cwd);
    const mayEndorse = asks && isCode && isPersonsAnswer(event) && isUntrusted(owed.label);
    return { ...owed, endorsed: mayEndorse ? await asEndorsed(person, name, path, control, args) : undefined };
  }

  async function before(): Promise<Verdict> {
    const planner = await plannerOf(opened, config, event);
    const chatUse = planner.context.conversation === undefined ? undefined : useId;
    const reach = await lookAtGit();
    const caughtUp = chatUse === undefined ? undefined : await catchUp(planner, config, system, event);
    const was = await labelOfContext(planner);
    const turn = { id, ...planner };
    const { outcome, judged, isReading, place } = await pass(turn, was, chatUse !== undefined, reach);
    if (outcome.status === "refused")
      return { decision: "deny", reason: refusalForHook(outcome.refusal), notice: caughtUp };
    if (!judged) throw new Error("The call was not judged.");
    const { filled, output } = judged;
    const approval = outcome.status === "pending" ? outcome.approval : undefined;
    const isWorthHiding = filled.name !== undefined || (isUntrusted(output.label) && !isUntrusted(was));
    const hides = chatUse !== undefined && isWorthHiding && (await call.canHide(output));

    // INVARIANT: before the tool runs, the context is raised or the call is on record. Any later hook could fail.
    const settling = makeSettling(planner, event);
    if (hides) await settling.expect({ id: chatUse, label: output.label, expected: approval && [approval.id] });
    const notice =
      (await raise(planner, name, hides ? output.added : joinReadings([output, output.added]))) ?? caughtUp;
    const owed = await owedBy(was, filled, output, approval !== undefined, isReading);
    const isMarking = owed.label.integrity !== "trusted" || owed.detail?.own !== undefined;
    // A call that asks may be declined, so its marks wait until the files have changed.
    if (!approval) await mark(person, owed.paths, owed.label, owed.detail);
    const strays = writes.filter((path) => !trust.covers(path));
    await memory.start({
      strays,
      approval,
      owed: isMarking && owed.paths.length > 0 ? owed : undefined,
      chat: planner.context.conversation,
      isNeeded: hides || isMarking,
      isOwnCall: !isUntrusted(was) && !filled.name,
      // What git brings of a stranger's commits is followed file by file.
      namesAll: isReading || (reach.isReached && runs.length === 0 && !call.writesUnknown),
    });
    if (reach.isReached) await startReaching(opened, useId ?? id, call.git);
    if (chatUse !== undefined) {
      if (name.startsWith("mcp__")) await noteCall(person, planner.context, chatUse);
      if (name === "Bash") setHiding(home, planner.context, hides || (await settling.open()).length > 0);
    }

    const aside = filled.name ? unsafeAside({ updatedInput: plainArgs(filled.args) }) : undefined;
    if (!approval) return { notice, aside };
    const runsMarked = approval.findings.some(({ rule }) => rule === "RUNS_MARKED");
    const hasDiff = name === "Bash" && place !== undefined && isUntrusted(was);
    const diff = hasDiff ? await makeDraft(opened, planner, event).ask(place, runsMarked) : undefined;
    const reason = await questionForHook(person, approval, !aside, { ...diff, isWatched: isWatched(system.env) });
    if (diff?.input) return { decision: "ask", reason, notice, aside: unsafeAside({ updatedInput: diff.input }) };
    if (!owed.endorsed && !owed.endorsesMessage) return { decision: "ask", reason, notice, aside };
    return { decision: "ask", reason: words`${WILL_TRUST}\n${reason}`, notice: notice ?? WILL_TRUST, aside };
  }

  function changesOf({ at, namesAll }: Started, output: Output, hides: boolean): Reach {
    const landing = new Map<string, boolean>();
    // A download or an archive lands in the working folder, under a name of its own.
    const mayStray = name === "Bash" && !namesAll;
    if (mayStray && isUntrusted(output.label) && trust.covers(realPath(event.cwd)))
      landing.set(realPath(event.cwd), false);
    if (mayStray && hides && (runs.length > 0 || (output.isAmbient && reads.some((it) => trust.isInProject(it)))))
      landing.set(system.cwd, true);
    // Claude Code saves a long result there, whatever it gives the model.
    if (hides && event.transcript_path)
      landing.set(realPath(joinPath(chatFolder(event.transcript_path), "tool-results")), false);
    const named = [
      ...writes.filter(isFolder),
      ...(namesAll ? [] : names).filter((it) => trust.covers(it) && !files.includes(it)),
    ];
    return { since: at, named, landing };
  }

  async function after(): Promise<Verdict> {
    const planner = await plannerOf(opened, config, event);
    if (name === "Bash") await makeDraft(opened, planner, event).answered();
    const reach = await lookAtGit();
    await endReaching(opened, (it) => it === useId);
    const started = await memory.finish(event.hook_event_name === "PostToolUse");
    const hidden = (await makeSettling(planner, event).open()).find((it) => it.id === useId);
    // The call itself may have made a link, and another may have left a mark while it ran.
    const read = await call.output(isOutside(hidden ? undefined : input["url"], reach), started?.creates);
    const output = hidden ? { ...read, label: join(hidden.label, read.label) } : read;
    const notice = await raise(planner, name, hidden ? output.added : joinReadings([output, output.added]));
    const control = await labelOfContext(planner);
    const written = join(control, output.label);
    // A command may have read more than was known before it ran.
    const isOwed = started?.owed && (isEdit || isUntrusted(started.owed.label));
    if (!isOwed && event.hook_event_name === "PostToolUse") await mark(person, files, written);
    const isMarked =
      started !== undefined &&
      (written.integrity === "trusted" ||
        (await markChanges(person, changesOf(started, output, hidden !== undefined), control, output)));
    if (planner.context.conversation !== undefined) {
      const watched = makeWatched(planner);
      const known = await watched.paths();
      const printed =
        name === "Bash" ? reads.filter((path) => !known.includes(path) && changedAt(path) && !isFolder(path)) : [];
      await watched.note(isEdit ? files : printed);
    }
    const isOwnCall = started?.isOwnCall === true;
    if (!hidden) await rememberLinksShown(planner, event, call, isOwnCall);
    if (!hidden || !isMarked) return { notice };
    const marks = isEdit ? [] : (output.marks ?? []);
    return {
      notice:
        notice ?? (marks.length > 0 ? visible(`Sheepfold hid text from ${name}, which ${output.why}.`) : undefined),
      output: await hide({ config, audit }, { id, ...planner }, event, { label: output.label, isOwnCall, marks }),
    };
  }

  return { before, after };
}
