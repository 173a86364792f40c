import fc from "fast-check";
import { expect, test } from "vitest";
import { splitLines } from "../../src/mcp/upstream/lines.ts";
import { eventually, memoryRecords, odd, start } from "./rig.ts";

const MB = 1024 * 1024;
const small = { limits: { messageBytes: 100_000 } };

test("24 MB comes in whole, and goes out whole", async () => {
  const { result, call } = await start({ a: odd().entry });
  const { text } = (await result("a", "big", { bytes: 24 * MB })).content[0];
  expect(text === "é".repeat(12 * MB)).toBe(true);
  expect((await call("a", "echo", { text })).text === text).toBe(true);
});

test("a bad answer fails its own call, and the one beside it goes on", async () => {
  const server = odd();
  const { call, upstreams } = await start({ a: server.entry }, small);
  const raw = (line) => ["raw", { line }];
  const cases = [
    ["UPSTREAM_TOO_LARGE", ["big", { bytes: 2 * MB }]],
    ["UPSTREAM_TOO_LARGE", raw(`{"jsonrpc":"2.0","id":ID,"result":{"id":1,"x":"${"x".repeat(200_000)}"}}`)],
    ["UPSTREAM_MALFORMED", raw(`{"jsonrpc":"2.0","id":ID,"result":{"x":${"[".repeat(20_000) + "]".repeat(20_000)}}}`)],
    ["UPSTREAM_MALFORMED", raw('{"jsonrpc":"2.0","id":ID,"result":{"SECRET')],
    ["UPSTREAM_MALFORMED", raw('{"jsonrpc":"2.0","id":ID,"result":"SECRET"}')],
    ["UPSTREAM_MALFORMED", raw('{"jsonrpc":"2.0","id":ID,"error":"SECRET"}')],
    ["UPSTREAM_MALFORMED", raw('{"id":ID,"result":{}}')],
  ];
  for (const [code, [tool, args]] of cases) {
    const [failed, beside] = await Promise.allSettled([call("a", tool, args), call("a", "echo", { x: 1 })]);
    expect(failed.reason).toMatchObject({ code, message: expect.stringMatching(/^The server "a" (?!.*SECRET)/) });
    expect(beside.value).toEqual({ x: 1 });
  }
  const own = await upstreams.request("a", "prompts/list", {}).catch((error) => error);
  expect([own.message.includes("SECRET"), own.unsafeBody.code]).toEqual([false, -32601]);
  expect(server.all("started")).toHaveLength(1);
});

test.each([
  ["a line without end", "UPSTREAM_TOO_LARGE", "endless", {}],
  ["a flood", "UPSTREAM_FLOOD", "flood", { count: 200_000 }],
])("%s restarts that server alone", async (_, code, tool, args) => {
  const [a, b] = [odd(), odd()];
  const { call } = await start({ a: a.entry, b: b.entry }, small);
  await expect(call("a", tool, args)).rejects.toMatchObject({ code });
  expect([await call("a", "echo"), await call("b", "echo")]).toEqual([{}, {}]);
  expect([a.all("started").length, b.all("started").length]).toEqual([2, 1]);
});

test("a burst of notifications is thinned, and a burst of list changes causes few readings", async () => {
  const server = odd();
  const { call, notifications } = await start({ a: server.entry });
  expect(await call("a", "flood", { count: 9000 })).toBe("flooded");
  expect(notifications.length).toBeGreaterThanOrEqual(1000);
  expect(notifications.length).toBeLessThan(9000);
  await call("a", "flood", { count: 5000, method: "notifications/tools/list_changed" });
  const readings = () => server.all("method").filter((it) => it === "tools/list").length;
  await eventually(() => expect(readings()).toBeGreaterThan(1));
  expect(readings()).toBeLessThan(20);
});

test("every page of tools is read, odd entries are dropped or mended, and endless paging fails that server", async () => {
  const tools = [{ name: "last", description: 5 }, { name: "echo", description: "twin" }, { title: "no name" }, null];
  const { state } = await start({ a: odd({ paged: true, tools }).entry, b: odd({ endlessPages: true }).entry });
  expect(state("a").tools.at(-1)).toEqual({ name: "last", inputSchema: { type: "object" } });
  expect(state("a").tools[0]).toEqual({ name: "echo", inputSchema: { type: "object" } });
  expect(state("b").problem).toContain("did not end within 1000 pages");
});

test("tools that cannot be pinned are not served until the store works again", async () => {
  const working = memoryRecords();
  const records = { ...working, update: () => Promise.reject(new Error("ENOSPC")) };
  const { state } = await start({ a: odd().entry }, { records });
  expect(state("a")).toMatchObject({ tools: [], problem: expect.stringContaining("the store failed") });
  records.update = working.update;
  await eventually(() => expect(state("a").status).toBe("up"));
});

test("lines come out the same however the bytes are cut", () => {
  const line = fc.string({ unit: "grapheme", maxLength: 30 }).filter((it) => !it.includes("\n"));
  const property = fc.property(fc.array(line), fc.integer({ min: 1, max: 50 }), (lines, step) => {
    const seen = [];
    const overlong = (_, tail) => tail !== undefined && seen.push(null);
    const feed = splitLines(20, { line: (text) => seen.push(text), overlong });
    const bytes = Buffer.from(lines.map((it) => `${it}\n`).join(""));
    for (let at = 0; at < bytes.length; at += step) feed(bytes.subarray(at, at + step));
    expect(seen).toEqual(lines.map((it) => (Buffer.byteLength(it) > 20 ? null : it)));
  });
  fc.assert(property, { seed: 4 });
});
