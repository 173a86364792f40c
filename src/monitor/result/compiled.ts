import type { JsonObject } from "../../core/json/json.ts";
import { groupNames } from "../../core/result/decode.ts";
import { asTrusted } from "../../core/result/label.ts";
import { shapeOf } from "../../core/result/shape.ts";
import type { Compiled, SentCall } from "../../core/result/types.ts";
import type { OutputLabel } from "../../core/tool-label.ts";
import type { ServedTool } from "../types.ts";

const compiledTools = new WeakMap<ServedTool, SentCall["compiled"]>();

function declaredBy({ written, definition }: ServedTool): JsonObject | undefined {
  const rule = written.output?.parse;
  if (!rule) return definition.outputSchema;
  const properties = Object.fromEntries(groupNames(rule).map((name) => [name, {}]));
  return rule.as === "records" ? { items: { properties } } : undefined;
}

async function compile(tool: ServedTool, output: OutputLabel): Promise<Compiled> {
  const schemas = Object.values(output.fields).flatMap(({ schema }) => (schema ? [schema] : []));
  const validator = schemas.length > 0 ? await import("../../policy/validator.ts") : undefined;
  function checkFor(schema: JsonObject) {
    try {
      return validator?.compile(schema, true);
    } catch {
      return undefined;
    }
  }
  const checks = new Map(schemas.map((schema) => [schema, checkFor(schema)]));
  return {
    plain: shapeOf(output),
    declared: shapeOf(output, declaredBy(tool)),
    // A schema that does not compile accepts nothing.
    accepts: (schema, value) => checks.get(schema) !== undefined && checks.get(schema)?.(value) === undefined,
  };
}

export async function compiledFor(tool: ServedTool): Promise<SentCall["compiled"]> {
  const { output } = tool.label;
  const compiled = compiledTools.get(tool) ?? {
    usual: await compile(tool, output),
    ofSource: await compile(tool, asTrusted(output)),
  };
  compiledTools.set(tool, compiled);
  return compiled;
}
