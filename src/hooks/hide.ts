// Stores a built-in tool's result, and makes the view that the model gets in its place.
import { parseHandle } from "../core/handles.ts";
import { isUntrusted, TRUSTED, type Label } from "../core/label.ts";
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

const HOW =
  "This is hidden. To write code from it, or to review code, call Sheepfold's reveal: the person can then start a draft, in which you edit freely and each command asks once, so join commands with &&. For a library's docs they can trust the whole site instead. To only summarise, save or quote it, pass the handle to query_llm, Write, Edit or your reply.";
const VOUCHED = "The person has vouched for exactly this text.";

/** A page that the planner asked for by itself is a source, which the person can vouch for or trust. */
async function withSource({ person }: Turn, { tool_name: tool, tool_input: input }: ToolEvent, item: Labelled) {
  const url = tool === "WebFetch" && typeof input["url"] === "string" ? URL.parse(input["url"]) : null;
  if (!url) return item;
  // Claude Code fetches it by HTTPS in any case.
  const address = url.href.replace(/^http:/, "https:");
  const source = { id: digestOf([address]), entry: entryCovering([address]) };
  return withOldVouches(person.records, { ...item, source, about: { tool } }, TRUSTED);
}

/** Undefined where the result cannot be replaced. `isOwnCall`: trusted control wrote all of the call. */
export async function hide(
  { config, audit }: { readonly config: Config; readonly audit: Audit },
  turn: Turn,
  event: ToolEvent,
  { label, isOwnCall }: { readonly label: Label; readonly isOwnCall: boolean },
): Promise<Verdict["output"]> {
  const { tool_name: tool, tool_use_id: id, tool_response: response = null } = event;
  const shape = shapeOf(tool);
  const taken = event.hook_event_name === "PostToolUse" ? shape?.take(response, label) : undefined;
  if (!shape || !taken || id === undefined) return undefined;
  const item = isOwnCall ? await withSource(turn, event, taken) : taken;
  const view = await makeRelease(config, audit).view(turn, item, { tool, isFromServer: true });
  await makeSettling(turn, event).offer(id, parseHandle(view["handle"] as string).id, label);
  const isVouched = isUntrusted(label) && !isUntrusted(labelOf(item.labels));
  const note = isVouched ? fixed({ note: VOUCHED }) : fixed({ note: HOW });
  return shape.give(jsonText(merged(merged(view, fixed({ ok: shape.isOk?.(response) })), note)), event.tool_input);
}
