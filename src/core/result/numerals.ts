// Many servers write a number as text, such as "1810.0". A field that wants a number takes one in plain digits.
import type { Json, JsonObject } from "../json/json.ts";

/** No more digits than a double holds, so that the text says nothing that the number does not, but for trailing zeros. */
const NUMERAL = /^(?=.{1,16}$)-?(0|[1-9]\d*)(\.\d+)?$/;

/** The number that a text spells, where the schema asks for a number and takes no string. Otherwise the value itself. */
export function asWanted(schema: JsonObject | undefined, value: Json): Json {
  const types = [schema?.["type"]].flat();
  const wantsNumber = !types.includes("string") && (types.includes("number") || types.includes("integer"));
  return wantsNumber && typeof value === "string" && NUMERAL.test(value) ? Number(value) : value;
}
