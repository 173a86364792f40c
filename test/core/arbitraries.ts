import fc from "fast-check";
import { INTEGRITIES, TRUSTED, withIntegrity } from "../../src/core/label.ts";
import { labelResult } from "../../src/core/result/fields.ts";
import { shapeOf } from "../../src/core/result/shape.ts";
import { listOf, objectOf } from "../../src/core/value.ts";
import { compile } from "../../src/policy/validator.ts";
import { atOnce } from "../support/at-once.ts";

export const MARK = "ZQMARK";
export const SEEDED = { seed: 20_261, numRuns: 600 };

export const anyLabel = fc
  .record(
    {
      integrity: fc.constantFrom(...INTEGRITIES),
      readers: fc.option(fc.subarray(["a@x.example", "b@x.example", "c@x.example"])),
      sources: fc.subarray(["p#1", "q#2", "r#3"]),
      byAgent: fc.constant(true),
      steered: fc.constant(true),
    },
    { requiredKeys: ["integrity", "readers", "sources"] },
  )
  .map(({ steered, ...label }) => (steered && label.integrity === "constrained" ? { ...label, steered } : label));

const KEYS = ["id", "list", "body"];
const marked = fc.constantFrom(MARK, `m1 ${MARK}`, `m1\n${MARK}`, `2026-05-04${MARK}`, `2026-05-04T09:00:00Z ${MARK}`);

/** Data in the shapes that the labels below expect, and in every other, with the marker in values and in keys. */
export const { anyData } = fc.letrec((tie) => ({
  anyData: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(marked, fc.constantFrom("m1", "2026-05-04", 7, true, null)),
    fc.array(tie("anyData"), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom(...KEYS, ...KEYS, MARK, "__proto__"), tie("anyData"), { maxKeys: 4 }),
  ),
}));

/** Schemas that the marker fails as a string, but not all of which say what else may stand there. */
const leafSchemas = [
  { type: "string", pattern: "^m[0-9]+$" },
  { pattern: "^m[0-9]+$" },
  { type: "string", format: "date" },
  { format: "date-time" },
  { type: "integer" },
  { enum: ["m1", 7] },
  { type: "array", items: { type: "integer" } },
  { type: "object", additionalProperties: { type: "integer" } },
];
const checks = new Map(leafSchemas.map((schema) => [schema, compile(schema, true)]));

const anyPath = fc
  .array(fc.constantFrom(...KEYS.map((key) => `.${key}`), "[*]", "[0]", ".*"), { maxLength: 3 })
  .map((steps) => `$${steps.join("")}`);
const anyIntegrity = fc.constantFrom(...INTEGRITIES);
const anyConfidentiality = fc.constantFrom("public", "private");
const anyField = fc.record(
  { integrity: anyIntegrity, schema: fc.constantFrom(...leafSchemas), confidentiality: anyConfidentiality },
  { requiredKeys: ["integrity", "schema"] },
);

/** Any schema at all, with nothing of the marker in it. */
export const { anySchema } = fc.letrec((tie) => ({
  anySchema: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(
      ...leafSchemas,
      {},
      { type: "string" },
      { type: "string", maxLength: 9 },
      { format: "time" },
      { $ref: "#" },
    ),
    fc.record({ type: fc.constant("array"), items: tie("anySchema") }),
    fc.record(
      { properties: fc.dictionary(fc.constantFrom(...KEYS), tie("anySchema")), additionalProperties: tie("anySchema") },
      { requiredKeys: ["properties"] },
    ),
    fc.dictionary(
      fc.constantFrom("anyOf", "allOf", "oneOf", "prefixItems"),
      fc.array(tie("anySchema"), { maxLength: 2 }),
    ),
    fc.record({ not: tie("anySchema"), patternProperties: fc.record({ ".*": tie("anySchema") }) }),
  ),
}));

const anyOutput = fc.record(
  {
    integrity: anyIntegrity,
    confidentiality: anyConfidentiality,
    fields: fc.dictionary(fc.oneof(anyPath, anyPath, fc.constant("$.id")), anyField, { maxKeys: 5 }),
    readers: fc.record({ each: anyPath, from: fc.subarray(["to", "$.id", "team:{$.id}"]) }),
  },
  { requiredKeys: ["integrity", "confidentiality", "fields"] },
);

/** An upstream's data, with all that decides how it is labelled and shown. */
export const anyAnswer = fc.record({
  value: fc.oneof(anyData, fc.record({ id: fc.constantFrom("m1", 7), body: anyData })),
  output: anyOutput,
  outputSchema: fc.option(anySchema, { nil: undefined }),
  inputs: fc.oneof(fc.constant(TRUSTED), anyLabel),
  forgeable: fc.boolean(),
  hidePrivate: fc.boolean(),
});

export function resultOf({ value, output, outputSchema, hidePrivate: _forViews, ...rest }) {
  const accepts = (schema, part) => checks.get(schema)(part) === undefined;
  const how = { output, shape: shapeOf(output, outputSchema), source: "t#c", args: { to: "a@x.example" }, accepts };
  return { value, labels: atOnce(labelResult(value, { ...how, ...rest })) };
}

/** A result that outsiders write, by its own label or through what the call was given. */
export const anyResult = fc
  .tuple(anyAnswer, fc.boolean())
  .map(([answer, isEchoed]) =>
    resultOf(
      isEchoed
        ? { ...answer, inputs: withIntegrity(answer.inputs, "untrusted") }
        : { ...answer, output: { ...answer.output, integrity: "untrusted" } },
    ),
  );

export const shownBy = (view, item, hidePrivate = false) =>
  JSON.stringify(view({ items: 100, hidePrivate }, { id: "h_aaaaaaaaaaaa", item }).shown);

/** Takes the function under test, so that a build without the hiding can be held to it too. */
export const neverShowsMarker = (view) =>
  fc.property(anyResult, fc.boolean(), (item, hidePrivate) => !shownBy(view, item, hidePrivate).includes(MARK));

const NAMES = ["to", "body", "name"];
const anyLeaf = fc.constantFrom(
  "ann@acme.example",
  "a@x.example",
  "acme",
  "https://evil.example/",
  "http://localhost/",
  "",
  7,
  null,
);
const anyOrigin = fc.option(fc.constant({ tool: "list", path: "$[*].name" }), { nil: undefined });
const mostlyTrusted = fc.oneof(fc.constant(TRUSTED), anyLabel);

const { anyArgument } = fc.letrec((tie) => ({
  anyArgument: fc.oneof(
    { maxDepth: 2 },
    fc.record({ value: anyLeaf, labels: fc.record({ label: mostlyTrusted, origin: anyOrigin }) }),
    fc.tuple(fc.array(tie("anyArgument"), { maxLength: 2 }), mostlyTrusted).map((it) => listOf(...it)),
    fc
      .tuple(fc.dictionary(fc.constantFrom("email", "x"), tie("anyArgument")), mostlyTrusted)
      .map((it) => objectOf(...it)),
  ),
}));

/** A call by anyone, under every key of a label that the gate reads. */
export const anyCall = fc.record(
  {
    caller: fc.constantFrom("planner", "plan", "agent"),
    context: mostlyTrusted,
    conditions: mostlyTrusted,
    insiders: fc.subarray(["*@acme.example", "team:acme", "evil.example"]),
    args: fc.dictionary(fc.constantFrom(...NAMES), anyArgument, { maxKeys: 2 }),
    tool: fc.record({
      access: fc.constantFrom("bounded", "privileged"),
      output: anyOutput,
      input: fc.record({
        integrity: anyIntegrity,
        args: fc.dictionary(fc.constantFrom(...NAMES), anyIntegrity),
        confidentiality: anyConfidentiality,
        audience: fc.subarray(["to", "to[*].email", "team:{name}"], { maxLength: 2 }),
        unaddressed: anyConfidentiality,
        refers: fc.subarray(["name"]),
        picks: fc.constantFrom({}, { name: [{ tool: "list", path: "$[*].name" }] }),
      }),
    }),
  },
  { requiredKeys: ["caller", "context", "insiders", "args", "tool"] },
);
