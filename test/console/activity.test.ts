import { expect, test } from "vitest";
import { flowOf } from "../../src/console/audit/flow.ts";
import { makeActivity } from "../../src/console/audit/runs.ts";
import { traceOf } from "../../src/console/audit/trace.ts";
import { scriptedModel } from "../support/model.ts";
import { connect, scratch } from "../support/proxy.ts";
import { entry, writeLog } from "./log.ts";
import { mailPlace, startConsole } from "./rig.ts";

test("a flow draws exactly the calls that a value came from, and each leads to its result", async () => {
  const model = await scriptedModel(() => "A summary.");
  const place = mailPlace({ model: model.config, reveal: "allow" });
  const { call } = await connect(place);
  await call("mail_list");
  const mails = [];
  for (const id of ["m1", "m2", "m3"]) mails.push(await call("mail_read", { id }));
  const summary = await call("query_llm", { prompt: `${mails[0].handle} ${mails[2].handle}` });
  await call("reveal", { handle: mails[1].value.body });
  await call("mail_read", { id: "m1" });
  const { api } = await startConsole(place);

  const reads = place.audit().filter(({ event, tool }) => event === "call" && tool === "mail_read");
  const run = await api(`runs/${summary.handle.slice(2, -2)}`);
  const drawn = run.flow.filter(({ kind }) => kind === "call").map(({ call, count }) => [call, count]);
  expect(drawn).toEqual([reads[0], reads[2]].map(({ id }) => [id, 1]));
  expect(`{{${(await api(`sources/${reads[2].id}`)).handle}}}`).toBe(mails[2].handle);

  expect((await api(`runs/${reads[0].id}`)).allowances[0].reasons[0]).toContain("had read no outsider's text");
  expect((await api(`runs/${reads[3].id}`)).allowances[0].reasons[0]).toContain("this tool cannot act");
  expect((await api(`runs/${reads[1].id}`)).flow.map(({ name }) => name)).not.toContain("mail_list");

  await call("show", { text: summary.handle });
  const { allowances } = await api(`runs/${place.audit().at(-1).run}`);
  expect(allowances).toEqual([{ tool: "show", reasons: ["It only puts text before you."] }]);
});

test("an untrusted chat is put down to the text that it read, however many other calls it has made", async () => {
  const place = mailPlace({ reveal: "allow" });
  const [{ call }, { api }] = await Promise.all([connect(place), startConsole(place)]);
  for (let n = 0; n < 17; n++) await call("mail_list");
  for (const id of ["m2", "m3"]) await call("reveal", { handle: (await call("mail_read", { id })).value.body });
  await call("mail_list");
  await call("mail_delete", { id: "m1" });
  const { flow, explanations } = await api(`runs/${place.audit().at(-1).run}`);
  const reads = place.audit().filter(({ event, tool }) => event === "call" && tool === "mail_read");
  const blamed = flow.filter(({ kind, name }) => kind === "call" && name !== "mail_delete");
  expect(blamed.map((it) => it.call)).toEqual(reads.map(({ id }) => id));
  expect(explanations[0].why).toContain("(from `mail_read`)");
});

test("a reveal that the person allowed is not put down to the config", async () => {
  const place = mailPlace();
  const [{ call }, { api }] = await Promise.all([connect(place, { decide: () => "allow" }), startConsole(place)]);
  await call("reveal", { handle: (await call("mail_read", { id: "m1" })).value.body });
  const { allowances } = await api(`runs/${place.audit().at(-1).run}`);
  expect(allowances).toEqual([{ tool: "reveal", reasons: [expect.stringMatching(/^You allowed it when it asked/)] }]);
});

test("a plan's like steps are drawn as one, unless only some of them fed its result", async () => {
  const home = scratch().path();
  const step = (n) => entry(n, { run: "c_0", caller: "plan" });
  const result = { integrity: "untrusted", confidentiality: "private", sources: ["mail_list#c_2"] };
  const head = { tool: "run_plan", event: "value", handle: "h_12345678", args: undefined, result };
  writeLog(home, [step(1), step(2), step(3), entry(0, head)]);
  const flow = flowOf(await traceOf(home, "local", "h_12345678"));
  expect(flow.find(({ kind }) => kind === "handle").after).toEqual(["c_2"]);
  expect(flow.filter(({ name }) => name === "mail_list").map(({ count }) => count)).toEqual([1, 2]);
});

test.each([
  ["{{h_abcdefgh12.messages[0].body}}", ["c_1"]],
  ["h_abcdefgh12[3]", ["c_1"]],
  ["mail_list stored", ["c_1"]],
  ["asked", ["c_2"]],
  ["UNTRUSTED_ARGUMENT (to)", ["c_2"]],
  ["an outsider may have chosen a value (to)", ["c_2"]],
  ["denied · by you", ["c_3"]],
  ["untrusted, private", ["c_1"]],
  ["1.5 s", ["c_2"]],
  ["Jan 2, 3:04 PM", ["c_3"]],
  ["mail_list asked", []],
])("a search finds what the page shows: %s", async (search, runs) => {
  const home = scratch().path();
  const findings = [{ rule: "UNTRUSTED_ARGUMENT", argument: "to" }];
  const other = { tool: "mail_send", result: undefined };
  writeLog(home, [
    entry(1),
    entry(1, { event: "value", handle: "h_abcdefgh12" }),
    entry(2, { ...other, outcome: "pending", findings, ms: 1460 }),
    entry(3, { ...other, event: "person", caller: "person", code: "deny", time: Date.UTC(2026, 0, 2, 14, 4) }),
    entry(4, { person: "team:bob", outcome: "pending" }),
  ]);
  const query = { search, stopped: false, skip: 0, locale: "en-US", timeZone: "Europe/Paris" };
  expect((await makeActivity(home).runs("local", query)).runs.map(({ run }) => run)).toEqual(runs);
});
