import { expect, test } from "vitest";
import { configured, connect, HIDDEN_TOOLS, MARK } from "../server/wire.ts";
import { checkLooks } from "./accessible.ts";
import { openTab } from "./chromium.ts";
import { startConsole } from "./rig.ts";

test("where the client has no forms, a server's question is answered in the console", async () => {
  const place = configured((marker) => ({ mcpServers: { db: marker("db", "legacy") }, labels: { db: HIDDEN_TOOLS } }));
  const page = await openTab((await startConsole(place)).link);
  await page.getByText("Nothing is waiting").waitFor();
  const client = await connect(place, "legacy");
  const form = page.getByRole("form", { name: "A server's question" });
  const answers = () => place.received("db", undefined).flatMap(({ result }) => (result?.action ? result : []));

  const call = client.call("db_asks", { kind: "fields" });
  await form.getByRole("heading", { name: 'The server "db" asks, in its own words' }).waitFor();
  await form.getByLabel("Really").check();
  await form.getByLabel("Table").selectOption({ label: "Orders" });
  await form.getByLabel("tags").selectOption(["a", "c"]);
  await checkLooks(page, "server-question");
  await page.button("Accept").click();
  expect((await call).isError).toBeFalsy();

  const second = client.call("db_asks", { kind: "markup" });
  await form.getByText(`img src=${MARK}`).waitFor();
  expect(await form.locator("img, a").count()).toBe(0);
  await page.button("Decline").click();
  await second;
  expect(answers()).toEqual([
    { action: "accept", content: { confirm: true, table: "t2", rows: 10, tags: ["a", "c"] } },
    { action: "decline" },
  ]);
  await form.waitFor({ state: "detached" });
  expect(client.lines.join()).not.toContain(MARK);
});
