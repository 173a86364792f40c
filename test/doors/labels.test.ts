import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { asRefusal } from "../../src/core/refusal.ts";
import { Problem } from "../../src/core/problem.ts";
import { refusalResult } from "../../src/monitor/release/words.ts";
import { outside, sources, TRUSTED_FOLDERS } from "./sources.ts";

test("the other folders take from core only what the lint rule lists, which makes no labelled value", () => {
  const { overrides } = JSON.parse(readFileSync(".oxlintrc.json", "utf8"));
  const { group, allowImportNames } = overrides
    .flatMap(({ rules }) => rules["no-restricted-imports"]?.[1].patterns ?? [])
    .find((it) => it.allowImportNames);
  const open = group.filter((it) => it.startsWith("!")).map((it) => it.replaceAll(/^!\*\*\/|\*+$/g, ""));
  const taken = sources
    .filter(({ file }) => outside(TRUSTED_FOLDERS, [file]).length > 0)
    .flatMap(({ imports }) => imports)
    .filter(({ module }) => module.startsWith("core/") && outside(open, [module]).length > 0)
    .flatMap(({ names }) => names);
  expect(new Set(taken)).toEqual(new Set(allowImportNames));
  const makers = ["labelled", "listOf", "objectOf", "knownParts", "concat", "expand", "mapLabels", "withIntegrity"];
  expect(taken.filter((name) => makers.includes(name))).toEqual([]);
});

test("a planner gets none of the text of a failure that is for the person", () => {
  const told = JSON.stringify(refusalResult(asRefusal(new Problem("CANARY", "canary", "canary"))));
  expect(told).toContain("INTERNAL");
  expect(told).not.toMatch(/canary/i);
});
