// What every backend must do. `embedded.test.ts` and `backend.redis.ts` run it.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { TRUSTED, UNKNOWN } from "../../src/core/label.ts";
import { RAISE } from "../../src/store/contexts.ts";
import { answerApproval } from "../../src/monitor/questions/answer.ts";
import { withDefaults } from "../../src/policy/labels.ts";
import { passGate } from "../../src/monitor/gate/pass.ts";
import { within } from "../../src/store/backend.ts";
import { openBackend } from "../../src/store/open.ts";
import { makePerson, powersOf } from "../support/owner.ts";

export const CONTEXT = { config: "c", client: "chat" };
export const hidden = (value) => ({ value, labels: { label: UNKNOWN } });
const answer = (person, id, choice, terms) =>
  answerApproval({ person, powers: powersOf(person), audit: () => {} }, { id }, choice, terms);
const LABEL = withDefaults({ input: { confidentiality: "private", args: { n: "untrusted" } } });

/** A call that asks, since an outsider's text led to it. */
async function seek(person, args = {}) {
  const scope = { turn: { id: "c_1", person, context: CONTEXT }, caller: "plan", conditions: UNKNOWN };
  const [trace, request] = [{ id: "c_1" }, { name: "t", target: ["x", "t"], tool: LABEL, args }];
  const outcome = await passGate(
    { path: "c", insiders: [], limits: { handleDays: 1 }, standingNow: () => [] },
    scope,
    trace,
    request,
  );
  return { ...outcome, permit: trace.permit };
}
const many = (count, work) => Promise.all(Array.from({ length: count }, (_, index) => work(index)));

export function storeSuite(storeUrl, storeKey?) {
  /** Two connections to one store, with a person on each who is the same person. */
  async function open({ vaultBytes = 2 ** 30, days = 1 } = {}) {
    const [home, id, store] = [mkdtempSync(join(tmpdir(), "sheepfold-store-")), randomUUID(), storeUrl()];
    const backends = await many(2, () => openBackend(home, { store, storeKey, vaultBytes }));
    onTestFinished(async () => {
      for (const backend of backends) await backend.close();
      rmSync(home, { recursive: true });
    });
    const [here, there] = backends.map((backend) => makePerson(backend, id, days));
    const worker = (job) =>
      spawn(
        process.execPath,
        ["--import", "tsx", "test/store/worker.ts", JSON.stringify({ home, store, storeKey, id, job })],
        {
          stdio: ["ignore", "pipe", "inherit"],
        },
      );
    return { home, store, backend: backends[0], here, there, worker, other: makePerson(backends[0], `${id}:`, days) };
  }

  test("records are written, listed in order under their prefix, and deleted", async () => {
    const { backend } = await open();
    const records = within(backend.records, randomUUID());
    const keys = ["a/", "a/1", "a/2 *[x]?", "a/é", "a/😀"];
    for (const key of [...keys.toReversed(), "a", "a0", "b/1"]) await records.update(key, () => ({ key }));
    expect(await records.list("a/")).toEqual(keys.map((key) => ({ key, value: { key } })));
    expect(await records.update("a/1", () => undefined)).toBeUndefined();
    expect(await records.get("a/1")).toBeUndefined();
    expect(await records.list("a/")).toHaveLength(keys.length - 1);
    for (const value of [null, 0, "", false, []]) {
      await records.update("odd", () => value);
      expect(await records.get("odd")).toEqual(value);
    }
  });

  test("a change that throws writes nothing, and does not block the next", async () => {
    const { records } = (await open()).here;
    await records.update("n", () => 1);
    await expect(records.update("n", () => JSON.parse("{"))).rejects.toThrow();
    expect(await records.update("n", (old) => old + 1)).toBe(2);
  });

  test("no update is lost among processes", async () => {
    const { here, worker } = await open();
    const exits = many(2, () => once(worker("count"), "exit"));
    while (!(await here.records.get("n"))) await sleep(10);
    await many(50, () => here.records.update("n", (old) => old + 1));
    expect((await exits).map(([status]) => status)).toEqual([0, 0]);
    expect(await here.records.get("n")).toBe(150);
  });

  test("what a killed process acknowledged is still there", async () => {
    const { here, worker } = await open();
    const [child, ids] = [worker("write"), []];
    for await (const id of createInterface(child.stdout)) if (ids.push(id) === 20) child.kill("SIGKILL");
    expect(ids.length).toBeGreaterThanOrEqual(20);
    for (const [index, id] of ids.entries()) expect((await here.vault.get(id)).value).toBe(index);
    expect(await here.records.get("n")).toBeGreaterThanOrEqual(ids.length - 1);
  });

  test("a value keeps its text and label, and is one person's", async () => {
    const { here, there, other } = await open();
    for (const value of ["", "a:b\nc\0", "half \ud83d", "é😀".repeat(300_000), { list: [1, null] }]) {
      const id = await here.vault.put(hidden(value));
      expect(await there.vault.get(id)).toEqual(hidden(value));
      expect(await other.vault.get(id)).toBeUndefined();
    }
  });

  test("closing one connection leaves the others working", async () => {
    const { here, home, store } = await open();
    const id = await here.vault.put(hidden("before"));
    const brief = await openBackend(home, { store, storeKey, vaultBytes: 2 ** 30 });
    expect((await makePerson(brief, here.id, 1).vault.get(id)).value).toBe("before");
    await brief.close();
    expect((await here.vault.get(await here.vault.put(hidden("after")))).value).toBe("after");
    expect(await here.records.update("n", () => 1)).toBe(1);
  });

  test("values expire", async () => {
    const { here } = await open({ days: 20 / 86_400_000 });
    const id = await here.vault.put(hidden("brief"));
    await sleep(40);
    expect(await here.vault.get(id)).toBeUndefined();
  });

  test("forgetting deletes all of one person's values and nobody else's", async () => {
    const { here, there, other } = await open();
    const ids = await many(600, (index) => here.vault.put(hidden(index)));
    const kept = await other.vault.put(hidden("kept"));
    expect(await there.vault.forget()).toBe(600);
    expect(await many(600, (index) => here.vault.get(ids[index]))).toEqual(ids.map(() => undefined));
    expect((await other.vault.get(kept)).value).toBe("kept");
  });

  test("a full vault drops its oldest values, and refuses one that can never fit", async () => {
    const { here } = await open({ vaultBytes: 1_000_000 });
    const ids = [];
    for (let index = 0; index < 20; index++) {
      ids.push(await here.vault.put(hidden("x".repeat(100_000))));
      await sleep(2);
    }
    const kept = await many(20, async (index) => (await here.vault.get(ids[index])) !== undefined);
    expect(kept.slice(0, 10)).not.toContain(true);
    expect(kept.slice(-8)).not.toContain(false);
    await expect(here.vault.put(hidden("x".repeat(1_000_001)))).rejects.toMatchObject({
      code: "STORE_FAILED",
      message: expect.stringContaining("limits.vaultBytes"),
    });
  });

  test("a raised context binds every connection until it is reset", async () => {
    const { here, there, other } = await open();
    const secret = { ...TRUSTED, readers: [] };
    await Promise.all([
      here.contexts[RAISE](CONTEXT, { ...TRUSTED, integrity: "untrusted" }),
      there.contexts[RAISE](CONTEXT, secret),
    ]);
    const raised = await there.contexts.get(CONTEXT);
    expect(raised.label).toEqual(UNKNOWN);
    expect((await other.contexts.get(CONTEXT)).label).toEqual(TRUSTED);
    await powersOf(there).resetContext(CONTEXT);
    expect(await here.contexts.get(CONTEXT)).toMatchObject({ label: TRUSTED });
    expect((await here.contexts.get(CONTEXT)).epoch).not.toBe(raised.epoch);
  });

  test("a question is opened once, answered once and spent once", async () => {
    const { here, there, other } = await open();
    const race = (work) => many(20, (index) => work([here, there][index % 2]));
    const ids = new Set((await race(seek)).map(({ permit }) => permit));
    expect(ids.size).toBe(1);
    const [id] = ids;
    expect(await answer(other, id, "allow")).toBe(false);
    expect((await race((it) => answer(it, id, "allow"))).filter(Boolean)).toHaveLength(1);
    expect((await race(seek)).filter(({ status }) => status === "done")).toHaveLength(1);
  });

  test("a grant is spent no more often than its count", async () => {
    const { here, there } = await open();
    await answer(here, (await seek(here)).permit, "grant", { count: 6 });
    const permits = await many(20, (index) => seek([here, there][index % 2], { n: hidden(index) }));
    expect(permits.filter(({ status }) => status === "done")).toHaveLength(5);
  });

  test("a mark covers what is inside and around its resource", async () => {
    const { here, there } = await open();
    await here.resources.mark("file:/data/a", UNKNOWN);
    const integrityOf = async (name) => (await there.resources.labelOf(name)).integrity;
    expect(await Promise.all(["file:/data", "file:/data/a/b", "file:/data/ab"].map(integrityOf))).toEqual([
      "untrusted",
      "untrusted",
      "trusted",
    ]);
  });

  test("a store of a later format is not opened", async () => {
    const { backend, home, store } = await open();
    await backend.records.update("format", (old) => old + 2);
    await expect(openBackend(home, { store, storeKey, vaultBytes: 1 })).rejects.toMatchObject({ code: "STORE_FORMAT" });
    await backend.records.update("format", (old) => old - 2);
  });
}
