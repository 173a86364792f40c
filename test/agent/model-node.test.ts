// Claude Desktop's Node is imitated by `process.versions.electron`.
import { chmodSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { findOffers } from "../../src/agent/choice/offers.ts";
import { planInstallation } from "../../src/agent/embedded/install.ts";
import { nodeForModel, USUAL_FOLDERS } from "../../src/agent/embedded/node.ts";
import { scratch } from "../support/proxy.ts";

function inDesktop() {
  const place = scratch();
  const usual = USUAL_FOLDERS.splice(0);
  process.versions.electron = "38.0.0";
  for (const [name, value] of Object.entries({ ...place.env, PATH: "/nowhere" })) vi.stubEnv(name, value);
  onTestFinished(() => {
    delete process.versions.electron;
    USUAL_FOLDERS.push(...usual);
    vi.unstubAllEnvs();
  });
  return place;
}

const offered = async () => (await findOffers({ OLLAMA_HOST: "none", LM_STUDIO_HOST: "none" })).map((it) => it.title);

test("with no Node but the app's own, the embedded model is not offered, and nothing is downloaded", async () => {
  const place = inDesktop();
  expect(await offered()).toEqual([]);
  await expect(planInstallation(place.path("a.gguf"), { copies: true })).rejects.toThrow("needs Node.js 20");
});

test("inside the app, the first installed Node that is new enough runs the model", async () => {
  const place = inDesktop();
  const [, recent] = [18, 22].map((major) => {
    const node = place.write(`${major}/node`, `#!/bin/sh\necho v${major}.1.0\n`);
    return (chmodSync(node, 0o700), node);
  });
  vi.stubEnv("PATH", `${place.path("18")}:${place.path("22")}`);
  expect(nodeForModel()).toBe(recent);
  expect(await offered()).toEqual([expect.stringContaining("embedded")]);
});
