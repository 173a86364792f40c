import { expect, test } from "vitest";
import { connect } from "../support/proxy.ts";
import { checkLooks } from "./accessible.ts";
import { openTab } from "./chromium.ts";
import { leak, mailPlace, soon, startConsole } from "./rig.ts";

async function open(waitSeconds) {
  const place = mailPlace({ limits: { waitSeconds } });
  const running = await startConsole(place);
  const page = await openTab(running.link);
  await page.getByText("Nothing is waiting").waitFor();
  const proxy = await connect(place, { name: "claude-ai" });
  const args = await leak(proxy.call);
  const entries = page.locator(".queue a");
  /** Asks about a mail to this outsider. `stop` cancels the request. */
  async function ask(name, more = {}) {
    const abort = new AbortController();
    const request = { name: "mail_send", arguments: { ...args, to: [`${name}@partner.example`], ...more } };
    const result = proxy.client.callTool(request, undefined, { signal: abort.signal }).catch(() => {});
    const entry = entries.filter({ hasText: `${name}@` });
    await entry.waitFor();
    return { result, entry, id: (await entry.getAttribute("href")).split("/").at(-1), stop: () => abort.abort() };
  }
  const ended = () => page.locator(".ended h2").innerText();
  return { place, page, args, entries, ask, ended, ...running, ...proxy };
}

test("entries name their recipient, client and age, and one that arrives moves no button", async () => {
  const { page, entries, ask } = await open(0);
  await ask("dana");
  const allow = page.button("Allow once");
  const before = await allow.boundingBox();
  await ask("erik", { subject: "<b>Pay</b> \u202enow" });
  expect(await allow.boundingBox()).toEqual(before);
  expect(await entries.allInnerTexts()).toEqual([
    "mail_send\nto dana@partner.example\nsubject Figures\nclaude-ai · just now",
    "mail_send\nto erik@partner.example\nsubject <b>Pay</b> U+202Enow\nclaude-ai · just now",
  ]);
  await page.clock.setFixedTime(Date.now() + 5.2 * 60_000);
  await entries.first().getByText("5 min. ago").waitFor();
  await page.keyboard.press("j");
  await page.locator(".learns", { hasText: "erik@" }).waitFor();
  await page.locator(".question button:enabled").first().waitFor();
  await checkLooks(page, "queue");
});

test("a question that is answered elsewhere says so, and the next waits to be opened", async () => {
  const { place, page, api, ask, ended, link } = await open(40);
  const [dana, erik, fern] = [await ask("dana"), await ask("erik"), await ask("fern")];
  const { x, y } = await page.button("Allow once").boundingBox();
  await api(`approvals/${dana.id}`, { choice: "allow" });
  await dana.result;
  expect(await ended()).toBe("The call was allowed elsewhere.");
  expect(await page.locator(".ended").innerText()).toContain("dana@partner.example");
  await page.waitForTimeout(700);
  await page.mouse.click(x + 5, y + 5);
  await page.keyboard.press("Control+Enter");
  await checkLooks(page, "ended");
  expect(await page.locator(".question").count()).toBe(0);
  expect(place.sent()).toHaveLength(1);

  await page.keyboard.press("j");
  await page.locator(".learns", { hasText: "erik@" }).waitFor();
  await page.button("Deny").click();
  await erik.result;
  await page.locator(".learns", { hasText: "fern@" }).waitFor();
  await page.choose("Make a grant");
  await api(`approvals/${fern.id}`, { choice: "deny" });
  expect(await ended()).toBe("The call was denied elsewhere.");
  expect(await page.locator("dialog").count()).toBe(0);

  await ask("gail");
  const late = await openTab(`${link}&view=approvals/${dana.id}`);
  expect(await late.locator(".ended h2").innerText()).toBe("The call was allowed elsewhere.");
  await late.button("Next question").click();
  await late.locator(".learns", { hasText: "gail@" }).waitFor();
}, 120_000);

test("a cancelled call leaves the queue, open or not, and the page says so", async () => {
  const { page, entries, ask, ended } = await open(40);
  const [dana, erik] = [await ask("dana"), await ask("erik")];
  erik.stop();
  expect(await page.locator(".toasts p").innerText()).toBe(
    "mail_send to erik@partner.example: The call was cancelled, and will not be made.",
  );
  await page.locator(".learns", { hasText: "dana@" }).waitFor();
  dana.stop();
  expect(await ended()).toBe("The call was cancelled, and will not be made.");
  expect(await entries.count()).toBe(0);

  await page.waitForTimeout(3000);
  await ask("fern");
  await page.locator(".learns", { hasText: "fern@" }).waitFor();
});

test("a batch shows every call that it would allow, and denies those that are unticked", async () => {
  const { place, page, args, call, api, entries } = await open(40);
  const names = ["dana", "erik", "fern"].map((name) => `${name}@partner.example`);
  const results = Promise.all(names.map((to) => call("mail_send", { ...args, to: [to] })));
  await page.locator("label.tick").nth(2).waitFor();
  await soon(async () =>
    expect(await entries.allInnerTexts()).toEqual([expect.stringMatching(/3 calls\nto \w+@\S+\nto \w+@/)]),
  );
  const shown = await page.locator(".audience .text").allInnerTexts();
  expect(shown.toSorted()).toEqual(names);
  await page.locator(".question button:enabled").first().waitFor();
  expect(await page.locator(".arguments a[href^='#/source/']").allInnerTexts()).toEqual(names.map(() => "the source"));
  await checkLooks(page, "batch");

  await page.getByRole("checkbox").first().press("Space");
  await page.choose("Add an insider");
  expect(await page.locator("dialog q").allInnerTexts()).toEqual(shown.slice(1));
  await page.button("Add and allow").click();
  expect((await results).filter(({ code }) => code === "DENIED")).toHaveLength(1);
  const kept = shown.slice(1).toSorted();
  expect(
    place
      .sent()
      .flatMap(({ to }) => to)
      .toSorted(),
  ).toEqual(kept);
  expect((await api("state")).allowed.map(({ sentence }) => sentence[1].quoted).toSorted()).toEqual(kept);
}, 120_000);
