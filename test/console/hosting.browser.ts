import { expect, test } from "vitest";
import { connect } from "../support/proxy.ts";
import { openTab } from "./chromium.ts";
import { leak, mailPlace, noteLaunches, soon, startConsole } from "./rig.ts";

test("a proxy launches the browser on its answer; when it dies another takes over, and the tab goes on with a new key", async () => {
  const place = mailPlace();
  const launches = noteLaunches(place);
  const [first, second] = await Promise.all(["a", "b"].map((name) => connect(place, { name })));
  await first.call("show", { text: "From the first" });
  await soon(() => expect(launches()).toHaveLength(1));
  const page = await openTab(launches()[0]);
  await page.getByText("From the first").waitFor();
  const stored = () => page.evaluate(() => Object.values(sessionStorage));
  const [oldKey, ...others] = await stored();
  expect(others).toEqual([]);

  process.kill(first.pid, "SIGKILL");
  await soon(async () => expect(await stored()).not.toEqual([oldKey]));
  await second.call("show", { text: "From the second" });
  await page.getByText("From the second").waitFor();
  expect(await page.locator(".banner").isHidden()).toBe(true);
  const refused = await fetch(new URL("/api/inbox", page.url()), { headers: { authorization: `Bearer ${oldKey}` } });
  expect([refused.status, refused.headers.get("sheepfold-heir")]).toEqual([401, null]);
  expect(launches()).toHaveLength(1);

  await second.client.close();
  await page.getByRole("alert").getByText("sheepfold console").waitFor();
});

test("`localhost` leads to the console, and a tab that is not in front gets a notification without content", async () => {
  const place = mailPlace();
  const [{ call }, { link, origin }] = await Promise.all([connect(place), startConsole(place)]);
  const page = await openTab("about:blank", { permissions: ["notifications"] });
  await page.addInitScript(() => {
    // A headless page always has the focus.
    document.hasFocus = () => false;
    window.notified = [];
    window.Notification = new Proxy(Notification, {
      construct: (Real, [title, options]) => (window.notified.push(options.body), new Real(title, options)),
    });
  });
  await page.goto(`${link.replace("127.0.0.1", "localhost")}&view=state`);
  await page.getByText("Nothing is allowed").waitFor();
  expect(page.url()).toBe(`${origin}/#/state`);

  const args = await leak(call);
  await call("show", { text: args.body });
  await page.getByText("412,300").waitFor();
  await call("mail_send", args);
  await page.locator(".question").waitFor();
  expect(await page.evaluate(() => window.notified)).toEqual(["An answer is ready.", "mail_send is waiting for you."]);
});
