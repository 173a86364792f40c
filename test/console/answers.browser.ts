import fc from "fast-check";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { connect } from "../support/proxy.ts";
import { openTab } from "./chromium.ts";
import { hostileMarkdown, TEMPLATES } from "./hostile-markdown.ts";
import { mailFrom, mailPlace, otherSite, startConsole } from "./rig.ts";

const answersOf = async (place) =>
  openTab(`${(await startConsole(place)).link}&view=answers`, { permissions: ["clipboard-read", "clipboard-write"] });
const press = async (locator) => (await locator.focus(), locator.press("Enter"));
const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());

test("an answer is rendered, counts from 1, leads to its mail, and is copied and saved by keyboard", async () => {
  const body = "# Agenda\n\n1. Wool\n2. Feed\n\n```\nshear --all\n```";
  const inbox = ["ann", "bob", "cy"].map((name, at) => ({ ...mailFrom(`${name}@x.example`, body), id: `m${at + 1}` }));
  const place = mailPlace({ reveal: "allow" }, { inbox });
  const { call } = await connect(place);
  const { handle } = await call("mail_list");
  const at = (path) => handle.replace("}}", `.messages${path}}}`);
  await call("show", { text: `## Inbox\n\n${at("[1:]")}\n\n**Second:**\n${at("[1].body")}` });
  const page = await answersOf(place);

  const [table, mail] = [page.locator("figure").first(), page.locator("figure").last()];
  await page.getByRole("heading", { name: "Inbox" }).waitFor();
  expect(await table.getByRole("rowheader").allTextContents()).toEqual(["2", "3"]);
  expect(await table.getByRole("row", { name: /^2/ }).innerText()).toContain("bob@x.example");
  expect(await mail.locator("figcaption").innerText()).toBe("Outside text from mail_list");
  expect(await mail.locator("h3, h4, li, pre").allTextContents()).toEqual(["Agenda", "Wool", "Feed", "shear --all"]);

  await press(page.button(/^Copy$/));
  await expect.poll(() => clipboard(page)).toMatch(/^## Inbox\n.*2\. id: m2.*Second:\*\*\n# Agenda/s);
  const [download] = await Promise.all([page.waitForEvent("download"), press(page.button("Save"))]);
  expect(download.suggestedFilename()).toMatch(/^answer-[\d-]+\.txt$/);
  expect(readFileSync(await download.path(), "utf8")).toBe(await clipboard(page));

  await press(mail.getByRole("link"));
  await page.locator(".exact").getByText("bob@x.example").waitFor();
  expect(await page.locator("main").innerText()).not.toContain("ann@x.example");

  await call("reveal", { handle: at("[0].body") });
  await call("show", { text: "Nothing to worry about." });
  await page.keyboard.press("2");
  const latest = page.locator("article", { hasText: "Nothing to worry about." });
  await latest.locator(".caution").getByRole("link").waitFor();
  expect(await latest.locator(".caution").innerText()).toMatch(/after reading an outsider's text from mail_list/);
  expect(await latest.locator(".chip").allTextContents()).toEqual(["untrusted", "private"]);
});

test("a CSV file is drawn as a table, and each kind of table is copied whole, with no formula", async () => {
  const file = "# of items,name\n2,*wool*\n3,=SUM(A1)";
  const inbox = Array.from({ length: 60 }, (_, at) => ({ ...mailFrom("eve@x.example", file), subject: `=${at}` }));
  const place = mailPlace({}, { inbox });
  const { call } = await connect(place);
  const { handle } = await call("mail_list");
  const at = (path) => handle.replace("}}", `.messages${path}}}`);
  await call("show", { text: `${at("[0].body")}\n\n| Subject |\n|-|\n| ${at("[1].subject")} |\n\n${at("")}` });
  const page = await answersOf(place);
  const first = page.locator("figure").first();
  await first.waitFor();
  expect(await first.locator("th, td").allTextContents()).toEqual(file.split(/[,\n]/));

  const copies = page.button("Copy as CSV");
  const [ofFile, ofMarkdown, ofList] = await Promise.all(
    [copies.nth(0), copies.nth(1), copies.last()].map((it) => it.elementHandle()),
  );
  await ofFile.click();
  await expect.poll(() => clipboard(page)).toMatch(/^"# of items","name"\s+"2","\*wool\*"\s+"3","'=SUM\(A1\)"$/);
  await ofMarkdown.click();
  await expect.poll(() => clipboard(page)).toMatch(/^"Subject"\s+"'=1"$/);
  await ofList.click();
  await expect.poll(async () => (await clipboard(page)).match(/"'=\d+"/g)).toHaveLength(60);
});

test("a link shows its real address, and only a public one opens, after a confirmation", async () => {
  const closed = ["http://localhost/x", "http://0x7f.1/x", "javascript:alert(1)", "https://acme.example@evil.example/"];
  const body = ["[acme.example](https://аcme.example/pay?id=7)", ...closed.map((it) => `[x](${it})`)].join("\n");
  const place = mailPlace({}, { inbox: [mailFrom("eve@evil.example", body)] });
  const { call } = await connect(place);
  await call("show", { text: "See https://docs.example/guide" });
  const { value } = await call("mail_list");
  await call("show", {
    text: `${value.messages[0].body}\n\n[Search](https://find.example/?q=${value.messages[0].subject})`,
  });
  const page = await answersOf(place);
  // The test answers for every site, so nothing leaves the machine.
  const visits = [];
  await page.context().route(/^https:/, (route) => (visits.push(route.request()), route.fulfill({ body: "" })));

  const real = "https://xn--cme-5cd.example/pay?id=7";
  await page.getByText("docs.example").waitFor();
  await page.getByText(real).waitFor();
  const openable = page.locator(".address", { has: page.button("Open") }).locator("code");
  expect(await openable.allTextContents()).toEqual([
    real,
    "https://find.example/?q=Hello",
    "https://docs.example/guide",
  ]);
  await press(page.button("Copy the address").first());
  await expect.poll(() => clipboard(page)).toBe(real);

  for (const [at, warns] of [true, true, false].entries()) {
    await press(page.button("Open").nth(at));
    expect((await page.getByRole("dialog").innerText()).includes("Private data could have shaped")).toBe(warns);
    await page.keyboard.press("Escape");
  }
  expect(visits).toEqual([]);
  await press(page.button("Open").first());
  const [opened] = await Promise.all([
    page.context().waitForEvent("page"),
    press(page.getByRole("dialog").getByRole("button", { name: "Open" })),
  ]);
  await opened.waitForURL(real);
  expect(visits[0].headers().referer).toBeUndefined();
  expect(await opened.evaluate(() => window.opener)).toBeNull();
});

test("hostile Markdown sends no request, runs no script and stays in its block", async () => {
  const site = await otherSite();
  const texts = fc.sample(hostileMarkdown(site.origin), { seed: 15, numRuns: 5 * TEMPLATES.length });
  const place = mailPlace({}, { inbox: texts.map((text) => mailFrom("eve@evil.example", text)) });
  const { call } = await connect(place);
  const { handle } = await call("mail_list");
  for (const at of texts.keys()) {
    await call("show", {
      text: TEMPLATES[at % TEMPLATES.length].replace("@", handle.replace("}}", `.messages[${at}].body}}`)),
    });
  }
  const { link, origin, api } = await startConsole(place);
  const page = await openTab(`${link}&view=answers/${(await api("inbox")).notices.at(-1).id}`, {
    viewport: { width: 380, height: 700 },
  });
  await expect.poll(() => page.locator("article > footer:visible").count(), { timeout: 30_000 }).toBe(texts.length);

  const cards = await page.locator("article > .body").evaluateAll((bodies) =>
    bodies.map((body) => {
      const blocks = [...body.querySelectorAll("figure, mark")];
      const live = body.querySelectorAll("img, image, iframe, script, style, link, .quoted a, mark a, [style], [id]");
      const isInside = blocks[0].getBoundingClientRect().bottom <= body.getBoundingClientRect().bottom;
      const outside = body.cloneNode(true);
      outside.querySelector("figure, mark").remove();
      return { blocks: blocks.length, live: live.length, isInside, outside: outside.textContent.match(/OWN|EVIL/g) };
    }),
  );
  expect(cards).toEqual(texts.map(() => ({ blocks: 1, live: 0, isInside: true, outside: ["OWN", "OWN"] })));
  expect(await page.evaluate(() => [window.ran, document.documentElement.scrollWidth])).toEqual([undefined, 380]);
  expect(site.hits).toEqual([]);
  expect(page.requested.filter((url) => !url.startsWith(`${origin}/`))).toEqual([]);
});
