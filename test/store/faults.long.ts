import fc from "fast-check";
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { UNKNOWN } from "../../src/core/label.ts";
import { RAISE } from "../../src/store/contexts.ts";
import { openBackend } from "../../src/store/open.ts";
import { makePerson } from "../../src/store/person.ts";
import { connect, scratch } from "../support/proxy.ts";
import { PROGRAM } from "../support/terminal.ts";
import { office } from "./office.ts";
import { CONTEXT, hidden } from "./suite.ts";

const MB = 2 ** 20;

async function withStore(home, use, options = {}) {
  const backend = await openBackend(home, { vaultBytes: 2 ** 30, warn: () => {}, ...options });
  return use(makePerson(backend, "local", 1)).finally(() => backend.close());
}

test("the values' files stay near their limit", async () => {
  const home = scratch().path("state");
  async function use({ vault }) {
    for (let count = 0; count < 300; count++) await vault.put(hidden("x".repeat(100_000)));
    expect(statSync(`${home}/store/values.db-wal`).size).toBeLessThan(5 * MB);
  }
  await withStore(home, use, { vaultBytes: 2 * MB });
  expect(statSync(`${home}/store/values.db`).size).toBeLessThan(3 * MB);
});

test.skipIf(process.platform === "win32").for([
  ["deleted", (home) => rmSync(home, { recursive: true })],
  ["moved", (home) => renameSync(home, `${home}.old`)],
  ["replaced by a copy", (home) => (renameSync(home, `${home}.old`), cpSync(`${home}.old`, home, { recursive: true }))],
  ["cut short", (home) => truncateSync(`${home}/store/state.db`, 0)],
])("a proxy whose store is %s reveals nothing and does nothing", async ([, harm]) => {
  const { place, start, made } = office();
  const { call, received } = await start();
  const { handle } = await call("x_note");
  harm(place.path("state"));
  for (const [tool, args] of [["reveal", { handle }], ["x_act"], ["x_note"]]) {
    expect(await call(tool, args)).toMatchObject({ code: "STORE_FAILED", text: expect.stringMatching(/new chat/) });
  }
  expect([made("act"), received().includes("ZQSECRET")]).toEqual([[], false]);
});

test.skipIf(process.platform === "win32")("values.db is set aside when it is cut short, in use or not", async () => {
  const { start, run, store } = office();
  const cut = () => truncateSync(store("values.db"), 2048);
  const first = await start();
  const { handle } = await first.call("x_note");
  await first.call("reveal", { handle });
  cut();
  expect((await first.call("x_echo", { handle })).code).toBe("UNKNOWN_HANDLE");
  expect(first.log()).toContain("handles were lost");
  await first.call("x_note");
  await first.client.close();

  cut();
  const { call, log } = await start();
  expect((await call("reveal", { handle: (await call("x_note")).handle })).text).toContain("ZQSECRET note");
  expect(log()).toContain("handles were lost");
  expect((await call("x_act")).rule).toBe("UNTRUSTED_CONTROL");
  expect(existsSync(store("values.db.damaged"))).toBe(true);
  expect([run("forget").status, existsSync(store("values.db.damaged"))]).toEqual([0, false]);
});

test.skipIf(process.platform === "win32")("a file that is overwritten in use does not end the process", async () => {
  const { start, store } = office();
  const noise = (path) => writeFileSync(path, Buffer.alloc(statSync(path).size, "noise"));
  const overwrite = (name) => [store(name), store(`${name}-wal`)].forEach(noise);
  const { call, log } = await start();
  const { handle } = await call("x_note");
  await sleep(20);
  overwrite("values.db");
  expect((await call("x_echo", { handle })).code).toBe("UNKNOWN_HANDLE");
  expect((await call("x_note")).handle).toBeDefined();
  expect(log()).toContain("handles were lost");
  overwrite("state.db");
  expect(await call("x_act")).toMatchObject({ code: "STORE_FAILED", text: expect.stringContaining("is damaged") });
});

test("a damaged or lost state.db or a lost key stops the start, and the way out works", async () => {
  const { start, run, store } = office();
  await (await start()).client.close();
  const whole = readFileSync(store("state.db"));
  const harms = [
    () => writeFileSync(store("state.db"), Buffer.from(whole).fill(7, 0, 100)),
    () => rmSync(store("state.db")),
    () => (writeFileSync(store("state.db"), whole), rmSync(store("keys"), { recursive: true })),
  ];
  for (const harm of harms) {
    harm();
    expect(run("serve")).toMatchObject({ status: 1, output: expect.stringMatching(/damaged.*move that folder/s) });
  }
  renameSync(store(), `${store()}.old`);
  expect(run("servers").status).toBe(0);
});

test.for([0, 17, 31])("one flipped bit, in byte %i of the records' key, stops every start", async (at) => {
  const { start, run, store } = office();
  await (await start()).client.close();
  const path = store("keys", "records", readdirSync(store("keys", "records"))[0]);
  const key = readFileSync(path);
  writeFileSync(path, Buffer.from(key).fill(key[at] ^ 1, at, at + 1));
  for (const command of ["serve", "doctor"])
    expect(run(command)).toMatchObject({ status: 1, output: expect.stringMatching(/damaged.*move that folder/s) });
  writeFileSync(path, key);
  expect(run("servers").status).toBe(0);
});

test.skipIf(process.platform === "win32").for([
  ["deleted", (log) => rmSync(log)],
  ["damaged", (log) => writeFileSync(log, readFileSync(log).fill("noise", 2000, 2100))],
])("a killed proxy's log that is %s does not take a taint with it", async ([, harm]) => {
  const { start, run, store } = office();
  const { call, pid, client } = await start();
  await call("reveal", { handle: (await call("x_note")).handle });
  process.kill(pid, "SIGKILL");
  await client.close();
  harm(store("state.db-wal"));
  expect(run("serve")).toMatchObject({ status: 1, output: expect.stringContaining("is damaged") });
});

test.skipIf(process.platform === "win32")("a proxy that is suspended in a write holds up nobody for long", async () => {
  const { place, start, made } = office();
  const other = await start("other");
  const { handle } = await other.call("x_note");
  const NODE_OPTIONS = `--require ${JSON.stringify(resolve("test/store/suspend-in-write.cjs"))}`;
  const stopped = await connect({ ...place, env: { ...place.env, NODE_OPTIONS, SUSPEND: place.path("now") } });
  await stopped.call("x_note");
  place.write("now", "");
  const suspended = stopped.call("reveal", { handle });
  await vi.waitFor(() => expect(existsSync(place.path("now.done"))).toBe(true), 20_000);
  try {
    const hook = spawn(process.execPath, [PROGRAM, "hook", "--config", place.config], { env: place.env });
    const event = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "claude -p hello" } };
    hook.stdin.end(JSON.stringify({ ...event, cwd: place.path("home"), session_id: "s", tool_use_id: "t" }));
    const [told, ended] = [text(hook.stderr), once(hook, "exit")];
    const started = performance.now();
    for (const result of await Promise.all([1, 2, 3, 4].map(() => other.call("reveal", { handle }))))
      expect(result).toMatchObject({ code: "STORE_FAILED", text: expect.stringContaining("suspended") });
    expect(performance.now() - started).toBeLessThan(15_000);
    expect([await ended, await told]).toEqual([[2, null], expect.stringContaining("suspended")]);
    expect((await other.call("x_look", { text: "needs no write" })).isError).toBeUndefined();
  } finally {
    process.kill(stopped.pid, "SIGCONT");
  }
  expect((await suspended).text).toContain("ZQSECRET");
  expect((await other.call("reveal", { handle })).text).toContain("ZQSECRET");
  expect([(await other.call("x_act")).rule, made("act")]).toEqual(["UNTRUSTED_CONTROL", []]);
});

test("no damage to a file ends the process, changes a value or loses a taint", async () => {
  const place = scratch();
  const values = Array.from({ length: 60 }, (_, at) => `value ${at}`.padEnd(at * at * 3, "."));
  const ids = await withStore(place.path("whole"), async ({ vault, contexts, resources }) => {
    await contexts[RAISE](CONTEXT, UNKNOWN);
    for (const at of values.keys()) await resources.mark(`page:${at}`, UNKNOWN);
    return Promise.all(values.map((it) => vault.put(hidden(it))));
  });
  const harms = {
    cut: (bytes, at) => bytes.subarray(0, at),
    zeros: (bytes, at) => bytes.fill(0, at - (at % 512), Math.min(bytes.length, at - (at % 512) + 4096)),
    flip: (bytes, at) => bytes.fill(bytes[at] ^ 4, at, at + 1),
    noise: (bytes, at) => bytes.fill("\u00a5noise", at - (at % 4096), Math.min(bytes.length, at - (at % 4096) + 4096)),
  };
  const damage = fc.tuple(fc.constantFrom("values.db", "state.db"), fc.constantFrom(...Object.keys(harms)), fc.nat());
  let refusals = 0;
  for (const [name, harm, where] of fc.sample(damage, { seed: 18, numRuns: Number(process.env.RUNS ?? 80) })) {
    const home = place.path("harmed");
    rmSync(home, { recursive: true, force: true });
    cpSync(place.path("whole"), home, { recursive: true });
    const bytes = readFileSync(`${home}/store/${name}`);
    writeFileSync(`${home}/store/${name}`, harms[harm](bytes, where % bytes.length));
    await withStore(home, async ({ vault, contexts, resources }) => {
      expect((await contexts.get(CONTEXT)).label.integrity).toBe("untrusted");
      for (const at of values.keys()) expect((await resources.labelOf(`page:${at}`)).integrity).toBe("untrusted");
      for (const [at, id] of ids.entries()) expect([values[at], undefined]).toContain((await vault.get(id))?.value);
      expect((await vault.get(await vault.put(hidden("new")))).value).toBe("new");
    }).catch((error) => {
      expect([name, error.message], `${harm} at ${where % bytes.length}`).toEqual([
        "state.db",
        expect.stringContaining("is damaged"),
      ]);
      refusals++;
    });
  }
  expect(refusals).toBeGreaterThan(0);
});

test.skipIf(process.platform === "win32").for(["SIGTERM", "nothing"])(
  "a client that stops reading, closes stdin and sends %s leaves no process behind",
  async (signal) => {
    const { place, made } = office();
    const child = spawn(process.execPath, [PROGRAM, "serve", "--config", place.config], { env: place.env });
    onTestFinished(() => void child.kill("SIGKILL"));
    const send = (id, method, params) =>
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    send(1, "initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "c", version: "1" } });
    send(2, "tools/call", { name: "x_look", arguments: { text: "x".repeat(2 * MB) } });
    child.stdout.on("readable", () => {});
    await vi.waitFor(
      () => expect([made("look").length, child.stdout.readableLength > 9999]).toEqual([1, true]),
      30_000,
    );
    child.stdin.end();
    if (signal === "SIGTERM") child.kill(signal);
    expect(await once(child, "exit")).toEqual([0, null]);
  },
);
