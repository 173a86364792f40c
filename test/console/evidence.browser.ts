import { expect, test } from "vitest";
import { connect } from "../support/proxy.ts";
import { openTab } from "./chromium.ts";
import { mailFrom, mailPlace, startConsole } from "./rig.ts";

test("the console quotes an id's record as text, and a text of several lines keeps its lines", async () => {
  const inbox = [{ ...mailFrom("kim@partner.example", "a | b\n1 | 2"), subject: "<b>Contract</b>" }];
  const place = mailPlace({ limits: { waitSeconds: 40 } }, { inbox });
  const page = await openTab((await startConsole(place)).link);
  await page.getByText("Nothing is waiting").waitFor();
  const { call } = await connect(place);
  const [mail] = (await call("mail_list")).value.messages;

  const deleting = call("mail_delete", { id: mail.id });
  await page.locator(".question").waitFor();
  expect(await page.locator(".question h2 q").allInnerTexts()).toEqual(["<b>Contract</b>", "m1"]);
  expect(await page.locator(".question .reasons q").allInnerTexts()).toContain("from: kim@partner.example");
  await page.getByRole("button", { name: "Deny" }).click();
  await deleting;

  const sending = call("mail_send", { to: ["dana@other.example"], subject: "Hi", body: "Hi", attach: [mail.body] });
  await page.locator(".question", { hasText: "dana@other.example" }).waitFor();
  expect(await page.locator(".arguments").innerText()).toContain("a | b\n1 | 2");
  await page.getByRole("button", { name: "Deny" }).click();
  await sending;
});
