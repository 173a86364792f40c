import { expect, test } from "vitest";
import { widen } from "../../src/monitor/release/widen.ts";
import { compile } from "../../src/policy/validator.ts";

const HANDLE = "{{h_aaaaaaaaaaaa.a}}";
const schema = {
  type: "object",
  "x-vendor": { kept: true },
  definitions: { size: { type: "integer", minimum: 1 } },
  properties: {
    size: { $ref: "#/definitions/size" },
    mode: { type: "string", enum: ["a", "b"] },
    to: { type: "array", items: { type: "string", format: "email" } },
    shape: { oneOf: [{ type: "number" }, { type: "object", properties: { on: { type: "boolean" } } }] },
    again: { $ref: "#/properties/shape/oneOf/0" },
  },
};
const fits = (args) => compile(widen(schema), false)(args) === undefined;

test("a widened schema takes a handle at any depth, and keeps unknown keywords", () => {
  expect(fits({ size: HANDLE, mode: HANDLE, to: HANDLE, shape: HANDLE, again: HANDLE })).toBe(true);
  expect(fits({ size: 2, mode: "a", to: [HANDLE, "a@b.example"], shape: { on: HANDLE }, again: 1 })).toBe(true);
  expect(widen(schema)["x-vendor"]).toEqual({ kept: true });
});

test.each([{ size: 0 }, { size: "big" }, { mode: "c" }, { to: ["nobody"] }, { again: "x" }])(
  "it still rejects %j",
  (args) => {
    expect(fits(args)).toBe(false);
  },
);

test("its patterns are anchored, as llama.cpp needs, and still take a handle within a string", () => {
  const patterns = [...JSON.stringify(widen(schema)).matchAll(/"pattern":"(.*?)"/g)].map(([, pattern]) => pattern);
  expect(patterns.length).toBeGreaterThan(1);
  for (const pattern of patterns) expect(pattern).toMatch(/^\^.*\$$/);
  expect(fits({ to: [`Ann\n<${HANDLE}>`] })).toBe(true);
});

test("a schema within Gemini's subset stays within it", () => {
  const widened = widen({
    type: "object",
    properties: {
      n: { type: "integer", description: "How many", "x-mcp-header": "N" },
      tags: { type: "array", items: { type: "string", enum: ["a"] } },
      note: { anyOf: [{ type: "string" }, { type: "null" }] },
      either: { anyOf: [{ type: "number" }, { type: "boolean" }] },
    },
  });
  const handle = { type: "string", pattern: expect.any(String) };
  expect(widened.properties).toEqual({
    n: { anyOf: [{ type: "integer", description: "How many" }, handle] },
    tags: { anyOf: [{ type: "array", items: { anyOf: [{ type: "string", enum: ["a"] }, handle] } }, handle] },
    note: { anyOf: [{ type: "string" }, { type: "null" }] },
    either: { anyOf: [{ type: "number" }, { type: "boolean" }, handle] },
  });
});

test("a reference follows its target into a branch", () => {
  const rows = { type: "array", items: { type: "object", properties: { oneOf: { type: "integer" } } } };
  const properties = { rows, same: { $ref: "#/properties/rows/items/properties/oneOf" }, inner: { $ref: "#" } };
  const validate = compile(widen({ type: "object", properties }), false);
  const given = [{ same: 1 }, { same: HANDLE }, { inner: HANDLE }, { inner: { same: 1 } }, { same: "x" }];
  expect(given.map((args) => validate(args) === undefined)).toEqual([true, true, true, true, false]);
});
