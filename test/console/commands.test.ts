import { spawn } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { connect, scratch } from "../support/proxy.ts";
import { inTerminal, piped, PROGRAM } from "../support/terminal.ts";
import { entries, entry, writeLog } from "./log.ts";
import { leak, mailPlace, soon } from "./rig.ts";

test("audit and explain tell the story of a call, with no content", async () => {
  const place = mailPlace();
  const { call } = await connect(place);
  const args = await leak(call);
  await call("mail_send", args);
  const [{ id }] = JSON.parse((await piped(["approvals", "--json"], place.env)).stdout);
  await inTerminal(["deny", id], place.env);
  await call("mail_send", args);

  const commands = [["audit"], ["audit", "--json"], ["explain", id], ["explain", args.body]];
  const [text, json, asked, allowed] = await Promise.all(
    commands.map(async (argv) => (await piped(argv, place.env)).stdout),
  );
  expect(json.trim().split("\n").map(JSON.parse)).toEqual(place.audit());
  expect(text).toMatch(/asked +mail_send +PRIVATE_DISCLOSURE/);
  expect(asked).toMatch(/asked .*\n.*denied.*\n.*refused/);
  expect(asked).toMatch(/argument body +untrusted, private, from mail_list/);
  expect(asked).toContain("add them to `insiders`");
  expect(allowed).toContain("Allowed: no rule of the gate applies");
  expect(text + json + asked + allowed).not.toMatch(/412,300|dana@|Figures/);

  const denial = place.audit().find(({ event }) => event === "person");
  expect((await piped(["explain", denial.id], place.env)).stdout).toBe(asked);
});

test("what a person did is not explained as an allowed call", async () => {
  const { env } = scratch();
  writeLog(env.SHEEPFOLD_HOME, [entry(1, { event: "person", caller: "person", code: "deny", permit: "a_gone" })]);
  const { stdout } = await piped(["explain", "c_1"], env);
  expect(stdout).toContain("denied");
  expect(stdout).not.toContain("Allowed");
});

test("a query is explained by the step that its sub-agent was refused", async () => {
  const { env } = scratch();
  const step = { run: "c_1", caller: "agent", tool: "mail_send", outcome: "refused", code: "AGENT_PRIVILEGED" };
  writeLog(env.SHEEPFOLD_HOME, [entry(2, step), entry(1, { tool: "query_llm" })]);
  expect((await piped(["explain", "c_1"], env)).stdout).toContain("AGENT_PRIVILEGED: A sub-agent reads untrusted text");
});

test("audit shows the latest entries, and follows new ones", async () => {
  const { env } = scratch();
  writeLog(env.SHEEPFOLD_HOME, entries(0, 150));
  const { stdout, stderr } = await piped(["audit"], env);
  expect(stdout.trim().split("\n")).toHaveLength(100);
  expect(stderr).toContain("latest 100 of 150");

  const child = spawn(process.execPath, [PROGRAM, "audit", "--follow", "--last", "1"], { env });
  onTestFinished(() => void child.kill());
  let printed = "";
  child.stdout.on("data", (text) => (printed += text));
  await soon(() => expect(printed).toContain("c_149"));
  writeLog(env.SHEEPFOLD_HOME, [entry(150, { tool: "a\u001b[2Jb" })]);
  await soon(() => expect(printed.match(/c_\d+/g)).toEqual(["c_149", "c_150"]));
  expect(printed).not.toContain("\u001b");
});

test.each([
  [["audit"], 0, "The audit log is empty."],
  [["audit", "--last", "many"], 2, "--last needs a whole number."],
  [["audit", "--config", "missing.json"], 2, "There is no config at missing.json."],
  [["explain"], 2, "needs the id"],
  [["explain", "c_unknown"], 1, "does not mention c_unknown"],
])("%j exits with %i and says why", async (argv, status, message) => {
  expect(await piped(argv, scratch().env)).toMatchObject({ status, stderr: expect.stringContaining(message) });
});
