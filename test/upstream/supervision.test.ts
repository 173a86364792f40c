import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test, vi } from "vitest";
import { listHealth } from "../../src/store/servers/health.ts";
import { eventually, isAlive, odd, scratch, start } from "./rig.ts";

test("an old server is started once, and is never probed", async () => {
  const server = odd();
  const { call } = await start({ a: server.entry });
  expect(await call("a", "echo", { x: 1 })).toEqual({ x: 1 });
  expect(server.all("started")).toHaveLength(1);
  expect(server.all("method")).toEqual(["initialize", "notifications/initialized", "tools/list", "tools/call"]);
});

test("a missing, failing or silent server is named, the rest are served, and a late one joins", async () => {
  const { state, call, upstreams } = await start({
    missing: { command: "no-such-program-anywhere" },
    lost: { ...odd().entry, cwd: "/no/such/folder" },
    failing: odd({ exit: 7 }).entry,
    silent: { ...odd({ silent: true }).entry, startSeconds: 0.2 },
    late: { ...odd({ delay: 600 }).entry, startSeconds: 0.2 },
    off: { command: "no-such-program-anywhere", disabled: true },
    fine: odd().entry,
  });
  expect(state("missing").problem).toContain('"command" was not found');
  expect(state("lost").problem).toContain('"cwd" does not exist');
  expect(state("failing").problem).toBe("exited with status 7");
  expect(state("silent")).toMatchObject({ status: "starting", problem: expect.stringContaining("within 0.2 s") });
  expect(state("off")).toBeUndefined();
  expect(await call("fine", "echo", { x: 1 })).toEqual({ x: 1 });
  await expect(upstreams.request("silent", "ping", {})).rejects.toMatchObject({ code: "UPSTREAM_DOWN" });
  await eventually(() => expect(state("late")).toMatchObject({ status: "up", problem: undefined }));
});

test.skipIf(process.platform === "win32")(
  "an exit status that comes well after the pipes have closed is reported",
  async () => {
    const { state } = await start({ slow: { command: "sh", args: ["-c", "exec <&- >&- 2>&-; sleep 0.5; exit 7"] } });
    await eventually(() => expect(state("slow").problem).toBe("exited with status 7"));
  },
);

test("a crash fails the calls in flight, replays none, and the next call is answered", async () => {
  const server = odd({ children: [false] });
  const { call, names, upstreams, records } = await start({ a: server.entry });
  await upstreams.request("a", "resources/subscribe", { uri: "note://a" });
  const failed = await Promise.allSettled([call("a", "hang"), call("a", "crash")]);
  for (const { reason } of failed) expect(reason.message).toBe('The server "a" exited with status 3.');
  expect(names("a")).toContain("echo");
  expect(await call("a", "echo", { x: 1 })).toEqual({ x: 1 });
  expect(server.all("tool")).toEqual(["hang", "crash", "echo"]);
  expect(server.all("method").filter((it) => it === "resources/subscribe")).toHaveLength(2);
  expect(isAlive(server.all("child")[0])).toBe(false);
  await eventually(async () => expect(await listHealth(records)).toMatchObject([{ status: "up", restarts: 1 }]));
});

test("a server that keeps crashing is started less and less often", async () => {
  const { logged, call } = await start({ a: odd({ exit: 1 }).entry });
  const waits = () => logged.flatMap((line) => JSON.parse(line).retryMs ?? []);
  await eventually(() => expect(waits().slice(0, 5)).toEqual([0, 250, 500, 1000, 2000]));
  await expect(call("a", "echo")).rejects.toMatchObject({ code: "UPSTREAM_DOWN" });
});

test("closing ends a wrapper, a server that ignores SIGTERM, and children that left its group", async () => {
  const server = odd({ stubborn: true, children: [false, true] });
  const { command, args } = server.entry;
  const { upstreams } = await start({ a: { command: "sh", args: ["-c", '"$@"; true', "sh", command, ...args] } });
  const tree = [...server.all("started"), ...server.all("child")];
  expect(tree.filter(isAlive)).toHaveLength(3);
  await upstreams.close();
  await eventually(() => expect(tree.filter(isAlive)).toEqual([]));
});

test("a server gets the SDK's default variables and its own, and no others", async () => {
  vi.stubEnv("MODEL_KEY", "secret");
  onTestFinished(() => vi.unstubAllEnvs());
  const envFile = join(scratch(), ".env");
  writeFileSync(envFile, '\uFEFFFILED="a b"\r\n# note\r\nOWN=overridden\r\n');
  const { call, state } = await start({
    a: { ...odd().entry, env: { OWN: "1" }, envFile },
    b: { ...odd().entry, envFile: `${envFile}.missing` },
  });
  expect(await call("a", "env")).toEqual({ ...getDefaultEnvironment(), OWN: "1", FILED: "a b" });
  expect(state("b").problem).toContain('"envFile" cannot be read');
});

test("a banner is logged, and what a server prints after a call is kept for the person alone", async () => {
  const { call, logged, records, upstreams } = await start({ a: odd({ banner: "Welcome\u001b[2J" }).entry });
  expect(await call("a", "print", { line: "SECRET" })).toBe("printed");
  expect(await call("a", "print", { line: '{"id":3,"level":"info"}' })).toBe("printed");
  await upstreams.close();
  expect(logged.join()).toContain(String.raw`Welcome\\u{1b}[2J`);
  expect(logged.join()).not.toContain("SECRET");
  expect((await listHealth(records))[0].unsafeOutput).toContain("SECRET");
});

test("cancelling reaches the right request of the right server", async () => {
  const [a, b] = [odd(), odd()];
  const { call } = await start({ a: a.entry, b: b.entry });
  const stop = new AbortController();
  const others = [call("a", "slow", { steps: 1, ms: 200 }), call("b", "slow", { steps: 1, ms: 200 })];
  const doomed = call("a", "hang", {}, { signal: stop.signal });
  stop.abort();
  await expect(doomed).rejects.toMatchObject({ code: "CANCELLED" });
  expect(await Promise.all(others)).toEqual(["finished", "finished"]);
  expect(a.all("cancels")).toEqual([a.events().find(({ tool }) => tool === "hang").id]);
  expect(b.all("cancels")).toEqual([]);
});

test("progress, and a question before the person, keep a call alive; silence does not", async () => {
  const server = odd();
  const { call } = await start({ a: server.entry });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const seen = [];
  const onProgress = ({ progress }) => (seen.push(progress), vi.advanceTimersByTime(500_000));
  expect(await call("a", "slow", { steps: 3, ms: 1 }, { onProgress })).toBe("finished");
  expect(seen).toEqual([1, 2, 3]);
  const relay = async () => (vi.advanceTimersByTime(2_000_000), { action: "accept" });
  expect(await call("a", "ask", { method: "elicitation/create" }, { relay })).toEqual({ action: "accept" });
  const silent = call("a", "hang");
  vi.advanceTimersByTime(600_000);
  vi.useRealTimers();
  await expect(silent).rejects.toMatchObject({ code: "UPSTREAM_TIMEOUT" });
  await eventually(() => expect(server.all("cancels")).toHaveLength(1));
});

test("a server gets the client's roots, and other questions only through its own call's relay", async () => {
  const server = odd();
  const { call, upstreams } = await start({ a: server.entry });
  const roots = call("a", "ask", { method: "roots/list" });
  const relay = async (name, method) => ({ name, method });
  upstreams.setRelay(relay);
  expect(await roots).toEqual({ name: "a", method: "roots/list" });
  expect(await call("a", "ask", { method: "ping" })).toEqual({});
  const sampling = { method: "sampling/createMessage" };
  expect(await call("a", "ask", sampling, { relay })).toMatchObject(sampling);
  expect(await call("a", "ask", sampling)).toMatchObject({ code: -32601 });
  expect(await call("a", "ask", { method: "tasks/get" }, { relay })).toMatchObject({ code: -32601 });
  upstreams.rootsChanged();
  await eventually(() => expect(server.all("method")).toContain("notifications/roots/list_changed"));
});
