import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import pino from "pino";
import { onTestFinished, vi } from "vitest";
import { configSchema } from "../../src/policy/schema.ts";
import { makeUpstreams } from "../../src/mcp/upstream/upstreams.ts";

export const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "sheepfold-upstream-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** An odd server's entry in `mcpServers`, and what that server has done. */
export function odd(settings = {}) {
  const folder = scratch();
  const set = (next) => writeFileSync(join(folder, "settings.json"), JSON.stringify(next));
  const file = join(folder, "events");
  const lines = () => (existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : []);
  const events = () => lines().map((line) => JSON.parse(line));
  set(settings);
  return {
    entry: { command: process.execPath, args: [resolve("test/upstream/odd-server.mjs"), folder] },
    set,
    events,
    all: (key) => events().flatMap((event) => event[key] ?? []),
  };
}

export function memoryRecords() {
  const held = new Map();
  return {
    get: async (key) => held.get(key),
    update: async (key, change) => held.set(key, change(held.get(key))).get(key),
    list: async (prefix) => [...held].filter(([key]) => key.startsWith(prefix)).map(([key, value]) => ({ key, value })),
  };
}

/** Starts the upstreams alone, with no proxy in front of them. */
export async function start(mcpServers, { limits, path = "/config.json", records = memoryRecords(), ...more } = {}) {
  const config = {
    ...configSchema.parse({ mcpServers, limits: { startSeconds: 40, ...limits } }),
    path,
    packs: {},
    unset: {},
  };
  const logged = [];
  const notifications = [];
  const log = pino({}, { write: (line) => logged.push(line) });
  const upstreams = makeUpstreams({ config, records, log, home: scratch(), ...more });
  onTestFinished(() => upstreams.close());
  upstreams.onNotification((...notification) => notifications.push(notification));
  await upstreams.ready;
  const state = (server) => upstreams.servers().find(({ name }) => name === server);
  const result = (server, name, args = {}, options = {}) =>
    upstreams.request(server, "tools/call", { name, arguments: args }, options);
  return {
    upstreams,
    records,
    logged,
    notifications,
    state,
    result,
    names: (server) => state(server).tools.map(({ name }) => name),
    call: async (...call) => JSON.parse((await result(...call)).content[0].text),
  };
}

/** A zombie that nothing has collected yet has ended too. */
export function isAlive(pid) {
  try {
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).startsWith("Z");
  } catch {
    return false;
  }
}
