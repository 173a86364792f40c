import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, onTestFinished, test } from "vitest";
import { inTerminal, PROGRAM } from "../support/terminal.ts";
import {
  choose,
  connect,
  connectInProcess,
  ERAS,
  HIDDEN_TOOLS,
  jsonOf,
  MARK,
  configured,
  textOf,
  until,
} from "./wire.ts";

const FORMS = { elicitation: {} };
const never = () => new Promise(() => {});

/** `x_echo` asks whenever it is given hidden text. */
const guarded = (more = {}) =>
  configured((marker) => ({
    mcpServers: { x: marker("x", "legacy") },
    labels: { x: { ...HIDDEN_TOOLS, echo: { access: "privileged" } } },
    ...more,
  }));

const risky = async (client) => ({ text: jsonOf(await client.call("x_json")).handle });
const effects = (place) => place.received("x", "tools/call").filter(({ params }) => params.name === "echo").length;

async function approveInTerminal(place) {
  const listed = await inTerminal(["approvals", "--config", place.config], place.env);
  await inTerminal(["approve", /a_[a-z0-9]+/.exec(listed.output)[0], "--config", place.config], place.env);
}

describe.each(ERAS)("a %s client with forms", (era) => {
  test("only an accepted form that says allow makes the call, and it makes it once", async () => {
    const place = guarded();
    let reply;
    const client = await connectInProcess(place, era, { capabilities: FORMS, answer: () => reply });
    const args = await risky(client);
    const noes = [
      choose("deny"),
      choose("ALLOW"),
      choose(["allow"]),
      choose("trust"),
      { action: "accept", content: {} },
      { action: "accept" },
      { action: "decline", content: { decision: "allow" } },
      { action: "cancel" },
      {},
    ];
    for (reply of noes) expect((await client.call("x_echo", args)).isError).toBe(true);
    expect(effects(place)).toBe(0);
    expect(place.audit().filter(({ event }) => event === "person")).toMatchObject([{ code: "deny" }]);
    expect(jsonOf(await client.call("x_echo", args)).code).toBe("APPROVAL_PENDING");
    reply = choose("allow");
    expect((await client.call("x_echo", args)).isError).toBeUndefined();
    expect([effects(place), client.questions.length]).toEqual([1, noes.length + 2]);

    const { message, requestedSchema } = client.questions[0].params;
    expect(message).toContain(MARK);
    expect(requestedSchema.required).toEqual(["decision"]);
    expect(requestedSchema.properties.decision.enum).toEqual(expect.arrayContaining(["allow", "deny"]));
    expect(requestedSchema.properties.decision.default).toBeUndefined();
  });

  test("a plan asks once for its like steps, and repeats none", async () => {
    const place = guarded();
    const client = await connectInProcess(place, era, { capabilities: FORMS, answer: () => choose("allow") });
    const code = "const text = await tools.x_json({}); for (const n of [1, 2, 3]) await tools.x_echo({ n, text });";
    expect((await client.call("run_plan", { code })).isError).toBeUndefined();
    expect([effects(place), client.questions.length]).toEqual([3, 1]);
  });

  test("show goes to a form alone, and to the console if the client answers that by itself", async () => {
    let reply;
    const client = await connect(guarded(), era, { capabilities: FORMS, answer: () => reply });
    const args = await risky(client);
    const accept = (content) => ({ action: "accept", content });
    for (reply of [accept({}), { action: "decline" }, { action: "cancel" }, accept({ read: true })]) {
      const [result, shown] = [await client.call("show", args), reply.content?.read === true];
      expect(result.isError).toBeUndefined();
      expect([JSON.parse(result.content[0].text), /console/.test(JSON.stringify(result))]).toEqual([{ shown }, !shown]);
      expect(JSON.stringify(result)).not.toMatch(new RegExp(`${MARK}|notice`));
    }
    expect(client.questions[0].params.message).toContain(MARK);
  });

  test("a call that is denied after another's new chat runs neither then, nor repeated, nor in a plan", async () => {
    const place = guarded({ reveal: "allow" });
    const forms = new Map();
    const answer = (...form) => new Promise((resolve) => forms.set(/│ (\w+)/.exec(JSON.stringify(form))[1], resolve));
    const client = await connect(place, era, { capabilities: FORMS, answer });
    await client.call("reveal", { handle: (await risky(client)).text });
    const first = client.call("x_echo", { text: "one" });
    await until(() => forms.size === 1);
    const second = client.call("x_echo", { text: "two" });
    await until(() => forms.size === 2);
    forms.get("one")(choose("new_chat"));
    expect((await first).isError).toBeUndefined();
    forms.get("two")(choose("deny"));
    expect(jsonOf(await second).code).toBe("DENIED");
    const other = await connect(place, era);
    const code = 'await tools.x_echo({ text: "two" })';
    for (const result of [await other.call("x_echo", { text: "two" }), await other.call("run_plan", { code })]) {
      expect(jsonOf(result).code).toBe("APPROVAL_PENDING");
    }
    expect(effects(place)).toBe(1);
  });

  test("the SDK's own client gets through", async () => {
    const place = guarded();
    const versionNegotiation = { mode: era === "modern" ? { pin: "2026-07-28" } : "legacy" };
    const client = new Client({ name: "sdk", version: "1" }, { capabilities: FORMS, versionNegotiation });
    client.setRequestHandler("elicitation/create", () => choose("allow"));
    const args = [PROGRAM, "serve", "--config", place.config];
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args, env: place.env, stderr: "ignore" }),
    );
    onTestFinished(() => client.close());
    const { handle } = jsonOf(await client.callTool({ name: "x_json" }));
    await client.callTool({ name: "x_echo", arguments: { text: handle } });
    await client.callTool({ name: "show", arguments: { text: handle } });
    expect(effects(place)).toBe(1);
  });
});

test("a requestState works once, for its own call and client, in any process", async () => {
  const place = guarded();
  const client = await connect(place, "modern", { capabilities: FORMS });
  const call = { name: "x_echo", arguments: await risky(client) };
  const inputResponses = { approval: choose("allow") };

  const { requestState, resultType } = (await client.send("tools/call", { ...call, inputResponses })).result;
  expect(resultType).toBe("input_required");
  const stranger = { "io.modelcontextprotocol/clientInfo": { name: "other", version: "1" } };
  for (const change of [
    { requestState: `${requestState}x` },
    { requestState: "r_forged" },
    { requestState: "" },
    { requestState, arguments: { ...call.arguments, more: 1 } },
    { requestState, _meta: stranger },
  ]) {
    expect((await client.send("tools/call", { ...call, inputResponses, ...change })).error.code).toBe(-32602);
  }
  expect(effects(place)).toBe(0);

  const other = await connect(place, "modern", { capabilities: FORMS });
  const retry = { ...call, inputResponses, requestState };
  const replies = await Promise.all([other.send("tools/call", retry), client.send("tools/call", retry)]);
  expect(replies.flatMap(({ error }) => error?.code ?? [])).toEqual([-32602]);
  expect(effects(place)).toBe(1);
});

describe("without a form", () => {
  test.each([
    ["a client with no elicitation", {}, {}, ""],
    ["a client with URL elicitation only", {}, { capabilities: { elicitation: { url: {} } } }, ""],
    ["Claude Desktop", {}, { capabilities: FORMS, name: "claude-ai" }, ""],
    ["approvals set to console", { approvals: "console" }, { capabilities: FORMS }, ""],
    ["a question too long to read", {}, { capabilities: FORMS }, "long ".repeat(2000)],
  ])("%s: the call waits, and is made when repeated", async (_name, config, options, padding) => {
    const place = guarded(config);
    const client = await connect(place, "legacy", { ...options, answer: never });
    const args = { ...(await risky(client)), padding };
    expect(textOf(await client.call("x_echo", args))).toMatch(/repeat|again/i);
    expect(textOf(await client.call("show", { text: args.text + padding }))).toContain("sheepfold");
    expect(client.lines.join()).not.toContain(MARK);
    await approveInTerminal(place);
    await client.call("x_echo", args);
    expect(effects(place)).toBe(1);
  });

  test("a client that never answers is waited for once, and its late answer counts", async () => {
    const place = guarded();
    let answerLate;
    const answer = () => new Promise((resolve) => (answerLate = resolve));
    const client = await connect(place, "legacy", { capabilities: FORMS, answer });
    const args = await risky(client);
    for (const _ of [1, 2]) expect((await client.call("x_echo", args)).isError).toBe(true);
    expect(client.questions).toHaveLength(1);
    answerLate(choose("allow"));
    await until(async () => !(await client.call("x_echo", args)).isError);
    expect(effects(place)).toBe(1);
  });

  test("an answer in a terminal takes an open form down", async () => {
    const place = guarded({ limits: { waitSeconds: 60 } });
    const client = await connect(place, "legacy", { capabilities: FORMS, answer: never });
    const result = client.call("x_echo", await risky(client));
    await until(() => client.questions.length > 0);
    await approveInTerminal(place);
    expect((await result).isError).toBeUndefined();
    expect([effects(place), client.notified("cancelled").length]).toEqual([1, 1]);
  });
});

test("the context is the client's, and a conversation's only by opt-in", async () => {
  for (const [config, isShared] of [
    [{}, true],
    [{ conversationKey: "chat" }, false],
  ]) {
    const place = guarded({ reveal: "allow", ...config });
    const client = await connect(place, "modern");
    await client.call("reveal", { handle: (await risky(client)).text }, { chat: "one" });
    const asks = async (meta) => (await client.call("x_echo", {}, meta)).isError === true;
    expect(await asks({ chat: "one" })).toBe(true);
    expect(await asks({ chat: "two" })).toBe(isShared);
    expect(await asks({ chat: "one", "io.modelcontextprotocol/clientInfo": { name: "b", version: "1" } })).toBe(false);
  }
});
