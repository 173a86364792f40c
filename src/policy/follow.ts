import { statSync } from "node:fs";
import type * as z from "zod";
import { isObject } from "../core/json/json.ts";
import { readJsonc } from "./jsonc.ts";
import { expandVariables, type Environment } from "./variables.ts";

/** A list of permissions as the file has it now, so that to give one or take it back needs no restart. Empty while it cannot be read. */
export function following<T>(file: string, env: Environment, key: string, schema: z.ZodType<T[]>): () => readonly T[] {
  let known = { version: "", entries: [] as readonly T[] };
  return () => {
    try {
      const { ino, ctimeMs, size } = statSync(file);
      const version = `${ino} ${ctimeMs} ${size}`;
      if (version === known.version) return known.entries;
      const { value } = readJsonc(file);
      const written = expandVariables((isObject(value) && value[key]) || [], env);
      known = { version, entries: written.unset.length > 0 ? [] : schema.parse(written.value) };
      return known.entries;
    } catch {
      return [];
    }
  };
}
