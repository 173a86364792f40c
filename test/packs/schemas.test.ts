// After a change to a zod schema, rewrite the files with: npm run schemas
import { Ajv } from "ajv";
import { parse } from "jsonc-parser";
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import * as z from "zod";
import { packSchema } from "../../src/policy/label-schema.ts";
import { configSchema } from "../../src/policy/schema.ts";

const forEditors = (schema, title) => ({
  title,
  allowComments: true,
  allowTrailingCommas: true,
  ...z.toJSONSchema(schema, {
    io: "input",
    target: "draft-7",
    // An editor sees a URL before `${VAR}` is expanded in it.
    override: ({ jsonSchema }) => {
      if (jsonSchema.format === "uri") delete jsonSchema.format;
    },
  }),
});
const published = (name) =>
  new Ajv({ strict: false }).compile(JSON.parse(readFileSync(`schemas/${name}.json`, "utf8")));

test.for([
  { name: "config", schema: configSchema, title: "Sheepfold config" },
  { name: "pack", schema: packSchema, title: "Sheepfold label pack" },
])("the $name schema is current", async ({ name, schema, title }) => {
  await expect(`${JSON.stringify(forEditors(schema, title), null, 2)}\n`).toMatchFileSnapshot(
    `../../schemas/${name}.json`,
  );
});

test("an editor accepts every shipped pack, and marks a misspelt key", () => {
  const accepts = published("pack");
  for (const file of readdirSync("labels"))
    expect(accepts(parse(readFileSync(`labels/${file}`, "utf8"))), file).toBe(true);
  expect(accepts({ server: "x", tools: { read: { acess: "bounded" } } })).toBe(false);
});

test("an editor accepts a config that leaves out defaults and uses variables", () => {
  const accepts = published("config");
  expect(accepts({ mcpServers: { wiki: { url: "${WIKI_URL}" }, fs: { command: "npx", pack: "filesystem" } } })).toBe(
    true,
  );
  expect(accepts({ reveal: "sometimes" })).toBe(false);
});
