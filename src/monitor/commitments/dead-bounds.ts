// Bounds that could spare no question. The planner is told when it commits, while it can still plan otherwise.
import { readBound, type Bound } from "../../core/allowances/bounds.ts";
import { words, type Words } from "../../core/for-planner.ts";
import { isInertName } from "../../core/inert-files.ts";
import { isObject, type Json } from "../../core/json/json.ts";
import { slotsIn } from "../../core/json/template.ts";
import { useOfPath } from "../gate/folders.ts";
import { declaredSchema } from "../resolve/prepare.ts";
import type { ServedTool } from "../types.ts";

/** The one type that the tool's schema gives an argument, if it does. */
export function typeOf(tool: ServedTool, argument: string): string | undefined {
  const schema = declaredSchema(tool, argument);
  return isObject(schema) && typeof schema["type"] === "string" ? schema["type"] : undefined;
}

function whyNoPath({ written, label, definition }: ServedTool, argument: string, glob: string): Words | undefined {
  const use = useOfPath(written, label, argument);
  if (use === "unseen") return words`the proxy cannot check where this tool's paths lead`;
  if (use !== "write") return undefined;
  const { properties } = definition.inputSchema;
  // A tool that reads the file first edits it, and one that takes nothing but the path writes no document.
  const edits = written.output?.reads?.some((it) => slotsIn(it).includes(argument));
  const takesOnlyPath = isObject(properties) && Object.keys(properties).length === 1;
  const name = glob
    .slice(glob.lastIndexOf("/") + 1)
    .replace(/\*+$/, (end, at: number, all: string) => (all.includes(".") ? "txt" : `${end}.txt`));
  return edits || takesOnlyPath || !isInertName(name.replaceAll("*", "name"))
    ? words`a bound covers a write only to a new document, such as a .txt or a .pdf`
    : undefined;
}

function whyNoValue(tool: ServedTool, argument: string, { is, written }: Bound["options"][number]): Words | undefined {
  const wanted = typeOf(tool, argument)?.replace("integer", "number") ?? "array";
  const given = is === "range" ? "number" : typeof written;
  if (wanted !== "array" && wanted !== given) return words`the tool takes another type of value there`;
  return is === "path" ? whyNoPath(tool, argument, written as string) : undefined;
}

/** Why no value that the tool takes could be inside this bound. It depends on nothing hidden. */
export function whyNeverInside(tool: ServedTool, argument: string, within: Json): Words | undefined {
  const reasons = readBound(within)?.options.map((option) => whyNoValue(tool, argument, option)) ?? [];
  return reasons.includes(undefined) ? undefined : reasons[0];
}
