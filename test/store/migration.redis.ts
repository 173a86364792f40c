import { execFileSync } from "node:child_process";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { recordCipher } from "../../src/store/record-cipher.ts";
import { connectRedis } from "../../src/store/redis-link.ts";
import { encryptAll } from "../../src/store/redis-encryption.ts";
import { openRedis } from "../../src/store/redis.ts";
import { office, SECRET } from "./office.ts";
import { startRedis } from "./redis-server.ts";
import { filesHolding, needsHistory, releaseOf } from "./older-releases.ts";

const storeKey = "the-key-of-the-operator";

beforeEach(needsHistory);

test.for([
  [1, {}],
  [2, {}],
  [2, { storeKey }],
])("a Redis of format %i with %j is converted once the older replica has ended", async ([format, key]) => {
  const redis = await startRedis();
  onTestFinished(redis.stop);
  const { release, start, run, made, configure } = office({ store: redis.url, ...key });
  const older = release(releaseOf(format).program);
  const old = await older.start();
  const { handle } = await old.call("x_note");
  const mail = (to) => ({ to: `${to}@evil.example`, body: handle });
  const asked = async (to) => (await old.call("x_send", mail(to))).approval;
  const waiting = await asked("waiting");
  older.run("deny", await asked("denied"));
  older.run("approve", await asked("granted"), "--grant", "--count", "2");
  configure({ storeKey });
  expect(run("approvals")).toMatchObject({ status: 1, output: expect.stringContaining("An older release") });
  configure();
  expect(older.run("approvals").stdout).toContain(waiting);
  await old.client.close();

  configure({ storeKey });
  const [{ call }] = await Promise.all([start(), start("other"), start("third")]);
  expect((await call("x_send", mail("denied"))).code).toBe("DENIED");
  expect((await call("x_send", mail("waiting"))).approval).toBe(waiting);
  for (let count = 0; count < 3; count++) await call("x_send", mail("granted"));
  expect(made("send").map(({ to }) => to)).toEqual(["granted@evil.example", "granted@evil.example"]);
  expect(older.run("approvals").output).toMatch(format === 1 ? /storeKey/ : /The store has format 3/);
});

test.for([1, 2])("a Redis that format %i left in clear is encrypted whole with a key", async (format) => {
  const redis = await startRedis();
  onTestFinished(redis.stop);
  const cli = (...words) => execFileSync("redis-cli", ["-u", redis.url, ...words], { encoding: "utf8" }).trim();
  const { release, start, run, configure, made } = office({ store: redis.url });
  const old = await release(releaseOf(format).program).start();
  const { handle } = await old.call("x_note");
  await old.call("x_save", { page: "ZQSECRET", text: handle });
  await old.call("reveal", { handle });
  const { approval } = await old.call("x_act");
  await old.client.close();
  const before = cli("keys", "*");
  expect(run("serve")).toMatchObject({ status: 1, output: expect.stringMatching(/storeKey.*openssl rand/s) });
  expect(cli("keys", "*")).toBe(before);
  const folder = cli("config", "get", "dir").split("\n")[1];
  expect(filesHolding(folder, SECRET)).not.toEqual([]);

  // Each attempt gets one command further before it is cut off.
  const link = await connectRedis(redis.url);
  for (let most = 0; most < 8; most++) {
    let left = most;
    const send = (...command) => (left-- > 0 ? link.send(...command) : Promise.reject(new Error("cut off")));
    await expect(encryptAll(send, recordCipher(storeKey), undefined, undefined)).rejects.toThrow();
  }
  link.close();

  configure({ storeKey });
  const [{ call }, other] = await Promise.all([start(), start("other")]);
  expect((await call("x_act")).approval).toBe(approval);
  expect((await other.call("x_load", { page: "ZQSECRET" })).text).not.toContain("a page");
  await other.call("x_echo", { handle });
  expect(made("echo")).toEqual([{ handle: "ZQSECRET note" }]);
  await vi.waitFor(() => expect(filesHolding(folder, SECRET)).toEqual([]), 20_000);

  const name = cli("keys", `sheepfold:value:*${/h_\w+/.exec(handle)[0]}`);
  cli("copy", name, "copy");
  expect(run("forget").status).toBe(0);
  cli("rename", "copy", name);
  expect((await other.call("x_echo", { handle })).code).toBe("UNKNOWN_HANDLE");
  for (const wrong of [undefined, "the-key-of-another"]) {
    await expect(openRedis(redis.url, 1e6, wrong)).rejects.toMatchObject({ code: "STORE_KEY" });
  }
});
