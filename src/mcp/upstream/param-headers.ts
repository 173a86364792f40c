import { asText, isObject, own, type Json } from "../../core/json/json.ts";

const PLAIN = /^(?!=\?base64\?.*\?=$)[!-~](?:[\t -~]*[!-~])?$/;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

/**
 * The modern revision has a client repeat, as headers, the arguments that a schema marks with `x-mcp-header`.
 * The SDK does this only inside `callTool`.
 */
export function paramHeaders(schema: Json | undefined, value: Json | undefined): [string, string][] {
  if (!isObject(schema) || value === undefined || value === null) return [];
  const { properties, "x-mcp-header": name } = schema;
  if (isObject(value) && isObject(properties)) {
    return Object.entries(properties).flatMap(([key, part]) => paramHeaders(part, own(value, key)));
  }
  if (typeof value === "object" || typeof name !== "string" || !TOKEN.test(name)) return [];
  const text = asText(value);
  return [[`Mcp-Param-${name}`, PLAIN.test(text) ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`]];
}
