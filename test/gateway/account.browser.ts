import { expect, test } from "vitest";
import { checkLooks } from "../console/accessible.ts";
import { openTab } from "../console/chromium.ts";
import { call, keyOf } from "./rig.ts";
import { gatewayWith } from "./setup.ts";

const settings = { credentials: { ONE: "The first key", TWO: "The second key" }, secret: "a-secret-for-sealing" };
const headers = { "x-keys": "{{credential.ONE}} {{credential.TWO}}" };

async function signIn(page, url, name) {
  await page.goto(`${url}/console/sign-in`);
  await page.getByLabel("Console key").fill(keyOf(name));
  await page.keyboard.press("Enter");
  await page.locator("aside").waitFor();
}

async function save(page) {
  await Promise.all([page.waitForEvent("load"), page.button("Save").click()]);
  return (await page.locator("main").innerText()).match(/(ONE|TWO): (not )?set/g);
}

test("Save changes what was edited, and nothing else", async () => {
  const { url, office } = await gatewayWith(settings, { headers });
  const page = await openTab(url);
  await checkLooks(page, "sign-in");
  await signIn(page, url, "ann");
  await checkLooks(page, "gateway-console");
  await page.goto(`${url}/console/account`);
  await page.getByLabel("ONE").fill("one");
  await page.getByLabel("TWO").fill("two");
  expect(await save(page)).toEqual(["ONE: set", "TWO: set"]);
  expect(await page.getByRole("status").innerText()).toBe("Your changes are saved.");
  expect(await save(page)).toEqual(["ONE: set", "TWO: set"]);
  expect(await page.getByRole("status").innerText()).toMatch(/nothing changed/);
  await checkLooks(page, "account");
  await page.getByLabel("TWO").fill("deux");
  await save(page);
  await call(url, "ann", "read");
  expect(office.calls("read")[0].headers["x-keys"]).toBe("one deux");
  await page.getByLabel("Remove").first().check();
  expect(await save(page)).toEqual(["ONE: not set", "TWO: set"]);
});

test("the console gives the address to connect to, and sends whoever lacks a credential to Account", async () => {
  const { url } = await gatewayWith(settings, { headers });
  const page = await openTab(url);
  await signIn(page, url, "ann");
  await page.getByText(`${url}/mcp`).waitFor();
  await page.getByText("Not set yet: ONE, TWO").waitFor();
  expect(await page.getByRole("link", { name: "Go to Account" }).getAttribute("href")).toBe("account");
  await page.keyboard.press("4");
  const servers = page.getByRole("region", { name: "Servers" });
  await servers.getByText(`${url}/mcp`).waitFor();
  expect(await page.locator("main").innerText()).not.toMatch(/sheepfold (init|model|doctor)/);
  await call(url, "ann", "read");
  await servers.getByRole("link", { name: "Account" }).click();
  await page.getByLabel("ONE").waitFor();
});

test("a page writes nothing for whoever signed in after it was made", async () => {
  const { url } = await gatewayWith(settings);
  for (const name of ["ann", "bob"]) await call(url, name, "note");
  const page = await openTab(url);
  await signIn(page, url, "ann");
  const [annsConsole, annsSignOut, other] = await Promise.all([1, 2, 3].map(() => page.context().newPage()));
  await annsConsole.goto(`${url}/console/#/state`);
  await annsConsole.getByText("Nothing is allowed").waitFor();
  for (const tab of [page, annsSignOut]) await tab.goto(`${url}/console/account`);
  await signIn(other, url, "bob");

  await page.getByLabel("ONE").fill("anns-key");
  expect(await save(page)).toEqual(["ONE: not set", "TWO: not set"]);
  expect(await page.getByRole("alert").innerText()).toMatch(/made for someone else.*Nothing was saved/);
  await annsSignOut.getByRole("button", { name: "Sign out" }).click();
  await annsSignOut.getByText("Nobody was signed out").waitFor();
  await annsConsole.bringToFront();
  await annsConsole.getByText("signed in as someone else").waitFor();
  await other.goto(`${url}/console/account`);
  expect(await other.locator("main").innerText()).toMatch(/Signed in as bob.*ONE: not set/s);
});
