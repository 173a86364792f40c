// What the planner is told of the argument at fault, from its own request and the tool's label alone.
import { handlesWritten } from "../../core/handles.ts";
import { own, stringsIn, type JsonObject } from "../../core/json/json.ts";
import type { RuleCode } from "../../core/rules/rules.ts";
import type { ServedTool } from "../types.ts";

const MAX_HANDLES = 5;

/** Empty, or sentences with a blank before each. `args` are as the planner wrote them. */
export function aboutArgument(
  { rule, argument }: { readonly rule?: RuleCode | undefined; readonly argument?: string | undefined },
  args: JsonObject,
  tool: ServedTool | undefined,
): string {
  if (rule === undefined || argument === undefined || !tool) return "";
  const handles = [...new Set(stringsIn(own(args, argument) ?? null).flatMap(handlesWritten))].slice(0, MAX_HANDLES);
  const picks = rule === "UNTRUSTED_ARGUMENT" ? (own(tool.label.input.picks, argument) ?? []) : [];
  return [
    handles.length > 0 ? ` The value of ${argument} came from ${handles.join(", ")}.` : "",
    picks.length > 0
      ? ` It also takes the unchanged handle of ${picks.map((it) => `${it.path} from ${it.tool}`).join(" or ")}.`
      : "",
  ].join("");
}
