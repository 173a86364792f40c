// node-llama-cpp's grammar knows a part of JSON Schema, and writes null wherever it meets the rest.
import { isList, isObject, mapValues, own, type Json, type JsonObject } from "../../core/json/json.ts";
import { isMap } from "../answer.ts";

const SCALARS = ["string", "number", "boolean", "null"];
const ANY: JsonObject = {
  oneOf: [{ type: SCALARS }, { type: "array" }, { type: "object", additionalProperties: true }],
};
/** Each repetition that a bound allows is a rule of the grammar. */
const MAX_BOUND = 200;

const bounds = (schema: JsonObject, ...keys: string[]) =>
  Object.fromEntries(Object.entries(schema).filter(([key, n]) => keys.includes(key) && Number(n) <= MAX_BOUND));

const isRequired = ({ required }: JsonObject, key: string) => isList(required) && required.includes(key);

/** The schema of a map's values. */
function valuesOf({ patternProperties: byPattern, additionalProperties: others = !byPattern }: JsonObject): Json {
  const options = [...(isObject(byPattern) ? Object.values(byPattern) : []), ...(others === false ? [] : [others])];
  return options.length === 1 ? (options[0] ?? true) : { anyOf: options };
}

function ofType(schema: JsonObject, type: Json): JsonObject {
  const { properties, items, prefixItems } = schema;
  if (type === "object") {
    // The grammar writes every property, so null is how the model leaves one out.
    const property = (it: Json, key: string) =>
      isRequired(schema, key) ? forGrammar(it) : { oneOf: [forGrammar(it), { type: "null" }] };
    return {
      type,
      ...(isObject(properties) && { properties: mapValues(properties, property) }),
      ...(isMap({ ...schema, type }) && { additionalProperties: forGrammar(valuesOf(schema)) }),
    };
  }
  if (type === "array") {
    const first = isList(items) ? items : prefixItems;
    return {
      type,
      ...bounds(schema, "minItems", "maxItems"),
      ...(isObject(items) && { items: forGrammar(items) }),
      ...(isList(first) && { prefixItems: first.map(forGrammar) }),
    };
  }
  // Without `format`: forced digit by digit into a date, a small model writes a wrong one that is valid.
  return { type, ...(type === "string" && bounds(schema, "minLength", "maxLength")) };
}

function ownGrammar(schema: JsonObject): JsonObject {
  const { $ref, enum: options, properties, items, allOf, type = properties ? "object" : items && "array" } = schema;
  const branches = schema["anyOf"] ?? schema["oneOf"];
  if (typeof $ref === "string") return { $ref: $ref.replace("#/definitions/", "#/$defs/") };
  const fixed = "const" in schema ? [schema["const"] ?? null] : options;
  if (isList(fixed) && fixed.every((it) => it === null || typeof it !== "object")) return { enum: fixed };
  if (isList(branches) && !properties) return { oneOf: branches.map(forGrammar) };
  if (isList(type)) return { oneOf: type.map((it) => ofType(schema, it)) };
  if (typeof type === "string") return ofType(schema, type);
  return isList(allOf) && allOf.length === 1 ? forGrammar(allOf[0] ?? true) : ANY;
}

/** A schema for the grammar. It allows more than the original, against which the answer is validated. */
export function forGrammar(schema: Json): JsonObject {
  if (!isObject(schema)) return ANY;
  const { $defs = schema["definitions"], description } = schema;
  return {
    ...ownGrammar(schema),
    ...(typeof description === "string" && { description }),
    ...(isObject($defs) && { $defs: mapValues($defs, forGrammar) }),
  };
}

/** Removes the nulls that stand for properties that were left out. */
export function withoutGaps(value: Json, schema: Json | undefined, root = schema): Json {
  if (!isObject(schema) || !isObject(root)) return value;
  const { $ref, properties, items, anyOf, oneOf = anyOf } = schema;
  const { definitions, $defs = definitions } = root;
  const named = typeof $ref === "string" && isObject($defs) ? own($defs, $ref.split("/").at(-1) ?? "") : undefined;
  if (named) return withoutGaps(value, named, root);
  if (isList(oneOf) && !properties) return oneOf.reduce<Json>((it, branch) => withoutGaps(it, branch, root), value);
  if (isList(value)) return value.map((item) => withoutGaps(item, items, root));
  if (!isObject(value)) return value;
  const declared = isObject(properties) ? properties : {};
  const isGap = (key: string, part: Json) => part === null && key in declared && !isRequired(schema, key);
  const kept = Object.entries(value).filter(([key, part]) => !isGap(key, part));
  return Object.fromEntries(
    kept.map(([key, part]) => [key, withoutGaps(part, own(declared, key) ?? valuesOf(schema), root)]),
  );
}
