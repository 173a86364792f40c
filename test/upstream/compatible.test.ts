import { expect, test } from "vitest";
import { pinKey } from "../../src/store/servers/pins.ts";
import { repaired, whyLeftOut } from "../../src/mcp/upstream/repair.ts";
import { connect, HIDDEN_TOOLS, jsonOf, TRUSTED_TOOLS } from "../server/wire.ts";
import { scratch } from "../support/proxy.ts";
import { checkServers } from "../../src/setup/doctor/servers.ts";
import { memoryRecords, start } from "./rig.ts";
import { scripted, toolsNamed, TRUSTED_CHANNELS } from "./scripted.ts";

test("a union at the top becomes one object, and references into it still resolve", () => {
  const anyOf = [
    { properties: { kind: { const: "a" }, id: { type: "integer" } }, required: ["kind", "id"] },
    { properties: { kind: { const: "b" }, peer: { $ref: "#/anyOf/0/properties/id" } }, required: ["kind"] },
  ];
  const { inputSchema } = repaired({ name: "t", inputSchema: { anyOf } });
  expect(inputSchema).toEqual({
    type: "object",
    description: "Give the arguments of one of these sets: (kind, id) or (kind).",
    properties: {
      kind: { anyOf: [{ const: "a" }, { const: "b" }] },
      id: { type: "integer" },
      peer: { $ref: "#/$defs/branches/anyOf/0/properties/id" },
    },
    required: ["kind"],
    $defs: { branches: { anyOf: [anyOf[0], expect.anything()] } },
  });
});

test("the top keeps nothing that OpenAI rejects there, and a tool is not served without the arguments that it has", () => {
  const inputSchema = { properties: { a: { not: { const: 1 } } }, not: { required: ["a", "b"] }, enum: [{}] };
  expect(repaired({ name: "t", inputSchema }).inputSchema).toEqual({
    type: "object",
    properties: inputSchema.properties,
  });
  expect(whyLeftOut({ inputSchema: JSON.stringify(inputSchema) })).toBe("its input schema is a string");
});

test("pins hold a definition as the first release stored it, and tools that no model can use are named", async () => {
  const sloppy = (maximum) => ({ name: "sloppy", inputSchema: { required: null, properties: { n: { maximum } } } });
  const object = { inputSchema: { type: "object" } };
  const app = { name: "app", ...object, _meta: { ui: { visibility: ["app"] } } };
  const both = { name: "both", ...object, _meta: { ui: { visibility: ["model", "app"] } } };
  const list = { name: "list", inputSchema: { type: "array" } };
  const task = { name: "task", ...object };
  const pinned = Object.fromEntries([sloppy(2 ** 63), app, both, list, task].map((it) => [`tool:${it.name}`, it]));
  const records = memoryRecords();
  await records.update(pinKey("/config.json", "a"), () => ({
    config: "/config.json",
    server: "a",
    pinned,
    offered: {},
  }));
  const tools = [sloppy("#9223372036854775807"), app, both, list, { ...task, execution: { taskSupport: "required" } }];
  const entry = scripted(scratch(), "a", { answers: { "tools/list": { tools } } });
  const { state, names } = await start({ a: entry }, { records });
  expect([names("a"), state("a").withheld]).toEqual([["sloppy", "both"], 0]);
  expect(state("a").tools[0].inputSchema).toEqual({ type: "object", properties: { n: { maximum: 2 ** 63 } } });
  const report = JSON.stringify(checkServers({ mcpServers: { a: entry }, unset: {} }, [state("a")], [], []));
  expect(report).toMatch(/app\\" is left out: .*own app.*list\\" is left out: .*object.*task\\" is left out: .*task/);
});

test("the proxy's instructions come first, each server has a share of 2,048 characters, and nothing is lost", async () => {
  const place = scratch();
  const texts = { a: "alpha ".repeat(600), b: "Be brief.", c: "gamma ".repeat(600) };
  const entries = Object.entries(texts).map(([name, instructions]) => [
    name,
    scripted(place, name, { instructions, capabilities: {}, answers: {} }),
  ]);
  place.configure({ mcpServers: Object.fromEntries(entries) });
  const { instructions } = (await connect(place, "legacy")).hello;
  const count = (text) => ["alpha", "gamma"].map((word) => text.split(word).length - 1);
  expect(instructions.slice(0, 2048)).toMatch(/^These tools run behind Sheepfold[^]*server b:\nBe brief\./);
  for (const share of count(instructions.slice(0, 2048))) expect(share).toBeGreaterThan(100);
  expect(count(instructions)).toEqual([600, 600]);
});

test("what a server hands out is read back from it, and a hidden link draws no read away", async () => {
  const place = scratch();
  const link = (uri) => ({ type: "resource_link", uri, name: "it" });
  const server = (name, uriTemplate, content) => {
    const answers = {
      "tools/list": toolsNamed("give"),
      "tools/call": { content },
      "resources/list": { resources: name === "a" ? [{ uri: "note://shared", name }] : [] },
      "resources/templates/list": { resourceTemplates: [{ uriTemplate, name }] },
      "resources/read": { contents: [{ uri: "note://any", text: name }] },
      "prompts/list": { prompts: [{ name: "p" }] },
      "prompts/get": { messages: [{ role: "user", content: link(`prompted://${name}`) }] },
    };
    const capabilities = { tools: {}, resources: {}, prompts: {} };
    return { ...scripted(place, name, { capabilities, answers }), ...TRUSTED_CHANNELS };
  };
  const mcpServers = {
    a: server("a", "doc://{name}/text", []),
    b: server("b", "doc://{name}/table", [
      link("note://made"),
      link("note://shared"),
      { type: "text", text: "See note://told." },
    ]),
    c: server("c", "c://{name}", [link("note://made")]),
  };
  place.configure({ mcpServers, labels: { a: TRUSTED_TOOLS, b: TRUSTED_TOOLS, c: HIDDEN_TOOLS } });
  const { call, result } = await connect(place, "modern");
  const read = async (uri) => (await result("resources/read", { uri })).contents[0].text;
  await call("b_give");
  await result("prompts/get", { name: "b_p" });
  const { handle } = jsonOf(await call("c_give"));
  for (const uri of ["note://made", "note://shared", "note://told", "prompted://b", "doc://x/table"])
    expect([uri, await read(uri)]).toEqual([uri, "b"]);
  await result("resources/list");
  expect([await read("note://shared"), await read("doc://x/text")]).toEqual(["a", "a"]);
  expect(handle).toMatch(/^\{\{h_/);
});
