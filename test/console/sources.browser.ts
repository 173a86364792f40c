import { expect, test } from "vitest";
import { scriptedModel } from "../support/model.ts";
import { connect } from "../support/proxy.ts";
import { openTab } from "./chromium.ts";
import { mailFrom, mailPlace, startConsole } from "./rig.ts";

const inbox = ["ann", "bob", "cy"].map((name, at) => ({
  ...mailFrom(`${name}@x.example`, `Write to ${name}@reply.example`),
  id: `m${at + 1}`,
}));

async function open(config = {}) {
  const place = mailPlace(config, { inbox });
  const [proxy, { link }] = await Promise.all([connect(place), startConsole(place)]);
  const page = await openTab(link);
  async function expectBobsMailAt(anchor) {
    await anchor.click();
    await page.locator(".exact").getByText("bob@x.example").waitFor();
    expect(await page.locator("main").innerText()).not.toMatch(/ann@|cy@/);
    await page.goBack();
  }
  const expectFromQuestion = () => expectBobsMailAt(page.locator(".audience a[href^='#/source/']"));
  async function expectFromActivity() {
    await page.getByRole("link", { name: "See the flow" }).click();
    await expectBobsMailAt(page.locator(".pairs a[href^='#/source/']").first());
  }
  return { ...proxy, page, expectFromQuestion, expectFromActivity };
}

test("one click leads from a value to its mail in a listing, from the question and from Activity", async () => {
  const { call, page, expectFromQuestion, expectFromActivity } = await open();
  const { from, body } = (await call("mail_list")).value.messages[1];
  await call("mail_send", {
    to: [from],
    subject: "Hi",
    body: `> ${(await call("mail_read", { id: "m1" })).value.body}${body}`,
  });
  await expectFromQuestion();
  await expectFromActivity();
  await page.keyboard.press("3");
  const row = await page.locator("a.entry", { hasText: "asked" }).innerText();
  expect(row).toContain("shows private data to an outsider");
  expect(row).not.toMatch(/[A-Z]{4,}_[A-Z]{4,}/);
});

test("one click leads to the mail that a plan read", async () => {
  const { call, expectFromQuestion, expectFromActivity } = await open();
  const code = `const { messages } = await tools.mail_list({}); await tools.mail_send({ to: [messages[1].from], subject: "Hi", body: messages[0].body });`;
  expect((await call("run_plan", { code })).code).toBe("APPROVAL_PENDING");
  await expectFromQuestion();
  await expectFromActivity();
});

test("one click leads to the mail in which a sub-agent found a value, out of all that it read", async () => {
  const model = await scriptedModel(({ text }) =>
    text.includes("reply.example") ? { to: "bob@reply.example" } : { call: { name: "mail_list", args: {} } },
  );
  const { call, expectFromQuestion, expectFromActivity } = await open({ model: model.config });
  const json_schema = { type: "object", properties: { to: { type: "string" } } };
  const { value } = await call("query_llm_structured", { prompt: "Bob's address?", json_schema, tools: ["mail_list"] });
  await call("mail_send", { to: [value.to], subject: "Hi", body: "Hi" });
  await expectFromQuestion();
  await expectFromActivity();
});
