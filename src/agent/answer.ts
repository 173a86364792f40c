import {
  isList,
  isObject,
  isTooDeep,
  leavesIn,
  own,
  parseJson,
  type Json,
  type JsonObject,
} from "../core/json/json.ts";
import { mapSubschemas } from "../core/json/subschemas.ts";
import { compileSchema } from "../policy/schemas.ts";
import { failure } from "./failures.ts";
import { allowsGaps, withGaps, withRequiredNullable } from "./gaps.ts";

export const ENOUGH = "have_enough_information";

/** What a model is asked to write, and how to read it. */
export interface AnswerFormat {
  readonly rule: string;
  /** The schema as the model gets it. */
  readonly schema?: JsonObject;
  /** `problem` may quote the text, so it is for that model and the person only. */
  read(text: string): { readonly value: Json } | { readonly problem: string };
}

export const PLAIN_TEXT: AnswerFormat = {
  rule: "Reply with the answer alone, with no preamble.",
  read: (text) => (text.trim() === "" ? { problem: "it is empty" } : { value: text }),
};

/** Whether an object's keys are the model's to choose, as in a map from names to amounts. */
export function isMap(schema: JsonObject): boolean {
  const { type, properties, patternProperties, additionalProperties: others } = schema;
  if (patternProperties !== undefined || others !== undefined)
    return patternProperties !== undefined || others !== false;
  return [type].flat().includes("object") && !(isObject(properties) && Object.keys(properties).length > 0);
}

/** A key added to a map would be taken for an entry. Beside a union or a reference, it would break a branch that forbids other keys. */
const isPlainObject = (schema: JsonObject): boolean =>
  (schema["type"] ?? (schema["properties"] && "object")) === "object" &&
  !isMap(schema) &&
  !["$ref", "anyOf", "oneOf", "allOf", "enum", "const"].some((keyword) => keyword in schema);

function wrapped({ $schema: _dialect, $defs, definitions, ...answer }: JsonObject): JsonObject {
  const root = { type: "object", properties: { answer }, required: ["answer"], additionalProperties: false };
  return { ...root, ...($defs && { $defs }), ...(definitions && { definitions }) };
}

/** The flag comes last, so that a model decides after it has tried. */
function withFlag({ $schema: _dialect, properties, required, ...rest }: JsonObject): JsonObject {
  return {
    ...rest,
    type: "object",
    properties: { ...(isObject(properties) && properties), [ENOUGH]: { type: "boolean" } },
    required: [...new Set([...(isList(required) ? required : []), ENOUGH])],
  };
}

/** Without a provider to enforce the format, models fence their JSON. */
const unfenced = (text: string): string => /^```(?:json)?(.*)```$/s.exec(text.trim())?.[1] ?? text;

/** JSON Schema checks a `format` or a `pattern` only on a string. A caller who writes one alone means a string. */
function withImpliedTypes(schema: JsonObject): JsonObject {
  const isText = Object.keys(schema).every((key) => ["format", "pattern", "description", "title"].includes(key));
  if (isText && ("format" in schema || "pattern" in schema)) return { type: "string", ...schema };
  return mapSubschemas(schema, (part, keyword) =>
    isObject(part) && keyword !== "allOf" ? withImpliedTypes(part) : part,
  );
}

const IF_MISSING = "If the facts are missing, do not guess: set it to false.";
const IF_SOME_MISSING =
  "If the data does not give a fact, write null for it or leave it out. If that fact is required, also set " +
  `${ENOUGH} to false.`;
const FOR_DATES = " Write a date as YYYY-MM-DD.";

export async function structured(written: JsonObject): Promise<AnswerFormat> {
  const wanted = withImpliedTypes(written);
  const validate = await compileSchema(wanted);
  const isWrapped = !isPlainObject(wanted);
  const { properties } = wanted;
  const wantsFlag = isObject(properties) && own(properties, ENOUGH) !== undefined;
  const hasGaps = allowsGaps(wanted);
  const asked = hasGaps ? withRequiredNullable(wanted) : wanted;
  const schema = withFlag(isWrapped ? wrapped(asked) : asked);

  function answerIn(reply: JsonObject): Json {
    const { [ENOUGH]: _enough, ...rest } = reply;
    if (!isWrapped) return wantsFlag ? reply : rest;
    const [only, ...others] = Object.values(rest);
    return only !== undefined && others.length === 0 && ("answer" in rest || validate(rest)) ? only : rest;
  }

  return {
    schema,
    rule:
      `Answer with one JSON object that fits this schema, and nothing else:\n${JSON.stringify(schema)}\n` +
      `Take each fact from the data. Set ${ENOUGH} to true if you could answer. ` +
      (hasGaps ? IF_SOME_MISSING : IF_MISSING) +
      (JSON.stringify(schema).includes('"format":"date"') ? FOR_DATES : ""),
    read(text) {
      const reply = parseJson(unfenced(text));
      if (!isObject(reply) || isTooDeep(reply)) return { problem: "it is not a JSON object" };
      const { [ENOUGH]: enough = true } = reply;
      if (typeof enough !== "boolean") return { problem: `${ENOUGH} must be a boolean` };
      const given = answerIn(reply);
      if (!wantsFlag && isObject(given) && ENOUGH in given) return { problem: `${ENOUGH} belongs beside "answer"` };
      const value = withGaps(wanted, given, "null");
      const problem = validate(given) && validate(withGaps(wanted, given, "absent"));
      // An answer that says it lacks something stands only if a null that the schema allows shows what.
      // Otherwise one of its values may be made up.
      const isExplained = problem === undefined && leavesIn(given).includes(null);
      if (!enough && !isExplained) throw failure("NOT_ENOUGH_INFORMATION", `The model answered: ${text}`);
      return problem === undefined ? { value } : { problem };
    },
  };
}
