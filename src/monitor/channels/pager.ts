import type { Json, JsonObject } from "../../core/json/json.ts";

/** Gives the parameters for the next page, and undefined at the end of the list: where the cursor is missing, is empty or has come before. */
export function makePager() {
  const seen = new Set<Json>([""]);
  return ({ nextCursor }: JsonObject): JsonObject | undefined => {
    if ((typeof nextCursor !== "string" && typeof nextCursor !== "number") || seen.has(nextCursor)) return undefined;
    seen.add(nextCursor);
    return { cursor: nextCursor };
  };
}
