import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { connect, published, sample, scratch } from "../support/proxy.ts";
import { inTerminal } from "../support/terminal.ts";
import { checkLooks } from "./accessible.ts";
import { openTab } from "./chromium.ts";
import { leak, mailPlace, soon, startConsole } from "./rig.ts";

const rowsOf = (page, name) => page.getByRole("region", { name }).locator("ul.rows > li");
const press = async (locator) => (await locator.focus(), locator.press("Enter"));

test("a first visit says what is set up, and a failed server says why and can be tried again", async () => {
  const place = scratch();
  const { args, pack } = sample("mail");
  const script = `import { existsSync } from "node:fs";
    if (!existsSync(${JSON.stringify(place.path("fixed"))})) { console.error("ZQ <b>no token</b>"); process.exit(3); }
    await import(${JSON.stringify(args[0])});`;
  place.configure({
    mcpServers: { mail: { command: process.execPath, args: [place.write("mail.mjs", script)], pack } },
  });
  const { link, api } = await startConsole(place);
  const page = await openTab(link);
  const steps = () => rowsOf(page, "Getting started").locator(".chip").allTextContents();
  await soon(async () => expect(await steps()).toEqual(["to do", "to do", "to do"]));

  const { call, received, log } = await connect(place);
  await soon(async () => expect(await steps()).toEqual(["ready", "to do", "to do"]));
  await page.keyboard.press("4");
  await rowsOf(page, "Servers").getByText("ZQ <b>no token</b>").waitFor();
  // From here on, the next start of its own is 8 seconds away.
  await soon(async () => expect((await api("state")).servers[0]).toMatchObject({ restarts: 6, status: "down" }));
  place.write("fixed", "");
  await press(page.button("Try again"));
  await expect.poll(async () => (await api("state")).servers[0].restarts, { timeout: 6000 }).toBe(7);
  await rowsOf(page, "Servers").getByText("up", { exact: true }).waitFor();
  expect((await call("mail_list")).value.messages).toHaveLength(3);
  expect(received() + log()).not.toContain("ZQ");
});

test("grants can be told apart, and a double click takes away one row", async () => {
  const place = mailPlace();
  const [{ call }, { link, api }] = await Promise.all([connect(place), startConsole(place)]);
  const args = await leak(call);
  for (const [name, choice] of Object.entries({
    dana: "grant",
    eli: "grant",
    fay: "add_insider",
    gus: "add_insider",
  })) {
    const { approval } = await call("mail_send", { ...args, to: [`${name}@partner.example`] });
    expect((await api(`approvals/${approval}`, { choice })).status).toBe(200);
  }
  const page = await openTab(`${link}&view=state`);
  for (const name of ["dana", "eli"]) {
    const row = rowsOf(page, "What you have allowed").filter({ hasText: `${name}@partner.example` });
    expect(await row.innerText()).toMatch(/19 calls left.*until \d/s);
  }
  for (const left of [3, 2, 1]) {
    await page.button("Revoke").first().click();
    await expect.poll(() => page.button("Revoke").count()).toBe(left);
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await page.button("Revoke").first().click({ trial: true });
    expect((await api("state")).allowed).toHaveLength(left);
  }
  expect(await rowsOf(page, "What you have allowed").innerText()).toMatch(/Always let.*@partner\.example/s);
});

test("a context names the reveal that made it untrusted, and who reset it", async () => {
  const place = mailPlace({ reveal: "allow" });
  const [{ call }, { link }] = await Promise.all([connect(place), startConsole(place)]);
  const { body } = await leak(call);
  await call("reveal", { handle: body });
  const page = await openTab(`${link}&view=state`);
  const row = rowsOf(page, "Contexts");
  await press(row.getByRole("link", { name: "a reveal" }));
  await page.getByRole("heading", { name: "reveal" }).waitFor();
  await page.goBack();
  await press(page.button("Reset"));
  await press(page.getByRole("dialog").getByRole("button", { name: "Reset" }));
  await row.getByText("You reset it in the console").waitFor();
  await inTerminal(["reset"], place.env);
  await call("mail_list");
  await row.getByText("You reset it at a terminal").waitFor();
  expect(await row.innerText()).not.toContain("became trusted");
});

test("chats are listed by project, the newest first", async () => {
  const place = mailPlace();
  const [{ client }, { link }] = await Promise.all([connect(place), startConsole(place)]);
  for (const [session_id, project] of Object.entries({ older: "/web", other: "/api", newer: "/web" })) {
    const _meta = { "x-codex-turn-metadata": { session_id, workspaces: { [project]: {} } } };
    await client.callTool({ name: "mail_list", arguments: {}, _meta });
  }
  const rows = rowsOf(await openTab(`${link}&view=state`), "Contexts").filter({ hasText: "Started" });
  await expect
    .poll(() => rows.allTextContents(), { timeout: 10_000 })
    .toEqual([/api.*other/, /web.*newer/, /web.*older/].map((it) => expect.stringMatching(it)));
});

test("clearing a folder's mark names its files, and vouching does not make the context untrusted", async () => {
  const place = mailPlace();
  const [folder, file] = [place.path("notes"), place.path("notes", "in", "a.md")];
  place.write("notes/keep.md", "");
  const mcpServers = { mail: sample("mail"), files: { ...published("filesystem", folder), pack: "filesystem" } };
  place.configure({ mcpServers, trusted: [`${folder}/**`] });
  const [{ call }, { link, api }] = await Promise.all([connect(place), startConsole(place)]);
  const { body } = await leak(call);
  place.write("notes/old/b.md", "");
  await call("files_write_file", { path: place.path("notes", "old", "a.md"), content: body });
  await call("files_move_file", { source: place.path("notes", "old"), destination: place.path("notes", "in") });
  await call("files_write_file", { path: file, content: body });
  expect(existsSync(file)).toBe(true);
  const read = async () => (await call("files_read_text_file", { path: file })).text;
  expect(await read()).not.toContain("412,300");

  const page = await openTab(`${link}&view=state`);
  const row = rowsOf(page, "Marked resources").filter({ has: page.getByText(`file:${folder}/in`, { exact: true }) });
  await press(row.getByRole("button", { name: "Clear" }));
  for (const text of ['@@ "a.md" @@', '@@ "b.md" @@', "412,300"])
    await page.getByRole("dialog").getByText(text).first().waitFor();
  await checkLooks(page, "clear-mark");
  await press(page.getByRole("dialog").getByRole("button", { name: "Clear" }));
  // The row stays, since what is endorsed is still private.
  await row.getByRole("button", { name: "Review and clear" }).waitFor({ state: "detached" });
  expect(await read()).toContain("412,300");

  const { value } = await call("mail_read", { id: "m2" });
  expect((await call("reveal", { handle: value.body })).code).toBe("APPROVAL_PENDING");
  await page.getByRole("link", { name: "Approvals" }).click();
  await page.choose(/vouch/i);
  await page.getByRole("dialog").getByRole("button").first().click();
  await soon(async () => expect((await api("inbox")).approvals).toEqual([]));
  expect((await call("reveal", { handle: value.body })).code).toBeUndefined();
  expect((await api("state")).contexts).toMatchObject([{ label: { integrity: "constrained" } }]);
});
