// A stored value becomes text wherever a tool takes only text.
import { concat, textOf } from "../../core/handles.ts";
import { isList, isObject, isText, mapValues, own, type JsonObject } from "../../core/json/json.ts";
import { branches, declaredItems } from "../../core/json/subschemas.ts";
import { listOf, objectOf, partOf, type Args, type Labelled } from "../../core/value.ts";

function takesOnlyText(schemas: readonly JsonObject[]): boolean {
  const types = schemas.flatMap(({ type }) => (isList(type) ? type : (type ?? [])));
  return types.includes("string") && types.every((type) => type === "string" || type === "null");
}

const propertyOf = (root: JsonObject, schemas: readonly JsonObject[], key: string): JsonObject[] =>
  branches(
    root,
    schemas.map(({ properties }) => (isObject(properties) ? own(properties, key) : undefined)),
  );

/** The text of a file that held JSON is stored parsed, and a tool that takes only a string must get the text. */
function asText(item: Labelled): Labelled {
  const { label } = concat([item]).labels;
  const isStored = label.sources.length > 0 && item.value !== null;
  return isStored ? { value: textOf(item), labels: { label, origin: item.labels.origin } } : item;
}

function asDeclared(item: Labelled, root: JsonObject, schemas: readonly JsonObject[]): Labelled {
  const { value, labels, holes } = item;
  if (isText(value)) return item;
  if (takesOnlyText(schemas)) return asText(item);
  if (!holes) return item;
  // INVARIANT: each part keeps the labels that it has now. `holes` gives only text.
  const part = (step: string | number, within: readonly JsonObject[]): Labelled => {
    const found = partOf(item, step) as Labelled;
    return holes.has(step) ? asDeclared({ ...found, ...holes.get(step) }, root, within) : found;
  };
  if (isList(value)) {
    const within = declaredItems(root, schemas);
    return listOf(
      value.map((_, at) => part(at, within)),
      labels.label,
    );
  }
  if (!isObject(value)) return item;
  return objectOf(
    mapValues(value, (_, key) => part(key, propertyOf(root, schemas, key))),
    labels.label,
  );
}

export const withDeclaredText = (args: Args, inputSchema: JsonObject): Args =>
  mapValues(args, (arg, name) =>
    isText(arg.value) ? arg : asDeclared(arg, inputSchema, propertyOf(inputSchema, [inputSchema], name)),
  );
