// Which values of a labelled field are too narrow to hold text that someone saved to the server.
import { isList, isObject, own, type Json, type JsonObject } from "../json/json.ts";

const TIME_FORMATS = ["date", "time", "date-time", "duration", "uuid"];
const ID = /^[\w.:+/=-]{1,64}$/;

/** Whether a value that has passed this schema holds only ids, numbers, dates and the schema's own words. */
export function hasNoFreeText(schema: Json | undefined, value: Json): boolean {
  if (typeof value !== "string" && (typeof value !== "object" || value === null)) return true;
  if (!isObject(schema)) return false;
  if ("enum" in schema || "const" in schema) return true;
  if (isList(value)) return value.every((item) => hasNoFreeText(schema["items"], item));
  if (isObject(value)) {
    const properties: JsonObject = isObject(schema["properties"]) ? schema["properties"] : {};
    return Object.entries(value).every(([key, part]) => own(properties, key) && hasNoFreeText(properties[key], part));
  }
  const isNumeral = schema["type"] !== undefined && ![schema["type"]].flat().includes("string");
  return isNumeral || TIME_FORMATS.some((it) => it === schema["format"]) || ("pattern" in schema && ID.test(value));
}
