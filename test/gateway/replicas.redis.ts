import { expect, onTestFinished, test, vi } from "vitest";
import { freePort, startRedis } from "../store/redis-server.ts";
import { scratch } from "../support/proxy.ts";
import { browser, call, post, principals, startOffice, startReplica, tokenOf } from "./rig.ts";

const ORIGIN = "https://mcp.example";
const NAMES = Array.from({ length: 100 }, (_, index) => `user${index}`);
const everyone = (work) => Promise.all(NAMES.map(work));
const until = (check) => vi.waitFor(check, { timeout: 120_000, interval: 100 });

/** Two replicas that have nothing in common but Redis: each has its own home, and its config at its own path. */
async function twoReplicas(settings = {}) {
  const [redis, office] = [await startRedis(), await startOffice()];
  onTestFinished(() => (office.stop(), redis.stop()));
  const gateway = { url: ORIGIN, principals: principals(...NAMES), ...settings };
  async function replica() {
    const place = scratch();
    place.configure({
      ...office.config(),
      store: redis.url,
      storeKey: "the-key-of-the-operator",
      reveal: "allow",
      gateway,
      limits: { startSeconds: 120 },
    });
    const started = await startReplica(place.config, place.env, await freePort());
    onTestFinished(() => started.stop());
    return started;
  }
  return { redis, office, replicas: [await replica(), await replica()] };
}

test("100 principals at once share their state between replicas, and with nobody else", async () => {
  const { office, replicas } = await twoReplicas();
  // Half of them begin on each replica.
  const pair = (index) => [replicas[index % 2].url, replicas[1 - (index % 2)].url];
  const handles = await everyone(async (name, index) => (await call(pair(index)[0], name, "read")).handle);

  await everyone(async (name, index) => {
    const [here, there] = pair(index);
    const [handle, neighbours] = [handles[index], handles[(index + 1) % NAMES.length]];
    await call(there, name, "note", { text: handle });
    for (const url of [here, there]) {
      expect((await call(url, name, "note", { text: neighbours })).code).toBe("UNKNOWN_HANDLE");
      expect((await call(url, name, "reveal", { handle: neighbours })).code).toBe("UNKNOWN_HANDLE");
    }

    expect((await call(there, name, "pay", { step: "before" })).text).toBe("Done");
    expect((await call(here, name, "reveal", { handle })).text).toContain(`Mail for ${name}`);
    const asked = [await call(there, name, "pay", { step: "after" }), await call(here, name, "pay", { step: "after" })];
    expect(asked.map(({ code }) => code)).toEqual(["APPROVAL_PENDING", "APPROVAL_PENDING"]);
    expect(asked[0].approval).toBe(asked[1].approval);

    const [signedInHere, page] = [browser(here, ORIGIN), browser(there, ORIGIN)];
    await signedInHere.signIn(name);
    for (const entry of signedInHere.jar) page.jar.set(...entry);
    expect((await page.api(`approvals/${asked[0].approval}`, { choice: "allow" })).status).toBe(200);
    const race = await Promise.all([here, there, here, there].map((url) => call(url, name, "pay", { step: "after" })));
    expect(race.filter(({ text }) => text === "Done")).toHaveLength(1);
  });

  const seen = (tool, key) =>
    office
      .calls(tool)
      .map(({ who, args }) => `${who}: ${args[key]}`)
      .sort();
  expect(seen("note", "text")).toEqual(NAMES.map((name) => `${name}: Mail for ${name}`).sort());
  expect(seen("pay", "step")).toEqual(NAMES.flatMap((name) => [`${name}: before`, `${name}: after`]).sort());
}, 300_000);

test("killing a replica under load loses nothing that it acknowledged", async () => {
  const {
    office,
    replicas: [doomed, survivor],
  } = await twoReplicas();
  const [stored, revealed] = [[], new Set()];
  let isKilled = false;
  const load = everyone(async (name) => {
    try {
      for (;;) {
        const { handle } = await call(doomed.url, name, "read");
        stored.push({ name, handle });
        if (!(await call(doomed.url, name, "reveal", { handle })).isError) revealed.add(name);
      }
    } catch (error) {
      if (!isKilled) throw error;
    }
  });
  await until(() => expect(stored.length).toBeGreaterThan(250));
  isKilled = true;
  await doomed.stop("SIGKILL");
  await load;

  await everyone(async (name) => {
    for (const { handle } of stored.filter((it) => it.name === name))
      await call(survivor.url, name, "note", { text: handle });
    if (revealed.has(name)) expect((await call(survivor.url, name, "pay")).code).toBe("APPROVAL_PENDING");
  });
  expect(revealed.size).toBeGreaterThan(0);
  expect(office.calls("note").filter(({ who, args }) => args.text === `Mail for ${who}`)).toHaveLength(stored.length);
}, 300_000);

test("a form from one replica is answered on the other, once", async () => {
  const {
    office,
    replicas: [one, two],
  } = await twoReplicas({ trustClients: true });
  const capabilities = { elicitation: {} };
  const { handle } = await call(one.url, "user0", "read");
  const { requestState } = await call(one.url, "user0", "pay", { to: handle }, { capabilities });
  const inputResponses = { approval: { action: "accept", content: { decision: "allow" } } };
  const retry = (url, name) => call(url, name, "pay", { to: handle }, { capabilities, requestState, inputResponses });
  await expect(retry(two.url, "user1")).rejects.toThrow(/requestState/);
  expect(await retry(two.url, "user0")).toHaveProperty("handle");
  await expect(retry(one.url, "user0")).rejects.toThrow(/requestState/);
  expect(office.calls("pay")).toHaveLength(1);
});

test("a principal's rate is counted over both replicas", async () => {
  const { replicas } = await twoReplicas({ limits: { requestsPerMinute: 10 } });
  const tries = Array.from({ length: 40 }, (_, index) => post(replicas[index % 2].url, tokenOf("user0"), "tools/list"));
  expect((await Promise.all(tries)).filter(({ status }) => status === 200)).toHaveLength(10);
});

test("with Redis down calls fail closed, and they recover by themselves", async () => {
  const {
    redis,
    office,
    replicas: [{ url }],
  } = await twoReplicas();
  const status = async (path) => (await fetch(url + path)).status;
  const { handle } = await call(url, "user0", "read");
  const underWay = call(url, "user0", "read", { hold: true });
  await until(() => expect(office.calls("read")).toHaveLength(2));

  await redis.kill();
  office.release();
  const { code, text } = await underWay;
  expect(code).toBe("STORE_FAILED");
  expect(text).not.toContain("Mail for");
  await expect(call(url, "user0", "pay")).rejects.toThrow(/503.*store_failed/);
  expect([await status("/healthz"), await status("/readyz")]).toEqual([200, 503]);
  expect(office.calls("pay")).toEqual([]);

  await redis.start();
  await until(async () => expect(await status("/readyz")).toBe(200));
  expect((await call(url, "user0", "reveal", { handle })).text).toContain("Mail for user0");
  expect((await call(url, "user1", "pay")).text).toBe("Done");
});
