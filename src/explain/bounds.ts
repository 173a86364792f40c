import type { Bound } from "../core/allowances/bounds.ts";
import { asText, writeJson, type Json, type JsonObject } from "../core/json/json.ts";

const WORDS = {
  value: writeJson,
  path: (glob: Json) => `a path that matches ${asText(glob)}`,
  address: (glob: Json) => `an address that matches ${asText(glob)}`,
  range: (range: Json) =>
    `a number from ${["min", "max"].map((it) => writeJson((range as JsonObject)[it])).join(" to ")}`,
};

/** What a committed step lets a free argument be, for the person. */
export function boundInWords(bound: Bound | undefined, isSingle = false): string {
  const options = bound?.options ?? [];
  const all = options.map(({ is, written }) => WORDS[is](written));
  if (all.length === 0) return "any value";
  if (isSingle || (all.length === 1 && options[0]?.is === "value")) return all.join(" or ");
  return all.length === 1 ? `${all[0]}, or several of those` : `any or all of ${all.join(" and ")}`;
}
