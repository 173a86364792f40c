import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { LEASE_MS, takeLease } from "../../src/store/leases.ts";

afterEach(() => vi.useRealTimers());

function newRecords() {
  const all = new Map();
  return {
    all,
    get: async (key) => all.get(key),
    update: async (key, change) => all.set(key, change(all.get(key))).get(key),
  };
}

const isWaiting = (lease) => Promise.race([lease.then(() => false), sleep(60, true)]);

test.each([
  [["file:/a"], ["file:/a/b"], true],
  [["file:/a/b"], ["file:/c", "file:/A"], true],
  [["file:/a"], ["file:/ab"], false],
  [Array.from({ length: 1000 }, (_, at) => `memory:graph/${at}`), ["memory:graph/999"], true],
])("case %#: a write waits only for one that overlaps it", async (first, second, waits) => {
  const records = newRecords();
  const held = await takeLease(records, first);
  const next = takeLease(records, second);
  expect(await isWaiting(next)).toBe(waits);
  await held.end();
  await (await next).end();
  expect([...records.all.values()]).toEqual([[]]);
});

test("writes get their turns in the order in which they came", async () => {
  const [records, order] = [newRecords(), []];
  const write = (at) => takeLease(records, ["file:/a"]).then((lease) => (order.push(at), lease.end()));
  await Promise.all([0, 1, 2, 3, 4].map(write));
  expect(order).toEqual([0, 1, 2, 3, 4]);
});

test("a slow write keeps its turn, and one whose process has stopped loses it", async () => {
  vi.useFakeTimers({ toFake: ["Date", "setInterval", "clearInterval"] });
  const records = newRecords();
  const held = await takeLease(records, ["file:/a"]);
  const next = takeLease(records, ["file:/a"]);
  await vi.advanceTimersByTimeAsync(3 * LEASE_MS);
  expect(await isWaiting(next)).toBe(true);
  held.abandon();
  await vi.advanceTimersByTimeAsync(LEASE_MS);
  await (await next).end();
});

test("a write that is cancelled, or has waited a minute, leaves the queue", async () => {
  vi.useFakeTimers({ toFake: ["Date", "setInterval", "clearInterval"] });
  const records = newRecords();
  const held = await takeLease(records, ["file:/a"]);
  await expect(takeLease(records, ["file:/a"], AbortSignal.abort())).rejects.toMatchObject({ code: "CANCELLED" });
  const late = takeLease(records, ["file:/a"]).catch((error) => error.code);
  await vi.advanceTimersByTimeAsync(61_000);
  expect(await late).toBe("BUSY");
  await held.end();
  expect([...records.all.values()]).toEqual([[]]);
});
