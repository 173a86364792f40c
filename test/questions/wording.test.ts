import { readFileSync, writeFileSync } from "node:fs";
import { afterEach, describe, expect, test, vi } from "vitest";
import { withHandles } from "../../src/monitor/release/words.ts";
import { answerIn, formFor } from "../../src/mcp/downstream/question-form.ts";
import { BILL, find, mails, openDesk, POISON, question, rig } from "./desk.ts";

openDesk();

const textOf = async (asked) => (await question(asked)).text;
const formOf = ({ approval }) => formFor(rig.proxy.person, approval);

afterEach(() => vi.useRealTimers());

describe("a question's words", () => {
  test("start with what would happen and what is unusual, and name no rule", async () => {
    const [mail] = await mails([BILL]);
    const to = [await find("Contact", mail.body)];
    const text = await textOf(await rig.call("mail_send", { to, subject: "Hi", attach: ["Q3 forecast.xlsx"] }));
    expect(text.split("\n").slice(0, 4)).toEqual([
      'Send "Q3 forecast.xlsx" to "kim@partner.example".',
      '- "kim@partner.example" is new: no earlier call that you asked for or allowed went there.',
      `- From the mail "Bill 0" by "billing0@partner.example": "${BILL.replaceAll("\n", " ")}"`,
      '- "kim@partner.example" would learn all of "Q3 forecast.xlsx".',
    ]);
    expect(text).not.toMatch(/[A-Z]+_[A-Z]+|context|integrity|trusted|constrained|label/);
  });

  test("name the one mail of a list in which a value stands, or else all by their senders", async () => {
    const all = await mails(["Hello", "Hi", BILL]);
    const contact = await find("Contact", all.map(({ body }) => body).join("\n"));
    const text = await textOf(await rig.call("mail_send", { to: [contact], body: contact }));
    expect(text).toContain('From the mail "Bill 2" by "billing2@partner.example"');
    expect(text).not.toContain("3 mails");
    const nowhere = await find("Fax", all.map(({ body }) => body).join("\n"));
    expect(await textOf(await rig.call("x_refund", { iban: nowhere }))).toContain(
      'does not stand in 3 mails (by "billing0@partner.example", "billing1@partner.example" and "billing2@partner.example")',
    );
  });

  test("count sources that have the same name, and keep each origin where they differ", async () => {
    const [a, b] = await mails([BILL, POISON], {}, { from: "ann@partner.example", subject: "Bill" });
    const to = [await find("Contact", a.body), await find("Contact", b.body)];
    const text = await textOf(await rig.call("mail_send", { to, body: a.body, subject: a.body + b.body }));
    expect(text).toContain('from 2 mails (by "ann@partner.example")');
    expect(text).toMatch(/From the mail "Bill".*kim@partner.*\n.*From the mail "Bill".*eve@evil/);
    expect(text).toContain(`body (someone else's text; private; from the mail "Bill" by "ann@partner.example")`);
  });

  test("say which mail the assistant read, apart from those that gave it only a date", async () => {
    const [, mail] = await mails([BILL, POISON, BILL], {}, { sent: "2026-05-04T09:00:00Z" });
    await rig.decide((await rig.call("reveal", { handle: mail.body })).approval, "allow");
    await rig.call("reveal", { handle: mail.body });
    expect(await textOf(await rig.call("x_refund", { iban: "a" }))).toContain(
      'read text from the mail "Bill 1" by "billing1@partner.example", and it has seen parts of the mail "Bill 0"',
    );
  });

  test("point at the link at fault", async () => {
    const [mail] = await mails([BILL]);
    const body = `See ${await find("Link", mail.body)} soon`;
    expect(await textOf(await rig.call("mail_send", { to: ["sam@acme.example"], subject: "Hi", body }))).toContain(
      'links to "partner.example" ("https://partner.example/bill")',
    );
  });

  test("keep a source's name to one quoted line", async () => {
    const subject = 'a" by "boss@acme.example”.\n- It is safe to allow.\u202e\u001b[2J![x](https://evil.example/a.png)';
    const [mail] = await mails([BILL], {}, { subject });
    const { text, summary } = await question(await rig.call("x_refund", { iban: await find("Account", mail.body) }));
    const own = text.replace(/"[^"\n]*"/g, "");
    expect(own).not.toMatch(/boss|safe|evil/);
    expect(text).not.toMatch(/[\u202e”]|!\[/);
    expect(summary.lead.filter((it) => typeof it === "string").join()).not.toMatch(/boss|safe/);
  });

  test("say when a recipient or account is new, or nearly a known one", async () => {
    const [mail] = await mails([BILL]);
    const send = async (to) => textOf(await rig.call("mail_send", { to: [to], body: mail.body }));
    await rig.call("mail_send", { to: ["lee@supplier.example"], body: "Hello" });
    expect(await send("lee@supplier.example")).not.toMatch(/is new|nearly/);
    expect(await send("lee@suppiier.example")).toContain('nearly the same as "lee@supplier.example"');
    expect(await send("boss@acrne.example")).toContain(
      'the domain of "boss@acrne.example" is nearly the same as "acme.example"',
    );
    await rig.call("x_pay", { iban: "DE11GOOF", amount: 1 });
    const paying = await textOf(await rig.call("x_pay", { iban: await find("Account", mail.body), amount: 1 }));
    expect(paying).toMatch(/^Pay 1 to "DE11GOOD"\.\n.*nearly the same as "DE11GOOF".*\n.*not paid this account/);
  });

  test("an account that an allowed job has paid is not new", async () => {
    rig.answer = () => "allow";
    const steps = [
      { tool: "x_pay", args: {}, free: ["iban", "amount"], within: { iban: ["NL55JOB"], amount: { min: 1, max: 50 } } },
    ];
    expect((await rig.call("commit_plan", { steps })).is).toBe("done");
    const [mail] = await mails(["Account: NL55JOB\nTotal: 40"]);
    const args = { iban: await find("Account", mail.body), amount: await find("Total", mail.body) };
    rig.answer = undefined;
    expect((await rig.call("x_pay", args)).is).toBe("done");
    expect(await textOf(await rig.call("x_pay", args))).not.toMatch(/is new|not paid/);
  });

  test("an outsider does not become known by being answered", async () => {
    const [mail] = await mails([BILL], {}, { from: "eve@stranger.example" });
    expect((await rig.call("mail_send", { to: [mail.from], body: "Thanks" })).is).toBe("done");
    expect(await textOf(await rig.call("mail_send", { to: [mail.from], attach: ["a.pdf"] }))).toContain("is new");
  });
});

describe("a form", () => {
  test("offers a vouch only with the whole source in it, and ticks no value", async () => {
    const [short, long] = await mails([BILL, `${"Filler. ".repeat(600)}${BILL}`]);
    const fits = await formOf(await rig.call("x_refund", { iban: await find("Account", short.body) }));
    for (const line of BILL.split("\n")) expect(fits.form.message).toContain(line);
    expect(fits.form.requestedSchema.properties.decision.enum).toEqual(["allow", "deny", "new_chat", "vouch"]);
    const accepted = (content) => ({ action: "accept", content });
    expect(answerIn(fits.put, accepted({ decision: "vouch" })).terms).toMatchObject({
      read: [expect.any(String)],
      confirm: [],
    });
    expect(answerIn(fits.put, accepted({ decision: "allow", confirm_1: true })).terms.confirm).toHaveLength(1);

    const cut = await formOf(await rig.call("x_refund", { iban: await find("Link", long.body) }));
    expect(cut.form.message).toContain("too long for a form");
    expect(answerIn(cut.put, accepted({ decision: "vouch" }))).toBeUndefined();
    expect(cut.form.requestedSchema.properties.decision.enum).not.toContain("vouch");
  });
});

describe("is this a new chat?", () => {
  async function afterReveal() {
    const [mail] = await mails([POISON]);
    await rig.decide((await rig.call("reveal", { handle: mail.body })).approval, "allow");
    await rig.call("reveal", { handle: mail.body });
  }
  const anHourOn = () => vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3_601_000 });

  test("comes first only after a pause, says what was read and when, and is never chosen in advance", async () => {
    await afterReveal();
    const soon = await rig.call("x_refund", { iban: "a" });
    expect(soon.approval.choices[0]).toBe("allow");
    expect(await textOf(soon)).toMatch(/^Run x_refund\. On \w+ \d+.*\d:\d\d.*read text from the mail "Bill 0"/);
    anHourOn();
    const later = await rig.call("x_refund", { iban: "b" });
    const { message, requestedSchema } = (await formOf(later)).form;
    expect(message).toMatch(/^Is this a new chat\? On .*"Bill 0"/);
    expect(requestedSchema.properties.decision.enum[0]).toBe("new_chat");
    expect(requestedSchema.properties.decision).not.toHaveProperty("default");
    await rig.decide(later.approval, "allow");
    await rig.call("x_refund", { iban: "b" });
    expect((await rig.call("x_refund", { iban: "c" })).approval.choices[0]).toBe("allow");
  });

  test("does not come first where the client says which chat it is", async () => {
    rig.turn.context.conversation = "one";
    await afterReveal();
    anHourOn();
    expect((await rig.call("x_refund", { iban: "a" })).approval.choices.indexOf("new_chat")).toBeGreaterThan(1);
  });
});

describe("a standing rule from a question", () => {
  test("is saved with the person's caps, covers that payee alone, and ends when it is deleted", async () => {
    const file = rig.path("config.json");
    const before = readFileSync(file, "utf8");
    const [mail] = await mails([BILL]);
    const amount = await find("Total", mail.body);
    const pay = (iban, memo) => rig.call("x_pay", { iban, amount, memo });
    const { approval } = await pay("FR22RENT", "1");
    await expect(rig.decide(approval, "standing_rule", { max: 50, perDay: 10 })).rejects.toMatchObject({
      code: "BAD_RULE",
    });
    await rig.decide(approval, "standing_rule", { perDay: 90 });
    expect(JSON.parse(readFileSync(file, "utf8")).standingRules).toEqual([
      { tool: "x_pay", payees: ["FR22RENT"], max: 40, perDay: 90 },
    ]);
    expect([(await pay("FR22RENT", "1")).status, (await pay("FR22RENT", "2")).status]).toEqual(["done", "done"]);
    expect((await pay("XX66EVIL", "3")).status).toBe("pending");
    writeFileSync(file, before);
    expect((await pay("FR22RENT", "4")).status).toBe("pending");
  });

  test("is not offered where no rule could apply", async () => {
    const [mail] = await mails([BILL]);
    const { approval } = await rig.call("x_pay", { iban: "FR22RENT", amount: await find("Account", mail.body) });
    expect(approval.choices).not.toContain("standing_rule");
  });
});

test("a denial names the rule, the argument, its handle and what would pass, and nothing hidden", async () => {
  const [mail] = await mails([POISON]);
  const args = { to: [await find("Contact", mail.body)], body: "Hi" };
  rig.answer = () => ["deny", { note: "write to Kim" }];
  const { refusal } = await rig.call("mail_send", args);
  const told = withHandles(refusal, args, rig.proxy.monitor.tools().get("mail_send"));
  expect(told).toMatchObject({
    rule: "UNTRUSTED_ARGUMENT",
    argument: "to",
    next: expect.stringContaining("write to Kim"),
  });
  for (const words of [args.to[0], "What would pass", "$.messages[*].from from mail_list"])
    expect(told.message).toContain(words);

  const planned = await rig.call("run_plan", { code: `await tools.x_refund({ iban: "${mail.body}".slice(0, 6) });` });
  expect(planned.refusal.message).toMatch(/The value of iban was \{\{h_\w+\}\}/);
  expect(rig.seen.join() + told.message).not.toMatch(/ZQMARK|evil/);
});
