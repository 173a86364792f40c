import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { flowsTo, isUntrusted, TRUSTED, UNKNOWN } from "../../src/core/label.ts";
import { label, labelOfResult } from "../../src/core/result/label.ts";
import { shapeOf } from "../../src/core/result/shape.ts";
import { inTurns } from "../../src/store/turns.ts";
import { SEEDED } from "./arbitraries.ts";

const PRIVATE = { ...TRUSTED, readers: [] };
const markOn = (resource, of = UNKNOWN) => ({ resource, label: of, names: of });

function labelled(marks, value, { fields = {}, ...more } = {}) {
  const output = { integrity: "trusted", confidentiality: "public", fields };
  const usual = { plain: shapeOf(output), declared: shapeOf(output), accepts: () => true };
  const call = {
    server: "kb",
    tool: "kb_get",
    source: "kb_get#1",
    output,
    rules: {},
    compiled: { usual },
    *parseIfLong() {},
    read: ["kb:notes"],
    listed: [],
    args: {},
    passed: TRUSTED,
    conditions: TRUSTED,
    control: TRUSTED,
    ...more,
  };
  return inTurns(label({ marks }, call, { content: [{ type: "text", text: JSON.stringify(value) }] }));
}

test.each([[[]], [[markOn("kb:notes", PRIVATE)]], [[markOn("server:kb", PRIVATE)]]])(
  "a trusted result of 1 MB passes unparsed, under the marks %j",
  async (marks) => {
    const parse = vi.spyOn(JSON, "parse");
    const { verbatim } = await labelled(marks, ["x".repeat(2 ** 20)]);
    expect(parse.mock.calls.filter(([text]) => text.length > 2 ** 20)).toHaveLength(0);
    parse.mockRestore();
    expect(verbatim.label).toMatchObject({ integrity: "trusted", readers: marks.length > 0 ? [] : null });
  },
);

const fields = { "$.id": { integrity: "trusted", schema: { type: "string", pattern: "^n" } } };

test("the mark on what was read covers every part, whatever a field's label says", async () => {
  const { data } = await labelled([markOn("kb:notes/a")], { id: "n1" }, { fields });
  expect(isUntrusted(data.labels.keys.get("id").label)).toBe(true);
});

test("a part about something that the call does not read takes every mark", async () => {
  const rules = { parts: [{ each: "$[*]", reads: "{$.at}" }] };
  const { data } = await labelled([markOn("kb:notes/a")], [{ at: "kb:notes/b" }, { at: "kb:other" }], { rules });
  expect([0, 1].map((at) => isUntrusted(data.labels.items.at(at).label))).toEqual([false, true]);
});

test("one more mark never gives a result a better label", () => {
  const resources = ["kb:notes", "kb:notes/a", "kb:other", "server:kb", "server:kb/other", "own:kb"];
  const labels = fc.constantFrom(PRIVATE, UNKNOWN, { ...TRUSTED, integrity: "constrained" });
  const marks = fc.uniqueArray(fc.tuple(fc.constantFrom(...resources), labels), { selector: ([it]) => it });
  const calls = fc.record({ fields: fc.constantFrom({}, fields), isFromPack: fc.boolean(), isWriter: fc.boolean() });
  const values = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.record({ id: fc.string() }));
  return fc.assert(
    fc.asyncProperty(marks, calls, values, async (drawn, call, value) => {
      const all = drawn.map((it) => markOn(...it));
      const [fewer, more] = await Promise.all([all.slice(1), all].map((it) => labelled(it, value, call)));
      expect(flowsTo(labelOfResult(fewer), labelOfResult(more))).toBe(true);
    }),
    SEEDED,
  );
});
