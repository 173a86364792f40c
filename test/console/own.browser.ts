import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { OUTSIDE, withNotes } from "../packs/own.ts";
import { connect } from "../support/proxy.ts";
import { openTab } from "./chromium.ts";
import { soon, startConsole } from "./rig.ts";

test("the State page saves drafted labels, and corrects them", async () => {
  const more = (place) => ({
    mcpServers: { db: place.canned("db", { read_query: {}, write_query: {}, get_lock: {} }) },
  });
  const { place } = await withNotes({ more, open: connect });
  const { link, api } = await startConsole(place);
  const page = await openTab(link);
  await page.evaluate(() => (location.hash = "#/state"));

  await page.getByRole("button", { name: "Review…" }).click();
  async function saveWith(effect) {
    const line = page.locator("dialog details", { hasText: "get_lock" });
    await line.locator("summary").click();
    await line.getByRole("radio", { name: effect }).check();
    await page.getByRole("dialog").getByRole("button", { name: "Save" }).click();
  }
  await page
    .getByRole("dialog")
    .getByText("2 tools only read. 1 changes what it holds. 3 can send data out.")
    .waitFor();
  await page.getByRole("checkbox", { name: /keeps all on this machine/ }).check();
  await page.getByRole("checkbox", { name: /Is all that db holds your own/ }).check();
  await saveWith("Changes something");
  const settings = () => JSON.parse(readFileSync(place.config, "utf8"));
  await soon(() => expect(settings().mcpServers.db.local).toBe(true));
  expect(Object.values(settings().labels.db).map(({ access }) => access)).toEqual([
    "bounded",
    "privileged",
    "privileged",
  ]);
  await soon(() => expect(settings().trusted).toContain("server:db"));
  expect(settings().labels.db.read_query.input.confidentiality).toBe("private");

  await page.getByRole("button", { name: "Correct…" }).click();
  await page.getByRole("checkbox", { name: /Is all that db holds your own/ }).uncheck();
  await saveWith("Only reads");
  await soon(() => expect(settings().trusted).not.toContain("server:db"));
  expect(settings().labels.db.get_lock.access).toBe("bounded");
  for (const server of ["fs", "db"]) {
    const stale = { config: place.config, server, seen: "other", tools: [], isOwn: true };
    expect((await api("drafts/accept", stale)).status).toBe(404);
  }
});

test("the State page shows what was written before it clears a mark", async () => {
  const { place, call, read, outside } = await withNotes({ open: connect });
  await call("fs_write_file", { path: "notes/copy.md", content: outside });
  const { link, api } = await startConsole(place);
  const page = await openTab(link);
  await page.evaluate(() => (location.hash = "#/state"));

  const resource = `file:${place.path("data/notes/copy.md")}`;
  expect((await api("resources/clear", { resource })).status).toBe(404);
  expect((await api("review/endorse", { items: [{ resource, seen: "" }] })).status).toBe(404);
  await page.getByRole("button", { name: "Review and clear" }).click();
  await page.getByRole("dialog").getByText(OUTSIDE).waitFor();
  await page.getByRole("dialog").getByRole("button", { name: "Endorse and clear" }).click();
  await soon(async () => expect((await read("notes/copy.md")).text).toBe(OUTSIDE));
});
