// The tables between `<!-- table: NAME -->` and `<!-- end -->` come from the code. Rewrite them with: npm run docs
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import * as z from "zod";
import { commandTables } from "../../scripts/reference/commands.ts";
import { configTables } from "../../scripts/reference/config.ts";
import { errorTables } from "../../scripts/reference/errors.ts";
import { labelTables } from "../../scripts/reference/labels.ts";
import { ruleTables } from "../../scripts/reference/rules.ts";
import { keyTable } from "../../scripts/reference/table.ts";
import { COMMANDS } from "../../src/cli/main.ts";

const PAGES = {
  commands: commandTables,
  config: configTables,
  errors: errorTables,
  labels: labelTables,
  rules: ruleTables,
};
const TABLE = /(<!-- table: (\w+) -->)[^]*?(<!-- end -->)/g;

test.for(Object.keys(PAGES))("the reference page on %s is current", async (name) => {
  const [page, tables] = [readFileSync(`docs/reference/${name}.md`, "utf8"), PAGES[name]()];
  expect([...page.matchAll(TABLE)].map((match) => match[2]).toSorted()).toEqual(Object.keys(tables).toSorted());
  const current = page.replace(TABLE, (_all, start, key, end) => `${start}\n\n${tables[key]}\n\n${end}`);
  await expect(current).toMatchFileSnapshot(`../../docs/reference/${name}.md`);
});

test("a key with no sentence, and a sentence with no key, are both refused", () => {
  const schema = z.object({ a: z.int().default(3), b: z.object({ c: z.string() }) });
  expect(keyTable(schema, [], { a: "A.", "b.c": "C." })).toContain("| `a` | A. | 3 |\n| `b.c` | C. | Required |");
  expect(() => keyTable(schema, [], { a: "A." })).toThrow("no sentence for b.c");
  expect(() => keyTable(schema, [], { a: "A.", b: "B." })).toThrow("leaves out c");
  expect(() => keyTable(schema, [], { a: "A.", "b.c": "C.", d: "D." })).toThrow("what is gone: d");
});

test("a command's usage names every flag that a person may pass", () => {
  const flags = Object.entries(COMMANDS).flatMap(([name, [usage, , load]]) => {
    const source = readFileSync(`src/cli/${/(\w+)\.ts/.exec(String(load))[1]}.ts`, "utf8");
    const options = /readFlags\(argv, \{([^]*?)\}\)/.exec(source)?.[1] ?? "";
    const read = [...options.matchAll(/"?([\w-]+)"?: (?:flag|text|\{)/g)];
    return read.map(([, flag]) => ({ name, flag, isNamed: usage.includes(`--${flag}`) }));
  });
  expect(flags.length).toBeGreaterThan(40);
  // Only the bundle and the hooks' settings pass these two.
  const unnamed = flags.filter(({ isNamed }) => !isNamed).map(({ name, flag }) => `${name} --${flag}`);
  expect(unnamed).toEqual(["serve --bundle", "hook --home"]);
});
