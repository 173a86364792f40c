import { expect, test } from "vitest";
import { checkModel } from "../../src/agent/standalone.ts";
import { configSchema } from "../../src/policy/schema.ts";
import { deskAt, deskPlace, serve, TOTAL } from "../model/rig.ts";
import { pdfOf } from "../support/pdf.ts";
import { scriptedModel } from "../support/model.ts";
import { published } from "../support/proxy.ts";
import { WIRES } from "./wire.ts";

const compatible = (baseURL, more) => ({ provider: "openai-compatible", name: "m", baseURL, retries: 0, ...more });
const ONE = '{"total":1,"have_enough_information":true}';

/** `answer(text)` gives a status and a body. */
const provider = (answer) =>
  serve(async (request, response) => {
    const [status, body] = answer(Buffer.concat(await request.toArray()).toString());
    response.writeHead(status, { "content-type": "application/json", "retry-after": "0" }).end(JSON.stringify(body));
  });

test("each fails when every item does, and otherwise says how many did and why", async () => {
  const wire = WIRES["openai-compatible"];
  let requests = 0;
  const url = await provider((text) => {
    requests++;
    if (text.includes("ZQ-busy")) return [429, wire.error("ZQ")];
    return [200, wire.reply({ text: text.includes("ZQ-blank") ? ONE.replace("true", "false") : ONE })];
  });
  const { call, hide, received } = await deskAt(deskPlace({ model: compatible(url) }));
  const each = async (items) =>
    call("query_llm_structured", { prompt: "Count.", json_schema: TOTAL, each: await hide(items) });
  expect(await each(["ZQ-busy", "ZQ-busy"])).toMatchObject({ isError: true, code: "MODEL_RATE_LIMITED" });
  expect((await each(Array(200).fill("ZQ-busy"))).code).toBe("MODEL_RATE_LIMITED");
  expect(requests).toBeLessThan(20);
  expect(await each(["ZQ-busy", "fine", "ZQ-blank", "ZQ-busy"])).toMatchObject({
    value: [null, { total: 1, note: null }, null, null],
    failed: { count: 3, codes: { MODEL_RATE_LIMITED: 2, NOT_ENOUGH_INFORMATION: 1 } },
  });
  expect((await each(["ZQ-blank"])).value).toEqual([null]);
  expect((await each([])).failed).toBeUndefined();
  expect(received()).not.toContain("ZQ");
});

test.for([
  ["openai", 429, { type: "insufficient_quota", code: "insufficient_quota", message: "You exceeded your quota" }, 1],
  ["anthropic", 400, { type: "invalid_request_error", message: "Your credit balance is too low" }, 1],
  [
    "google",
    429,
    { message: "You exceeded your quota", details: [{ quotaId: "GenerateRequestsPerDayPerProject" }] },
    1,
  ],
  ["openai-compatible", 429, { type: "exceeded_current_quota_error", message: "Suspended" }, 1],
  ["openai-compatible", 429, { type: "budget_exceeded", message: "Budget has been exceeded!" }, 1],
  ["openai-compatible", 429, { message: "Rate limit exceeded: free-models-per-day" }, 1],
  ["openai-compatible", 403, { message: "Key limit exceeded" }, 1],
  ["openai-compatible", 402, { message: "Add more" }, 1],
  ["google", 429, { message: "You exceeded your quota", details: [{ quotaId: "GenerateRequestsPerMinute" }] }, 3],
])("%s, %i: an empty account is named and not retried (%#)", async ([name, status, error, tries]) => {
  let requests = 0;
  const baseURL = await provider(() => (requests++, [status, { error }]));
  const { call } = await deskAt(deskPlace({ model: { provider: name, name: "m", baseURL, apiKey: "key-1234" } }));
  const { code } = await call("query_llm_structured", { prompt: "Count.", json_schema: TOTAL, tools: [] });
  expect([code, requests]).toEqual([tries === 1 ? "MODEL_QUOTA" : "MODEL_RATE_LIMITED", tries]);
});

test.for([200, 500])("an answer with status %i that never ends is cut off at the message limit", async (status) => {
  const url = await serve((_, response) => {
    const pour = () => response.destroyed || response.write("x".repeat(65_536), pour);
    response.writeHead(status, { "content-type": "application/json" });
    pour();
  });
  const config = configSchema.parse({ model: compatible(url), limits: { messageBytes: 1e6 } });
  expect((await checkModel(config)).problem).toContain("cut off at limits.messageBytes (1000000)");
});

test("an answer to input that the server has cut is not used", async () => {
  const reply = { ...WIRES["openai-compatible"].reply({ text: ONE }), usage: { prompt_tokens: 4096 } };
  const { call, hide } = await deskAt(deskPlace({ model: compatible(await provider(() => [200, reply])) }));
  const ask = async (words) => call("query_llm", { prompt: `Count ${await hide("word ".repeat(words))}` });
  expect((await ask(4000)).isError).toBeFalsy();
  expect((await ask(20_000)).code).toBe("INPUT_TOO_LONG");
});

test.for([false, true])(
  "the tools used tell no order, count or made-up name (hidePrivate: %s)",
  async (hidePrivate) => {
    const script = [];
    const model = await scriptedModel(() =>
      script.length > 0 ? { call: { name: script.shift(), args: {} } } : "Done.",
    );
    const place = deskPlace();
    const echo = { access: "bounded", input: { confidentiality: "private" } };
    const mcpServers = { desk: place.canned("desk", { echo: {}, other: {}, third: {} }) };
    const labels = { desk: { echo, other: echo, third: echo } };
    place.configure({ mcpServers, labels, hidePrivate, model: { ...model.config, contextTokens: 3000 } });
    const { call, hide, received } = await deskAt(place);
    const prompt = `Read ${await hide("ZQ")}`;
    const query = { prompt, tools: ["desk_echo", "desk_other", "desk_third"] };
    const toolsAfter = async (...names) => (script.push(...names), (await call("query_llm", query)).tools);
    const told = [
      await toolsAfter("desk_other", "desk_echo", "desk_other"),
      await toolsAfter("desk_echo", "desk_other"),
      await toolsAfter("ZQ-made-up"),
    ];
    const both = { used: ["desk_echo", "desk_other"], failed: false };
    expect(told).toEqual(hidePrivate ? Array(3).fill(undefined) : [both, both, { used: [], failed: true }]);
    const { message } = await call("query_llm", { prompt: `Read ${await hide("ZQ ".repeat(9000))}`, tools: [] });
    expect(/about 9\d00 tokens, and the limit is 3000/.test(message)).toBe(!hidePrivate);
    expect(received()).not.toContain("ZQ");
    expect(model.requests[0].text).toMatch(/Today is \w+day, \d{4}-\d\d-\d\d\./);
  },
);

test("a PDF from the published filesystem server is read as text by a model without file input", async () => {
  const place = deskPlace();
  const path = place.write("data/bill.pdf", pdfOf("ZQ total 77"));
  const model = await scriptedModel(({ text }) => {
    const total = /ZQ total (\d+)/.exec(text)?.[1];
    return total ? { total: Number(total) } : { call: { name: "fs_read_media_file", args: { path } } };
  });
  const fs = { ...published("filesystem", place.path("data")), pack: "filesystem" };
  place.configure({ mcpServers: { fs }, model: model.config });
  const { call, received } = await deskAt(place);
  const { handle, attachments } = await call("fs_read_media_file", { path });
  for (const prompt of [`Total ${attachments?.[0].handle ?? handle}`, "Find the total."]) {
    expect((await call("query_llm_structured", { prompt, json_schema: TOTAL })).value).toEqual({
      total: 77,
      note: null,
    });
  }
  expect(model.requests).toHaveLength(3);
  expect(received()).not.toContain("ZQ");
});
