// Stores a built-in tool's result, and makes the view that the model gets in its place.
import { parseHandle, textOf } from "../core/handles.ts";
import { isUntrusted, joinAll, TRUSTED, type Label } from "../core/label.ts";
import { privacyOf } from "../core/learned.ts";
import type { MarkNow } from "../core/marks.ts";
import { labelledRuns, namesOf, ownRuns, type Marked } from "../core/result/own-parts.ts";
import { labelOf, type Labelled } from "../core/value.ts";
import { withOldVouches } from "../monitor/endorsements.ts";
import { fixed } from "../monitor/release/for-planner.ts";
import { makeRelease } from "../monitor/release/release.ts";
import { merged } from "../monitor/release/wire-result.ts";
import { jsonText } from "../monitor/release/words.ts";
import { entryCovering } from "../monitor/result/sources.ts";
import type { Audit, Turn } from "../monitor/types.ts";
import type { Config } from "../policy/schema.ts";
import { digestOf } from "../store/ids.ts";
import type { ToolEvent, Verdict } from "./protocol.ts";
import { shapeOf } from "./results.ts";
import { makeSettling } from "./settle.ts";
import { isFetchAlone } from "./shell/only-reads.ts";

const HOW =
  "This is hidden. To write code from it, or to review code, call Sheepfold's reveal: the person can then start a draft, in which you edit freely and each command asks once, so join commands with &&. For a library's docs they can `sheepfold trust` its site instead. To only summarise, save or quote it, pass the handle to query_llm, Write, Edit or your reply.";
const VOUCHED = "The person has vouched for exactly this text.";

/** A page that the planner asked for by itself is a source, which the person can vouch for or trust. */
async function withSource({ person }: Turn, { tool_name: tool, tool_input: input }: ToolEvent, item: Labelled) {
  const url = tool === "WebFetch" && typeof input["url"] === "string" ? URL.parse(input["url"]) : null;
  // Text that comes as a server gave it cannot have been made to carry a secret. A local file may have been.
  if (/^mcp__|McpResource/.test(tool) || (tool === "Bash" && isFetchAlone(input["command"])))
    return { ...item, labels: { ...item.labels, origin: { tool, path: "$" } } };
  if (!url) return item;
  // Claude Code fetches it by HTTPS in any case.
  const address = url.href.replace(/^http:/, "https:");
  const source = { id: digestOf([address]), entry: entryCovering([address]) };
  return withOldVouches(person.records, { ...item, source, about: { tool } }, TRUSTED);
}

interface Hidden {
  readonly label: Label;
  /** Trusted control wrote all of the call. */
  readonly isOwnCall: boolean;
  /** The marks that are the only reason to hide it. */
  readonly marks: readonly MarkNow[];
}

/** Only a mark on a file that was itself read has `runs`. */
async function markedOf({ person }: Turn, item: Labelled, { label, marks }: Hidden): Promise<Marked> {
  const [file, ...more] = marks;
  const around = await person.resources.near(marks.map(({ resource }) => resource));
  const names = namesOf(around, marks, privacyOf(label));
  if (!file || more.length > 0) return { names };
  const rest = joinAll([privacyOf(label), ...around.flatMap((it) => (it.resource === file.resource ? [] : it.label))]);
  const own = ownRuns(file, textOf(item), rest);
  return { names, runs: own && labelledRuns(own, file) };
}

/** Undefined where the result cannot be replaced. */
export async function hide(
  { config, audit }: { readonly config: Config; readonly audit: Audit },
  turn: Turn,
  event: ToolEvent,
  hidden: Hidden,
): Promise<Verdict["output"]> {
  const { label, isOwnCall, marks } = hidden;
  const { tool_name: tool, tool_use_id: id, tool_response: response = null } = event;
  const shape = shapeOf(tool);
  const taken = event.hook_event_name === "PostToolUse" ? shape?.take(response, label) : undefined;
  if (!shape || !taken || id === undefined) return undefined;
  const item = isOwnCall ? await withSource(turn, event, taken) : taken;
  const marked = marks.length > 0 ? await markedOf(turn, item, hidden) : undefined;
  const view = await makeRelease(config, audit).view(turn, item, { tool, isFromServer: true, marked });
  await makeSettling(turn, event).offer(id, parseHandle(view["handle"] as string).id, label);
  const isVouched = isUntrusted(label) && !isUntrusted(labelOf(item.labels));
  const note = isVouched ? fixed({ note: VOUCHED }) : fixed({ note: marked?.runs ? undefined : HOW });
  return shape.give(jsonText(merged(merged(view, fixed({ ok: shape.isOk?.(response) })), note)), event.tool_input);
}
