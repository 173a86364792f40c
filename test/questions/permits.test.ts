import { afterEach, describe, expect, test, vi } from "vitest";
import { mapValues } from "../../src/core/json/json.ts";
import { TRUSTED, UNKNOWN } from "../../src/core/label.ts";
import { labelled } from "../../src/core/value.ts";
import { RAISE } from "../../src/store/contexts.ts";
import { listAllowed } from "../../src/monitor/questions/allowed.ts";
import { waitingQuestions } from "../../src/monitor/questions/inbox.ts";
import { seeThrough } from "../../src/monitor/questions/request.ts";
import { chatStatesOf } from "../../src/store/chat-states.ts";
import { digestOf } from "../../src/store/ids.ts";
import { makePerson, powersOf } from "../support/owner.ts";
import { committedStep } from "../support/decide.ts";
import { answer, attempt, CONTEXT, LABEL, memoryBackend } from "./model.ts";

const MAIL = { to: "a@out.example", account: 1, body: "one" };
const argsOf = (values) => mapValues(values, (value) => labelled(value, TRUSTED));

async function tainted() {
  const backend = memoryBackend();
  const person = makePerson(backend, "local", 1);
  const taint = () => person.contexts[RAISE](CONTEXT, { ...UNKNOWN, readers: null });
  await taint();
  const call = (values = MAIL, options?) => attempt(person, argsOf(values), options);
  const runs = async (...given) => (await call(...given)).status === "done";
  return { backend, person, taint, call, runs };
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
    await powersOf(person).resetContext(CONTEXT);
    await taint();
    expect([await runs({ ...MAIL, body: "three" }), await listAllowed({ person }, [])]).toEqual([false, []]);
  });

  test("takes the person's terms, but never frees a recipient", async () => {
    const { person, call, runs } = await tainted();
    const { permit } = await call();
    await expect(answer(person, permit, "grant", { free: ["to"] })).rejects.toMatchObject({ code: "BAD_GRANT" });
    await answer(person, permit, "grant", { free: ["account"], fixed: ["body"] });
    expect([await runs({ ...MAIL, account: 2 }), await runs({ ...MAIL, body: "two" })]).toEqual([true, false]);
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
    await powersOf(person).resetContext(CONTEXT);
    vi.setSystemTime(Date.now() + 3_600_001);
  }
  expect(await seeThrough({ person, attempt: () => call(), present })).toMatchObject({ status: "refused" });
  expect(await waitingQuestions(person)).toEqual([]);
});

test("a sub-agent can neither spend an answer nor make a call that waits", async () => {
  const { person, call } = await tainted();
  const label = { ...LABEL, access: "bounded" };
  const { permit } = await call(MAIL, { label });
  await powersOf(person).resetContext(CONTEXT);
  expect((await call(MAIL, { label, caller: "agent" })).status).toBe("refused");
  await answer(person, permit, "allow");
  expect((await call(MAIL, { label, caller: "agent" })).permit).toBeUndefined();
  expect((await call(MAIL, { label })).permit).toBe(permit);
});

test("a committed step passes only a waiting question that is younger than its commitment", async () => {
  const { person, call, runs } = await tainted();
  async function runsInTurn(values) {
    const terms = { context: TRUSTED, fixed: Object.keys(values) };
    const { written, allowance } = committedStep("send", argsOf(values), terms, digestOf);
    const step = { ...allowance, epoch: (await person.contexts.get(CONTEXT)).epoch, until: Date.now() + 60_000 };
    await chatStatesOf(person).change(CONTEXT, (chat) => [{ ...chat, allowances: [step] }]);
    return runs(values, { written });
  }
  const [early, denied, old] = [1, 2, 3].map((account) => ({ ...MAIL, account }));
  await call(early);
  expect([await runsInTurn(early), await waitingQuestions(person)]).toEqual([true, []]);
  await answer(person, (await call(denied)).permit, "deny");
  expect([await runsInTurn(denied), await runsInTurn(denied)]).toEqual([false, false]);
  await call(old);
  await powersOf(person).resetContext(CONTEXT);
  expect(await runsInTurn(old)).toBe(false);
});

test("an outward call with no question reads seven records, and lists and writes none", async () => {
  const { backend, person, runs } = await tainted();
  await powersOf(person).resetContext(CONTEXT);
  await runs();
  const spies = ["get", "list", "update"].map((name) => vi.spyOn(backend.records, name));
  expect(await runs()).toBe(true);
  expect(spies.map(({ mock }) => mock.calls.length)).toEqual([7, 0, 0]);
});
