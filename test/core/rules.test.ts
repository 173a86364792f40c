import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { RULES } from "../../src/core/rules/rules.ts";

test("docs/reference/gate.md and the table name the same rules, in the same order", () => {
  const doc = readFileSync("docs/reference/gate.md", "utf8");
  const section = doc.split("## The rules")[1].split("\n## ")[0];
  const codesIn = (text) => [...text.matchAll(/`([A-Z]+(?:_[A-Z]+)+|REVEAL)`/g)].map(([, code]) => code);
  const rows = [...section.matchAll(/^\| `(\w+)` /gm)].map(([, code]) => code);
  const asking = Object.keys(RULES).filter((code) => !RULES[code].denies && code !== "GATE_ERROR");
  expect(rows).toEqual(asking);
  expect(new Set(codesIn(doc.split("## The rules")[0] + section))).toEqual(new Set(Object.keys(RULES)));
});
