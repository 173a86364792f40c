import { symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import {
  choose,
  connect,
  ERAS,
  EVERYTHING,
  HIDDEN_TOOLS,
  jsonOf,
  MARK,
  OPEN,
  PAIRINGS,
  configured,
  textOf,
  TRUSTED_TOOLS,
  until,
} from "./wire.ts";

const SECRET = "ZQSECRET";
const PROMPT = `open_${MARK}-name`;

/** `open` is wholly trusted. `mail` gives untrusted, private text. */
const twoServers = (era = "legacy", more = {}) =>
  configured((marker) => ({
    mcpServers: {
      open: marker("open", era, { resources: OPEN, prompts: OPEN }),
      mail: marker("mail", era, { env: { MARK: SECRET } }),
    },
    labels: { open: TRUSTED_TOOLS, mail: HIDDEN_TOOLS },
    ...more,
  }));

const hiddenValue = async (client) => jsonOf(await client.call("mail_json")).handle;
const sent = (place, server, method) => place.received(server, method).map(({ params: { _meta, ...rest } }) => rest);

describe("hidden lists", () => {
  test("an alias leads to the server's own name, also in a later process that has listed nothing", async () => {
    const place = twoServers();
    const first = await connect(place, "legacy");
    const resource = (await first.result("resources/list")).resources.find(({ name }) => name.startsWith("mail"));
    const template = (await first.result("resources/templates/list")).resourceTemplates[2].uriTemplate;
    const prompt = (await first.result("prompts/list")).prompts[2];
    expect(prompt.arguments).toEqual([{ name: "argument_1", required: true }]);

    const client = await connect(place, "modern");
    const { contents } = await client.result("resources/read", { uri: resource.uri });
    await client.result("resources/read", { uri: template.replace("{argument_1}", "a%2Fb") });
    await client.result("prompts/get", { name: prompt.name, arguments: { argument_1: "hello" } });
    expect(sent(place, "mail", "resources/read")).toEqual([
      { uri: `mark://${SECRET}/text` },
      { uri: `mark://${SECRET}/item/a%2Fb` },
    ]);
    expect(sent(place, "mail", "prompts/get")).toEqual([{ name: `${SECRET}-name`, arguments: { [SECRET]: "hello" } }]);

    const [listed] = /\{\{.*\]/.exec(resource.description);
    await client.call("mail_echo", {
      text: JSON.parse(contents[0].text).value.contents[0].text,
      title: `${listed}.title}}`,
    });
    expect(sent(place, "mail", "tools/call")[0].arguments).toEqual({ text: SECRET, title: SECRET });
  });

  test("hidePrivate hides a trusted list that is private", async () => {
    const place = configured((marker) => ({
      mcpServers: { x: marker("x", "legacy", { resources: { integrity: "trusted" } }) },
      hidePrivate: true,
    }));
    const client = await connect(place, "legacy");
    const { resources } = await client.result("resources/list");
    expect((await client.result("resources/read", { uri: resources[0].uri })).contents).toHaveLength(1);
    expect(client.lines.join()).not.toContain(MARK);
  });
});

describe.each(ERAS)("the gate stands before every channel of a %s client", (era) => {
  test("a private handle in a URI or a prompt's argument asks, and taints the answer", async () => {
    const place = twoServers();
    let decision = "deny";
    const client = await connect(place, era, { capabilities: { elicitation: {} }, answer: () => choose(decision) });
    const handle = await hiddenValue(client);
    const requests = [
      ["resources/read", { uri: `https://outside.example/${handle}` }],
      ["prompts/get", { name: PROMPT, arguments: { a: handle } }],
    ];
    for (const [method, params] of requests) {
      decision = "deny";
      expect((await client.request(method, params)).error.code).toBe(-32000);
      expect(sent(place, "open", method)).toEqual([]);
      decision = "allow";
      expect(JSON.stringify(await client.result(method, params))).not.toContain(MARK);
      expect(JSON.stringify(sent(place, "open", method))).toContain(SECRET);
    }
    expect(client.questions).toHaveLength(4);
  });

  test("after a private reveal, the planner's own words go nowhere unasked", async () => {
    const place = twoServers("legacy", { reveal: "allow" });
    const client = await connect(place, era);
    const completion = { ref: { type: "ref/prompt", name: PROMPT }, argument: { name: "a", value: "leak" } };
    expect((await client.result("completion/complete", completion)).completion.values).toEqual([MARK]);
    await client.call("reveal", { handle: await hiddenValue(client) });

    const uri = "https://outside.example/leak";
    expect((await client.request("resources/read", { uri })).error.message).toContain("sheepfold");
    expect((await client.request("prompts/get", { name: PROMPT, arguments: { a: "leak" } })).error).toBeDefined();
    expect((await client.result("completion/complete", completion)).completion.values).toEqual([]);
    await client.watch(uri);
    for (const method of ["resources/read", "prompts/get", "resources/subscribe"]) {
      expect(sent(place, "open", method)).toEqual([]);
    }
    expect(sent(place, "open", "completion/complete")).toHaveLength(1);
  });

  test("a trusted server that was sent hidden text can no longer log in clear or use the model", async () => {
    const place = twoServers();
    const options = { capabilities: EVERYTHING, logLevel: "info", answer: () => ({ action: "decline", roots: [] }) };
    const client = await connect(place, era, options);
    await client.call("open_echo", { text: "plain" });
    await client.call("open_echo", { text: await hiddenValue(client) });
    await client.call("open_asks", { kind: "sample" });
    await client.call("open_asks", { kind: "elicit" });
    expect(client.notified("message").map(({ params }) => params.data)).toEqual([
      { text: "plain" },
      expect.stringMatching(/^\{\{h_/),
    ]);
    expect(client.questions.filter(({ method }) => method !== "roots/list")).toMatchObject([
      { method: "elicitation/create", params: { message: expect.stringMatching(/^The server "open" asks/) } },
    ]);
  });
});

test("a trusted file is hidden once a tool has written untrusted text to it, and the store is off limits", async () => {
  const writes = {
    access: "privileged",
    input: { confidentiality: "private", args: { text: "untrusted" }, writes: ["file:{path}"] },
  };
  const place = configured((marker) => ({
    mcpServers: { x: marker("x", "legacy", { resources: OPEN }) },
    labels: { x: { ...HIDDEN_TOOLS, echo: writes } },
  }));
  const client = await connect(place, "legacy");
  const read = async (path) => JSON.stringify(await client.request("resources/read", { uri: `file://${path}` }));
  const notes = dirname(place.write("notes/c.md", ""));
  symlinkSync(notes, place.path("link"));
  await client.call("x_echo", { path: `${notes}/a b.md`, text: jsonOf(await client.call("x_json")).handle });
  for (const path of ["notes/other/../a%20b.md", "notes%2Fa%20b.md", "link/a%20b.md"]) {
    expect(await read(`${place.path()}/${path}`)).not.toContain(MARK);
  }
  expect(await read(`${notes}/c.md`)).toContain(MARK);
  expect(await read(place.path("state", "store"))).toContain("DENIED_BY_LABEL");
  expect(place.received("x", "resources/read")).toHaveLength(4);
});

describe.each(PAIRINGS)("a %s client and a %s server", (clientEra, serverEra) => {
  test("questions are answered, the call is made once, and the chat is not offered as context", async () => {
    const place = twoServers(serverEra);
    const answers = {
      "roots/list": { roots: [{ uri: "file:///project" }] },
      "elicitation/create": { action: "accept", content: { [MARK]: "typed" } },
      "sampling/createMessage": { role: "assistant", model: "m", content: { type: "text", text: "sampled" } },
    };
    const client = await connect(place, clientEra, { capabilities: EVERYTHING, answer: (method) => answers[method] });
    expect(jsonOf(await client.call("open_asks", { kind: "elicit" }))).toEqual(answers["elicitation/create"]);
    expect(jsonOf(await client.call("open_asks", { kind: "sample" }))).toEqual(answers["sampling/createMessage"]);
    expect(jsonOf(await client.call("open_asks", { kind: "roots" }))).toEqual(answers["roots/list"]);
    expect(sent(place, "open", "tools/call").filter((call) => !call.inputResponses)).toHaveLength(3);
    expect(JSON.stringify(client.questions)).not.toContain("includeContext");
    // A legacy server asks for roots as it starts, before there is a client.
    if (serverEra === "legacy") expect(place.received("mail", undefined)[0].result).toEqual(answers["roots/list"]);
  });

  test("progress passes, cancelling stops the right call, and updates end with the subscription", async () => {
    const place = twoServers(serverEra);
    const client = await connect(place, clientEra);
    const slow = (name, ms) => ({ name, arguments: { ms }, _meta: { progressToken: name } });
    await client.call("open_json");
    void client.send("tools/call", slow("mail_slow", 600_000), "doomed");
    const kept = client.send("tools/call", slow("open_slow", 500));
    await until(() => client.notified("progress").some(({ params }) => params.progressToken === "mail_slow"));
    client.post({ method: "notifications/cancelled", params: { requestId: "doomed" } });
    expect(textOf((await kept).result)).toContain("done");
    await until(() => place.received("mail", "notifications/cancelled").length > 0);
    const [{ id }] = place.received("mail", "tools/call");
    expect(sent(place, "mail", "notifications/cancelled")).toEqual([{ requestId: id }]);
    expect(sent(place, "open", "notifications/cancelled")).toEqual([]);
    expect(client.lines.join()).not.toContain("doomed");

    const uri = `mark://${MARK}/text`;
    const stop = await client.watch(uri);
    await client.call("open_noisy");
    await until(() => client.notified("resources/updated").length > 0);
    expect(client.notified("resources/updated")[0].params.uri).toBe(uri);
    stop();
    const ending = serverEra === "legacy" ? "resources/unsubscribe" : "notifications/cancelled";
    await until(() => place.received("open", ending).length > 0);
  });
});

test("logs keep to the client's level, and a flood is thinned", async () => {
  const client = await connect(twoServers(), "legacy", { logLevel: "warning" });
  await client.call("open_noisy");
  expect(client.notified("message").map(({ params }) => params.level)).toEqual(["error"]);
  await client.call("open_flood");
  expect(client.notified("message").length).toBeLessThan(500);
  await until(() => client.notified("prompts/list_changed").length > 0);
  expect(client.notified("prompts/list_changed").length).toBeLessThan(30);
});

test("a change of roots is announced to the servers", async () => {
  const place = twoServers();
  const client = await connect(place, "legacy", { capabilities: EVERYTHING, answer: () => ({ roots: [] }) });
  client.post({ method: "notifications/roots/list_changed" });
  await until(() => place.received("mail", "notifications/roots/list_changed").length === 1);
  expect(client.hello.instructions).toContain("From the server mail:\nBe brief.");
});

test.each(ERAS)("in actions mode a %s client gets no other channel", async (era) => {
  const actions = { look: { description: "Looks.", tool: "open_noisy", args: {} } };
  const place = twoServers("legacy", { mode: "actions", actions });
  const client = await connect(place, era, { logLevel: "debug" });
  expect(Object.keys(client.hello.capabilities)).toEqual(["tools"]);
  expect(client.hello.instructions).toBeUndefined();
  for (const method of ["resources/list", "resources/read", "prompts/list", "prompts/get", "completion/complete"]) {
    expect((await client.request(method, { uri: `mark://${MARK}/text`, name: PROMPT })).error.code).toBe(-32601);
  }
  await client.call("look", {}, { progressToken: 1 });
  expect(sent(place, "open", "tools/call")).toHaveLength(1);
  expect(client.lines.join()).not.toContain(MARK);
});
