// One faulty definition makes a client, or its model's provider, reject the whole list. Pins hold what the server
// wrote, and these repairs come after them.
import { isList, isObject, mapValues, own, type Json, type JsonObject } from "../../core/json/json.ts";
import { nearest } from "../../core/json/long.ts";
import { branches, BY_NAME, COMBINERS, mapSubschemas } from "../../core/json/subschemas.ts";
import type { ToolDefinition } from "../../monitor/upstream-types.ts";

const TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"];
const TYPE_ALIASES = { dict: "object", list: "array", str: "string", float: "number", int: "integer", bool: "boolean" };

const isText = (value: Json) => typeof value === "string";
const isFlag = (value: Json) => typeof value === "boolean";
const isSchema = (value: Json) => isObject(value) || isFlag(value);
const each = (keywords: readonly string[], fits: (value: Json) => boolean) => keywords.map((it) => [it, fits] as const);

const KEYWORDS = new Map([
  ...each(["$schema", "$id", "$ref", "title", "description", "format", "pattern"], isText),
  ...each(["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"], Number.isFinite),
  ...each(["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"], Number.isInteger),
  ...each(["uniqueItems", "nullable", "deprecated", "readOnly", "writeOnly"], isFlag),
  ...each(["additionalProperties", "additionalItems", "not"], isSchema),
  ...each(["enum", "prefixItems", ...COMBINERS], (it) => isList(it) && it.length > 0),
  ...each(["required", "examples"], isList),
  ...each(["items"], (it) => isSchema(it) || (isList(it) && it.length > 0)),
  ...each(BY_NAME, isObject),
]);

const HINTS = new Map([
  ...each(["title"], isText),
  ...each(["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"], isFlag),
]);

const fitting = (object: JsonObject, rules: typeof HINTS): JsonObject =>
  Object.fromEntries(Object.entries(object).filter(([key, value]) => rules.get(key)?.(value) ?? true));

/** Undefined where any of the names is unknown, since that may stand for any value. */
function typeOf(written: Json | undefined): Json | undefined {
  const names = [written].flat().map((it) => (typeof it === "string" ? it.toLowerCase() : ""));
  const types = [...new Set(names.map((name) => own(TYPE_ALIASES, name) ?? name))];
  if (types.length === 0 || !types.every((it) => TYPES.includes(it))) return undefined;
  return isList(written) ? types : types[0];
}

const requiredBy = ({ required }: JsonObject): string[] => (isList(required) ? required.filter(isText) : []);

function mended(schema: JsonObject): JsonObject {
  // A bound may be rounded. A value that a model would copy may not.
  const written = mapValues(schema, (it, keyword) => (keyword === "const" || keyword === "default" ? it : nearest(it)));
  const { type: _type, required, ...rest } = mapSubschemas(fitting(written, KEYWORDS), mendedPart);
  const type = typeOf(written["type"]);
  // Draft 3 says `required: true` on the property itself.
  const properties = Object.entries(isObject(written["properties"]) ? written["properties"] : {});
  const flagged = properties.filter(([, it]) => isObject(it) && it["required"] === true).map(([name]) => name);
  const names = [...new Set([...requiredBy(written), ...flagged])];
  return { ...(type && { type }), ...rest, ...((required || names.length > 0) && { required: names }) };
}

function mendedPart(part: Json, keyword: string): Json {
  if (isObject(part)) return mended(part);
  // Clients on version 1 of the SDK take only an object as a property's schema.
  if (isFlag(part) && keyword !== "properties") return part;
  return part === false ? { not: {} } : mended({ type: part });
}

/** Anthropic and OpenAI take no union at the top. The branches' arguments are offered side by side, and the server checks them. */
function flattened(root: JsonObject): JsonObject {
  const { allOf, anyOf, oneOf, $ref, ...rest } = root;
  if (!allOf && !anyOf && !oneOf && !$ref) return root;
  const declared = new Map<string, Map<string, Json>>();
  for (const { properties } of branches(root, [root])) {
    for (const [name, it] of Object.entries(isObject(properties) ? properties : {})) {
      declared.set(name, (declared.get(name) ?? new Map<string, Json>()).set(JSON.stringify(it), it));
    }
  }
  const properties = mapValues(Object.fromEntries(declared), (ways) =>
    ways.size === 1 ? [...ways.values()][0]! : { anyOf: [...ways.values()] },
  );
  /** What a schema requires whichever of its branches applies. */
  const needs = (schema: Json) => branches(root, [schema], ["allOf"]).flatMap((it) => requiredBy(it));
  const choices = [anyOf ?? oneOf ?? []].flat().map(needs);
  const common = choices[0]?.filter((name) => choices.every((it) => it.includes(name))) ?? [];
  const sets = [...new Set(choices.map((names) => `(${names.join(", ")})`))];
  const hint = sets.length > 1 && `Give the arguments of one of these sets: ${sets.join(" or ")}.`;
  const description = [rest["description"], hint].filter((it) => typeof it === "string").join(" ");
  const required = [...new Set([...needs(root), ...common])];
  const flat = JSON.stringify({ ...rest, properties, required, ...(description && { description }) });
  const INTO_BRANCH = /"\$ref":"#\/(?=(?:all|any|one)Of\/)/g;
  if (flat.search(INTO_BRANCH) < 0) return JSON.parse(flat) as JsonObject;
  const $defs = { ...(isObject(rest["$defs"]) && rest["$defs"]), branches: { allOf, anyOf, oneOf } };
  const whole = JSON.stringify({ ...(JSON.parse(flat) as JsonObject), $defs });
  return JSON.parse(whole.replace(INTO_BRANCH, (start) => `${start}$defs/branches/`)) as JsonObject;
}

export function repaired(tool: ToolDefinition): ToolDefinition {
  // OpenAI takes neither of these at the top, and the server checks them.
  const { enum: _enum, not: _not, ...root } = flattened(mended(tool.inputSchema));
  const inputSchema = { ...root, type: "object" };
  return { ...tool, inputSchema, ...(tool.annotations && { annotations: fitting(tool.annotations, HINTS) }) };
}

/** Why a tool, as its server listed it, cannot be offered to a model. */
export function whyLeftOut({ inputSchema, execution, _meta }: JsonObject): string | undefined {
  const { ui, "openai/visibility": openAi } = isObject(_meta) ? _meta : {};
  const visibility = isObject(ui) ? ui["visibility"] : undefined;
  const isForApp = visibility ? ![visibility].flat().includes("model") : openAi === "private";
  if (isForApp) return "it is meant for the server's own app, and not for a model";
  if (isObject(execution) && execution["taskSupport"] === "required") return "it runs only as a task";
  if (typeof inputSchema === "string" && inputSchema.includes('"properties"')) return "its input schema is a string";
  const types = [(isObject(inputSchema) && typeOf(inputSchema["type"])) || "object"].flat();
  return types.includes("object") ? undefined : "its input schema does not describe an object";
}
