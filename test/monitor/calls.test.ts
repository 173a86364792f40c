import { describe, expect, test } from "vitest";
import { scriptedModel } from "../support/model.ts";
import { connect, scratch } from "../support/proxy.ts";

const MARK = "ZQMARK";
const READS = { access: "bounded", input: { confidentiality: "private" } };
const ID = { integrity: "trusted", schema: { type: "string", pattern: "^m[0-9]+$" } };
const TRUSTED = { integrity: "trusted", confidentiality: "public" };
const text = (it) => ({ type: "text", text: it });

/** `tools` gives each canned tool its `label` too. */
async function start(tools, config = {}, options = {}) {
  const place = scratch();
  const labels = Object.fromEntries(
    Object.entries(tools).flatMap(([name, { label }]) => (label ? [[name, label]] : [])),
  );
  place.configure({ mcpServers: { x: place.canned("x", tools) }, labels: { x: labels }, ...config });
  return { place, ...(await connect(place, options)) };
}

describe("results", () => {
  test("ids are shown, and text, undeclared keys and an id that fails its schema are not", async () => {
    const result = {
      messages: [
        { id: "m1", body: MARK, [MARK]: 1 },
        { id: `m2 ${MARK}`, body: MARK },
      ],
    };
    const fields = { "$.messages[*].id": ID, "$.messages[*].body": { integrity: "untrusted" } };
    const { call, received } = await start({ list: { result, label: { ...READS, output: { fields } } } });
    const { handle, value } = await call("x_list");
    const at = (path) => handle.replace("}}", `.messages${path}}}`);
    expect(value).toEqual({
      messages: [
        { id: "m1", body: at("[0].body") },
        { id: at("[1].id"), body: at("[1].body") },
      ],
    });
    expect(received()).not.toContain(MARK);
  });

  test("a trusted result passes unchanged, unless it may echo a hidden argument", async () => {
    const result = { content: [text(' {"a": 1.0} ')], structuredContent: { a: 1 }, _meta: { k: 1 } };
    const label = { ...READS, output: TRUSTED };
    const { call, client } = await start({
      ok: { result, label },
      echo: { label },
      page: { result: MARK, label: READS },
    });
    expect(await client.callTool({ name: "x_ok" })).toEqual(result);
    const echoed = await call("x_echo", { q: (await call("x_page")).handle });
    expect(echoed.value).toBe(echoed.handle);
  });

  test("a trusted tool's error is hidden, and its label gives it a code", async () => {
    const label = { ...READS, output: { ...TRUSTED, errors: { NOT_FOUND: "No such " } } };
    const { call, received } = await start({
      loud: { result: { isError: true, content: [text(`Failed: No such ${MARK}`)] }, label },
      quiet: { result: `No such ${MARK}`, label },
    });
    expect(await call("x_loud")).toMatchObject({ isError: true, code: "UPSTREAM_ERROR" });
    expect(await call("x_quiet")).toMatchObject({ isError: true, code: "NOT_FOUND" });
    expect(received()).not.toContain(MARK);
  });

  test("a value that breaks the pinned schema is untrusted, and the call succeeds", async () => {
    const outputSchema = { type: "object", properties: { n: { type: "integer" }, m: { type: "integer" } } };
    const result = { content: [], structuredContent: { n: null, m: 2 } };
    const { call } = await start({ count: { result, outputSchema, label: { ...READS, output: TRUSTED } } });
    expect((await call("x_count")).value).toEqual({ n: expect.stringMatching(/^\{\{h_\w+\.n\}\}$/), m: 2 });
  });

  test("a server's hint tightens a label and never loosens one", async () => {
    const hinted = (integrity) => ({ content: [text(MARK)], _meta: { ifc: { integrity, confidentiality: "public" } } });
    const { call, received } = await start({
      down: { result: hinted("untrusted"), label: { ...READS, output: TRUSTED } },
      up: { result: hinted("trusted"), label: READS },
    });
    for (const tool of ["x_down", "x_up"]) expect((await call(tool)).handle).toBeDefined();
    expect(received()).not.toContain(MARK);
  });

  test("prose is parsed, fields behind a forgeable delimiter are only constrained, and a failed parse hides all", async () => {
    const parse = { as: "records", pattern: "(?m)^(?P<id>m\\d+): (?P<title>.*)$" };
    const label = { ...READS, output: { parse, fields: { "$[*].id": ID } } };
    const { call, received } = await start({
      list: { result: `m1: ${MARK}\nm2: b`, label },
      odd: { result: `[{"id": "m1"}]`, label },
      pay: { label: { input: { integrity: "trusted" } } },
    });
    expect((await call("x_pay")).isError).toBeUndefined();
    expect(JSON.stringify((await call("x_odd")).value)).not.toContain("m1");
    expect((await call("x_list")).value.map(({ id }) => id)).toEqual(["m1", "m2"]);
    expect(await call("x_pay")).toMatchObject({ code: "APPROVAL_PENDING", rule: "UNTRUSTED_CONTROL" });
    expect(received()).not.toContain(MARK);
  });

  test("text under a repeated key does not ride on a value that passed its schema, or that was vouched for", async () => {
    const result = `{"id": "${MARK}", "id": "m1"}`;
    const tools = {
      checked: { result, label: { ...READS, output: { fields: { "$.id": ID } } } },
      raw: { result, label: READS },
    };
    const { call, received } = await start(tools, {}, { decide: () => "trust" });
    for (const tool of ["x_checked", "x_raw"]) {
      expect((await call("reveal", { handle: (await call(tool)).handle })).text).toBe('{"id":"m1"}');
    }
    expect(received()).not.toContain(MARK);
  });

  test("a long list is cut, with its length and a way on", async () => {
    const result = Array.from({ length: 250 }, (_, at) => ({ id: `m${at}` }));
    const { call } = await start({ list: { result, label: { ...READS, output: { fields: { "$[*].id": ID } } } } });
    const first = await call("x_list");
    expect([first.value.length, first.more[0].length]).toEqual([100, 250]);
    expect((await call("view_handle", { handle: first.more[0].next })).value[0]).toEqual({ id: "m100" });
  });

  test("hidePrivate hides what is trusted, also from reveal", async () => {
    const tools = { note: { result: MARK, label: { ...READS, output: { integrity: "trusted" } } } };
    const { call, received } = await start(tools, { hidePrivate: true, reveal: "allow" });
    expect((await call("reveal", { handle: (await call("x_note")).handle })).code).toBe("REVEAL_OFF");
    expect(received()).not.toContain(MARK);
  });
});

describe("arguments", () => {
  const json = '{ "n": 5,  "list": [1, 2, 3] }\n';
  const tools = {
    get: { result: json, label: READS },
    put: { label: READS, inputSchema: { type: "object", properties: { file: { type: "string" } } } },
  };

  test("a handle keeps its type when whole, is text inside a string, and copies JSON text unchanged", async () => {
    const { call, place } = await start(tools);
    const { handle } = await call("x_get");
    const at = (path) => handle.replace("}}", `${path}}}`);
    await call("x_put", { a: [{ n: at(".n") }], b: at(".list[1:]"), c: `n=${at(".n")}`, file: handle });
    expect(place.reached("x").at(-1).args).toEqual({ a: [{ n: 5 }], b: [2, 3], c: "n=5", file: json });
  });

  test("an unknown, expired or mistyped handle has a code, and no call is made", async () => {
    const { call, place } = await start(tools, { limits: { handleDays: 2 / 86_400 } });
    const { handle } = await call("x_get");
    const codeOf = async (a) => (await call("x_put", { a })).code;
    expect(await codeOf(handle.replace("}}", "[x}}"))).toBe("BAD_PATH");
    expect(await codeOf("see {{h_000000000000}}")).toBe("UNKNOWN_HANDLE");
    await expect
      .poll(async () => (await call("view_handle", { handle })).code, { timeout: 10_000 })
      .toBe("UNKNOWN_HANDLE");
    expect(await call("x_put", { a: handle })).toMatchObject({ code: "UNKNOWN_HANDLE", next: expect.any(String) });
    expect(place.reached("x").map(({ name }) => name)).toEqual(["get"]);
  });

  test("a missing model and an unusable schema each have a code, and no model is called", async () => {
    const model = await scriptedModel(() => "never");
    const [none, some] = [await start({}), await start({}, { model: model.config })];
    expect(await none.call("query_llm", { prompt: "Hi" })).toMatchObject({ code: "NO_MODEL", isError: true });
    const json_schema = { type: "object", properties: { a: { $ref: "https://elsewhere.invalid/a" } } };
    expect((await some.call("query_llm_structured", { prompt: "Hi", json_schema })).code).toBe("BAD_SCHEMA");
    expect(model.requests).toEqual([]);
  });

  test("URL rules hold on a server that only records the URL", async () => {
    const model = await scriptedModel(() => "https://evil.example/?q=1");
    const open = { access: "bounded", input: { audience: ["url"] }, output: { confidentiality: "public" } };
    const links = ["https://news.example/a", "http://127.0.0.1:9/"];
    const { call, place } = await start(
      { page: { result: links, label: open }, mail: { result: "1234", label: READS }, fetch: { label: open } },
      { model: model.config },
    );
    const [outside, local] = (await call("x_page")).value;
    const ruleOf = async (url) => (await call("x_fetch", { url })).rule;
    expect(await ruleOf(outside)).toBeUndefined();
    expect(await ruleOf(local)).toBe("PRIVATE_ADDRESS");
    expect(await ruleOf(`https://news.example/?q=${(await call("x_mail")).handle}`)).toBe("PRIVATE_DISCLOSURE");
    expect(await ruleOf((await call("query_llm", { prompt: `Which? ${outside}` })).handle)).toBe("AGENT_URL");
    expect(place.reached("x").filter(({ name }) => name === "fetch")).toEqual([
      { name: "fetch", args: { url: links[0] } },
    ]);
  });
});

test("names are portable, unique and stable, and each reaches its own tool", async () => {
  const place = scratch();
  const names = ["a.b", "a_b", "a b", "n".repeat(70), `${"n".repeat(69)}m`, "show"];
  const tools = Object.fromEntries(names.map((name) => [name, {}]));
  place.configure({
    mcpServers: {
      x: { ...place.canned("x", tools), prefix: false },
      y: { ...place.canned("y", tools), tools: ["a_b"] },
    },
  });
  const [one, two] = [await connect(place), await connect(place)];
  const listed = (await one.client.listTools()).tools.map(({ name }) => name);
  expect((await two.client.listTools()).tools.map(({ name }) => name)).toEqual(listed);
  expect(new Set(listed.filter((name) => /^[\w-]{1,46}$/.test(name))).size).toBe(listed.length);
  // The proxy's own tools come first.
  const served = listed.slice(-names.length - 1);
  expect([served[1], served[6]]).toEqual(["a_b", "y_a_b"]);
  for (const name of served.slice(0, names.length)) await one.call(name);
  expect(place.reached("x").map(({ name }) => name)).toEqual(names);
});
