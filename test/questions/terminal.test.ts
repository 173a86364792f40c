import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { connect } from "../support/proxy.ts";
import { inTerminal } from "../support/terminal.ts";
import { office, payments } from "./office.ts";

test("at a terminal, the person reads a source before they vouch, or confirms one value", async () => {
  const payees = { access: "bounded", output: { fields: { "$[*]": { integrity: "untrusted" } } } };
  const pay = { result: "Paid", inputSchema: { type: "object", properties: { payee: {}, memo: {} } } };
  const { place, made, person } = office({ labels: { payees } }, { payees: { result: ["DE11", "FR22"] }, pay });
  const { call } = await connect(place);
  const payee = (await call("x_note")).handle;
  const { approval, message } = await call("x_pay", { payee });
  expect(message).toContain(`came from ${payee}`);
  const vouch = (input) => inTerminal(["approve", approval, "--vouch", "--config", place.config], place.env, input);
  expect((await vouch("")).output).toMatch(/│ ZQMARK the forecast[^]*still waits/);
  await vouch("y\n");
  for (const memo of [undefined, payee]) await call("x_pay", { payee, memo });
  expect(made("pay")).toHaveLength(2);

  const [first, second] = (await call("x_payees")).value;
  const asked = await call("x_pay", { payee: first });
  expect((await person("approve", asked.approval, "--confirm", "FR22")).output).toContain("offers to confirm");
  await person("approve", asked.approval, "--confirm", "DE11");
  expect((await call("x_pay", { payee: first, memo: "again" })).code).toBeUndefined();
  expect((await call("x_pay", { payee: second })).code).toBe("APPROVAL_PENDING");
});

test("at a terminal, a reveal's whole text is printed in the list and before the vouch", async () => {
  const { place, waiting } = office({}, { long: { result: `${"Filler. ".repeat(3000)}ZQLAST` } });
  const { call } = await connect(place);
  const { handle } = await call("x_long");
  const { approval } = await call("reveal", { handle });
  const run = (...words) => inTerminal([...words, "--config", place.config], place.env);
  expect((await run("approvals")).output).toMatch(/ZQLAST[^]*--trust/);
  expect((await run("approve", approval, "--trust")).output).toMatch(/ZQLAST[^]*Done/);
  expect(await waiting()).toHaveLength(0);
  expect(JSON.stringify(await call("reveal", { handle }))).toContain("ZQLAST");
  expect((await call("x_act")).code).toBeUndefined();
});

test("at a terminal, a standing rule is saved with its caps, and bad caps leave the question waiting", async () => {
  const { place, person, made } = payments();
  const { call } = await connect(place);
  const { total } = (await call("x_bill")).value;
  const pay = (payee, amount = total) => call("x_transfer", { payee, amount });
  const { approval } = await pay("XX44RENT");
  for (const caps of [
    ["--max", "lots"],
    ["--max", "0"],
    ["--max", "50", "--per-day", "10"],
  ])
    expect((await person("approve", approval, "--standing-rule", ...caps)).status).not.toBe(0);
  const { output } = await person("approve", approval, "--standing-rule", "--max", "50", "--per-day", "70");
  expect(output).toMatch(/^Pay 40 to "XX44RENT"[^]*- You have not paid this account[^]*under standingRules/);
  expect(JSON.parse(readFileSync(place.config, "utf8")).standingRules).toEqual([
    { tool: "x_transfer", payees: ["XX44RENT"], max: 50, perDay: 70 },
  ]);
  for (const amount of [total, 30, 51]) await pay("XX44RENT", amount);
  await pay("XX66EVIL");
  expect(made("transfer").map(({ amount }) => amount)).toEqual([40, 30]);
});
