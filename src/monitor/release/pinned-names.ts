import { isList, isObject, own, type Json } from "../../core/json/json.ts";
import type { PinnedNames } from "../../core/outline.ts";
import type { Monitor, ServedTool } from "../types.ts";

const known = new WeakMap<ServedTool, PinnedNames>();

function namesIn(schema: Json | undefined): string[] {
  if (!isObject(schema)) return isList(schema) ? schema.flatMap(namesIn) : [];
  const { properties } = schema;
  return [...(isObject(properties) ? Object.keys(properties) : []), ...Object.values(schema).flatMap(namesIn)];
}

/** The property names of a tool's server, if no pack or label says which parts of the tool's result may be shown. */
export function pinnedNamesFor(monitor: Monitor, name: string | undefined): PinnedNames | undefined {
  const tool = name === undefined ? undefined : monitor.tools().get(name);
  if (!tool || own(own(monitor.config.packs, tool.server)?.tools, tool.definition.name)) return undefined;
  const { fields = {}, parse, readers, integrity } = tool.written.output ?? {};
  // A trusted reply is hidden only for its arguments or a mark. Its shape would be a pick, and make the next call ask.
  if (Object.keys(fields).length > 0 || parse || readers || integrity === "trusted") return undefined;
  if (!known.has(tool)) {
    const siblings = [...monitor.tools().values()].filter(({ server }) => server === tool.server);
    const schemas = siblings.flatMap(({ definition }) => [definition.inputSchema, definition.outputSchema]);
    known.set(tool, new Set(schemas.flatMap(namesIn)));
  }
  return known.get(tool);
}
