// Local imitations of what real servers refuse and send. Each complaint is worded as that server words it.
import { json } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { PLAIN_TEXT, structured } from "../../src/agent/answer.ts";
import { converse } from "../../src/agent/loop.ts";
import { fromConfig } from "../../src/agent/providers.ts";
import { configSchema } from "../../src/policy/schema.ts";
import { serve } from "../model/rig.ts";
import { connect, scratch } from "../support/proxy.ts";
import { startProvider, WIRES } from "./wire.ts";

const { limits } = configSchema.parse({});
const TOTAL = { type: "object", properties: { total: { type: "number" } }, required: ["total"] };

/** `answer(body)` gives a message, or `[status, complaint]`. */
async function compatible(answer) {
  const bodies = [];
  const url = await serve(async (request, response) => {
    bodies.push(await json(request));
    const message = answer(bodies.at(-1));
    const [status, complaint] = Array.isArray(message) ? message : [200];
    const reply = complaint ? { error: { message: complaint } } : { choices: [{ message, finish_reason: "stop" }] };
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(reply));
  });
  return { bodies, config: { provider: "openai-compatible", name: "m", baseURL: `${url}/v1` } };
}

const calling = (name) => ({
  tool_calls: [{ id: "a1b2c3d4e", type: "function", function: { name, arguments: "{}" } }],
});

async function ask({ config }, { schema, text = "Go.", ...talk } = {}) {
  const format = schema ? await structured(schema) : PLAIN_TEXT;
  const [model, content] = [await fromConfig(config), [{ type: "text", text }]];
  return converse({ model, limits, format, spotlightRule: "", content, ...talk }).catch((error) => error);
}

describe("thinking", () => {
  test.each([
    ["<think>Hm.</think>\n\nYes.", "Yes."],
    ["Hm.\n</think>\n\nYes.", "Yes."],
    ["<think></think><think>Hm.</think>Yes.", "Yes."],
    ["[THINK]Hm.[/THINK]Yes.", "Yes."],
    ["<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Yes.", "Yes."],
    ["<think>Hm.</think>Write <think> and </think>.", "Write <think> and </think>."],
    ["It ends with `</think>`.", "It ends with `</think>`."],
    ["  Indented.\n", "  Indented.\n"],
  ])("%j gives %j", async (content, answer) => expect(await ask(await compatible(() => ({ content })))).toBe(answer));

  test.each(["Line 1\n</think>\nLine 3", "<think>Theirs.</think> Said."])("a copy of %j stays whole", async (content) =>
    expect(await ask(await compatible(() => ({ content })), { text: `Copy this: ${content}` })).toBe(content),
  );

  test.each([
    { content: "", reasoning_content: '{"total":5}' },
    { content: null, reasoning: '{"total":5}' },
    { content: 'Perhaps {"total":4}.</think>\n```json\n{"total":5}\n```' },
    { content: '{"total":5}', reasoning_content: '{"total":4}' },
  ])("the JSON is found in %j", async (message) =>
    expect(await ask(await compatible(() => message), { schema: TOTAL })).toEqual({ total: 5 }),
  );

  test.each([{ content: "", reasoning_content: "Hm." }, { content: "<think>Hm." }])(
    "%j is no answer",
    async (message) => expect((await ask(await compatible(() => message))).code).toBe("INVALID_ANSWER"),
  );

  test("a server on this machine is asked not to think, unless it refuses that", async () => {
    const server = await compatible((body) =>
      body.reasoning_effort ? [400, "Invalid reasoning_effort"] : { content: '{"total":5}' },
    );
    expect(await ask(server, { schema: TOTAL })).toEqual({ total: 5 });
    expect(server.bodies.map((it) => [it.reasoning_effort, "response_format" in it])).toEqual([
      ["none", true],
      [undefined, true],
    ]);
  });
});

const some = (test) => (messages) => messages.some((it, at) => test(it, at, messages[at - 1]));
test.each([
  [
    "Mistral",
    400,
    "Unexpected role 'user' after role 'tool'",
    some((it, _, last) => it.role === "user" && last?.role === "tool"),
  ],
  ["Groq", 400, "property 'reasoning_content' is unsupported", some((it) => it.reasoning_content)],
  ["DeepSeek", 400, "Missing reasoning_content field", some((it) => it.tool_calls && !it.reasoning_content)],
  ["Gemma 3", 500, "Conversation roles must alternate", some((it) => it.role === "tool")],
  ["Gemma 2", 400, "System role not supported", some((it, at) => it.role !== ["user", "assistant"][at % 2])],
  ["a strict server", 422, "Input should be a valid string", some((it) => it.content === null)],
])("%s takes what follows a tool's result", async (_, status, complaint, refuses) => {
  const server = await compatible(({ messages }) => {
    if (refuses(messages)) return [status, complaint];
    const hasRead = /Thursday.*base64,cGljdHVyZQ/.test(JSON.stringify(messages));
    return hasRead ? { content: "Done." } : { ...calling("look"), reasoning_content: "Hm." };
  });
  const toolbox = {
    offered: () => [{ type: "function", name: "look", inputSchema: { type: "object" } }],
    call: async (_call, files) => (
      files.push({ type: "file", mediaType: "image/png", data: Buffer.from("picture") }),
      "Thursday"
    ),
  };
  expect(await ask(server, { toolbox })).toBe("Done.");
});

test.each(Object.keys(WIRES))("%s is never held to a schema in which a map is empty", async (provider) => {
  const map = { type: "object", additionalProperties: { type: "number" } };
  const amounts = { hay: 4, answer: 2 };
  for (const [schema, reply, value] of [
    [map, { answer: amounts }, amounts],
    [{ type: "object", patternProperties: { "^[a-z]+$": { type: "number" } } }, { answer: amounts }, amounts],
    [{ properties: { rows: { type: "array", items: { type: "object" } } } }, { rows: [amounts] }, { rows: [amounts] }],
  ]) {
    const server = await startProvider(provider, [
      { text: JSON.stringify({ ...reply, have_enough_information: true }) },
    ]);
    onTestFinished(server.close);
    expect(await ask(server, { schema })).toEqual(value);
    const isClosed = provider === "anthropic" || provider === "google";
    expect(WIRES[provider].schema(server.requests[0].body)).toEqual(
      isClosed ? undefined : (await structured(schema)).schema,
    );
  }
});

test.each([
  [404, "This model models/m is no longer available to new users."],
  [400, "The model `m` has been decommissioned and is no longer supported."],
  [410, "Gone"],
])("a retired model (%i) says what to run", async (...reply) => {
  const { code, next, cause } = await ask(await compatible(() => reply));
  expect(code).toBe("MODEL_UNAVAILABLE");
  for (const text of [next, cause]) expect(text).toContain("`sheepfold model`");
});

test("default tools give way to the window, a server's cap and a model with none, and the planner is told", async () => {
  const names = [...Array.from({ length: 139 }, (_, n) => `report${n}`), "weather"];
  let refusal = () => {};
  const server = await compatible((body) => {
    const isDue = body.tools?.some((it) => it.function.name === "desk_weather") && body.messages.length === 2;
    return refusal(body) || (isDue ? calling("desk_weather") : { content: "Rain." });
  });
  async function proxyWith(settings) {
    const place = scratch();
    const label = { access: "bounded", input: { confidentiality: "private" } };
    const each = (value) => Object.fromEntries(names.map((name) => [name, value]));
    const desk = place.canned(
      "desk",
      each({ inputSchema: { type: "object", description: "One of the desk's records. ".repeat(10) } }),
    );
    place.configure({ model: { ...server.config, ...settings }, mcpServers: { desk }, labels: { desk: each(label) } });
    const { call } = await connect(place);
    return (more) => call("query_llm", { prompt: "How is the weather?", ...more });
  }
  async function expectOffer(query, most, used = ["desk_weather"]) {
    const { tools } = await query();
    const sent = server.bodies.at(-1).tools?.map((it) => it.function.name) ?? [];
    expect([sent.length <= most, sent.length >= most / 4, tools.used]).toEqual([true, true, used]);
    expect(tools.leftOut).toEqual(names.map((name) => `desk_${name}`).filter((name) => !sent.includes(name)));
  }

  await expectOffer(await proxyWith({ contextTokens: 4096 }), 40);
  const query = await proxyWith({});
  await expectOffer(query, 128);
  for (const complaint of ["'tools' : maximum number of items is 20", "request exceeds the available context size"]) {
    refusal = ({ tools }) => tools?.length > 20 && [400, complaint];
    await expectOffer(query, 20);
  }
  for (const reply of [
    [400, "registry.ollama.ai/library/m:latest does not support tools"],
    [400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'],
    [400, "Function calling is not enabled for models/m"],
    [404, "No endpoints found that support tool use."],
    [500, "tools param requires --jinja flag"],
  ]) {
    refusal = ({ tools }) => tools && reply;
    await expectOffer(query, 0, []);
  }
  expect((await query({ tools: ["desk_weather"] })).code).toBe("NO_AGENT_TOOLS");
});

test("a private result that crowds tools out is answered, and under hidePrivate its size is not signalled", async () => {
  const server = await compatible(({ messages }) =>
    messages.length === 2 ? calling("desk_t0") : { content: "Read." },
  );
  const tool = { inputSchema: { type: "object", description: "A record. ".repeat(40) }, result: "ZQ ".repeat(2000) };
  const each = (value) => Object.fromEntries(Array.from({ length: 16 }, (_, n) => [`t${n}`, value]));
  for (const hidePrivate of [false, true]) {
    const place = scratch();
    const labels = { desk: each({ access: "bounded", input: { confidentiality: "private" } }) };
    const model = { ...server.config, contextTokens: 4096 };
    place.configure({ model, mcpServers: { desk: place.canned("desk", each(tool)) }, labels, hidePrivate });
    const { call, received } = await connect(place);
    const { handle, tools } = await call("query_llm", { prompt: "Look." });
    const [before, after] = server.bodies.slice(-2).map((it) => it.tools.length);
    expect([typeof handle, before, after < before]).toEqual(["string", 16, true]);
    expect(tools?.leftOut.length).toBe(hidePrivate ? undefined : before - after);
    expect(received()).not.toContain("ZQ");
  }
});

test("the flag is never taken for an entry of a map", async () => {
  const server = await compatible(() => ({ content: '{"answer":{"hay":3,"have_enough_information":1}}' }));
  const schema = { type: "object", additionalProperties: { type: "number" } };
  expect((await ask(server, { schema })).code).toBe("INVALID_ANSWER");
});
