import { execFileSync } from "node:child_process";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { UNKNOWN } from "../../src/core/label.ts";
import { RAISE } from "../../src/store/contexts.ts";
import { makePerson, powersOf } from "../support/owner.ts";
import { openRedis } from "../../src/store/redis.ts";
import { freePort, startRedis } from "./redis-server.ts";
import { CONTEXT, hidden, storeSuite } from "./suite.ts";

const KEY = "an operator's key of at least 32 characters";
let shared;
beforeAll(async () => void (shared = await startRedis()));
afterAll(() => shared.stop());

storeSuite(() => shared.url, KEY);

async function ownRedis(...settings) {
  const redis = await startRedis(...settings);
  onTestFinished(redis.stop);
  return redis;
}

async function connect(url, vaultBytes = 2 ** 30) {
  const backend = await openRedis(url, vaultBytes, KEY);
  onTestFinished(() => backend.close());
  return { backend, ann: makePerson(backend, "ann", 1) };
}

const recovered = (person) => vi.waitFor(() => person.contexts.get(CONTEXT), { timeout: 20_000 });
const FAILED = { code: "STORE_FAILED" };

test("one person's full vault pushes out nobody else's values", async () => {
  const { backend, ann } = await connect(shared.url, 100_000);
  const bob = makePerson(backend, "bob", 1);
  const id = await bob.vault.put(hidden("older"));
  for (let count = 0; count < 30; count++) await ann.vault.put(hidden("x".repeat(10_000)));
  expect((await bob.vault.get(id)).value).toBe("older");
  expect(await ann.vault.forget()).toBe(9);
});

test("a Redis that is full says so, and can be opened to forget", async () => {
  const redis = await ownRedis();
  const opened = async () => {
    const backend = await openRedis(redis.url, 2 ** 30, KEY);
    onTestFinished(() => backend.close());
    return makePerson(backend, "ann", 1);
  };
  const ann = await opened();
  for (let count = 0; count < 8; count++) await ann.vault.put(hidden("x".repeat(2 ** 20)));
  execFileSync("redis-cli", ["-u", redis.url, "config", "set", "maxmemory", "6mb"]);
  await expect(ann.vault.put(hidden("more"))).rejects.toThrow("is full");
  expect(await (await opened()).vault.forget()).toBe(8);
  await vi.waitFor(() => ann.vault.put(hidden("more")), 10_000);
});

test("while Redis is down everything fails, and afterwards nothing is missing", async () => {
  const redis = await ownRedis();
  const { ann } = await connect(redis.url);
  const id = await ann.vault.put(hidden("kept"));
  await ann.contexts[RAISE](CONTEXT, UNKNOWN);
  await redis.kill();
  for (const use of [() => ann.vault.get(id), () => ann.vault.put(hidden("")), () => ann.contexts.get(CONTEXT)]) {
    await expect(use()).rejects.toMatchObject(FAILED);
  }
  await redis.start();
  expect((await recovered(ann)).label).toEqual(UNKNOWN);
  expect((await ann.vault.get(id)).value).toBe("kept");
  expect((await ann.contexts.get({ ...CONTEXT, client: "another" })).label.integrity).toBe("trusted");
});

test("a Redis that hangs is given up on, and taken back", async () => {
  const redis = await ownRedis();
  const { ann } = await connect(redis.url);
  redis.signal("SIGSTOP");
  await expect(ann.contexts.get(CONTEXT)).rejects.toMatchObject(FAILED);
  await expect(ann.contexts.get(CONTEXT)).rejects.toMatchObject(FAILED);
  redis.signal("SIGCONT");
  await recovered(ann);
});

test("when Redis comes back empty, every context is untrusted until it is reset", async () => {
  const redis = await ownRedis();
  const { ann } = await connect(redis.url);
  await ann.contexts[RAISE](CONTEXT, UNKNOWN);
  await redis.kill();
  redis.erase();
  await redis.start();
  expect((await recovered(ann)).label).toEqual(UNKNOWN);
  const later = await connect(redis.url);
  expect((await later.ann.contexts.get(CONTEXT)).label).toEqual(UNKNOWN);
  await powersOf(ann).resetContext(CONTEXT);
  expect((await later.ann.contexts.get(CONTEXT)).label.integrity).toBe("trusted");
});

test("a Redis that evicts is refused, and one that keeps no log is warned of", async () => {
  const evicting = await ownRedis("--maxmemory-policy", "allkeys-lru");
  await expect(connect(evicting.url)).rejects.toMatchObject({ code: "STORE_UNSAFE" });
  expect((await connect((await ownRedis("--appendonly", "no")).url)).backend.warning).toMatch(/appendonly/);
  expect((await connect(shared.url)).backend.warning).toBeUndefined();
});

test("a wrong address or password is named, and the password is not", async () => {
  const locked = await ownRedis("--requirepass", "right");
  const withPassword = (password) => locked.url.replace("//", `//:${password}@`);
  await expect(connect(`redis://127.0.0.1:${await freePort()}`)).rejects.toThrow(/ECONNREFUSED/);
  const { message } = await connect(withPassword("mistaken")).catch((error) => error);
  expect(message).toMatch(/WRONGPASS/);
  expect(message).not.toContain("mistaken");
  await expect(connect(locked.url)).rejects.toMatchObject({ ...FAILED, message: expect.stringMatching(/NOAUTH/) });
  await connect(withPassword("right"));
});
