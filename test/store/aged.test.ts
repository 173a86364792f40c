// What a long-used store costs is counted in records decrypted, which is the same on every machine.
import crypto from "node:crypto";
import { syncBuiltinESMExports } from "node:module";
import { expect, onTestFinished, test, vi } from "vitest";
import { UNKNOWN } from "../../src/core/label.ts";
import { mayName, recordSteeredRead } from "../../src/monitor/gate/steering.ts";
import { idOf, RAISE } from "../../src/store/contexts.ts";
import { figuresShown, rememberFigures } from "../../src/store/figures.ts";
import { openBackend } from "../../src/store/open.ts";
import { makePerson } from "../../src/store/person.ts";
import { keepTidy } from "../../src/store/tidy.ts";
import { scratch } from "../support/proxy.ts";

const key = (conversation?) => ({ config: "/c", client: "claude-code", conversation });
const NAMED = { disclosure: "named" };
const CALL = { caller: "planner", tool: { access: "privileged", input: { args: {} } }, args: {} };

async function open(home) {
  const backend = await openBackend(home, { vaultBytes: 1e6 });
  onTestFinished(() => backend.close());
  return { backend, person: makePerson(backend, "local", 7) };
}

async function decryptions(work) {
  const spy = vi.spyOn(crypto, "createDecipheriv");
  syncBuiltinESMExports();
  try {
    await work();
    return spy.mock.calls.length;
  } finally {
    spy.mockRestore();
    syncBuiltinESMExports();
  }
}

test("a call that names no chat reads only what has changed, whichever process changed it", async () => {
  const home = scratch().path("state");
  const [{ person }, { person: hook }] = [await open(home), await open(home)];
  for (let at = 0; at < 200; at++) await hook.contexts.chats.start(key(`chat ${at}`), { is: "new" });
  const look = async () => [
    (await person.contexts.get(key())).label.integrity,
    await mayName(NAMED, { person, context: key() }, CALL),
    (await figuresShown(person, key())).length,
  ];
  expect(await decryptions(look)).toBeGreaterThan(200);
  expect(await look()).toEqual(["trusted", true, 0]);
  await hook.contexts[RAISE](key("chat 7"), UNKNOWN);
  await recordSteeredRead(NAMED, { person: hook, context: key("chat 8") });
  await rememberFigures(hook, key("chat 9"), [{ label: UNKNOWN, shown: ["1"] }]);
  expect(await decryptions(async () => expect(await look()).toEqual(["untrusted", false, 1]))).toBeLessThan(10);
  expect(await decryptions(look)).toBe(0);
});

test("a cached list and record follow any number of another process's writes, and a new key", async () => {
  const home = scratch().path("state");
  const [here, there] = [await open(home), await open(home)];
  const expected = new Map();
  for (const [round, count] of [1, 3, 0, 210, 2, 600, 5, 5].entries()) {
    for (let at = 0; at < count; at++) {
      const [name, value] = [`n/${(at * 7 + round) % 250}`, (at + round) % 3 ? round : undefined];
      await (at % 5 === 4 ? here : there).backend.records.update(name, () => value, false);
      expected.set(name, value);
    }
    if (round === 6) there.backend.renewKey(0);
    const all = [...expected].filter(([, value]) => value !== undefined).sort(([a], [b]) => (a < b ? -1 : 1));
    expect((await here.backend.records.list("n/")).map((it) => [it.key, it.value])).toEqual(all);
    for (const [name, value] of expected) expect(await here.backend.records.get(name)).toBe(value);
  }
});

test("a start goes through the records only if no process has just done so", async () => {
  const home = scratch().path("state");
  const { person: first } = await open(home);
  for (let at = 0; at < 50; at++) await first.records.update(`recipient/${at}`, () => ({ at: Date.now() }));
  async function start() {
    const { backend, person } = await open(home);
    const { first: done, stop } = keepTidy(backend, person, 7);
    await done.finally(stop);
  }
  expect(await decryptions(start)).toBeGreaterThanOrEqual(50);
  expect(await decryptions(start)).toBeLessThan(5);
});

test("a swept chat leaves one record, without its numbers, and is held to all of it if it comes back", async () => {
  const { backend, person } = await open(scratch().path("state"));
  const [old, id] = [key("old"), idOf(key("old"))];
  await person.contexts.chats.start(old, { is: "new" });
  await recordSteeredRead(NAMED, { person, context: old });
  await rememberFigures(person, old, [{ label: UNKNOWN, shown: ["48213"] }]);
  await person.records.update(`hooks/watched/${id}`, () => [["/a", 1]]);
  await person.records.update(`links/${id}`, () => ({ digests: [] }));
  vi.useFakeTimers({ now: Date.now() + 50 * 86_400_000, toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  await person.contexts.chats.start(key("next"), { is: "new" });
  const left = (await backend.records.list("")).filter((it) => it.key.includes(id));
  expect(left.map((it) => it.key.split(":")[1])).toEqual(["swept"]);
  expect(JSON.stringify(left)).not.toContain('"48213"');

  await person.contexts.chats.start(old, { is: "continued" });
  expect(await mayName(NAMED, { person, context: old }, CALL)).toBe(false);
  expect(await figuresShown(person, old)).toEqual([{ label: UNKNOWN }]);
  expect(await person.records.get(`hooks/watched/${id}`)).toEqual([["/a", 1]]);
});
