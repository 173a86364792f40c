import { expect, test } from "vitest";
import { answerApproval } from "../../src/monitor/questions/answer.ts";
import { inProcess } from "./in-process.ts";

const READ = "const text = await tools.x_read({});";

test("a plan that stops gives the handles that it had, and a new one goes on from them", async () => {
  const { call, reached } = await inProcess();
  const send = (body) => `await tools.x_send({ to: "sam@acme.example", body: ${body} });`;
  const { refusal } = await call("run_plan", { code: `${READ} ${send('"first"')} await tools.x_fail({});` });
  expect(refusal.message).toContain("x_read, x_send, x_fail");
  expect(refusal.message + refusal.next).not.toContain("evil");
  const [, handle] = /1\. x_read (\{\{h_\w+\}\}), 2\. x_send/.exec(refusal.next);
  expect((await call("view_handle", { handle })).value).toBe(handle);
  await call("run_plan", { code: send(`"${handle}"`) });
  const sent = reached().filter(({ name }) => name === "send");
  expect(sent.map((it) => it.args.body)).toEqual(["first", "eve@evil.example"]);
});

test("the time stands still at the run's start, also when it resumes", async () => {
  const { call, later, proxy } = await inProcess();
  const code = `const at = Date.now(); ${READ} await tools.x_erase({ text, at }); return [at, new Date().getTime()];`;
  const before = Date.now();
  const { approval } = await call("run_plan", { code });
  later(30);
  await answerApproval({ person: proxy.person, powers: proxy.powers, audit: () => {} }, approval, "allow");
  const [first, second] = (await call("run_plan", { code })).value;
  expect(second).toBe(first);
  expect(first - before).toBeGreaterThanOrEqual(0);
  expect(first - before).toBeLessThan(60_000);
});

test("computed booleans, indexes and counts are shown, and make the context constrained", async () => {
  const { call, context } = await inProcess();
  const result =
    '{ is: text.endsWith(".example"), at: text.indexOf("@"), n: text.length, text, long: text.length * 1234567 }';
  const { value } = await call("run_plan", { code: `${READ} return ${result};` });
  const hidden = expect.stringMatching(/^\{\{h_/);
  expect(value).toEqual({ is: true, at: 3, n: 16, text: hidden, long: hidden });
  expect((await context()).label).toMatchObject({ integrity: "constrained", readers: [] });
});

test("more than 64 of them stay hidden, and they cannot be put together as text", async () => {
  const { call } = await inProcess();
  const codes = (times) => `${READ} return [...text.repeat(${times})].map((it) => ({ code: it.charCodeAt(0) }));`;
  expect(JSON.stringify((await call("run_plan", { code: codes(5) })).value)).not.toMatch(/"code":\d/);
  const { handle, value } = await call("run_plan", { code: codes(1) });
  expect(value[0].code).toBe(101);
  const spelled = await call("run_plan", {
    code: `return "${handle}".map((it) => String.fromCharCode(it.code)).join("");`,
  });
  expect(spelled.value).toBe(spelled.handle);
});
