import type { Bound } from "../core/allowances/bounds.ts";
import { asText, writeJson, type Json, type JsonObject } from "../core/json/json.ts";

const WORDS = {
  value: writeJson,
  path: (glob: Json) => `a path that matches ${asText(glob)}`,
  address: (glob: Json) => `an address that matches ${asText(glob)}`,
  range: (range: Json) =>
    `a number from ${["min", "max"].map((it) => writeJson((range as JsonObject)[it])).join(" to ")}`,
};

/** What a bound lets a value be, for the person. */
export const boundInWords = ({ options }: Bound): string =>
  options.map(({ is, written }) => WORDS[is](written)).join(" or ");
