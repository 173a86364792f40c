// Facts that the data does not hold. Each is null in an answer, where the caller's schema lets it be missing.
import { isList, isObject, mapValues, own, type Json, type JsonObject } from "../core/json/json.ts";
import { branches, declaredItems, declaredKeys, mapSubschemas } from "../core/json/subschemas.ts";

const requiredBy = ({ required }: JsonObject): readonly Json[] => (isList(required) ? required : []);

/** Whether a schema lets any fact be missing: it has an optional property, or takes null somewhere. */
export function allowsGaps(schema: Json): boolean {
  if (!isObject(schema)) return false;
  const { properties, type, enum: options } = schema;
  let found = [type].flat().includes("null") || (isList(options) && options.includes(null));
  found ||= isObject(properties) && Object.keys(properties).some((key) => !requiredBy(schema).includes(key));
  mapSubschemas(schema, (part) => (found ||= allowsGaps(part)));
  return found;
}

function orNull(schema: Json): Json {
  if (!isObject(schema) || schema["type"] === undefined || "enum" in schema || "const" in schema) {
    return { anyOf: [schema, { type: "null" }] };
  }
  return { ...schema, type: [...new Set([schema["type"], "null"].flat())] };
}

/** The schema with null allowed for each required property, so that a model which is held to it need not invent one. */
export function withRequiredNullable(schema: JsonObject): JsonObject {
  const inner = mapSubschemas(schema, (part) => (isObject(part) ? withRequiredNullable(part) : part));
  const { properties } = inner;
  if (!isObject(properties)) return inner;
  return {
    ...inner,
    properties: mapValues(properties, (it, key) => (requiredBy(schema).includes(key) ? orNull(it) : it)),
  };
}

/**
 * An answer with null for each declared property that it lacks. With `optional: "absent"`, an optional property that is
 * null is left out instead, which is the form that the schema accepts.
 */
export function withGaps(root: JsonObject, answer: Json, optional: "null" | "absent"): Json {
  function visit(value: Json, schemas: readonly JsonObject[]): Json {
    if (isList(value)) {
      const ofItems = declaredItems(root, schemas);
      return value.map((item) => visit(item, ofItems));
    }
    if (!isObject(value)) return value;
    const keys = declaredKeys(root, schemas);
    const shapes = schemas.filter(({ properties }) => isObject(properties));
    const isUnion = shapes.length > 1 && schemas.some((it) => "anyOf" in it || "oneOf" in it);
    const required = shapes.flatMap(requiredBy);
    // Which branch of a union the answer means is not known, so nothing is added to it.
    const names = new Set([...Object.keys(value), ...(isUnion ? [] : keys.keys())]);
    const entries = [...names].map((key) => [key, visit(own(value, key) ?? null, keys.get(key) ?? [])] as const);
    const isGap = ([key, part]: readonly [string, Json]) => part === null && keys.has(key) && !required.includes(key);
    return Object.fromEntries(optional === "null" ? entries : entries.filter((entry) => !isGap(entry)));
  }
  return visit(answer, branches(root, [root]));
}
