import { execFile, spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { scratch } from "../support/proxy.ts";
import { installed, node22 } from "./downloads.ts";
import { OPEN, configured, startProxy, TRUSTED_TOOLS, urlFrom } from "./wire.ts";

const FIXTURE = resolve("test/server/conformance-server.mjs");
let suite;
let node;

beforeAll(async () => {
  suite = installed("@modelcontextprotocol/conformance", "0.2.0-alpha.12");
  node = await node22();
}, 600_000);

/** Runs the scenarios that a revision requires, and gives the failed checks of those that do not pass. */
async function run(url, revision, home) {
  const requirements = readFileSync(join(suite, "requirements", `${revision}.yaml`), "utf8");
  const required = /^server:\n((?: {2}- .*\n)+)/m.exec(requirements)[1].match(/\w[\w-]+/g);
  const args = [join(suite, "dist/index.js"), "server", "--url", url, "--requirements", revision, "-o", "out"];
  await new Promise((done) => execFile(node, args, { cwd: home, maxBuffer: Infinity }, done));
  const folders = readdirSync(join(home, "out"));
  const misses = {};
  for (const scenario of required) {
    const folder = folders.find((name) => new RegExp(`^server-${scenario}-\\d{4}-`).test(name));
    const checks = JSON.parse(readFileSync(join(home, "out", folder, "checks.json"), "utf8"));
    const failed = checks.filter(({ status }) => status === "FAILURE" || status === "WARNING");
    if (failed.length > 0) misses[scenario] = failed.map(({ id, errorMessage }) => `${id}: ${errorMessage}`);
  }
  return { scenarios: required.length, misses };
}

const REVISIONS = [
  ["2025-11-25", 30],
  ["2026-07-28", 37],
];

test.each(REVISIONS)("%s: the server passes all %i directly", { timeout: 600_000 }, async (revision, scenarios) => {
  const server = spawn(process.execPath, [FIXTURE, "--http"]);
  onTestFinished(() => void server.kill());
  expect(await run(await urlFrom(server), revision, scratch().path())).toEqual({ scenarios, misses: {} });
});

/** The first two need named questions. The third needs three in one round, and a legacy server's may arrive apart. */
const BEYOND_LEGACY = ["basic-elicitation", "ignore-extra-params", "multiple-input-requests"].map(
  (name) => `input-required-result-${name}`,
);

test.each([
  ["2025-11-25", "legacy", 30, []],
  ["2025-11-25", "modern", 30, []],
  ["2026-07-28", "modern", 37, []],
  ["2026-07-28", "legacy", 37, BEYOND_LEGACY],
])("%s through the proxy to a %s server", { timeout: 600_000 }, async (revision, protocol, total, excused) => {
  const fixture = {
    command: process.execPath,
    args: [FIXTURE],
    protocol,
    prefix: false,
    resources: OPEN,
    prompts: OPEN,
  };
  const place = configured(() => ({ mcpServers: { fixture }, labels: { fixture: TRUSTED_TOOLS } }));
  const url = await urlFrom(startProxy(place, "--http", "--port", "0").child);
  const { scenarios, misses } = await run(url, revision, place.path());
  expect(scenarios).toBe(total);
  expect(Object.entries(misses).filter(([scenario]) => !excused.includes(scenario))).toEqual([]);
});
