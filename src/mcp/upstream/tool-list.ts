import { isList, isObject, type Json, type JsonObject } from "../../core/json/json.ts";
import { words } from "../../core/for-planner.ts";
import { Fault, malformed, type Connection } from "./connection.ts";
import { makePager } from "../../monitor/channels/pager.ts";
import { whyLeftOut } from "./repair.ts";
import type { LeftOut, ToolDefinition } from "../../monitor/upstream-types.ts";

const MAX_PAGES = 1000;
const MAX_TOOLS = 10_000;
const MAX_CHARACTERS = 16 * 1024 * 1024;

const isText = (value: Json): boolean => typeof value === "string";

/** What is pinned and passed on. A client rejects the whole list for one field of the wrong type, so those are left out. */
const FIELDS = new Map<string, (value: Json) => boolean>([
  ["name", isText],
  ["title", isText],
  ["description", isText],
  ["inputSchema", isObject],
  ["outputSchema", isObject],
  ["annotations", isObject],
  ["icons", isList],
  ["_meta", isObject],
]);

function definitionOf(tool: JsonObject): ToolDefinition {
  const kept = Object.fromEntries(Object.entries(tool).filter(([key, value]) => FIELDS.get(key)?.(value)));
  return { ...kept, inputSchema: kept["inputSchema"] ?? { type: "object" } } as ToolDefinition;
}

/** Every page of a server's tools. Of two with one name, the first counts. */
export async function readTools(connection: Connection): Promise<{ tools: ToolDefinition[]; leftOut: LeftOut[] }> {
  if (!connection.capabilities["tools"]) return { tools: [], leftOut: [] };
  const found = new Map<string, ToolDefinition>();
  const leftOut: LeftOut[] = [];
  const after = makePager();
  let characters = 0;
  for (let params: JsonObject | undefined = {}, pages = 0; params; pages++) {
    if (pages === MAX_PAGES) {
      throw new Fault("UPSTREAM_TOO_LARGE", `sent a tool list that did not end within ${MAX_PAGES} pages`);
    }
    const page = await connection.request("tools/list", params);
    const tools = page["tools"] ?? []; // Go writes an empty list as null.
    if (!isList(tools)) throw malformed(words`a tool list that is not a list`);
    for (const tool of tools.filter(isObject)) {
      const { name } = tool;
      if (typeof name !== "string" || name === "" || found.has(name)) continue;
      found.set(name, definitionOf(tool));
      const why = whyLeftOut(tool);
      if (why) leftOut.push({ name, why });
    }
    characters += JSON.stringify(tools).length;
    if (found.size > MAX_TOOLS || characters > MAX_CHARACTERS) {
      throw new Fault("UPSTREAM_TOO_LARGE", `listed more than ${MAX_TOOLS} tools or 16 MB of them`);
    }
    params = after(page);
  }
  return { tools: [...found.values()], leftOut };
}
