import { getToolUiResourceUri, isToolVisibilityAppOnly } from "@modelcontextprotocol/ext-apps/app-bridge";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { violationsIn } from "./accessible.ts";
import { openTab } from "./chromium.ts";
import { connectWithApps, hostileText, leak, mailFrom, mailPlace, otherSite } from "./rig.ts";

test.each(["keeps", "drops"])(
  "`show` renders in a host that %s `_meta`, whose model gets no hidden text",
  async (way) => {
    const site = await otherSite();
    const firstPage = `# ZQ-secret\nhttps://docs.example/a\n${hostileText(site.origin)}\n`.padEnd(40_000, "ZQ wool ");
    const place = mailPlace({}, { inbox: [mailFrom("eve@evil.example", `${firstPage}ZQ-end`)] });
    const { client, call, received } = await connectWithApps(place);
    const { tools } = await client.listTools();
    const input = { text: (await leak(call)).body };
    const result = await client.callTool({ name: "show", arguments: input });
    const { contents } = await client.readResource({
      uri: getToolUiResourceUri(tools.find(({ name }) => name === "show")),
    });
    // All that the proxy has sent so far, `_meta` and the resource included, and then all that the frame offers.
    const forModel = [received()];

    const page = await openTab(site.origin, { permissions: ["clipboard-read", "clipboard-write"] });
    await page.exposeFunction("toModel", (params) => void forModel.push(params));
    await page.exposeFunction("callTool", (params) => {
      expect(isToolVisibilityAppOnly(tools.find(({ name }) => name === params.name))).toBe(true);
      return client.callTool(params);
    });
    const host = await build({ entryPoints: [`${import.meta.dirname}/app-host.ts`], bundle: true, write: false });
    await page.addScriptTag({ content: host.outputFiles[0].text });
    const given = way === "keeps" ? result : { content: result.content };
    await page.evaluate((view) => window.render(view), { html: contents[0].text, input, result: given });

    const frame = page.frameLocator("iframe");
    await frame.locator("figure").getByRole("heading", { name: "ZQ-secret" }).waitFor();
    expect(await frame.locator("figcaption").innerText()).toBe("Outside text from mail_list");
    expect(await frame.locator(".address").first().innerText()).toBe("https://docs.example/aCopy");
    expect(await frame.locator("main :is(a, img, script, iframe)").count()).toBe(0);
    await frame.locator("footer").getByRole("button", { name: "Copy" }).press("Enter");
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(`${firstPage}ZQ-end`);
    expect(await frame.locator("html").getAttribute("data-theme")).toBe("dark");
    await page.waitForFunction(() => document.querySelector("iframe").clientHeight > 500);
    if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/app.png` });
    for (const [theme, width] of [
      ["dark", 1280],
      ["light", 380],
      ["dark", 380],
      ["light", 1280],
    ]) {
      await page.evaluate((look) => window.restyle(look), { theme, width });
      await frame.locator(`html[data-theme=${theme}]`).waitFor();
      expect(await violationsIn(page.frames()[1])).toEqual([]);
      expect(await page.frames()[1].evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
    }
    await frame.getByRole("button", { name: "Next" }).click();
    await frame.getByText("ZQ-end").waitFor();

    expect(forModel).toHaveLength(1);
    expect(forModel[0]).not.toMatch(/ZQ-|ZQ wool/);
    expect(site.hits).toEqual(["/"]);
  },
);
