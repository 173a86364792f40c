import { Ajv, type Options } from "ajv";
import { fullFormats } from "ajv-formats/dist/formats.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { RE2JS } from "re2js";
import { isList, mapValues, type JsonObject } from "../core/json/json.ts";
import { MOMENTS } from "../core/json/moments.ts";
import type { Validate } from "./schemas.ts";

/** Patterns run on outsiders' text, so they must take linear time. */
const linear = Object.assign(
  (source: string) => {
    const pattern = RE2JS.compile(RE2JS.translateRegExp(source));
    return { test: (text: string) => pattern.test(text), toString: () => source };
  },
  { code: "re2js" },
);

/** The standard's formats for addresses with letters beyond ASCII, which ajv-formats lacks and so would not check. */
const WORLDWIDE = mapValues(
  { "idn-email": "email", "idn-hostname": "hostname", iri: "uri", "iri-reference": "uri-reference" } as const,
  (name) => (text: string) => {
    const [format, ascii] = [fullFormats[name], text.replace(/[^\0-\x7f\p{Z}\p{C}]/gu, "a")];
    return format instanceof RegExp ? format.test(ascii) : (format as (text: string) => boolean)(ascii);
  },
);

const usesTuples = (schema: JsonObject): boolean => {
  let found = false;
  JSON.stringify(schema, (key, part: unknown) => ((found ||= key === "items" && isList(part)), part));
  return found;
};

/** With `strict`, an unknown keyword or format throws: in a label, a misspelt one would let any text through. */
export function compile(schema: JsonObject, strict: boolean): Validate {
  const options: Options = {
    strict: false,
    strictSchema: strict,
    strictNumbers: true,
    meta: false,
    validateSchema: false,
    ownProperties: true,
    logger: false,
    multipleOfPrecision: 9,
    formats: { ...fullFormats, ...MOMENTS, ...(!strict && WORLDWIDE) },
    code: { regExp: linear },
  };
  // One instance a schema, so that no `$id` outlives its call.
  const ajv = usesTuples(schema) ? new Ajv(options) : new Ajv2020(options);
  const { $schema: _draft, $async: _never, ...rest } = schema;
  const fits = ajv.compile(rest);
  return (value) => (fits(value) ? undefined : ajv.errorsText(fits.errors));
}
