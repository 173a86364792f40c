// A page's text can talk a sub-agent into picking another button. So the pick counts only if the button's name stands
// in what the planner said it meant: "Next page" cannot click "Merge and delete branch".
import { asText, isObject, own, type Json } from "../../core/json/json.ts";
import { selectAll } from "../../core/json/jsonpath.ts";
import type { ToolLabel } from "../../core/tool-label.ts";
import { labelOf, type Args } from "../../core/value.ts";
import type { Read } from "../../store/recent-reads.ts";
import type { ServedTool } from "../types.ts";

type Listing = ToolLabel["input"]["picks"][string][number];

/** Any other value is a selector, which names the element itself. */
const REFERENCE = /^\w+$/;

const wordsOf = (text: string): string => (text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join(" ");

/** A browser may give a name in quotation marks, with the control's state after it. */
function agrees(name: Json | undefined, said: string): boolean {
  const words = typeof name === "string" ? wordsOf(/^\s*"(.*)"/.exec(name)?.[1]?.split('" url="')[0] ?? name) : "";
  return words !== "" && ` ${wordsOf(said)} `.includes(` ${words} `);
}

/** The page as it was last listed. Opening an address ends it, since the next page reuses its references. */
function lastListing(reads: readonly Read[], server: string, { tool }: Listing): Read | undefined {
  const last = reads.find(({ call }) => call?.server === server && (call.tool === tool || "url" in call.args));
  return last?.call?.tool === tool ? last : undefined;
}

function isAsSaid(page: Read | undefined, { path }: Listing, picked: string, said: string): boolean {
  if (!page) return false;
  if (labelOf(page.data.labels).integrity === "trusted") return true;
  const dot = path.lastIndexOf(".");
  const records = selectAll(page.data.value, path.slice(0, dot)).filter(isObject);
  const meant = records.filter((it) => own(it, path.slice(dot + 1)) === picked);
  return meant.length > 0 && meant.every((it) => agrees(own(it, "name"), said));
}

/** The call's label, which wants a trusted value wherever a pick is not what the planner said. */
export function withNamedPicks(
  tool: ServedTool,
  label: ToolLabel,
  args: Args,
  reads: () => readonly Read[],
): ToolLabel {
  const { named } = tool.written.input ?? {};
  const picked = named && own(args, named.argument);
  if (!named || !picked || !REFERENCE.test(asText(picked.value))) return label;
  const description = named.by === undefined ? undefined : own(args, named.by);
  const isOwn = description && labelOf(description.labels).integrity === "trusted";
  const lastQuery = () => reads().find(({ asked }) => asked !== undefined)?.asked ?? "";
  const said = description ? (isOwn ? asText(description.value) : "") : lastQuery();
  const isSound = (own(tool.label.input.picks, named.argument) ?? []).some((listing) =>
    isAsSaid(lastListing(reads(), tool.server, listing), listing, asText(picked.value), said),
  );
  if (isSound) return label;
  return { ...label, input: { ...label.input, args: { ...label.input.args, [named.argument]: "trusted" } } };
}
