// Adds only `anyOf`, one `type` and `pattern`, which every provider takes. Gemini takes no list of types, and on Vertex
// nothing beside an `anyOf`, so a schema moves whole into the first branch.
import { isList, isObject, type Json, type JsonObject } from "../../core/json/json.ts";
import { BY_NAME, COMBINERS, mapSubschemas, OF_PARTS, target } from "../../core/json/subschemas.ts";

// llama.cpp turns schemas into a grammar, and refuses the whole request if a pattern is not anchored at both ends.
const WHOLE_HANDLE = { type: "string", pattern: "^\\{\\{h_.+\\}\\}$" };
const HOLDS_HANDLE = { type: "string", pattern: "^[^\\x00]*\\{\\{h_[^\\x00]*$" };
const STRING_RULES = ["enum", "const", "pattern", "format", "minLength", "maxLength"];
/** The root and the branches of a union take no handle themselves. */
const TO_UNWIDENED = /^#(?:.*\/(?:all|any|one)Of\/\d+)?$/;

const allowsStrings = ({ type }: JsonObject): boolean => type === undefined || [type].flat().includes("string");

/** Whether it takes a handle, leaving aside its union. */
const isOpen = (schema: JsonObject): boolean =>
  allowsStrings(schema) &&
  ![...STRING_RULES, "allOf"].some((keyword) => keyword in schema) &&
  !(typeof schema["$ref"] === "string" && TO_UNWIDENED.test(schema["$ref"]));

const unionOf = ({ anyOf, oneOf }: JsonObject): readonly Json[] | undefined => [anyOf, oneOf].find(isList);

const takesHandle = (schema: Json): boolean =>
  isObject(schema) ? isOpen(schema) && (unionOf(schema)?.some(takesHandle) ?? true) : schema === true;

const mayBeText = (schema: Json): boolean =>
  isObject(schema) && allowsStrings(schema) && (unionOf(schema)?.some(mayBeText) ?? true);

/** Where a place in the schema is after widening. */
function moved(root: JsonObject, ref: string): string {
  const steps = ref.split("/");
  const path = ["#"];
  for (let at = 1, isBranch = true; at < steps.length;) {
    const [schema, keyword = ""] = [target(root, steps.slice(0, at).join("/")), steps[at]];
    if (!isObject(schema) || ![...BY_NAME, ...OF_PARTS, ...COMBINERS].includes(keyword)) {
      return [...path, ...steps.slice(at)].join("/");
    }
    if (!isBranch && !isOpen(schema)) path.push("anyOf", "0");
    const next = at + (BY_NAME.includes(keyword) || isList(schema[keyword]) ? 2 : 1);
    path.push(keyword === "oneOf" && !schema["anyOf"] ? "anyOf" : keyword, ...steps.slice(at + 1, next));
    [at, isBranch] = [next, COMBINERS.includes(keyword)];
  }
  return path.join("/");
}

/** An input schema that also accepts a handle in place of any value. */
export function widen(root: JsonObject): JsonObject {
  function within(schema: JsonObject): JsonObject {
    const widened = mapSubschemas(schema, (part, keyword) =>
      !isObject(part) ? part : COMBINERS.includes(keyword) ? within(part) : orHandle(part),
    );
    // `x-mcp-header` is for the hop to the server, and a client drops a tool that has it inside a union.
    const { oneOf, $ref, "x-mcp-header": _header, ...rest } = widened;
    return {
      ...rest,
      ...($ref !== undefined && { $ref: typeof $ref === "string" && $ref.startsWith("#/") ? moved(root, $ref) : $ref }),
      // With handles in it, a value may fit several branches.
      ...(oneOf !== undefined && { [rest["anyOf"] ? "oneOf" : "anyOf"]: oneOf }),
    };
  }

  function orHandle(schema: JsonObject): JsonObject {
    const widened = within(schema);
    if (takesHandle(schema)) return widened;
    const handle = mayBeText(schema) ? HOLDS_HANDLE : WHOLE_HANDLE;
    return isOpen(schema) ? { ...widened, anyOf: [...(unionOf(widened) ?? []), handle] } : { anyOf: [widened, handle] };
  }

  return within(root);
}
