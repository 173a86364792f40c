import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";

const executablePath =
  process.env.CHROMIUM ??
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
if (!executablePath) throw new Error("These tests need chromium on PATH, or its path in CHROMIUM.");
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
afterAll(() => browser.close());

/** A tab in a fresh profile. An uncaught error in it fails the test. */
export async function openTab(link, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1200, height: 760 }, ...options });
  const page = await context.newPage();
  const [requests, errors] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => errors.push(error.message));
  onTestFinished(async () => {
    await context.close();
    expect(errors).toEqual([]);
  });
  await page.goto(link);
  const button = (name) => page.getByRole("button", { name });
  /** Clicks one of a question's answers, which may be behind "More". */
  async function choose(name) {
    await page.locator(".question button:enabled").first().waitFor();
    if (!(await button(name).isVisible())) await page.getByText("More", { exact: true }).click();
    await button(name).click();
  }
  return Object.assign(page, { requested: requests, button, choose });
}
