import fc from "fast-check";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { connect as dial } from "node:net";
import { expect, test, vi } from "vitest";
import { forGrammar, withoutGaps } from "../../src/agent/embedded/grammar.ts";
import pinned from "../../src/agent/embedded/runtime-lock.json" with { type: "json" };
import { BUILDS } from "../../src/agent/embedded/runtime.ts";
import { cut } from "../../src/agent/parts.ts";
import { pdfOf } from "../support/pdf.ts";
import { published } from "../support/proxy.ts";
import { inTerminal } from "../support/terminal.ts";
import { deskAt, deskPlace, RUNTIME, TOTAL, withScriptedRuntime } from "./rig.ts";

function embedded(settings = {}, more = {}) {
  const place = deskPlace({ model: { provider: "local", name: "tiny.gguf", ...settings }, ...more });
  place.write(settings.name ?? "tiny.gguf", "GGUF");
  return { place, logged: withScriptedRuntime(place) };
}
const count = async ({ call, hide }, text) =>
  call("query_llm_structured", { prompt: `Count the bales in ${await hide(text)}`, json_schema: TOTAL });
const totalOf = (total) => ({ total, note: null });
const hosts = (place) => readdirSync(place.path("state/model")).filter((it) => /^host-.*json$/.test(it));

test("two proxies share one copy in another process, which survives a cancel, restarts after a crash and ends when idle", async () => {
  const { place, logged } = embedded({ idleSeconds: 2 });
  const [one, two] = await Promise.all([deskAt(place), deskAt(place)]);
  const answers = await Promise.all([count(one, "bale=2"), count(two, "bale=3")]);
  expect(answers.map(({ value }) => value)).toEqual([2, 3].map(totalOf));
  const loads = () => logged().filter(({ loaded }) => loaded);
  expect(loads()).toHaveLength(1);
  expect([one.pid, two.pid]).not.toContain(loads()[0].pid);

  const { port } = JSON.parse(readFileSync(place.path("state/model", hosts(place)[0]), "utf8"));
  const stranger = dial(port, "127.0.0.1").end('"not the key"\n{"history":[]}\n');
  expect(await stranger.toArray().catch(() => [])).toEqual([]);

  const stop = new AbortController();
  const hang = { name: "query_llm", arguments: { prompt: "HANG", tools: [] } };
  one.client.callTool(hang, undefined, { signal: stop.signal }).catch(() => {});
  await vi.waitFor(() => expect(logged().at(-1).text).toContain("HANG"), { timeout: 20_000 });
  await one.call("desk_echo");
  stop.abort();

  expect(await count(two, "CRASH")).toMatchObject({ isError: true, code: "MODEL_CRASHED" });
  expect((await count(two, "bale=4")).value).toEqual(totalOf(4));
  expect(loads()).toHaveLength(2);
  await vi.waitFor(() => expect(() => process.kill(loads()[1].pid, 0)).toThrow(), { timeout: 20_000 });
  expect(hosts(place)).toEqual([]);
});

test("long input is read whole in parts, or refused with its size; tools and PDFs work", async () => {
  const { place, logged } = embedded();
  const desk = await deskAt(place);
  const lines = Array.from({ length: 600 }, (_, n) => `row ${n}; a b c ${n % 100 === 99 ? "bale=5" : ""}`);
  expect((await count(desk, lines.join("\n"))).value).toEqual(totalOf(30));
  const read = logged().flatMap(({ text }) => text?.match(/row \d+;/g) ?? []);
  expect(read).toEqual(lines.map((_, n) => `row ${n};`));

  const asked = logged().length;
  const refused = await count(desk, "ZQ ".repeat(1_000_000));
  expect(refused).toMatchObject({ code: "INPUT_TOO_LONG", message: expect.stringContaining("about 1000000 tokens") });
  expect(logged()).toHaveLength(asked);

  const byTool = await desk.call("query_llm_structured", { prompt: "Look it up.", json_schema: TOTAL });
  expect(byTool.tools).toEqual({ used: ["desk_echo"], failed: false });
  expect(logged().at(-1).text).toMatch(/functionCall.*"result":".*bale=7/);

  const file = (data) => ({ type: "blob", mimeType: "application/octet-stream", data: data.toString("base64") });
  expect((await count(desk, file(pdfOf("ZQ bale=8", "", "bale=1")))).value).toEqual(totalOf(9));
  expect(logged().at(-1).text).toMatch(/<data-\w+>\n\[page 1\]\nZQ bale=8\n\n\[page 2\]\n\(no text/);
  for (const bad of [pdfOf(""), Buffer.from("%PDF-1.7 ZQ")]) {
    expect((await count(desk, file(bad))).code).toBe("PDF_UNREADABLE");
  }
  expect(desk.received() + desk.log()).not.toContain("ZQ");
});

test("it reads a document once for a person's questions, and again for another person", async () => {
  const { place, logged } = embedded();
  const desk = await deskAt(place);
  const text = `${"clause ".repeat(500)}bale=2`;
  const prompt = `Sum up ${await desk.hide(text)}`;
  const { handle } = await desk.call("query_llm", { prompt });
  await desk.call("query_llm", { prompt: "More briefly.", after: handle });
  await count(desk, text);
  await desk.client.close();
  const restarted = await deskAt(place);
  await restarted.call("query_llm", { prompt });
  await restarted.client.close();

  // With another store it is another person, before the same model's process.
  for (const name of readdirSync(place.path("state")))
    if (name !== "model") rmSync(place.path("state", name), { recursive: true });
  const guest = await deskAt(place);
  await guest.call("query_llm", { prompt: `Sum up ${await guest.hide(text)}` });
  expect(logged().filter(({ loaded }) => loaded)).toHaveLength(1);
  const reads = logged().flatMap(({ read }) => read ?? []);
  expect(reads.map((read) => (read > 500 ? "all" : read < 100 ? "little" : read))).toEqual([
    "all",
    "little",
    "little",
    "little",
    "all",
  ]);
});

test("a follow-up about input that was read in parts reads all of it again", async () => {
  const { place, logged } = embedded();
  const desk = await deskAt(place);
  const { handle } = await count(desk, `${"row a b c\n".repeat(600)}last-row`);
  const from = logged().length;
  expect((await desk.call("query_llm", { prompt: "Which is last?", after: handle })).isError).toBeFalsy();
  const texts = logged()
    .slice(from)
    .map(({ text }) => text);
  expect(texts.join().match(/row a b c/g)).toHaveLength(600);
  for (const text of texts) expect(text).toMatch(/Count the bales.*Which is last/s);
});

test("a model that does not fit in memory fails the query alone", async () => {
  const { place } = embedded({ name: "huge.gguf" });
  const desk = await deskAt(place);
  expect((await count(desk, "bale=1")).code).toBe("MODEL_CRASHED");
  expect((await desk.call("desk_echo")).isError).toBeFalsy();
  expect(desk.received()).not.toContain("ZQ");
  expect((await inTerminal(["show"], place.env)).stdout).toContain("Not enough memory");
});

test("no wrapped tool can change the saved choice, the runtime or any weights", async () => {
  const { place } = embedded();
  const fs = { ...published("filesystem", place.path()), pack: "filesystem" };
  place.configure({ ...JSON.parse(readFileSync(place.config, "utf8")), mcpServers: { fs }, labels: {} });
  const { call } = await deskAt(place, { decide: () => "allow" });
  const write = (name) => call("fs_write_file", { path: place.path(name), content: "{}" });
  const runtime = `${RUNTIME}/node_modules/node-llama-cpp/dist/index.js`;
  for (const name of ["state/model/choice.json", "state/model/weights/a.gguf", runtime, "tiny.gguf"]) {
    expect((await write(name)).code, name).toBe("DENIED_BY_LABEL");
  }
  expect((await write("other.gguf")).isError).toBeFalsy();
});

test("every system's build is pinned", () => {
  const names = pinned.packages.map(([, name]) => name);
  for (const build of Object.values(BUILDS).flat()) expect(names).toContain(`@node-llama-cpp/${build}`);
});

test("the parts of a text add up to it, and split no character", () =>
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom("a", " ", "\n", "🐑"), size: "large" }), fc.nat(40), (text, n) => {
      const parts = cut(text, n + 8);
      return parts.join("") === text && parts.every((it) => it.length <= n + 8 && it.isWellFormed());
    }),
    { seed: 1 },
  ));

test("the grammar gets unions and optional properties in its own terms", () => {
  const due = { anyOf: [{ type: "string", format: "date" }, { type: "null" }] };
  const row = { properties: { due, n: { type: "integer", minimum: 0 } }, required: ["due"] };
  const schema = { type: "array", items: { $ref: "#/definitions/row" }, definitions: { row } };
  const orNull = (type) => ({ oneOf: [{ type }, { type: "null" }] });
  expect(forGrammar(schema)).toEqual({
    type: "array",
    items: { $ref: "#/$defs/row" },
    $defs: { row: { type: "object", properties: { due: orNull("string"), n: orNull("integer") } } },
  });
  expect(withoutGaps([{ due: null, n: null }], schema)).toEqual([{ due: null }]);
});

test("the grammar lets a map have entries, with or without properties beside them", () => {
  const [number, properties] = [{ type: "number" }, { total: { type: "number" } }];
  const map = { type: "object", additionalProperties: number };
  expect(forGrammar(map)).toEqual(map);
  expect(forGrammar({ type: "object", patternProperties: { "^a": number } })).toEqual(map);
  expect(forGrammar({ ...map, properties, required: ["total"] })).toEqual({ ...map, properties });
  expect(forGrammar({ type: "object", properties: {} }).additionalProperties).toBeTruthy();
  expect(withoutGaps({ a: { total: null } }, { additionalProperties: { properties } })).toEqual({ a: {} });
});
