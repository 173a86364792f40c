import { expect, test } from "vitest";
import { scriptedModel } from "../support/model.ts";
import { connect } from "../support/proxy.ts";
import { checkLooks } from "./accessible.ts";
import { openTab } from "./chromium.ts";
import { mailPlace, startConsole } from "./rig.ts";

test("a model is entered from the first page, tested, used and removed", async () => {
  const model = await scriptedModel(() => ({ total: 42 }));
  const place = mailPlace();
  const page = await openTab((await startConsole(place)).link);
  const section = page.getByRole("region", { name: "Model" });
  const dialog = page.getByRole("dialog");
  await page.getByRole("link", { name: "Choose one" }).press("Enter");
  await page.button("Choose").press("Enter");
  await dialog.getByRole("radio", { name: /embedded model.*stays on this machine/ }).waitFor();
  await checkLooks(page, "model-offers");
  await page.keyboard.press("Escape");

  await page.button("Enter another").press("Enter");
  await dialog.getByLabel("API key").fill("for-another-provider");
  await dialog.getByLabel("Provider").selectOption("openai-compatible");
  expect(await dialog.getByLabel("API key").inputValue()).toBe("");
  await dialog.getByLabel("Address").fill(model.config.baseURL);
  await dialog.getByLabel("Model", { exact: true }).fill("scripted");
  await checkLooks(page, "model-form");
  await page.keyboard.press("Enter");
  await section.getByText("It answered").waitFor();
  await page.button("Remove").click({ trial: true });
  await checkLooks(page, "model-saved");
  await page.setViewportSize({ width: 380, height: 800 });
  expect((await section.locator(".detail").boundingBox()).width).toBeGreaterThan(280);

  const { call } = await connect(place);
  const ask = () => call("query_llm", { prompt: "What is the total?" });
  const tested = model.requests.length;
  expect((await ask()).isError).toBeFalsy();
  expect([tested, model.requests.length]).toEqual([2, 3]);
  await page.button("Remove").press("Enter");
  await dialog.getByRole("button", { name: "Remove" }).press("Enter");
  await section.getByText("None chosen").waitFor();
}, 120_000);

test("neither an empty key nor a cancelled test replaces a working model", async () => {
  const [model, silent] = [
    await scriptedModel(() => ({ total: 42 })),
    await scriptedModel(() => new Promise(() => {})),
  ];
  const place = mailPlace();
  const { link, api } = await startConsole(place);
  const choose = ({ config: { baseURL } }, name) =>
    api("model/choose", { provider: "openai-compatible", baseURL, name });
  await choose(model, "working");
  const page = await openTab(`${link}&view=state`);
  const section = page.getByRole("region", { name: "Model" });
  await section.getByText("It answered").waitFor();

  await page.button("Enter another").click();
  await page.button("Set it up").click();
  await section.getByText(/cannot be tested.*saved model is kept/).waitFor();
  expect((await api("model")).saved.name).toBe("working");

  await choose(silent, "silent");
  await expect.poll(() => silent.requests.length, { timeout: 20_000 }).toBe(1);
  await section.getByRole("button", { name: "Cancel" }).click();
  await section.getByText("You cancelled").waitFor();
  expect((await api("model")).saved.name).toBe("working");
  expect((await choose(model, "next")).status).toBe(200);
  await section.getByText("It answered").waitFor();
}, 120_000);
