import { describe, expect, onTestFinished, test, vi } from "vitest";
import { structured } from "../../src/agent/answer.ts";
import { converse } from "../../src/agent/loop.ts";
import { fromConfig } from "../../src/agent/providers.ts";
import { checkModel } from "../../src/agent/standalone.ts";
import { configSchema } from "../../src/policy/schema.ts";
import { connect, scratch } from "../support/proxy.ts";
import { KEY, startProvider, WIRES } from "./wire.ts";

const SCHEMA = {
  $schema: "http://json-schema.org/draft-07/schema#",
  type: "object",
  properties: { total: { type: "number", minimum: 0 }, note: { type: "string", maxLength: 20 } },
  required: ["total"],
  additionalProperties: false,
};
const GOOD = { text: '{"total":5,"have_enough_information":true}' };
const AT_ONCE = { "retry-after": "0" };
const { limits } = configSchema.parse({});

describe.each(Object.entries(WIRES))("%s", (provider, wire) => {
  async function ask(script, { settings, ...talk } = {}) {
    const server = await startProvider(provider, script);
    onTestFinished(server.close);
    const tokens = [];
    const outcome = await converse({
      model: await fromConfig({ ...server.config, ...settings }),
      limits,
      format: await structured(SCHEMA),
      spotlightRule: "",
      content: [{ type: "text", text: "Add it up." }],
      onRequest: (reply) => tokens.push(reply.tokens),
      ...talk,
    }).then(
      (value) => ({ value }),
      (error) => ({ error }),
    );
    expect(server.rejected).toEqual([]);
    return { ...outcome, tokens, requests: server.requests, bodies: server.requests.map(({ body }) => body) };
  }

  test("enforces the schema, and counts tokens", async () => {
    const { value, bodies, tokens } = await ask([GOOD]);
    expect(value).toEqual({ total: 5, note: null });
    expect(wire.schema(bodies[0]).required).toEqual(["total", "have_enough_information"]);
    expect(tokens).toEqual([{ input: 11, output: 7 }]);
    expect(bodies[0].store).toBe(provider === "openai" ? false : undefined);
  });

  test("calls a tool on the way to a structured answer", async () => {
    const inputSchema = { type: "object", properties: { query: { type: "string" } }, additionalProperties: false };
    const offered = [{ type: "function", name: "mail_list", inputSchema, strict: false }];
    const call = vi.fn(async () => "two and three");
    const script = [{ call: { name: "mail_list", input: { query: "sum" } } }, GOOD];
    const { value, bodies } = await ask(script, { toolbox: { offered: () => offered, call } });
    expect(value).toEqual({ total: 5, note: null });
    expect(call.mock.calls[0][0]).toMatchObject({ toolName: "mail_list", input: '{"query":"sum"}' });
    expect(wire.result(bodies[1])).toBe("two and three");
    expect(wire.schema(bodies[0]) !== undefined).toBe(provider === "anthropic" || provider === "openai");
    expect(JSON.stringify(bodies[1]).includes("SIGNED")).toBe(provider === "google" || provider === "openai");
  });

  test("sends an image and a PDF as what they are", async () => {
    const [png, pdf] = [Buffer.from("\x89PNG picture"), Buffer.from("%PDF-1.7 page")];
    const content = [
      { type: "file", mediaType: "image/png", data: png },
      { type: "file", mediaType: "application/pdf", data: pdf },
      { type: "text", text: "Add it up." },
    ];
    const { bodies } = await ask([GOOD], { content });
    expect(wire.image(bodies[0], png.toString("base64"))).toBe(true);
    expect(wire.pdf(bodies[0], pdf.toString("base64"))).toBe(true);
  });

  test("retries an answer that breaks a keyword the provider does not enforce", async () => {
    const { value, bodies } = await ask([{ text: '{"total":-1,"have_enough_information":true}' }, GOOD]);
    expect(value).toEqual({ total: 5, note: null });
    expect(bodies).toHaveLength(2);
  });

  test("does without a schema that the provider rejects", async () => {
    const { value, bodies } = await ask([[400, wire.error("That keyword is not supported.")], GOOD]);
    expect(value).toEqual({ total: 5, note: null });
    expect(bodies.map((body) => wire.schema(body) !== undefined)).toEqual([true, false]);
  });

  test("waits as long as Retry-After says", async () => {
    const { value, requests } = await ask([[429, wire.error("Slow down."), { "retry-after": "0.3" }], GOOD]);
    expect(value).toEqual({ total: 5, note: null });
    expect(requests[1].at - requests[0].at).toBeGreaterThanOrEqual(280);
  });

  test("prefers retry-after-ms, and stops at the number of retries", async () => {
    const busy = [429, wire.error("Slow down."), { "retry-after-ms": "1", "retry-after": "50" }];
    const { error, requests } = await ask([busy], { settings: { retries: 4 } });
    expect([error.code, requests.length]).toEqual(["MODEL_RATE_LIMITED", 5]);
  });

  test.each([
    ["INVALID_ANSWER", { text: "SECRET prose" }, 2, "SECRET"],
    ["INVALID_ANSWER", { text: "" }, 2, "not a JSON object"],
    ["NOT_ENOUGH_INFORMATION", { text: '{"note":"SECRET","have_enough_information":false}' }, 1, "SECRET"],
    ["ANSWER_TOO_LONG", { text: '{"note":"SECRET', stop: "length" }, 1, "SECRET"],
    ["MODEL_REFUSED", { text: "", stop: "refusal" }, 1, ""],
    ["INPUT_TOO_LONG", wire.tooLong, 1, "HTTP 400"],
    ["MODEL_RATE_LIMITED", [429, wire.error("SECRET"), AT_ONCE], 3, "SECRET"],
    ["MODEL_ERROR", [wire.busy, wire.error("SECRET"), AT_ONCE], 3, "SECRET"],
    ["MODEL_ERROR", [200, "<html>SECRET"], 1, "SECRET"],
    ["MODEL_ERROR", [307, "", { location: "/elsewhere" }], 1, "HTTP 307"],
    ["MODEL_UNAVAILABLE", [404, wire.error("No model SECRET")], 1, "SECRET"],
  ])("gives %s in fixed words, and keeps the cause for the person (%#)", async (code, reply, requests, cause) => {
    const { error, bodies } = await ask([reply]);
    expect(error.code).toBe(code);
    expect(error.message + error.next).not.toContain("SECRET");
    expect(error.cause).toContain(cause);
    expect(bodies).toHaveLength(requests);
  });

  test("keeps a refused key out of the cause", async () => {
    const { error } = await ask([GOOD], { settings: { apiKey: "sk-wrong-1234" } });
    expect(error.code).toBe("MODEL_UNAVAILABLE");
    expect(error.cause).toContain("[key]");
    expect(error.cause).not.toContain("sk-wrong");
  });
});

test("the key comes from the provider's usual variable, and a missing one is named", async () => {
  const server = await startProvider("anthropic", [{ text: "ready" }]);
  onTestFinished(() => (vi.unstubAllEnvs(), server.close()));
  const config = configSchema.parse({ model: { ...server.config, apiKey: undefined } });
  vi.stubEnv("ANTHROPIC_API_KEY", "");
  expect(await checkModel(config)).toEqual({ ok: false, problem: expect.stringContaining("ANTHROPIC_API_KEY") });
  vi.stubEnv("ANTHROPIC_API_KEY", KEY);
  expect(await checkModel(config)).toEqual({ ok: true });
});

test.for([
  ["anthropic", "ANTHROPIC_BASE_URL", "https://api.anthropic.com/v1/messages"],
  ["openai", "OPENAI_BASE_URL", "https://api.openai.com/v1/responses"],
])("only the config chooses the address of %s", async ([provider, variable, usual]) => {
  const named = await startProvider(provider, [{ text: "ready" }]);
  const other = await startProvider(provider, [{ text: "ready" }]);
  onTestFinished(() => (vi.unstubAllEnvs(), vi.unstubAllGlobals(), named.close(), other.close()));
  const model = { ...named.config, baseURL: undefined };
  const check = (it) => checkModel(configSchema.parse({ model: it }));

  vi.stubEnv(variable, other.config.baseURL);
  expect(await check(named.config)).toEqual({ ok: true });
  expect(await check(model)).toEqual({ ok: false, problem: expect.stringContaining(variable) });

  const place = scratch();
  place.env[variable] = other.config.baseURL;
  place.configure({ model });
  const { code, text } = await (await connect(place)).call("query_llm", { prompt: "Say ready." });
  expect([code, text]).toEqual(["NO_MODEL", expect.stringContaining(variable)]);
  expect(text).not.toContain(other.config.baseURL);
  expect(other.requests).toEqual([]);

  const fetch = vi.fn(async () => new Response("", { status: 404 }));
  vi.stubGlobal("fetch", fetch);
  vi.stubEnv(variable, "");
  await check(model);
  expect(fetch.mock.calls.map(([url]) => url)).toEqual([usual]);
});
