// Handles in the arguments of Claude Code's own tools.
import type { Config } from "../policy/schema.ts";
import { handlesIn, textOf } from "../core/handles.ts";
import { mapValues, own } from "../core/json/json.ts";
import { Refusal } from "../core/refusal.ts";
import { labelled, labelOf, type Args } from "../core/value.ts";
import { TRUSTED } from "../core/label.ts";
import { words } from "../core/for-planner.ts";
import { fromRequest } from "../core/known-words.ts";
import type { Turn } from "../monitor/types.ts";
import { makeValues } from "../monitor/resolve/handles.ts";
import type { ToolEvent } from "./protocol.ts";

/** The one argument of a tool that takes them. INVARIANT: no command or path is among these. */
const TAKES_HANDLES: Readonly<Record<string, string>> = { Write: "content", Edit: "new_string", WebFetch: "url" };

export interface Filled {
  readonly args: Args;
  /** The argument in which handles were replaced. */
  readonly name?: string;
}

/** `canHide`: what the tool says back can be kept from the model. Text that only looks like a handle stays text. */
export async function fillHandles(
  config: Config,
  turn: Turn,
  { tool_name: tool, tool_input: input }: ToolEvent,
  { canHide, hasEffects }: { canHide: boolean; hasEffects: boolean },
): Promise<Filled> {
  const args = mapValues(input, (value) => labelled(value, TRUSTED));
  const takes = canHide ? own(TAKES_HANDLES, tool) : undefined;
  let isFilled = false;
  for (const [name, value] of Object.entries(input)) {
    if (name !== takes && !hasEffects) continue;
    const stored = await Promise.all([...handlesIn(value)].map((id) => turn.person.vault.get(id)));
    if (!stored.some(Boolean)) continue;
    if (name === takes) isFilled = true;
    else if (name === "old_string") {
      throw new Refusal(
        "HANDLE_NOT_EXPANDED",
        "Edit takes a handle in new_string, but not in old_string.",
        "Match text that you can read, or `reveal` the handle first.",
      );
    } else {
      const next = words`${canHide ? "Write it to a file, pass" : "Pass"} it to one of Sheepfold's tools, or \`reveal\` it.`;
      throw new Refusal("HANDLE_NOT_EXPANDED", words`${fromRequest(tool)} would get the handle, not its value.`, next);
    }
  }
  if (!isFilled || takes === undefined) return { args };
  const item = (await makeValues(config).expand(turn, { [takes]: input[takes] ?? "" }))[takes] ?? labelled("", TRUSTED);
  const labels = { label: labelOf(item.labels), origin: item.labels.origin };
  const text = typeof item.value === "string" ? item : { value: textOf(item), labels };
  return { args: { ...args, [takes]: text }, name: takes };
}
