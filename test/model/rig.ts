import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";
import pinned from "../../src/agent/embedded/runtime-lock.json" with { type: "json" };
import { connect, scratch } from "../support/proxy.ts";

export const RUNTIME = `state/model/runtime-${pinned.version}-${process.platform}-${process.arch}`;
export const TOTAL = {
  type: "object",
  properties: { total: { type: "number" }, note: { type: "string" } },
  required: ["total"],
};

/** A place with one tool that echoes. */
export function deskPlace(settings = {}) {
  const place = scratch();
  const labels = { desk: { echo: { access: "bounded", input: { confidentiality: "private" } } } };
  const mcpServers = { desk: place.canned("desk", { echo: {} }), ...settings.mcpServers };
  place.configure({ ...settings, mcpServers, labels });
  return place;
}

/** `hide` turns a value into a handle. */
export async function deskAt(place, options) {
  const proxy = await connect(place, options);
  return { ...proxy, hide: async (it) => (await proxy.call("desk_echo", { it })).handle.replace("}}", ".it}}") };
}

/** Puts the scripted runtime where the real one is unpacked, and gives what it has logged. */
export function withScriptedRuntime(place) {
  const folder = `${RUNTIME}/node_modules/node-llama-cpp`;
  place.write(`${folder}/package.json`, '{ "type": "module" }');
  place.write(`${folder}/dist/index.js`, readFileSync(new URL("scripted-runtime.mjs", import.meta.url)));
  const log = (place.env.SCRIPTED_LOG = place.path("runtime.log"));
  return () => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n").map(JSON.parse) : []);
}

export async function serve(handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
