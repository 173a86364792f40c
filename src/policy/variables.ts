import { isList, isObject, mapValues, type Json } from "../core/json/json.ts";
import type { KeyPath } from "./jsonc.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

export interface Unset {
  readonly name: string;
  readonly at: KeyPath;
}

export function describeUnset(names: readonly string[]): string {
  const distinct = [...new Set(names)];
  return `the ${distinct.length === 1 ? `variable ${distinct[0]} is` : `variables ${distinct.join(", ")} are`} not set`;
}

/** Before a variable's name: its value as the client worked it out, for the config and not for any server's environment. */
export const FROM_CLIENT = "SHEEPFOLD_VAR_";

const VARIABLE = /\$\$\{|\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/** Expands `${VAR}` and `${VAR:-default}` in every string; `$${` is a literal `${`. An unset one stays as written. */
export function expandVariables(settings: Json, env: Environment): { value: Json; unset: Unset[] } {
  const unset: Unset[] = [];
  function visit(value: Json, at: KeyPath): Json {
    if (isList(value)) return value.map((item, index) => visit(item, [...at, index]));
    if (isObject(value)) return mapValues(value, (part, key) => visit(part, [...at, key]));
    if (typeof value !== "string") return value;
    return value.replace(VARIABLE, (written, name?: string, fallback?: string) => {
      if (name === undefined) return "${";
      const found = env[FROM_CLIENT + name] ?? (fallback === undefined ? env[name] : env[name] || fallback);
      if (found === undefined) unset.push({ name, at });
      return found ?? written;
    });
  }
  return { value: visit(settings, []), unset };
}
