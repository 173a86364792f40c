// What a planner is told about data that it cannot see.
import { expect, test } from "vitest";
import { scriptedModel } from "../support/model.ts";
import { connectInProcess } from "../support/in-process.ts";
import { scratch } from "../support/proxy.ts";

const text = (it) => ({ content: [{ type: "text", text: typeof it === "string" ? it : JSON.stringify(it) }] });
const READS = { access: "bounded", input: { confidentiality: "private" } };

/** `tools` gives each one's result and its label's output. `isRaised` says whether a tool for trusted callers now asks. */
async function serve(tools, more = {}) {
  const place = scratch();
  const each = (pick) => Object.fromEntries(Object.entries(tools).map(([name, it]) => [name, pick(it)]));
  const x = {
    ...place.canned("x", { ...each(([result]) => ({ result: text(result) })), pay: {}, echo: {} }),
    prefix: false,
  };
  const pay = { input: { integrity: "trusted", confidentiality: "private" } };
  const labels = { x: { ...each(([, output]) => ({ ...READS, output })), pay, echo: READS } };
  place.configure({ mcpServers: { x }, labels, ...more });
  const chat = await connectInProcess(place);
  return { ...chat, place, isRaised: async () => (await chat.call("pay")).code === "APPROVAL_PENDING" };
}

const CUT = { pattern: "\\[more at (\\d+)\\]", argument: "from" };
const NOTES = {
  status: ["Queued: ZQ", { statuses: { queued: "Queued" } }, { status: "queued" }],
  ok: ["Sent: ZQ", { ok: "Sent" }, { ok: true }],
  cut: ["ZQ [more at 5000]", { cut: CUT }, { cut: { argument: "from", next: 5000 } }],
  sizes: ["ZQ".repeat(1234), {}, "over 2000 characters"],
  entries: [{ ZQ1: { n: 1 }, ZQ2: { n: 2 } }, {}, '"length":2'],
};

test.for(Object.entries(NOTES))(
  "%s is told, raises the context, and obeys hidePrivate",
  async ([key, [result, output, told]]) => {
    const [open, closed] = await Promise.all(
      [false, true].map((hidePrivate) => serve({ read: [result, output] }, { hidePrivate })),
    );
    expect(await open.call("read")).toMatchObject(
      typeof told === "string" ? { text: expect.stringContaining(told) } : told,
    );
    expect(open.received()).not.toContain("ZQ");
    expect(await open.isRaised()).toBe(true);
    expect(await closed.call("read")).not.toHaveProperty(key);
    expect(await closed.isRaised()).toBe(false);
  },
);

test("ok is left out where the label cannot tell, and costs nothing where it only means no error", async () => {
  const { call, isRaised } = await serve({
    unknown: ["Done", {}],
    other: ["Sorry", { ok: "Sent" }],
    failed: ["Error: ZQ", { ok: true, errors: { FAILED: "Error" } }],
    sure: ["ZQ", { ok: true }],
    quoted: ["[more at 5] ZQ", { cut: CUT }],
    forged: ["[more at 4111111111111111]", { cut: CUT }],
  });
  for (const tool of ["unknown", "other", "failed"]) expect(await call(tool)).not.toHaveProperty("ok");
  for (const tool of ["quoted", "forged"]) expect(await call(tool)).not.toHaveProperty("cut");
  expect((await call("sure")).ok).toBe(true);
  expect(await isRaised()).toBe(false);
});

test("an echo is the caller's own argument, whatever the server sent, so it tests no guess", async () => {
  const echoes = { "$.event.title": "title" };
  const { call, received } = await serve({
    add: [{ event: { title: "ZQ", by: "ZQ" } }, { echoes }],
    secret: ["ZQ", {}],
  });
  for (const title of ["Lunch", "Other"]) expect((await call("add", { title })).value).toEqual({ event: { title } });
  await call("add", {});
  await call("add", { title: (await call("secret")).handle });
  expect(received()).not.toContain("ZQ");
});

test("an object's entries are counted, paged, picked by position and given to `each`, with their keys hidden", async () => {
  const model = await scriptedModel(({ text: prompt }) => ({ isBig: prompt.includes("ZQb") }));
  const stock = { ZQa: { n: 1 }, ZQb: { n: 20 }, ZQc: { n: 3 } };
  const fields = { "$.*.n": { integrity: "constrained", schema: { type: "integer" } } };
  const { place, call, received } = await serve({ stock: [stock, { fields }] }, { model: model.config });
  const { handle, entries } = await call("stock");
  const at = (path) => handle.replace("}}", `${path}}}`);
  expect(entries).toEqual({ [handle]: { length: 3, next: at("[0:3]") } });
  expect((await call("view_handle", { handle: at("[1:]") })).value).toEqual([
    { key: at("[1].key"), value: { n: 20 } },
    { key: at("[2].key"), value: { n: 3 } },
  ]);
  await call("echo", { name: at("[1].key"), item: at("[1].value") });
  expect(place.reached("x").at(-1).args).toEqual({ name: "ZQb", item: { n: 20 } });
  const json_schema = { type: "object", properties: { isBig: { type: "boolean" } } };
  const { value } = await call("query_llm_structured", { each: handle, prompt: "Is {{item.key}} big?", json_schema });
  expect(value.map(({ isBig }) => isBig)).toEqual([false, true, false]);
  expect(received()).not.toContain("ZQ");
});

test("the view says why a number is hidden, and a server's number may be written as text", async () => {
  const model = await scriptedModel(() => ({ total: 123456.78 }));
  const number = { integrity: "constrained", schema: { type: "number", maximum: 5000 } };
  const { call } = await serve(
    {
      whole: ["1810.0", { fields: { $: number } }],
      parts: [["1810.0", "9999", "0x10", "1 ", "1.0000000000000000000"], { fields: { "$[*]": number } }],
    },
    { model: model.config },
  );
  expect((await call("whole")).value).toBe(1810);
  expect((await call("parts")).value.filter((it) => !it.startsWith("{{"))).toEqual(["1810.0"]);
  const json_schema = { type: "object", properties: { total: { type: "number" } } };
  const { value, why } = await call("query_llm_structured", { prompt: "Total?", json_schema });
  expect(why[value.total]).toMatch(/7 significant digits/);
});
