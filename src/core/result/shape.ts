import type { Json, JsonObject } from "../json/json.ts";
import { parseJsonPath, type PathStep } from "../json/jsonpath.ts";
import { branches, declaredItems, declaredKeys } from "../json/subschemas.ts";
import { isTemplate, slotsIn } from "../json/template.ts";
import type { FieldLabel, OutputLabel } from "../tool-label.ts";

/** What a label and a pinned schema say about one place in a result. */
export interface Shape {
  field?: FieldLabel;
  /** `output.readers` names the readers of the value here. */
  hasReaders?: true;
  /** The type that the label's fields lead through. Any other is not what the label describes. */
  expects?: "list" | "object";
  /** The JSON types that the pinned schema allows. */
  types?: readonly Json[];
  readonly keys: Map<string, Shape>;
  readonly items: Map<number, Shape>;
  anyKey?: Shape;
  anyItem?: Shape;
}

/** A recursive schema declares keys without end. */
const MAX_SCHEMA_DEPTH = 8;
const MAX_SCHEMA_PLACES = 2000;

const emptyShape = (): Shape => ({ keys: new Map(), items: new Map() });

function child(shape: Shape, step: PathStep): Shape {
  if (typeof step === "string") return (shape[step] ??= emptyShape());
  const found = ("key" in step ? shape.keys.get(step.key) : shape.items.get(step.index)) ?? emptyShape();
  if ("key" in step) shape.keys.set(step.key, found);
  else shape.items.set(step.index, found);
  return found;
}

function descend(from: Shape, path: string, isField = false): Shape {
  const steps = parseJsonPath(path);
  if (!steps) throw new Error("unsupported JSONPath");
  return steps.reduce((shape, step) => {
    if (isField) shape.expects = step === "anyKey" || (step !== "anyItem" && "key" in step) ? "object" : "list";
    return child(shape, step);
  }, from);
}

function typesOf(schemas: readonly JsonObject[]): Json[] | undefined {
  const isOpen = (schema: JsonObject) => !["type", "$ref", "allOf", "anyOf", "oneOf"].some((key) => key in schema);
  const types = schemas.flatMap((schema) => schema["type"] ?? []);
  return types.length === 0 || schemas.some(isOpen) ? undefined : types;
}

function declare(top: Shape, root: JsonObject, isPinned = false): void {
  const queue = [{ shape: top, schemas: branches(root, [root]), depth: 0 }];
  for (const { shape, schemas, depth } of queue) {
    if (depth === MAX_SCHEMA_DEPTH || queue.length > MAX_SCHEMA_PLACES) return;
    if (isPinned) shape.types = typesOf(schemas);
    for (const [key, ofKey] of declaredKeys(root, schemas)) {
      queue.push({ shape: child(shape, { key }), schemas: ofKey, depth: depth + 1 });
    }
    const ofItems = declaredItems(root, schemas);
    if (ofItems.length > 0) queue.push({ shape: child(shape, "anyItem"), schemas: ofItems, depth: depth + 1 });
  }
}

/** Gathers a label's paths and a pinned schema's keys into one tree. Only keys in it are ever shown. */
export function shapeOf(
  { fields, readers }: Pick<OutputLabel, "fields" | "readers">,
  outputSchema?: JsonObject,
): Shape {
  const root = emptyShape();
  for (const [path, field] of Object.entries(fields)) {
    const shape = descend(root, path, true);
    shape.field = field;
    if (field.schema) declare(shape, field.schema);
  }
  if (readers) {
    const each = descend(root, readers.each);
    each.hasReaders = true;
    const paths = readers.from.flatMap((entry) => (isTemplate(entry) ? slotsIn(entry) : [entry]));
    for (const path of paths) if (path.startsWith("$")) descend(each, path);
  }
  if (outputSchema) declare(root, outputSchema, true);
  return root;
}
