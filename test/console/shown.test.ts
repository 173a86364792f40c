import fc from "fast-check";
import { expect, test } from "vitest";
import { shownPart } from "../../src/console/shown.ts";
import { concat } from "../../src/core/handles.ts";
import { TRUSTED, UNKNOWN } from "../../src/core/label.ts";
import { labelled } from "../../src/core/value.ts";

/** The value that a person would see by turning every page. */
function readAll(whole, shown = shownPart(whole)) {
  if (shown.kind === "plain") return JSON.parse(shown.text);
  const pages = [shown];
  while (pages.at(-1).to < shown.length) pages.push(shownPart(whole, shown.at, pages.at(-1).to));
  if (shown.kind === "text") return pages.flatMap(({ pieces }) => pieces.map(({ text }) => text)).join("");
  const parts = pages.flatMap(({ entries }) => entries).map(({ key, value }) => [key, readAll(whole, value)]);
  return shown.kind === "list" ? parts.map(([, part]) => part) : Object.fromEntries(parts);
}

test("paging reaches all of any value", () => {
  const long = fc.tuple(fc.string({ unit: "grapheme" }), fc.nat(9000)).map(([text, times]) => text.repeat(times));
  const values = fc.array(fc.oneof(fc.jsonValue(), long), { maxLength: 70, size: "max" });
  fc.assert(
    fc.property(values, (value) => JSON.stringify(readAll(labelled(value, UNKNOWN))) === JSON.stringify(value)),
    { seed: 5, numRuns: 25 },
  );
});

test.each([
  ["text", "x".repeat(2_000_000)],
  ["rows", Array.from({ length: 5000 }, () => ({ a: "x".repeat(500), b: ["y".repeat(500)] }))],
  ["a long key", { ["k".repeat(2_000_000)]: 1 }],
])("one page of a large value stays small: %s", (_name, value) => {
  expect(JSON.stringify(shownPart(labelled(value, UNKNOWN))).length).toBeLessThan(120_000);
});

test("only the stretches that came from handles are marked", () => {
  const text = concat(["Dear ", labelled("Dana", UNKNOWN), ", hello"]);
  expect(shownPart(text).pieces).toEqual([{ text: "Dear " }, { text: "Dana", label: UNKNOWN }, { text: ", hello" }]);
});

test("a raster image is a picture, and an SVG is not", () => {
  const imageOf = (mimeType) => shownPart(labelled({ type: "image", mimeType, data: "AAAA" }, TRUSTED)).image;
  expect(imageOf("image/png")).toBe("data:image/png;base64,AAAA");
  expect(imageOf("image/svg+xml")).toBeUndefined();
});
