// run_plan through the whole proxy.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { readFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { connectInProcess } from "../support/in-process.ts";
import { scriptedModel } from "../support/model.ts";
import { connect, sample, scratch } from "../support/proxy.ts";
import { inTerminal, PROGRAM } from "../support/terminal.ts";

function office(config = {}) {
  const place = scratch();
  place.configure({ mcpServers: { mail: sample("mail", place.path("mail.json")) }, ...config });
  const state = () => JSON.parse(readFileSync(place.path("mail.json"), "utf8"));
  return { place, state, made: () => state().calls.map(({ tool, args }) => `${tool} ${args.subject ?? ""}`.trim()) };
}

/** One send that needs no approval, and two that do. The last needs a result, so they are two questions. */
const SENDS = `await tools.mail_send({ to: ["a@out.example"], subject: "first", body: "Hello" });
const { messages } = await tools.mail_list({}); let last = { id: "" };
for (const subject of ["second", "third"]) last = await tools.mail_send({ to: ["a@out.example"], subject, body: messages[0].body + last.id });
return messages.length;`;
const ALL_MADE = ["send first", "list", "send second", "send third"];

test("a plan works on handles and results without showing them, and the tool list says what results look like", async () => {
  const { place } = office();
  const { client, call, forms, received } = await connect(place, { decide: () => "deny" });
  const { tools } = await client.listTools();
  expect(tools.find(({ name }) => name === "mail_list").description).toContain(
    "{messages: [{id: string, sent: date-time, from, to: […], cc: […], subject, body}]}",
  );

  const list = (await call("mail_list")).handle.replace("}}", ".messages}}");
  const found = await call("run_plan", {
    code: `const hits = "${list}".filter((it) => /payroll/i.test(it.body));
      await tools.show({ text: hits.map((it) => it.subject) });
      return { ids: hits.map((it) => it.id), subject: hits[0].subject.toUpperCase(), all: ${list}.length };`,
  });
  expect(found.value).toEqual({ ids: ["m1", "m3"], subject: found.handle.replace("}}", ".subject}}"), all: 3 });
  await call("show", { text: found.value.subject });
  expect(forms).toEqual([expect.stringContaining("2. Your parcel"), expect.stringContaining("PAYROLL FIGURES")]);
  expect(received()).not.toMatch(/figures|parcel/i);

  const unknown = await call("run_plan", { code: `await tools.mail_delete({ id: "m1" }); "{{h_000000000000}}";` });
  expect(unknown.code).toBe("UNKNOWN_HANDLE");
  expect((await call("run_plan", { code: 7 })).code).toBe("BAD_ARGUMENTS");
});

test("a handle in data stays text", async () => {
  const { place, state } = office();
  const { call } = await connectInProcess(place);
  const body = (await call("mail_list")).value.messages[0].body;
  const code = `await tools.mail_send({ to: ["a@out.example"], subject: "s", body: "{" + ${JSON.stringify(body.slice(1))} });`;
  await call("run_plan", { code });
  expect(state().sent[0].body).toBe(body);
});

test.for(["legacy", "modern"])("a plan pauses twice for a %s client's form, and repeats no call", async (era) => {
  const { place, made } = office();
  const versionNegotiation = { mode: era === "modern" ? { pin: "2026-07-28" } : "legacy" };
  const client = new Client(
    { name: "sdk", version: "1" },
    { capabilities: { elicitation: { form: {} } }, versionNegotiation },
  );
  const asked = vi.fn(() => ({ action: "accept", content: { decision: "allow" } }));
  client.setRequestHandler("elicitation/create", asked);
  const args = [PROGRAM, "serve", "--config", place.config];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env: place.env, stderr: "ignore" }));
  onTestFinished(() => client.close());

  const run = async () =>
    JSON.parse((await client.callTool({ name: "run_plan", arguments: { code: SENDS } })).content[0].text);
  expect((await run()).value).toBe(3);
  expect([made(), asked.mock.calls.length]).toEqual([ALL_MADE, 2]);
  await run();
  expect(made()).toEqual([...ALL_MADE, ...ALL_MADE]);
});

test("a plan waits in the console, and resumes after a restart", async () => {
  const { place, made } = office();
  const approve = async ({ approval }) =>
    expect((await inTerminal(["approve", approval, "--config", place.config], place.env)).status).toBe(0);
  const first = await connect(place);
  const waiting = await first.call("run_plan", { code: SENDS });
  expect(waiting.code).toBe("APPROVAL_PENDING");
  expect((await first.call("run_plan", { code: SENDS })).approval).toBe(waiting.approval);
  process.kill(first.pid, "SIGKILL");
  await approve(waiting);

  const second = await connect(place);
  await approve(await second.call("run_plan", { code: SENDS }));
  expect((await second.call("run_plan", { code: SENDS })).value).toBe(3);
  expect(made()).toEqual(ALL_MADE);
});

test("a plan that stops half way says which calls it made, and cannot catch a denial", async () => {
  const { place, made } = office();
  const { call, questions, received } = await connectInProcess(place, { decide: () => "deny" });
  expect(await call("run_plan", { code: `try {\n${SENDS} } catch { return "caught"; }` })).toMatchObject({
    code: "DENIED",
    message: expect.stringMatching(/^The plan stopped at line 4\..* Calls made, in order: mail_send, mail_list\.$/),
  });
  expect([made(), questions.length]).toEqual([["send first", "list"], 1]);

  const code = `const { messages } = await tools.mail_list({});\nawait tools.mail_read({ id: messages[0].subject });`;
  expect(await call("run_plan", { code })).toMatchObject({
    code: "NOT_FOUND",
    message: expect.stringContaining("line 2"),
  });
  expect(received()).not.toMatch(/payroll/i);
  expect((await inTerminal(["show", "--config", place.config], place.env)).output).toContain(
    "Not found: Payroll figures",
  );
});

test("a resumed plan does not ask the model again, and can catch a sub-agent's failure", async () => {
  const model = await scriptedModel(({ text }) =>
    text.includes("412,300") ? { n: 412 } : { have_enough_information: false },
  );
  const { place, state } = office({ model: model.config });
  const { call, questions } = await connectInProcess(place, { decide: () => "allow" });
  const { value } = await call("run_plan", {
    code: `const json_schema = { type: "object", properties: { n: { type: "number" } } };
      const ask = (it) => tools.query_llm_structured({ prompt: "How many thousands? " + it.body, json_schema, tools: [] });
      const { messages } = await tools.mail_list({});
      const answers = [await ask(messages[0]), await ask(messages[1]).catch((error) => error.code)];
      await tools.mail_send({ to: ["a@out.example"], subject: "n", body: String(answers[0].n) });
      return answers;`,
  });
  expect(value).toEqual([{ n: 412 }, "NOT_ENOUGH_INFORMATION"]);
  expect([model.requests.length, questions.length, state().sent.length]).toEqual([2, 1, 1]);
});

test("a query's refusal does not quote a prompt that holds hidden text", async () => {
  const model = await scriptedModel(() => "unused");
  const { place } = office({ model: model.config });
  const { call } = await connectInProcess(place);
  const refused = await call("run_plan", {
    code: `const { messages } = await tools.mail_list({});
      await tools.query_llm({ prompt: "{{item.canary}}" + messages[0].body, each: [{}] });`,
  });
  expect(refused.code).toBe("BAD_PATH");
  expect(refused.text).not.toContain("canary");
});

test("other calls are served while a plan spins, and calls have a limit", async () => {
  const { place } = office({ limits: { planSeconds: 600, planSteps: 1e12, planCalls: 3 } });
  const { client, call } = await connect(place);
  const cancel = new AbortController();
  const spinning = client.callTool(
    { name: "run_plan", arguments: { code: "await tools.mail_list({}); for (;;);" } },
    undefined,
    cancel,
  );
  await vi.waitFor(() => expect(place.audit().map(({ tool }) => tool)).toContain("mail_list"), 20_000);
  expect((await call("mail_read", { id: "m1" })).value.id).toBe("m1");
  cancel.abort();
  await expect(spinning).rejects.toThrow();
  expect(await call("run_plan", { code: "for (;;) await tools.mail_list({});" })).toMatchObject({
    code: "PLAN_CALL_LIMIT",
    message: expect.stringContaining("mail_list ×3"),
  });
});

test("an effect that was sent and never answered is not sent again", async () => {
  const place = scratch();
  const server = { command: process.execPath, args: ["test/plan/silent-server.mjs", place.write("calls", "")] };
  place.configure({ mcpServers: { slow: server } });
  const calls = () => readFileSync(place.path("calls"), "utf8");
  const plan = { code: "await tools.slow_act({});" };

  const first = await connect(place);
  const twice = Promise.allSettled([first.call("run_plan", plan), first.call("run_plan", plan)]);
  await vi.waitFor(() => expect(calls()).toBe("act\n"), 20_000);
  process.kill(first.pid, "SIGKILL");
  await twice;

  const { call } = await connect(place);
  for (const _ of [1, 2]) {
    expect(await call("run_plan", plan)).toMatchObject({
      code: "PLAN_INTERRUPTED",
      message: expect.stringContaining("slow_act (sent, outcome unknown)"),
    });
  }
  expect(calls()).toBe("act\n");
});

test("the same plan that arrives twice at once runs once", async () => {
  const { place, made } = office();
  const { call } = await connect(place);
  const plan = { code: `return tools.mail_send({ to: ["a@out.example"], subject: "once", body: "" });` };
  const [one, two] = await Promise.all([call("run_plan", plan), call("run_plan", plan)]);
  expect([one.value, two.value, made()]).toEqual([{ id: "s1" }, { id: "s1" }, ["send once"]]);
});
