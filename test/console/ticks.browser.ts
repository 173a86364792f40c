// What the person has done to a question stays done, and no slip of the hand allows a call.
import { expect, test } from "vitest";
import { openTab } from "./chromium.ts";
import { waitingBatch } from "./rig.ts";

async function open(count) {
  const batch = await waitingBatch(count);
  const page = await openTab(batch.link);
  await page.locator(".question button:enabled").first().waitFor();
  const tickOf = (name) => page.locator("label.tick", { hasText: `${name}@` }).getByRole("checkbox");
  return { ...batch, page, tickOf };
}

test("an unticked call stays unticked through a link, a reload and a cancelled call, and is not sent", async () => {
  const { page, tickOf, calls, sentTo } = await open(5);
  await page.button("Allow 5 calls").waitFor();
  await tickOf("erik").uncheck();
  await page.getByLabel("If you deny").fill("not to Erik");

  await page.locator(".arguments a[href^='#/source/']").first().click();
  await page.locator(".exact").getByText("412,300").waitFor();
  await page.goBack();
  await page.button("Allow 4 of 5 calls").waitFor();
  await page.reload();
  await page.button("Allow 4 of 5 calls").waitFor();

  await page.getByLabel("If you deny").focus();
  calls.gail.cancel();
  await page.button("Allow 3 of 4 calls").waitFor();
  expect(await tickOf("erik").isChecked()).toBe(false);
  await page.keyboard.type(", please");
  await page.button("Allow 3 of 4 calls").click();
  expect(await calls.erik.result).toContain("not to Erik, please");
  await Promise.all(Object.values(calls).map(({ result }) => result));
  expect(sentTo()).toEqual(["dana", "fern", "hugo"]);
}, 120_000);

test("with nothing ticked, only Deny is left", async () => {
  const { page, tickOf, calls, sentTo } = await open(2);
  await tickOf("dana").uncheck();
  calls.erik.cancel();
  await page.button("Allow 0 of 1 call").waitFor();
  await page.button("Deny").click({ trial: true });
  expect(await page.locator(".question footer button:enabled").allTextContents()).toEqual(["Denyd"]);
  await page.button("Deny").click();
  expect(await calls.dana.result).toContain("DENIED");
  expect(sentTo()).toEqual([]);
});

test("after a note, no key allows the call, and Tab and Enter deny it", async () => {
  const { page, calls, sentTo } = await open(1);
  await page.getByLabel("If you deny").fill("leave the figures out");
  await page.keyboard.press("Tab");
  await page.waitForTimeout(700);
  await page.evaluate(() => dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true })));
  await page.keyboard.press("Enter");
  expect(await calls.dana.result).toMatch(/DENIED.*leave the figures out/s);
  expect(sentTo()).toEqual([]);
});

test("the first screen has Allow, Deny and at most one offer, and a double click answers once", async () => {
  const { page, calls, sentTo } = await open(1);
  const buttons = page.locator(".question footer button:visible");
  const first = await buttons.count();
  expect(first).toBeLessThanOrEqual(3);
  expect(await page.locator(".question").innerText()).not.toMatch(/[A-Z]{4,}_[A-Z]{4,}/);
  await page.getByText("More", { exact: true }).click();
  expect(await buttons.count()).toBeGreaterThan(first);

  await page.button("Allow once").dblclick({ delay: 20 });
  await calls.dana.result;
  await page.getByText("Nothing is waiting").waitFor();
  expect(page.requested.filter((url) => /approvals\/a_\w+$/.test(url))).toHaveLength(1);
  expect(await page.locator(".toasts").innerText()).toMatch(/^Allowed/);
  expect(sentTo()).toEqual(["dana"]);
});
