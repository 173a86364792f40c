import type { JsonObject } from "../core/json/json.ts";
import { Refusal } from "../core/refusal.ts";

export const takesString = (name: string): JsonObject => ({
  type: "object",
  properties: { [name]: { type: "string" } },
  required: [name],
});

export function stringArgument(args: JsonObject, argument: "handle" | "text"): string {
  const value = args[argument];
  if (typeof value === "string") return value;
  throw new Refusal("BAD_ARGUMENTS", `${argument} must be a string.`, "Call it again with one.", { argument });
}
