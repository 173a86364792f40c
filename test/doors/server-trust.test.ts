import { resolve } from "node:path";
import { expect, test } from "vitest";
import { connectInProcess } from "../support/in-process.ts";
import { scratch } from "../support/proxy.ts";

const TRUSTED = { access: "bounded", output: { integrity: "trusted", confidentiality: "public" } };

async function hearsLog(place, args, more = {}) {
  const x = { command: process.execPath, args: [resolve("test/doors/logging-server.mjs"), ...args], ...more };
  place.configure({ mcpServers: { x }, labels: { x: { status: TRUSTED } } });
  const { call, received, client } = await connectInProcess(place);
  expect((await call("x_status")).text).toBe("Up");
  await client.close();
  return received().includes("ZQ");
}

test("a wholly trusted server's log passes, until it offers an untrusted tool that its pin withholds", async () => {
  const place = scratch();
  expect(await hearsLog(place, [])).toBe(true);
  expect(await hearsLog(place, ["Reads."])).toBe(false);
});

test("an untrusted tool counts when it has changed, has gone, or is left out by the config", async () => {
  const place = scratch();
  expect(await hearsLog(place, ["Reads."], { excludeTools: ["read"] })).toBe(false);
  expect(await hearsLog(place, ["Reads differently."])).toBe(false);
  expect(await hearsLog(place, [])).toBe(false);
});
