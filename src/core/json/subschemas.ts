import { isList, isObject, mapValues, own, type Json, type JsonObject } from "./json.ts";

const listAt = (schema: JsonObject, key: string): readonly Json[] => (isList(schema[key]) ? schema[key] : []);

export function target(root: JsonObject, ref: Json | undefined): Json | undefined {
  if (typeof ref !== "string" || !/^#(\/|$)/.test(ref)) return undefined;
  const names = ref.split("/").map((name) => name.replaceAll("~1", "/").replaceAll("~0", "~"));
  return names
    .slice(1)
    .reduce<Json | undefined>(
      (at, name) => (isList(at) ? at[Number(name)] : isObject(at) ? own(at, name) : undefined),
      root,
    );
}

/** Every schema that may describe one place in a value: the given ones, their branches and their local references. */
export function branches(root: JsonObject, schemas: readonly (Json | undefined)[], through = COMBINERS): JsonObject[] {
  const found = new Set(schemas.filter(isObject));
  for (const schema of found) {
    const next = [target(root, schema["$ref"]), ...through.flatMap((key) => listAt(schema, key))];
    for (const branch of next) if (isObject(branch)) found.add(branch);
  }
  return [...found];
}

/** The keys that these schemas declare, in their order, each with the schemas of its value. */
export function declaredKeys(root: JsonObject, schemas: readonly JsonObject[]): Map<string, JsonObject[]> {
  const declared = schemas.map((schema) => schema["properties"]).filter(isObject);
  const names = declared.flatMap((properties) => Object.keys(properties));
  return new Map(
    names.map((name) => [
      name,
      branches(
        root,
        declared.map((properties) => own(properties, name)),
      ),
    ]),
  );
}

/** The schemas of a list's items, whatever their position. */
export const declaredItems = (root: JsonObject, schemas: readonly JsonObject[]): JsonObject[] =>
  branches(
    root,
    schemas.flatMap((schema) => [schema["items"], ...listAt(schema, "items"), ...listAt(schema, "prefixItems")]),
  );

/** The values that these schemas spell out. */
export const spelledOut = (schemas: readonly JsonObject[]): Json[] =>
  schemas.flatMap((schema) => [...listAt(schema, "enum"), ...(schema["const"] === undefined ? [] : [schema["const"]])]);

export const BY_NAME = ["properties", "patternProperties", "definitions", "$defs"];
export const OF_PARTS = ["items", "prefixItems", "additionalItems", "additionalProperties"];
export const COMBINERS = ["allOf", "anyOf", "oneOf"];

/** A schema with each of its direct subschemas changed. */
export const mapSubschemas = (schema: JsonObject, change: (part: Json, keyword: string) => Json): JsonObject =>
  mapValues(schema, (part, keyword): Json => {
    if (BY_NAME.includes(keyword)) return isObject(part) ? mapValues(part, (it) => change(it, keyword)) : part;
    if (!OF_PARTS.includes(keyword) && !COMBINERS.includes(keyword)) return part;
    return isList(part) ? part.map((it) => change(it, keyword)) : change(part, keyword);
  });
