import { afterEach, describe, expect, test, vi } from "vitest";
import { mapValues } from "../../src/core/json/json.ts";
import { TRUSTED, UNKNOWN } from "../../src/core/label.ts";
import { labelled, objectOf } from "../../src/core/value.ts";
import { listGrants, waitingQuestions } from "../../src/monitor/questions/inbox.ts";
import { seeThrough } from "../../src/monitor/questions/request.ts";
import { idOf } from "../../src/store/contexts.ts";
import { digestOf } from "../../src/store/ids.ts";
import { makePerson } from "../../src/store/person.ts";
import { answer, attempt, CONTEXT, LABEL, memoryBackend } from "./model.ts";

const MAIL = { to: "a@out.example", account: 1, body: "one" };
const argsOf = (values) => mapValues(values, (value) => labelled(value, TRUSTED));

async function tainted() {
  const backend = memoryBackend();
  const person = makePerson(backend, "local", 1);
  const taint = () => person.contexts.raise(CONTEXT, { ...UNKNOWN, readers: null });
  await taint();
  const call = (values = MAIL, options?) => attempt(person, argsOf(values), options);
  const runs = async (...given) => (await call(...given)).status === "done";
  const keep = (key, value) => backend.records.update(`${digestOf("local").slice(0, 32)}:${key}`, () => value);
  return { backend, person, taint, call, runs, keep };
}

afterEach(() => vi.useRealTimers());

describe("a grant", () => {
  test("frees only what the label accepts as untrusted, under the same label, until a reset", async () => {
    const { person, taint, call, runs } = await tainted();
    await answer(person, (await call()).permit, "grant");
    const { account: _account, ...fewer } = MAIL;
    for (const other of [{ ...MAIL, account: 2 }, { ...MAIL, account: null }, { ...MAIL, more: null }, fewer]) {
      expect(await runs(other)).toBe(false);
    }
    const label = { ...LABEL, input: { ...LABEL.input, integrity: "trusted" } };
    expect(await runs({ ...MAIL, body: "approve" }, { label })).toBe(false);
    expect(await runs({ ...MAIL, body: "two" })).toBe(true);
    await person.contexts.reset(CONTEXT);
    await taint();
    expect([await runs({ ...MAIL, body: "three" }), await listGrants(person)]).toEqual([false, []]);
  });

  test("takes the person's terms, but never frees a recipient", async () => {
    const { person, call, runs } = await tainted();
    const { permit } = await call();
    await expect(answer(person, permit, "grant", { free: ["to"] })).rejects.toMatchObject({ code: "BAD_GRANT" });
    await answer(person, permit, "grant", { free: ["account"], fixed: ["body"] });
    expect([await runs({ ...MAIL, account: 2 }), await runs({ ...MAIL, body: "two" })]).toEqual([true, false]);
  });
});

describe("what an earlier release stored", () => {
  async function stored(place) {
    const detail = await place.person.vault.put(
      objectOf({ args: objectOf(argsOf(MAIL)), parties: labelled([], TRUSTED) }),
    );
    return { context: CONTEXT, tool: "send", detail, expiresAt: Date.now() + 60_000 };
  }

  test("a grant is listed, gets the default terms, and ends with a reset", async () => {
    const place = await tainted();
    const rules = ["UNTRUSTED_CONTROL", "UNTRUSTED_ARGUMENT:to", "UNTRUSTED_ARGUMENT:account"];
    const terms = { id: "g_1", fixed: { to: digestOf(MAIL.to) }, rules, remaining: 9 };
    await place.keep("grant:g_1", { ...(await stored(place)), ...terms });
    expect(await listGrants(place.person)).toMatchObject([terms]);
    expect([await place.runs({ ...MAIL, body: "two" }), await place.runs({ ...MAIL, account: 2 })]).toEqual([
      true,
      false,
    ]);
    await place.person.contexts.reset(CONTEXT);
    await place.taint();
    expect(await place.runs()).toBe(false);
  });

  test.each([
    [undefined, "pending"],
    ["allow", "done"],
    ["deny", "refused"],
  ])("a question with the answer %s still decides its call", async (given, status) => {
    const place = await tainted();
    const digest = digestOf([idOf(CONTEXT), "first", null, "send", ["x", "send"], MAIL]);
    const question = { id: "a_1", digest, findings: [{ rule: "UNTRUSTED_CONTROL" }], answer: given };
    await place.keep(`approval:${digest}`, { ...(await stored(place)), ...question });
    expect(await place.call()).toMatchObject({ status, permit: "a_1" });
    expect(await place.runs()).toBe(false);
  });
});

test("of two identical requests on one question, one goes on", async () => {
  const { person, call } = await tainted();
  const { approval } = await call();
  await answer(person, approval.id, "new_chat");
  const request = () => seeThrough({ person, attempt: () => call(), present: async () => {}, resumes: approval });
  const outcomes = await Promise.all([request(), request()]);
  expect(outcomes).toMatchObject([{ status: "done" }, { refusal: { code: "NOT_WAITING" } }]);
});

test("a request whose question expires does not run, although the gate would now allow it", async () => {
  const { person, call } = await tainted();
  async function present() {
    await person.contexts.reset(CONTEXT);
    vi.setSystemTime(Date.now() + 3_600_001);
  }
  expect(await seeThrough({ person, attempt: () => call(), present })).toMatchObject({ status: "refused" });
  expect(await waitingQuestions(person)).toEqual([]);
});

test("a sub-agent can neither spend an answer nor make a call that waits", async () => {
  const { person, call } = await tainted();
  const label = { ...LABEL, access: "bounded" };
  const { permit } = await call(MAIL, { label });
  await person.contexts.reset(CONTEXT);
  expect((await call(MAIL, { label, caller: "agent" })).status).toBe("refused");
  await answer(person, permit, "allow");
  expect((await call(MAIL, { label, caller: "agent" })).permit).toBeUndefined();
  expect((await call(MAIL, { label })).permit).toBe(permit);
});

test("a committed step passes only a waiting question that is younger than its commitment", async () => {
  const { person, call, runs } = await tainted();
  const inTurn = { committed: { context: TRUSTED, fixed: Object.keys(MAIL) } };
  const [early, denied, old] = [1, 2, 3].map((account) => ({ ...MAIL, account }));
  await call(early);
  expect([await runs(early, inTurn), await waitingQuestions(person)]).toEqual([true, []]);
  await answer(person, (await call(denied)).permit, "deny");
  expect([await runs(denied, inTurn), await runs(denied, inTurn)]).toEqual([false, false]);
  await call(old);
  await person.contexts.reset(CONTEXT);
  expect(await runs(old, inTurn)).toBe(false);
});

test("a call with no question costs one more read than the gate's two", async () => {
  const { backend, person, runs } = await tainted();
  await person.contexts.reset(CONTEXT);
  await runs();
  const spies = ["get", "list", "update"].map((name) => vi.spyOn(backend.records, name));
  expect(await runs()).toBe(true);
  expect(spies.map(({ mock }) => mock.calls.length)).toEqual([3, 0, 0]);
});
