// A planner writes a plan before it has seen any result, so it is told what each one looks like.
import { RE2JS } from "re2js";
import type { ParseRule } from "../policy/label-schema.ts";
import type { JsonObject } from "../core/json/json.ts";
import { shapeOf, type Shape } from "../core/result/shape.ts";
import type { ServedTool } from "../monitor/types.ts";

/** Every tool's description carries this, in every request that the client makes. */
const MAX_LENGTH = 500;
const MAX_LEVELS = 8;

const writeKey = (key: string) => (/^[A-Za-z_$][\w$]*$/.test(key) ? key : JSON.stringify(key));

/** Empty where nothing is known. */
function write({ keys, items, anyItem, anyKey, types, field }: Shape, levels: number): string {
  const item = anyItem ?? [...items.values()][0];
  if (item) return `[${write(item, levels) || "…"}]`;
  if (keys.size === 0 && !anyKey) {
    const { format, type } = field?.schema ?? {};
    return [...new Set([format ?? types ?? type ?? []].flat())].filter((name) => typeof name === "string").join("|");
  }
  if (levels === 0) return "{…}";
  const entry = (name: string, part: Shape) => [name, write(part, levels - 1)].filter(Boolean).join(": ");
  const entries = [...keys].map(([key, part]) => entry(writeKey(key), part));
  return `{${[...entries, ...(anyKey ? [entry("*", anyKey)] : [])].join(", ")}}`;
}

/** What parsing prose gives, as a schema. */
function schemaOf({ as, pattern = "" }: ParseRule): JsonObject | undefined {
  if (as === "json") return undefined;
  const names = Object.keys(RE2JS.compile(pattern).namedGroups());
  const items: JsonObject =
    as === "lines" ? { type: "string" } : { properties: Object.fromEntries(names.map((name) => [name, {}])) };
  return { type: "array", items };
}

/** Such as `{messages: [{id: string, sent: date-time, body}]}`, from the label and the pinned schema alone. */
export function resultShape({ label, written, definition }: ServedTool): string | undefined {
  const parse = written.output?.parse;
  const shape = shapeOf(label.output, parse ? schemaOf(parse) : definition.outputSchema);
  let text = write(shape, MAX_LEVELS);
  for (let levels = MAX_LEVELS - 1; text.length > MAX_LENGTH && levels >= 2; levels--) text = write(shape, levels);
  return text.length > MAX_LENGTH ? `${text.slice(0, text.lastIndexOf(",", MAX_LENGTH) + 1)} …` : text || undefined;
}
