import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { choiceOf, planAdoption, testModel } from "../../src/agent/choice/adopt.ts";
import { findOffers } from "../../src/agent/choice/offers.ts";
import { bytesSoFar, download, onHub } from "../../src/agent/embedded/download.ts";
import { DEFAULT_WEIGHTS } from "../../src/policy/agent-schema.ts";
import { savedModel, USUAL_NAMES } from "../../src/policy/saved-model.ts";
import { KEY, WIRES } from "../agent/wire.ts";
import { scriptedModel } from "../support/model.ts";
import { scratch } from "../support/proxy.ts";
import { serve } from "./rig.ts";

function inScratchHome() {
  const place = scratch();
  for (const name of ["HOME", "SHEEPFOLD_HOME"]) vi.stubEnv(name, place.env[name]);
  onTestFinished(() => vi.unstubAllEnvs());
  return place;
}

test.for([
  ["anthropic", ["claude-haiku-6", "claude-opus-7", "claude-haiku-4-5"]],
  ["openai", ["gpt-10-luna", "gpt-9-mini", "gpt-10-luna-tts"]],
  ["google", ["gemini-4-flash-lite", "gemini-4-pro", "gemini-4-flash-image"]],
])("a choice is checked against the models that %s lists", async ([provider, listed]) => {
  inScratchHome();
  const wire = WIRES[provider];
  const url = await serve(async (request, response) => {
    const send = (status, body) => response.writeHead(status).end(JSON.stringify(body));
    if (wire.key(request.headers) !== KEY) return send(401, {});
    const list =
      provider === "google"
        ? { models: listed.map((it) => ({ name: `models/${it}` })) }
        : { data: listed.map((id) => ({ id })) };
    if (request.method === "GET") return send(200, list);
    const { model = /models\/(.*):/.exec(request.url)[1] } = await json(request);
    return listed.includes(model)
      ? send(200, wire.reply({ text: '{"total":42}' }))
      : send(404, wire.error("Not found"));
  });
  const choose = async (name) =>
    (await planAdoption(choiceOf({ provider, name, baseURL: `${url}/v1`, apiKey: KEY }))).run(() => {});

  expect(await choose()).toContain(`no longer lists ${USUAL_NAMES[provider]}`);
  expect(savedModel().model.name).toBe(listed[0]);
  await expect(choose("retired")).rejects.toMatchObject({ next: expect.stringContaining(listed[1]) });
  expect(savedModel().model.name).toBe(listed[0]);
  listed.push(USUAL_NAMES[provider]);
  await choose();
  expect(savedModel().model.name).toBe(USUAL_NAMES[provider]);
});

test("the test takes a model through a schema, a follow-up and a tool's result", async () => {
  const behaving = (total, afterTool) =>
    scriptedModel(({ body }) => {
      if (body.response_format) return { total };
      return body.messages.at(-1).role === "tool" ? afterTool : { call: { name: "find_delivery", args: {} } };
    }).then(({ config }) => testModel(config));
  expect(await behaving(42, "Thursday")).toMatch(/^It answered in [\d.]+ s\.$/);
  expect(await behaving(7, "Thursday")).toContain("misread");
  await expect(behaving(42, "")).rejects.toThrow("failed its test");
  expect(await testModel((await scriptedModel(() => ({ total: 42 }))).config)).toContain("used no tool");
});

test("what has arrived survives every reply that is not the rest of the file", async () => {
  const place = scratch();
  const weights = Buffer.from("GGUF".repeat(500));
  let reply = (response) => response.write(weights.subarray(0, 800), () => response.end());
  const url = await serve((_, response) => reply(response));
  const hex = createHash("sha256").update(weights).digest("hex");
  const [remote, file] = [{ url, bytes: weights.length, hash: { algorithm: "sha256", hex } }, place.path("w/m.gguf")];
  await expect(download(remote, file)).rejects.toThrow("stopped at 800");
  for (const [status, headers, body] of [
    [200, { "content-type": "text/html" }, "<h1>Sign in</h1>"],
    [200, {}, "Sign in"],
    [200, {}, "Sign in. ".repeat(500)],
    [206, { "content-type": "text/html" }, "<h1>Sign in</h1>"],
    [206, { "content-range": "bytes 0-1999/2000" }, weights],
    [511, {}, "Sign in"],
  ]) {
    reply = (response) => response.writeHead(status, headers).end(body);
    await expect(download(remote, file)).rejects.toThrow("download failed");
    expect(bytesSoFar(file, remote)).toBe(800);
  }
  reply = (response) => response.end(weights);
  await download(remote, file);
  expect([readFileSync(file), readdirSync(place.path("w"))]).toEqual([weights, ["m.gguf"]]);
});

test("the hub has no say in the hash of the default weights", async () => {
  inScratchHome();
  const headers = { "x-linked-etag": "a".repeat(64), "x-linked-size": 9 };
  vi.stubEnv("HF_ENDPOINT", await serve((_, response) => response.writeHead(200, headers).end()));
  expect(await onHub("hf:acme/tiny/tiny.gguf")).toMatchObject({ bytes: 9 });
  expect(await onHub(DEFAULT_WEIGHTS)).toMatchObject({
    bytes: 2_740_937_888,
    hash: { hex: expect.stringMatching(/^00fe7986/) },
  });
});

test.each(["AIzaSyExample", "AQ.Example"])("the key %s is known as Google's", async (key) => {
  inScratchHome();
  const offers = await findOffers({ OLLAMA_HOST: "none", LM_STUDIO_HOST: "none", SHEEPFOLD_MODEL_KEY: key });
  expect(offers.at(-1).model.provider).toBe("google");
});
