import type { JsonObject, Json } from "../core/json/json.ts";
import { Refusal } from "../core/refusal.ts";
import { words } from "../core/for-planner.ts";
import { fromRequest } from "../core/known-words.ts";

/** Undefined for a value that fits. Otherwise the reason, which may quote the value: keep it from the planner. */
export type Validate = (value: Json) => string | undefined;

/** Compiles a schema that the planner or the config wrote. The validator loads on first use. */
export async function compileSchema(schema: JsonObject): Promise<Validate> {
  const { compile } = await import("./validator.ts");
  try {
    return compile(schema, false);
  } catch (error) {
    // The message is about the caller's own schema.
    throw new Refusal(
      "BAD_SCHEMA",
      words`The schema cannot be used: ${fromRequest((error as Error).message)}`,
      "Send a plain JSON Schema, with patterns in RE2 syntax and only local references.",
    );
  }
}
