import fc from "fast-check";
import { expect, test } from "vitest";
import { TRUSTED, UNKNOWN } from "../../src/core/label.ts";
import { NOUNS } from "../../src/core/nouns.ts";
import { labelled } from "../../src/core/value.ts";
import { view } from "../../src/core/view.ts";

const KEYS = [...NOUNS];
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(true, null, 7, 123456789, "ZQ", "2026-05-04"),
    fc.array(tie("json"), { maxLength: 8 }),
    fc.dictionary(fc.oneof(fc.constantFrom(...KEYS), fc.constantFrom("ZQ", "__proto__")), tie("json"), { maxKeys: 8 }),
  ),
}));

const viewOf = (value, { at, hidePrivate = false } = {}) =>
  view(
    { items: 100, hidePrivate },
    { id: "h_x", item: labelled(value, UNKNOWN), at, isFromServer: true, pinnedNames: new Set() },
  );

const keysIn = (value) =>
  typeof value === "object" && value ? Object.entries(value).flatMap(([key, it]) => [key, ...keysIn(it)]) : [];
const depthOf = (value) => (typeof value === "object" ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0);

test("a shape or a closer look shows no text, unknown key or long number, and counts as a private pick", () =>
  fc.assert(
    fc.property(json, fc.constantFrom(undefined, []), (value, at) => {
      const { shown, learned } = viewOf(value, { at });
      expect(JSON.stringify(shown)).not.toMatch(/ZQ|__proto__|123456789/);
      expect(depthOf(shown.shape ?? "")).toBeLessThanOrEqual(4);
      if (shown.shape || /true|null|2026/.test(JSON.stringify(shown.value)))
        expect(learned.label).toMatchObject({ integrity: "constrained", readers: [] });
    }),
    { seed: 1 },
  ));

test("`hidePrivate` hides them", () =>
  fc.assert(
    fc.property(json, fc.constantFrom(undefined, []), (value, at) => {
      const { shown, learned } = viewOf(value, { at, hidePrivate: true });
      expect(shown.shape).toBeUndefined();
      expect([shown.value].flat().every((it) => it.startsWith("{{h_x"))).toBe(true);
      expect(learned.label.integrity).toBe(TRUSTED.integrity);
    }),
    { seed: 2 },
  ));

test("one view holds 64 picks at most", () => {
  const wide = Object.fromEntries(KEYS.map((key) => [key, 1]));
  expect(keysIn(viewOf({ data: wide, items: [wide] }).shown.shape).filter((it) => it !== "*")).toHaveLength(64);
  const numbers = viewOf(Array(100).fill(65), { at: [] }).shown.value;
  expect(numbers.filter((it) => it === 65).length).toBeLessThanOrEqual(32);
});

test("the order of keys and of a list's items tells nothing", () => {
  const shapeOf = (value) => JSON.stringify(viewOf(value).shown.shape);
  expect(shapeOf([{ name: "a", id: 1 }, { tags: [] }])).toBe(shapeOf([{ tags: [] }, { id: 1, name: "a" }]));
});
