import { expect, test } from "vitest";
import { connectInProcess } from "../support/in-process.ts";
import { office, PEOPLE, withForms } from "./office.ts";

const replies = (body, people = PEOPLE) => people.map((to) => ({ tool: "x_send", args: { to, body } }));
const verdicts = ({ calls }) => calls.map(({ verdict }) => verdict);
const LOOP = `const body = await tools.x_note({}); const sent = [];
  for (const to of await tools.x_people({})) sent.push(await tools.x_send({ to, body }));
  return sent.length;`;
const ALL = `const body = await tools.x_note({});
  await Promise.all((await tools.x_people({})).map((to) => tools.x_send({ to, body })));`;

test("a dry run sends nothing, asks nothing and spends nothing", async () => {
  const { place, made, waiting, person } = office();
  const { call } = await connectInProcess(place);
  const [ask] = replies((await call("x_note")).handle);
  const calls = [{ tool: "x_act" }, ask, ask];
  expect((await call("check_calls", { calls })).calls.slice(0, 2)).toEqual([
    { verdict: "allow" },
    { verdict: "ask", rule: "PRIVATE_DISCLOSURE", argument: "body" },
  ]);
  expect([await waiting(), made("act")]).toEqual([[], []]);
  await person("approve", (await call("x_send", ask.args)).approval);
  for (let times = 0; times < 2; times++)
    expect(verdicts(await call("check_calls", { calls }))).toEqual(["allow", "allow", "allow"]);
  expect((await call("x_send", ask.args)).content.at(-1).text).toContain("was asked, and allowed");
  expect(made("send")).toHaveLength(1);
});

test("ten replies are one form, and each answer covers its own arguments", async () => {
  const { place, made } = office();
  const answers = [{ decision: "allow", call_3: false, note: "not that one" }];
  const { call, questions } = await withForms(place, () => answers.shift() ?? "deny");
  const calls = replies((await call("x_note")).handle);
  const checked = await call("check_calls", { calls, ask: true });
  expect(verdicts(checked)).toEqual(PEOPLE.map((_, at) => (at === 2 ? "deny" : "allow")));
  for (const to of PEOPLE) expect(questions[0]).toContain(to);
  const results = [];
  for (const { args } of calls) results.push(await call("x_send", args));
  expect(results[2]).toMatchObject({ code: "DENIED", next: expect.stringContaining("not that one") });
  expect([questions.length, made("send").map(({ to }) => to)]).toEqual([1, PEOPLE.toSpliced(2, 1)]);

  for (const args of [
    { ...calls[0].args, body: `Also: ${calls[0].args.body}` },
    { ...calls[1].args, to: "eve@evil.example" },
  ]) {
    expect((await call("x_send", args)).code).toBe("DENIED");
  }
  expect([questions.length, made("send").length]).toEqual([3, 9]);
});

test("a batch is one entry at the terminal, and no later call joins it", async () => {
  const { place, made, person, waiting } = office();
  const { call } = await connectInProcess(place);
  const body = (await call("x_note")).handle;
  const calls = replies(body, PEOPLE.slice(0, 3));
  const { code, approval } = await call("check_calls", { calls, ask: true });
  expect([code, (await call("check_calls", { calls, ask: true })).approval]).toEqual(["APPROVAL_PENDING", approval]);
  const late = { to: "eve@evil.example", body };
  await call("check_calls", { calls: [...calls, { tool: "x_send", args: late }], ask: true });
  expect((await waiting()).map((it) => it.calls?.length)).toEqual([3, undefined]);
  expect((await person("approve", approval, "--except", "9")).output).toContain("numbers of calls");
  await person("approve", approval, "--except", "2");
  for (const args of [...calls.map((it) => it.args), late]) await call("x_send", args);
  expect(made("send").map(({ to }) => to)).toEqual([PEOPLE[0], PEOPLE[2]]);
});

test("an untrusted context has one batch open, and a batch has limits", async () => {
  const { place } = office({ reveal: "allow" });
  const { call } = await connectInProcess(place);
  await call("reveal", { handle: (await call("x_note")).handle });
  const check = async (calls) => (await call("check_calls", { calls, ask: true })).code;
  expect(await check(replies("a"))).toBe("APPROVAL_PENDING");
  expect(await check(replies("b"))).toBe("TOO_MANY_WAITING");
  expect(await check(Array(51).fill({ tool: "x_act" }))).toBe("BAD_ARGUMENTS");
  expect(await check([{ tool: "reveal" }])).toBe("UNKNOWN_TOOL");
});

test("a verdict on hidden values raises the context, and obeys hidePrivate", async () => {
  const open = await connectInProcess(office().place);
  await open.call("check_calls", { calls: replies((await open.call("x_note")).handle) });
  expect((await open.call("x_pay", { payee: "me" })).rule).toBe("UNTRUSTED_CONTROL");
  const { call } = await connectInProcess(office({ hidePrivate: true }).place);
  const { calls } = await call("check_calls", { calls: replies((await call("x_note")).handle) });
  expect(calls[0]).toEqual({ verdict: expect.stringMatching(/^{{h_/) });
});

test("parallel calls are one form", async () => {
  const { place, made } = office();
  const { call, questions } = await withForms(place, () => "allow");
  const calls = replies((await call("x_note")).handle);
  await Promise.all(calls.map(({ args }) => call("x_send", args)));
  expect([questions.length, made("send").length]).toEqual([1, 10]);
});

test.each([LOOP, ALL])("a plan's known calls are one form: %#", async (code) => {
  const { place, made } = office();
  const { call, questions } = await withForms(place, () => "allow");
  expect((await call("run_plan", { code })).isError).toBeFalsy();
  expect([questions.length, made("send").map(({ to }) => to)]).toEqual([1, PEOPLE]);
});

test("a plan makes the ticked calls, and nothing that follows an unticked one", async () => {
  const { place, made } = office();
  const { call, questions } = await withForms(place, () => ({ decision: "allow", call_2: false }));
  const stopped = await call("run_plan", { code: `${ALL} await tools.x_act({});` });
  expect(stopped).toMatchObject({ code: "DENIED", message: expect.stringContaining("from 1: 4.") });
  expect([questions.length, made("send").map(({ to }) => to), made("act")]).toEqual([1, PEOPLE.toSpliced(1, 1), []]);
});

test("looking ahead sends nothing, and leaves out a call that needs an unmade result", async () => {
  const { place, made, waiting } = office();
  const { call } = await connectInProcess(place);
  const code = `const body = await tools.x_note({});
    const first = await tools.x_send({ to: "a@out.example", body });
    await tools.x_act({});
    await tools.x_send({ to: "b@out.example", body: body + first.id });
    await tools.x_send({ to: "c@out.example", body });`;
  const { approval } = await call("run_plan", { code });
  expect((await waiting()).map(({ id, calls }) => [id, calls.length])).toEqual([[approval, 2]]);
  expect([made("send"), made("act")]).toEqual([[], []]);
});
