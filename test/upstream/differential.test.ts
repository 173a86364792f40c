// Each generated part is a pair: as a sloppy server writes it, and as a careful one would. A strict client must get from
// the sloppy server through the proxy what it gets from the careful one directly. Many pairs are the same on both sides.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { widen } from "../../src/monitor/release/widen.ts";
import { compile } from "../../src/policy/validator.ts";
import { ERAS, TRUSTED_TOOLS } from "../server/wire.ts";
import { connect, scratch } from "../support/proxy.ts";
import { PROGRAM } from "../support/terminal.ts";
import { scripted, scriptedRemote, TRUSTED_CHANNELS } from "./scripted.ts";

const same = (arbitrary) => arbitrary.map((it) => [it, it]);
const exactly = (value) => same(fc.constant(value));
/** A member that is right, missing, null or of another type. */
const optional = (right, ...wrong) =>
  fc.oneof(
    right,
    fc.constantFrom(undefined, null, ...wrong).map((it) => [it, undefined]),
  );
const sides = (pick) => [0, 1].map(pick);
const object = (members) =>
  fc
    .record(members)
    .map((it) => sides((side) => Object.fromEntries(Object.keys(it).map((key) => [key, it[key][side]]))));
const list = (item) => fc.array(item, { maxLength: 3 }).map((all) => sides((side) => all.map((it) => it[side])));

const words = same(fc.string({ unit: "grapheme", maxLength: 12 }));
const text = optional(words, 5, []);
const flag = optional(same(fc.boolean()), "yes", 0);
const _meta = optional(exactly({ "acme/trace": 1 }), [], "x");
const uri = exactly("note://1");

const { property } = fc.letrec((tie) => ({
  property: fc.oneof(
    { maxDepth: 2 },
    object({ type: same(fc.constantFrom("string", "boolean", ["number", "null"])), description: text }),
    object({ type: fc.constantFrom(["integer", "integer"], ["int", "integer"]), minimum: optional(exactly(1), "1") }),
    object({ type: exactly("string"), enum: optional(exactly(["a", "b"]), []) }),
    fc.constantFrom([true, {}], [null, {}], ["string", { type: "string" }], [{ type: "any" }, {}]),
    object({ type: exactly("array"), items: tie("property").filter(([it]) => it?.type) }),
    object({
      type: exactly("object"),
      properties: optional(object({ a: tie("property") }), []),
      required: optional(exactly(["a"])),
    }),
  ),
}));
const definition = object({
  title: text,
  description: text,
  annotations: optional(object({ title: text, readOnlyHint: flag, destructiveHint: flag }), []),
  inputSchema: fc.oneof(
    fc.constantFrom(undefined, null, {}, []).map((it) => [it, { type: "object" }]),
    object({
      type: fc
        .constantFrom("object", "object", "OBJECT", undefined, null, ["object", "null"])
        .map((it) => [it, "object"]),
      properties: optional(object({ a: property, b: property }), []),
      required: optional(exactly(["a"]), true, {}),
    }),
  ),
});

const annotations = optional(
  object({
    audience: optional(exactly(["user"]), "user"),
    priority: optional(exactly(0.5), 7),
    lastModified: optional(exactly("2026-01-02T03:04:05Z"), "today"),
  }),
  [],
);
const contents = fc.oneof(
  object({ uri, mimeType: text, text: words, blob: fc.constant([null, undefined]) }),
  object({ uri, mimeType: text, blob: exactly("aGk="), _meta }),
);
const described = { name: words, title: text, description: text, mimeType: text, annotations, _meta };
const block = fc.oneof(
  object({ type: exactly("text"), text: words, annotations, _meta }),
  object({
    type: same(fc.constantFrom("image", "audio")),
    data: exactly("aGk="),
    mimeType: exactly("image/png"),
    annotations,
  }),
  object({ type: exactly("resource_link"), uri, ...described, size: optional(exactly(3), "3") }),
  object({ type: exactly("resource"), resource: contents, annotations }),
);
const result = object({
  content: fc.oneof({ weight: 5, arbitrary: list(block) }, fc.constantFrom([null, []], [undefined, []])),
  structuredContent: optional(same(fc.record({ n: fc.integer(), none: fc.constant(null) }))),
  isError: optional(exactly(false), "false", 0),
  _meta,
});
const prompt = object({ description: text, messages: list(object({ role: exactly("user"), content: block })), _meta });
const promptEntry = object({
  description: text,
  arguments: optional(list(object({ name: words, description: text, required: flag }))),
});

const COUNT = 40;
const sample = (arbitrary, side) => fc.sample(arbitrary, { seed: 17, numRuns: COUNT }).map((pair) => pair[side]);
const byName = (prefix, all) => Object.fromEntries(all.map((it, at) => [`${prefix}${at}`, it]));

function script(era, side) {
  const paged = (method, key, all, ending) => ({
    [method]: { [key]: all.slice(0, 9), nextCursor: "2" },
    [`${method} 2`]: { [key]: all.slice(9), nextCursor: side === 0 ? ending : undefined },
  });
  const named = (arbitrary, key, prefix) =>
    sample(arbitrary, side).map((it, at) => ({ ...it, [key]: `${prefix}${at}` }));
  const answers = {
    ...paged("tools/list", "tools", named(definition, "name", "t"), "2"),
    ...paged("prompts/list", "prompts", named(promptEntry, "name", "p"), ""),
    ...paged("resources/list", "resources", named(object(described), "uri", "note://r"), "2"),
    ...byName("tools/call t", sample(result, side)),
    ...byName("prompts/get p", sample(prompt, side)),
    ...byName("resources/read note://r", sample(object({ contents: list(contents), _meta }), side)),
  };
  return {
    era,
    answers,
    capabilities: { tools: {}, prompts: {}, resources: {} },
    envelope: side === 0 ? { error: null } : {},
  };
}

async function open(era, entry) {
  const versionNegotiation = era === "modern" ? { mode: { pin: "2026-07-28" } } : undefined;
  const client = new Client({ name: "strict", version: "1" }, { versionNegotiation });
  await client.connect(new StdioClientTransport({ ...entry, stderr: "ignore" }));
  onTestFinished(() => client.close());
  return client;
}

/** Without what describes one hop. */
function bare({ _meta, ttlMs: _ttl, cacheScope: _scope, ...rest }) {
  return { ...rest, _meta: { ..._meta, "io.modelcontextprotocol/serverInfo": undefined } };
}

async function outcomes(client) {
  const each = (ask) => Promise.all(Array.from({ length: COUNT }, async (_, at) => bare(await ask(at))));
  return {
    tools: (await client.listTools()).tools.filter(({ name }) => /^t\d/.test(name)),
    prompts: (await client.listPrompts()).prompts,
    resources: (await client.listResources()).resources,
    results: await each((at) => client.callTool({ name: `t${at}`, arguments: {} })),
    got: await each((at) => client.getPrompt({ name: `p${at}` })),
    read: await each((at) => client.readResource({ uri: `note://r${at}` })),
  };
}

const ARGUMENTS = [{}, ...[1, 0, "a", "z", null, true, [1], ["a"], { a: 1 }, {}].map((a) => ({ a, b: a }))];
const verdicts = (schema) => ARGUMENTS.map(compile(schema, false)).map((problem) => problem === undefined);

test.each([
  ...ERAS.flatMap((client) => ERAS.map((server) => [client, server, "stdio"])),
  ["legacy", "modern", "bodies"],
  ["modern", "legacy", "streams"],
])("a %s client and a %s server over %s", async (clientEra, serverEra, way) => {
  const place = scratch();
  const sloppy = script(serverEra, 0);
  const entry = way === "stdio" ? scripted(place, "sloppy", sloppy) : await scriptedRemote(sloppy, way === "streams");
  place.configure({
    mcpServers: { s: { ...entry, prefix: false, ...TRUSTED_CHANNELS } },
    labels: { s: TRUSTED_TOOLS },
  });
  const proxy = { command: process.execPath, args: [PROGRAM, "serve", "--config", place.config], env: place.env };
  const [direct, proxied] = await Promise.all([
    open(clientEra, scripted(place, "careful", script(clientEra, 1))).then(outcomes),
    open(clientEra, proxy).then(outcomes),
  ]);
  expect(direct.tools).toHaveLength(COUNT);
  expect(proxied).toEqual({
    ...direct,
    tools: direct.tools.map((it) => ({ ...it, inputSchema: widen(it.inputSchema) })),
  });
  if (clientEra !== "legacy" || serverEra !== "legacy") return;
  for (const { inputSchema } of direct.tools) expect(verdicts(widen(inputSchema))).toEqual(verdicts(inputSchema));
  const { client: old } = await connect(place);
  expect((await old.listTools()).tools.slice(-COUNT)).toEqual(proxied.tools);
});
