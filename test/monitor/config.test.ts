import { expect, test } from "vitest";
import { findLabel, withDefaults } from "../../src/policy/labels.ts";
import { loadConfig } from "../../src/policy/load.ts";
import { scratch } from "../support/proxy.ts";
import { piped } from "../support/terminal.ts";

const load = (text, env = {}) => loadConfig(scratch().write("config.json", text), env);
const SERVER = '"mcpServers": { "a": { "command": "x" } }';
const labelling = (label) => `{ ${SERVER},\n"labels": { "a": { "t":\n${label} } } }`;

test("a file as an editor on Windows saves it is read", () => {
  const text =
    '\uFEFF{\r\n\t// mine\r\n\t"mcpServers": { "a": { "command": "${BIN}", "args": ["${X:-d}", "$${X}",], }, },\r\n}';
  expect(load(text, { BIN: "node" }).mcpServers.a).toMatchObject({ command: "node", args: ["d", "${X}"] });
});

test.each([
  ['{\n"insider": [] }', /config\.json:2: insider: unknown key; did you mean "insiders"\?/],
  [labelling('{ "acess": "bounded" }'), /:3: labels\.a\.t\.acess: unknown key; did you mean "access"/],
  [labelling('{ "access": "open" }'), /:3: labels\.a\.t\.access: .*"bounded"/],
  [labelling('{ "output": { "fields": { "$.id": { "integrity": "trusted" } } } }'), /:3: .*needs a "schema"/],
  [labelling('{ "output": { "fields": { "$..id": { "integrity": "untrusted" } } } }'), /:3: .*JSONPath/],
  [labelling('{ "output": { "errors": { "E": "(?=a)" } } }'), /:3: .*linear-time/],
  [`{ ${SERVER},\n"labels": { "b": {} } }`, /:2: labels\.b: there is no such server/],
  ['{ "mcpServers": { "a": { "command": "x",\n"pack": "filesytem" } } }', /:2: .*did you mean "filesystem"/],
  ['{ "mcpServers": {\n"a": {} } }', /:2: mcpServers\.a: needs either/],
  ['{ "insiders": [\n"*"] }', /:2: insiders\[0\]: must be an address/],
  ['{ "insiders": [\n"${WHO}"] }', /:2: .*WHO is not set/],
  ['{ "reveal": "ask",\n"reveal": "allow" }', /:2: the key "reveal" is given twice/],
  ['{\n\n"reveal" "ask" }', /:3: not valid JSON: colon expected/],
  ["", /:1: not valid JSON/],
  ["[]", /:1: the top level: .*object/],
  ["[".repeat(100_000), /config\.json.*nested/],
])("fault %#: %.60s", (text, message) => expect(() => load(text)).toThrow(message));

test("an unset variable costs only the server that needs it", () => {
  const config = load(
    '{ "mcpServers": { "a": { "command": "x", "env": { "T": "${TOKEN}" } }, "b": { "command": "y" } } }',
  );
  expect(config.unset).toEqual({ a: ["TOKEN"] });
});

test("a tool with no label gets the strictest, as does one that has outgrown its pack", () => {
  const config = load('{ "mcpServers": { "fs": { "command": "x", "pack": "filesystem" } } }');
  const labelOf = (name, properties) =>
    withDefaults(findLabel(config, "fs", { name, inputSchema: { properties } }).written);
  expect(labelOf("read_text_file", { path: {} }).access).toBe("bounded");
  for (const label of [labelOf("constructor", {}), labelOf("read_text_file", { path: {}, exec: {} })]) {
    expect(label).toMatchObject({
      access: "privileged",
      input: { integrity: "constrained", confidentiality: "public" },
      output: { integrity: "untrusted", confidentiality: "private" },
    });
  }
});

test("serve reports a broken config on stderr alone", async () => {
  const place = scratch();
  place.write("config.json", '{\n"modell": {} }');
  const { status, stdout, stderr } = await piped(["serve", "--config", place.config], place.env);
  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr).toContain(`${place.config}:2: modell: unknown key; did you mean "model"?`);
});
