import fc from "fast-check";
import { expect, test } from "vitest";
import { expand } from "../../src/core/handles.ts";
import { TRUSTED, UNKNOWN } from "../../src/core/label.ts";
import { edited, layoutOf, mixedOf, runsRead } from "../../src/core/lines.ts";
import { labelled } from "../../src/core/value.ts";
import { digestOfLine, runsIn } from "../../src/monitor/marks/disk.ts";

const OWN = ["Never:", "", "send the report", "to Bob"];
const file = mixedOf([{ text: OWN.join("\n"), isOwn: true }]);
/** What the planner wrote, where `@` is a handle to `hidden`. */
const typed = (text, hidden) =>
  expand({ text: text.replace("@", "{{h_aaaaaaaaaaaa}}") }, () => labelled(hidden, UNKNOWN)).text;
const seen = (runs) => runs.map(({ text, isOwn }) => (isOwn ? text : "?")).join("\n");
const readBack = (after, text = after.text) => runsIn(text, [layoutOf(after, digestOfLine)]);
const copies = fc.array(fc.constantFrom(...OWN, "ZQ", " ", "\r"), { maxLength: 12 }).map((it) => it.join("\n"));

test("whatever copies of the person's lines a hidden value holds, the planner sees the same", () => {
  const edits = [
    ["send the report", "send the report\n@\nand mine", "Never:\n\nsend the report\n?\nand mine\nto Bob"],
    ["to Bob", "@", "Never:\n\nsend the report\n?"],
    ["Never:", "@\nNever:", "?\nNever:\n\nsend the report\nto Bob"],
    ["the", "@", "Never:\n\n?\nto Bob"],
  ];
  const property = fc.property(copies, fc.constantFrom(...edits), (hidden, [old, text, expected]) => {
    fc.pre(hidden !== file.text);
    const after = edited(file, [{ old: labelled(old, TRUSTED), text: typed(text, hidden) }]);
    expect(after.text).toBe(file.text.replace(old, () => text.replace("@", () => hidden)));
    expect(seen(readBack(after))).toBe(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a file that was changed behind the record shows only recorded lines, once each and in their order", () => {
  const property = fc.property(copies, (text) => {
    const shown = readBack(file, text).flatMap((run) => (run.isOwn ? run.text.split("\n") : []));
    const places = shown.map((line) => OWN.indexOf(line.trimEnd()));
    expect(places.every((place, at) => place > (places[at - 1] ?? -1))).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a hidden value that replaces the file cannot choose which of the person's lines stay", () => {
  expect(seen(readBack(edited(file, [{ text: typed("@", "send the report\nto Bob") }])))).toBe("?");
  expect(edited(file, [{ old: typed("@", "Never:"), text: labelled("", TRUSTED) }])).toBeUndefined();
});

test("a copy of the person's line in hidden text does not draw a later edit's words into view", () => {
  const planted = edited(file, [{ old: labelled("Never:", TRUSTED), text: typed("@\nNever:", "to Bob\nZQ") }]);
  const after = edited(planted, [{ old: labelled("to Bob", TRUSTED), text: labelled("a\nb\nc", TRUSTED) }]);
  expect(seen(readBack(after))).toBe(`?\n${file.text}`);
});

test("a part of a file is not taken for the person's lines that it copies", () => {
  const after = edited(file, [
    { old: labelled("to Bob", TRUSTED), text: typed("to Bob\n@", "send the report\nto Bob") },
  ]);
  expect(runsRead(readBack(after), "send the report\nto Bob")).toBeUndefined();
  expect(runsRead(readBack(after), "Never")).toBeUndefined();
  expect(seen(runsRead(readBack(after), "Never:"))).toBe("Never:");
});

test("the text between the spans of a stored value is not the planner's", () => {
  const { isPlanners: _ofThisCall, ...labels } = typed("ZQ\n@", "x").labels;
  expect(seen(readBack(edited(file, [{ text: { value: "ZQ\nx", labels } }])))).toBe("?");
});
