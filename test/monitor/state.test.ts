import { readdirSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { openBackend } from "../../src/store/open.ts";
import { connect, scratch } from "../support/proxy.ts";
import { piped } from "../support/terminal.ts";

const MARK = "ZQMARK";

function setUp(place, more = {}) {
  const tools = { note: { result: MARK }, big: { result: MARK.repeat(10_000) }, echo: {}, act: {} };
  const labels = { x: { "*": { access: "bounded", input: { confidentiality: "private" } }, act: {} } };
  place.configure({ mcpServers: { x: place.canned("x", tools) }, labels, reveal: "allow", ...more });
  return place;
}

test("handles and contexts are shared between processes, and survive kill -9 and a config edit", async () => {
  const place = setUp(scratch());
  const [first, beside] = [await connect(place), await connect(place)];
  expect((await beside.call("x_act")).isError).toBeUndefined();
  const { handle } = await first.call("x_note");
  await first.call("reveal", { handle });
  process.kill(first.pid, "SIGKILL");
  const later = await connect(setUp(place, { insiders: ["*@acme.example"] }));
  for (const { call } of [beside, later]) {
    await call("x_echo", { text: handle });
    expect(place.reached("x").at(-1).args).toEqual({ text: MARK });
    expect((await call("x_act")).rule).toBe("UNTRUSTED_CONTROL");
  }
  const other = await connect(place, { name: "another-client" });
  expect((await other.call("x_act")).isError).toBeUndefined();
});

test("a failed write fails the call and passes nothing through", async () => {
  const { call, received, log } = await connect(setUp(scratch(), { limits: { vaultBytes: 50_000 } }));
  expect(await call("x_big")).toMatchObject({ isError: true, code: "STORE_FAILED" });
  expect((await call("x_note")).handle).toBeDefined();
  expect(received() + log()).not.toContain(MARK);
});

test("forget deletes values and keeps the context", async () => {
  const place = setUp(scratch());
  const { call } = await connect(place);
  const { handle } = await call("x_note");
  await call("reveal", { handle });
  expect((await piped(["forget"], place.env)).stdout).toContain("Deleted 1 stored value.");
  expect((await call("x_echo", { handle })).code).toBe("UNKNOWN_HANDLE");
  expect((await call("x_act")).rule).toBe("UNTRUSTED_CONTROL");
});

test.skipIf(process.platform === "win32")("only the OS user can read the state", async () => {
  const place = setUp(scratch());
  await (await connect(place)).call("x_note");
  const names = ["", ...readdirSync(place.path("state"), { recursive: true })];
  expect(names).toContain("store/values.db");
  expect(names.filter((name) => statSync(place.path("state", name)).mode & 0o077)).toEqual([]);
});

test("a store of a later format is left alone", async () => {
  const place = setUp(scratch());
  const backend = await openBackend(place.path("state"), { vaultBytes: 1e6 });
  await backend.records.update("format", () => 4);
  const { status, stdout, stderr } = await piped(["serve", "--config", place.config], place.env);
  expect([status, stdout, await backend.records.get("format")]).toEqual([1, "", 4]);
  expect(stderr).toContain("The store has format 4");
  await backend.close();
});
