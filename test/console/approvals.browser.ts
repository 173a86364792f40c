import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { payments } from "../questions/office.ts";
import { connect } from "../support/proxy.ts";
import { checkLooks } from "./accessible.ts";
import { openTab } from "./chromium.ts";
import { leak, mailFrom, mailPlace, noteLaunches, soon, startConsole } from "./rig.ts";

/** A proxy that holds a call while the open console asks about it. */
async function open(config = {}, state = {}) {
  const place = mailPlace({ limits: { waitSeconds: 40 }, ...config }, state);
  const running = await startConsole(place);
  const page = await openTab(running.link);
  await page.getByText("Nothing is waiting").waitFor();
  return { place, page, ...running, ...(await connect(place)) };
}

/** Presses a key as someone does who has read the question. */
async function press(page, key) {
  await page.locator(".question button:enabled").first().waitFor();
  await page.waitForTimeout(700);
  await page.keyboard.press(key);
}

test("a waiting call is read, allowed from the keyboard, and runs exactly once", async () => {
  const { place, page, call, received } = await open();
  const args = await leak(call);
  const waiting = call("mail_send", args);
  await page.locator(".question").waitFor();
  expect(await page.locator(".learns").innerText()).toMatch(/^dana@partner.example would learn what is in body/);
  expect(await page.locator(".question").innerText()).toMatch(/the mail .* by /);
  expect(await page.locator("mark.untrusted").allInnerTexts()).toEqual([expect.stringContaining("412,300")]);
  expect(place.sent()).toEqual([]);

  await press(page, "Control+Enter");
  expect((await waiting).isError).toBeFalsy();
  await page.getByText("Nothing is waiting").waitFor();

  const again = call("mail_send", { ...args, to: ["erik@partner.example"] });
  await press(page, "d");
  expect((await again).code).toBe("DENIED");
  expect(place.sent()).toMatchObject([{ to: ["dana@partner.example"], body: expect.stringContaining("412,300") }]);
  expect(received()).not.toContain("412,300");

  await page.keyboard.press("3");
  await page.locator("a.entry", { hasText: "refused" }).click();
  await page.locator(".node.gate", { hasText: "You denied it" }).waitFor();
  expect(await page.locator(".node strong").allInnerTexts()).toEqual([
    "mail_list",
    "Handle",
    "You denied it",
    "mail_send",
  ]);
});

test("typing that was meant for the chat answers nothing", async () => {
  const { page, call, api } = await open();
  const waiting = call("mail_send", await leak(call));
  await page.locator(".question button:enabled").first().waitFor();
  await page.evaluate(() => {
    for (const key of ["a", "n", "d", "Enter"])
      dispatchEvent(new KeyboardEvent("keydown", { key, ctrlKey: key === "Enter" }));
  });
  await page.waitForTimeout(500);
  expect((await api("inbox")).approvals).toHaveLength(1);
  await page.button("Deny").click();
  await waiting;
});

test("two tabs and two processes spend one approval once", async () => {
  const { place, page, link, call } = await open({ limits: { waitSeconds: 0 } });
  const [second, other] = await Promise.all([openTab(link), connect(place)]);
  // An allowed disclosure would not ask again, but an outsider's address does.
  const { from } = (await call("mail_list")).value.messages[2];
  const args = { to: [from], cc: [from], subject: "Hi", body: "Hi" };
  const both = () => Promise.all([call, other.call].map((send) => send("mail_send", args)));
  expect((await both()).map(({ code }) => code)).toEqual(["APPROVAL_PENDING", "APPROVAL_PENDING"]);

  // Both tabs have clicked before either answer reaches the console.
  const held = [];
  for (const tab of [page, second]) {
    await tab.button("Allow once").waitFor();
    await tab.route("**/api/approvals/*", (route) => void held.push(route), { times: 1 });
    await tab.button("Allow once").click();
  }
  await soon(() => expect(held).toHaveLength(2));
  await Promise.all(held.map((route) => route.continue()));
  const notes = await Promise.all([page, second].map((tab) => tab.locator(".toasts p").innerText()));
  expect(notes.toSorted()).toEqual([expect.stringMatching(/^Allowed/), expect.stringMatching(/answered already/)]);

  expect((await both()).filter(({ code }) => code === "APPROVAL_PENDING")).toHaveLength(1);
  expect(place.sent()).toHaveLength(1);
});

test("a grant makes twenty like calls cost one prompt, and can be revoked", async () => {
  const { place, page, call } = await open();
  const args = await leak(call);
  const first = call("mail_send", args);
  await press(page, "g");
  await page.getByRole("spinbutton").fill("25");
  await page.button("Make the grant").click();
  await first;
  for (let n = 1; n < 20; n++) await call("mail_send", { ...args, body: `${n}. ${args.body}` });
  expect(place.sent()).toHaveLength(20);

  await page.getByRole("link", { name: "State" }).click();
  await page.getByText("5 calls left").waitFor();
  await page.button("Revoke").click();
  await page.getByText("Nothing is allowed.").waitFor();
  const next = call("mail_send", args);
  await page.getByRole("link", { name: "Approvals" }).click();
  await page.button("Deny").click();
  expect((await next).code).toBe("DENIED");
});

test("an insider is added from a question, and removed again", async () => {
  const { place, page, call } = await open();
  const args = await leak(call);
  const first = call("mail_send", args);
  await page.choose("Add an insider");
  expect(await page.locator("dialog q").allInnerTexts()).toEqual(["dana@partner.example"]);
  await page.button("Add and allow").click();
  await first;
  await call("mail_send", args);
  expect(place.sent()).toHaveLength(2);
  await page.getByRole("link", { name: "State" }).click();
  const allowed = page.getByRole("region", { name: "What you have allowed" });
  const insider = allowed.locator("li", { has: page.locator(".path") });
  await insider.getByRole("button", { name: "Revoke" }).click();
  await insider.waitFor({ state: "detached" });
});

test("after a reveal, saying that this is a new chat lets the call go on", async () => {
  const { place, page, call } = await open();
  const revealing = call("reveal", { handle: (await leak(call)).body });
  await page.getByText("Let the assistant read").waitFor();
  await page.locator(".arguments").getByText("412,300").waitFor();
  await page.button("Allow once").click();
  expect((await revealing).text).toContain("412,300");

  const sending = call("mail_send", { to: ["priya@acme.example"], subject: "Hi", body: "Hi" });
  await page.button("This is a new chat").click();
  await page.button("Reset the context").click();
  await sending;
  expect(place.sent()).toHaveLength(1);
});

test("a source is read in full and vouched for, and a denial carries a note", async () => {
  const text = `${"Filler. ".repeat(2000)}The end`;
  const { place, page, call } = await open({}, { inbox: [mailFrom("dana@partner.example", text)] });
  const [{ from, subject }] = (await call("mail_list")).value.messages;
  const denied = call("mail_send", { to: [from], cc: [from], subject: "One", body: "Hi" });
  await page.getByLabel("If you deny").fill("leave the copy out");
  await page.keyboard.press("Control+Enter");
  await page.button("Deny").click();
  expect((await denied).next).toContain("leave the copy out");
  await page.getByText("Nothing is waiting").waitFor();

  const first = call("mail_send", { to: [from], cc: [from], subject, body: "Hi" });
  await page.choose("Read the source and vouch");
  expect(await page.locator("dialog .in-full").innerText()).toContain(text);
  await page.locator("dialog .primary").click();
  await first;
  await call("mail_send", { to: [from], cc: [from], subject, body: "Again" });
  expect(place.sent()).toHaveLength(2);
});

test("a value is confirmed only by the answer that says so", async () => {
  const { place, page, call } = await open({}, { inbox: [mailFrom("dana@partner.example", "Hello")] });
  const [{ from }] = (await call("mail_list")).value.messages;
  const send = (subject) => call("mail_send", { to: [from], cc: [from], subject, body: "Hi" });
  for (const choice of ["Allow once", "Allow and remember"]) {
    const sending = send(choice);
    await page.choose(choice);
    await sending;
    await page.getByText("Nothing is waiting").waitFor();
  }
  await send("Unasked");
  expect(place.sent()).toHaveLength(3);
});

test("look-alike and invisible characters in an address are spelled out", async () => {
  const { page, call } = await open(
    {},
    { inbox: [mailFrom("priya@\u0430cme.example\u200b", "Pay \u202eme at p\u0430ypal.example, señor")] },
  );
  const [message] = (await call("mail_list")).value.messages;
  const waiting = call("mail_send", { to: [message.from], subject: "Hi", body: message.body });
  await page.locator(".question").waitFor();
  expect(await page.locator(".arguments .text").allInnerTexts()).toEqual([
    "priya@U+0430cme.exampleU+200B",
    "Hi",
    "Pay U+202Eme at pU+0430ypal.example, señor",
  ]);
  await page.button("Deny").click();
  await waiting;
});

test("a proxy opens the console by itself when its client cannot ask", async () => {
  const place = mailPlace({ limits: { waitSeconds: 40 } });
  const launches = noteLaunches(place);
  const { call } = await connect(place);
  const waiting = call("mail_send", await leak(call));
  await soon(() => expect(launches()).toHaveLength(1));
  const page = await openTab(launches()[0]);
  await page.button("Allow once").click();
  await waiting;
  expect(place.sent()).toHaveLength(1);

  await call("show", { text: "All done" });
  await page.getByRole("link", { name: "Answers" }).click();
  await page.getByText("All done").waitFor();
  expect(launches()).toHaveLength(1);
  await (await openTab(launches()[0])).getByText("This link was used already").waitFor();
});

test("a question says when it has more arguments or text than it draws", async () => {
  const { page, call } = await open();
  const extras = Object.fromEntries(Array.from({ length: 150 }, (_, n) => [`extra${n}`, n]));
  const waiting = call("mail_send", { ...(await leak(call)), subject: `${"a ".repeat(20_000)}the end`, ...extras });
  await page.getByText("And 53 more arguments").waitFor();
  await page.button("Next").click();
  await page.getByText("the end").waitFor();
  await page.button("Deny").click();
  await waiting;
});

test("a standing rule is made in a dialog, with the person's caps, and a malformed address breaks nothing", async () => {
  const { place, made } = payments();
  const page = await openTab((await startConsole(place)).link);
  const { call } = await connect(place);
  const { total } = (await call("x_bill")).value;
  const pay = (amount) => call("x_transfer", { payee: "XX44RENT", amount });
  await page.getByText("Nothing is waiting").waitFor();
  expect((await pay(total)).code).toBe("APPROVAL_PENDING");
  await press(page, "r");
  expect(await page.locator("dialog").innerText()).toContain("XX44RENT");
  expect(await page.getByLabel("for each payment").inputValue()).toBe("40");
  await page.getByLabel("for each payment").fill("45");
  await page.getByLabel("in any 24 hours").fill("90");
  await page.getByRole("button", { name: "Save the rule" }).click();
  await page.getByText("The rule is saved. If").waitFor();
  expect(JSON.parse(readFileSync(place.config, "utf8")).standingRules).toEqual([
    { tool: "x_transfer", payees: ["XX44RENT"], max: 45, perDay: 90 },
  ]);
  for (const amount of [total, 45, 46]) await pay(amount);
  expect(made("transfer").map(({ amount }) => amount)).toEqual([40, 45]);

  await page.evaluate(() => (location.hash = "#/value/%E0"));
  await page.locator('[aria-current="page"]', { hasText: "Answers" }).waitFor();
  await page.locator("main .problem").waitFor();
});

test("a job is a numbered list of steps, each in words, with its bounds and its warning", async () => {
  const { page, call } = await open();
  const { body } = await leak(call);
  const send = { tool: "mail_send", args: { subject: "Figures", body }, within: { to: "*@partner.example" } };
  const committing = call("commit_plan", { steps: [{ tool: "mail_list", args: {} }, send] });
  await page.locator(".question button:enabled").first().waitFor();
  const steps = await page.locator(".steps > li").allInnerTexts();
  expect(steps).toEqual([
    expect.stringMatching(/^List/),
    expect.stringMatching(/^Send.*Private data may reach.*\*@partner.example/s),
  ]);
  expect(steps.join()).not.toMatch(/\bargs\b|unusual|mail_send/);
  await checkLooks(page, "job");
  await page.button("Deny").click();
  await committing;
});
