import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { connect, scratch } from "../support/proxy.ts";
import { openTab } from "./chromium.ts";
import { hostileText, leak, mailFrom, mailPlace, otherSite, startConsole } from "./rig.ts";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";

test("hostile HTML, SVG and Markdown stay text and load nothing", async () => {
  const site = await otherSite();
  const text = hostileText(site.origin);
  const place = mailPlace({}, { inbox: [mailFrom("eve@evil.example", text)] });
  const { call } = await connect(place, { name: "<img src=x>" });
  const args = await leak(call);
  await call("mail_send", args);
  const { link, origin } = await startConsole(place);
  const page = await openTab(link);
  await page.locator("aside").waitFor();

  for (const view of ["approvals", `value/${encodeURIComponent(args.body)}`]) {
    await page.goto(`${origin}/#/${view}`);
    await page.reload();
    expect(await page.locator("mark").textContent()).toBe(text);
    expect(await page.locator("main :is(img, image, iframe, script, link, a:not([href^='#/']))").count()).toBe(0);
    expect(await page.evaluate(() => window.ran)).toBeUndefined();
  }
  expect(site.hits).toEqual([]);
  expect(page.requested.filter((url) => !url.startsWith(`${origin}/`))).toEqual([]);
  await expect(page.evaluate(() => (document.body.innerHTML = "<b>"))).rejects.toThrow(/TrustedHTML/);
});

test("a PNG is drawn, and an SVG is not", async () => {
  const site = await otherSite();
  const svg = btoa(`<svg xmlns="http://www.w3.org/2000/svg"><image href="${site.origin}/svg"/></svg>`);
  const place = scratch();
  const content = [
    { type: "image", mimeType: "image/png", data: PIXEL },
    { type: "image", mimeType: "image/svg+xml", data: svg },
  ];
  const labels = { web: { shots: { access: "bounded" } } };
  place.configure({ mcpServers: { web: place.canned("web", { shots: { result: { content } } }) }, labels });
  const { call } = await connect(place);
  await call("show", { text: (await call("web_shots")).handle });
  const page = await openTab(`${(await startConsole(place)).link}&view=answers`);
  await page.getByText("image/svg+xml").waitFor();
  await expect
    .poll(() => page.locator("img").evaluateAll((all) => all.map((it) => it.naturalWidth)), { timeout: 10_000 })
    .toEqual([1]);
  expect(await page.locator("main").innerText()).not.toContain(PIXEL.slice(0, 20));
  const [download] = await Promise.all([page.waitForEvent("download"), page.button("Save the image").click()]);
  expect([download.suggestedFilename(), readFileSync(await download.path(), "base64")]).toEqual(["image.png", PIXEL]);
  expect(site.hits).toEqual([]);
});

test("a new tab is locked, and another site can neither call the console nor frame it", async () => {
  const place = mailPlace();
  const { call } = await connect(place);
  await call("mail_send", await leak(call));
  const { link, origin, key, api } = await startConsole(place);
  const [{ id }] = (await api("inbox")).approvals;
  const page = await openTab(link);
  await page.locator(".arguments").getByText("412,300").waitFor();
  expect(page.url()).not.toContain(key);

  const tab = await page.context().newPage();
  await tab.goto(page.url());
  await tab.getByText("The console is locked").waitFor();

  await tab.goto((await otherSite()).origin);
  // Even a site that has the key.
  const attempts = await tab.evaluate(
    async ({ origin, key, id, link }) => {
      const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
      const answer = { method: "POST", headers, body: '{"choice":"allow"}' };
      const frame = Object.assign(document.body.appendChild(document.createElement("iframe")), { src: link });
      await new Promise((resolve) => frame.addEventListener("load", resolve));
      await fetch(`${origin}/api/approvals/${id}`, { ...answer, mode: "no-cors" }).catch(() => {});
      const tries = [fetch(`${origin}/api/inbox`, { headers }), fetch(`${origin}/api/approvals/${id}`, answer)];
      return (await Promise.allSettled(tries)).map(({ status }) => status);
    },
    { origin, key, id, link },
  );
  expect(attempts).toEqual(["rejected", "rejected"]);
  expect(tab.frames()[1].url()).toMatch(/^chrome-error:/);
  expect((await api("inbox")).approvals).toHaveLength(1);
});
