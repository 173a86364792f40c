// A draft in Claude Code's terms: which edits it covers, and the question with the diff that comes before a command.
import { relative } from "node:path";
import { commandOfDraft, isSourceName, type Place } from "../core/allowances/draft.ts";
import type { Allowance } from "../core/allowances/allowance.ts";
import type { JsonObject } from "../core/json/json.ts";
import { isUntrusted, UNKNOWN } from "../core/label.ts";
import { keyOf, type Mark } from "../core/marks.ts";
import { reviewText } from "../explain/review.ts";
import { spentAmong } from "../monitor/marks/current.ts";
import { endorse, reviewOf, type Seen } from "../monitor/marks/review.ts";
import { allowedInClient, endCommandsOfDraft, hasDraft } from "../monitor/questions/handover.ts";
import { readsUnhidden, type Planner } from "../monitor/release/release.ts";
import { comparable, isPlainFile } from "../policy/paths.ts";
import { isPlainOrNew } from "../policy/written-files.ts";
import { idOf } from "../store/contexts.ts";
import { digestOf } from "../store/ids.ts";
import type { Owner, Person } from "../store/types.ts";
import { resourceOf } from "./files.ts";
import { isInert, isInstruction } from "./inert.ts";
import { isPersonsAnswer, type ToolEvent } from "./protocol.ts";

/** Claude Code cuts a command's description here. It displays the command itself whole. */
const MAX_DESCRIPTION = 2000;
/** More than a person reads in a prompt. */
const MAX_DIFF = 30_000;
const ENDORSES = "A yes says that this diff is right: the assistant will trust it from now on.";

/** The kind of the file at a real path inside the project, if a draft may edit it. */
export function kindOfFile(path: string, project: string): Place["file"] {
  if (isInert(path, project)) return "inert";
  const isSource = isSourceName(comparable(relative(project, path))) && isPlainOrNew(path);
  return isSource && !isInstruction(path, project) ? "source" : undefined;
}

/** Whether an outsider had a say in a file of the project that a build or a test may run, and nobody has reviewed it. */
export async function holdsUnreviewedCode(person: Person, project: string): Promise<boolean> {
  function isCode({ resource, label, causes }: Mark): boolean {
    const path = resource.replace(/^file:/, "");
    if (!isUntrusted(label) || causes) return false;
    if (keyOf(resource) === keyOf(resourceOf(project))) return true;
    const isSavedPage = /\.html?$/i.test(path) && label.sources.some((it) => it.startsWith("Bash#"));
    return isPlainFile(path) && !isSavedPage && !isInert(path, project);
  }
  const marks = (await person.resources.within(resourceOf(project))).filter(isCode);
  return marks.length > 0 && (await spentAmong(person, marks)).size < marks.length;
}

/** A question with a diff that is before the person, or whose command is running. */
interface Asked {
  readonly id: string;
  readonly agent: string | undefined;
  readonly shown: readonly Seen[];
  readonly allowance: Allowance | undefined;
}

/** Claude Code cuts a hook's reason to ten lines. So the diff goes into the call, where a shell ignores it. */
function showing(text: string, input: JsonObject): JsonObject {
  if (text.length <= MAX_DESCRIPTION) return { ...input, description: text };
  const comment = text.replace(/^/gm, "# ");
  return { ...input, description: ENDORSES, command: `${comment}\n${input["command"] as string}` };
}

const keyFor = ({ context }: Planner) => `hooks/diffs/${idOf(context)}`;

/** Drops the questions that are over, and gives them. */
export async function closeQuestions(planner: Planner, isOver: (asked: Asked) => boolean): Promise<Asked[]> {
  const { records } = planner.person;
  const over = ((await records.get<Asked[]>(keyFor(planner))) ?? []).filter(isOver);
  if (over.length === 0) return over;
  await records.update<Asked[]>(keyFor(planner), (old = []) => {
    const left = old.filter((it) => !isOver(it));
    return left.length > 0 ? left : undefined;
  });
  return over;
}

export function makeDraft(owner: Owner, planner: Planner, event: ToolEvent) {
  const { person, context } = planner;
  const { tool_name: tool, tool_input: input, tool_use_id: id, agent_id: agent } = event;

  return {
    /** Before an edit. False while another agent's question is open, whose diff the edit would outdate. */
    async mayEdit(): Promise<boolean> {
      await endCommandsOfDraft(person, context);
      // An agent edits only once its own commands are over, although no hook hears of one that was declined.
      await closeQuestions(planner, (it) => it.agent === agent);
      return (await person.records.get(keyFor(planner))) === undefined;
    },

    /** For a command that asks in an untrusted chat. Gives the words and the input that show what it would run. */
    async ask(
      place: Place,
      runsMarked: boolean,
    ): Promise<{ lead: string; diff?: string; input?: JsonObject } | undefined> {
      const isDraft = await hasDraft(person, context, place.project);
      if (id === undefined || !(isDraft || runsMarked)) return undefined;
      const all = (await reviewOf(person, [resourceOf(place.project)])).items;
      const items = all.filter(({ resource }) => resource.startsWith("file:"));
      const diff = reviewText(items);
      if (diff.length > MAX_DIFF)
        return { lead: "The diff is too long for this prompt. Read it first: `sheepfold review`." };
      // Only edits are accepted by themselves in that mode.
      const isPersons = isPersonsAnswer(event) || event.permission_mode === "acceptEdits";
      const allowance = isDraft ? commandOfDraft(tool, input, place, digestOf) : undefined;
      const asked = { id, agent, shown: items.map(({ resource, seen }) => ({ resource, seen })), allowance };
      if (isPersons) await person.records.update<Asked[]>(keyFor(planner), (old = []) => [...old, asked]);
      const repeats = isPersons && isDraft ? "It also lets this command run again until the next edit." : "";
      if (diff === "") return { lead: `Nothing is left to review. ${repeats.replace("It also", "A yes")}` };
      // Where nobody can answer, the model reads these words.
      await readsUnhidden(planner, UNKNOWN);
      const lead = isPersons ? `${ENDORSES} ${repeats}`.trim() : "The command would run this diff.";
      return { lead: `${lead} The diff stands whole above.`, diff, input: showing(`${lead}\n${diff}`, input) };
    },

    /** The command has run, so the person said yes. */
    async answered(): Promise<void> {
      const [asked] = await closeQuestions(planner, (it) => it.id === id);
      if (!asked) return;
      await endorse(owner, asked.shown);
      if (asked.allowance) await allowedInClient(person, context, asked.allowance);
    },
  };
}
