import { createHash, randomBytes } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { newMachine } from "../clients/machine.ts";
import { soon, startConsole } from "../console/rig.ts";
import { scriptedModel } from "../support/model.ts";
import { inTerminal, piped } from "../support/terminal.ts";
import { deskAt, deskPlace, RUNTIME, serve, TOTAL, withScriptedRuntime } from "./rig.ts";

const choiceIn = (place) => JSON.parse(readFileSync(place.path("state/model/choice.json"), "utf8"));
const ask = { prompt: "Count bale=3", json_schema: TOTAL, tools: [] };

/** Answers as Ollama and LM Studio do, and sends chats on to a scripted model. */
async function localServer() {
  const model = await scriptedModel(() => ({ total: 42 }));
  const names = [{ name: "small:4b" }, { name: "embed" }, { name: "big:cloud", remote_host: "https://cloud.example" }];
  const loaded = [{ config: { context_length: 9000 } }];
  const url = await serve(async (request, response) => {
    const body = request.method === "POST" ? await json(request) : {};
    const chat = () =>
      fetch(`${model.config.baseURL}/chat/completions`, { method: "POST", body: JSON.stringify(body) });
    const answers = {
      "/api/tags": () => ({ models: names }),
      "/api/ps": () => ({ models: [] }),
      "/api/show": () => ({
        capabilities: [body.model === "embed" ? "embedding" : "completion"],
        parameters: "num_ctx 8000",
      }),
      "/api/v1/models": () => ({
        models: [
          { key: "studio", type: "llm", loaded_instances: loaded },
          { key: "e", type: "embedding" },
        ],
      }),
      "/v1/chat/completions": async () => (await chat()).json(),
    };
    response.setHeader("content-type", "application/json").end(JSON.stringify(await answers[request.url]()));
  });
  return { url, requests: model.requests };
}

/** Serves one file as the hub does. It breaks off the first download, and can serve wrong bytes. */
async function hub(place) {
  const weights = Buffer.concat([Buffer.from("GGUF"), randomBytes(400_000)]);
  const state = { ranges: [], bytes: weights, size: weights.length };
  place.env.HF_ENDPOINT = await serve((request, response) => {
    const etag = `"${createHash("sha256").update(weights).digest("hex")}"`;
    if (request.url !== "/storage") {
      return response
        .writeHead(302, { location: "/storage", "x-linked-etag": etag, "x-linked-size": state.size })
        .end();
    }
    const from = Number(/\d+/.exec(request.headers.range ?? "0"));
    response.writeHead(from ? 206 : 200, { "content-length": weights.length - from });
    if (state.ranges.push(from) > 1) return response.end(state.bytes.subarray(from));
    response.write(weights.subarray(0, 200_000), () => setTimeout(() => response.destroy(), 300));
  });
  return state;
}

test("it offers what the person has, tests the choice, and a running proxy takes it up; a config's own model wins", async () => {
  const [place, server] = [deskPlace(), await localServer()];
  const desk = await deskAt(place);
  const described = async (proxy = desk) =>
    Object.fromEntries((await proxy.client.listTools()).tools.map((it) => [it.name, it.description]));
  const without = await described();
  expect(Object.values(without).join()).not.toContain("query_llm");
  expect(without.query_llm).toMatch(/^Unavailable.*run_plan.*`show`.*`reveal` once/);
  expect(without.reveal).toContain("`handles`");
  expect((await described(await deskAt(place, { capabilities: { sampling: {} } }))).query_llm).toContain("sub-agent");
  expect(await desk.call("query_llm", ask)).toMatchObject({
    code: "NO_MODEL",
    next: expect.stringContaining("sheepfold model"),
  });

  const env = { ...place.env, OLLAMA_HOST: new URL(server.url).host, LM_STUDIO_HOST: server.url, OPENAI_API_KEY: "ZQ" };
  const { status, output } = await inTerminal(["model"], env, "9\n2\n");
  expect(status, output).toBe(0);
  expect(output.match(/^ {2}\d\. .*/gm)).toEqual([
    expect.stringMatching(/embedded.*stays on this machine/),
    expect.stringMatching(/small:4b in Ollama.*on this machine/),
    expect.stringMatching(/big:cloud in Ollama.*cloud\.example/),
    expect.stringMatching(/studio in LM Studio.*on this machine/),
    expect.stringMatching(/OPENAI_API_KEY.*goes to OpenAI/),
  ]);
  expect(output).not.toContain("ZQ");
  expect(choiceIn(place)).toMatchObject({ name: "small:4b", baseURL: `${server.url}/v1`, contextTokens: 8000 });
  expect(statSync(place.path("state/model/choice.json")).mode & 0o077).toBe(0);
  expect((await desk.call("query_llm_structured", ask)).value).toEqual({ total: 42, note: null });
  expect((await described()).query_llm).toContain("sub-agent");
  expect((await piped(["doctor", "--config", place.config], place.env)).stdout).toContain("small:4b answers");

  const own = await scriptedModel(() => ({ total: 1 }));
  place.configure({ model: own.config });
  expect((await (await deskAt(place)).call("query_llm_structured", ask)).value).toEqual({ total: 1, note: null });
});

test("a script can read the choice but not change it, and a model that fails its test is not saved", async () => {
  const place = deskPlace();
  const good = (await scriptedModel(() => ({ total: 42 }))).config.baseURL;
  const bad = await serve((_, response) => response.writeHead(401).end("{}"));
  const choose = (url) => ["model", "openai-compatible", "m", "--url", url, "--yes"];
  expect((await inTerminal(choose(good), place.env)).status).toBe(0);
  for (const argv of [choose(bad), ["model", "--remove"], ["model", "local", "--yes"]]) {
    expect(await piped(argv, place.env, "y\n")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("terminal"),
    });
  }
  expect((await inTerminal(choose(bad), place.env)).stderr).toMatch(/failed its test: HTTP 401/);
  expect(choiceIn(place).baseURL).toBe(good);
  expect(JSON.parse((await piped(["model", "--json"], place.env, "1\ny\n")).stdout).model).toMatchObject({ name: "m" });
});

test("a download needs consent and room, resumes, and is checked against the hub's hash", async () => {
  const name = "hf:acme/tiny/tiny.gguf";
  const place = deskPlace({ model: { provider: "local", name } });
  const served = await hub(place);
  withScriptedRuntime(place);
  const desk = await deskAt(place);
  expect((await desk.call("query_llm_structured", ask)).code).toBe("MODEL_NOT_DOWNLOADED");
  const get = async (answer) => (await inTerminal(["model"], place.env, `1\n${answer}\n`)).output;
  expect(await get("")).toMatch(/tiny\.gguf from 127.*\(1 MB\).*Nothing was changed/s);
  const { size, bytes } = served;
  served.size = 1e15;
  expect(await get("y")).toMatch(/needs about .* of memory/);
  expect(served.ranges).toEqual([]);

  Object.assign(served, { size, bytes: Buffer.alloc(size) });
  expect(await get("y")).toContain("what has arrived is kept");
  expect(await get("y")).toContain("does not match its SHA-256");
  expect(readdirSync(place.path("state/model/weights/acme/tiny"))).toEqual([]);
  served.bytes = bytes;
  expect(await get("y")).toMatch(/Weights \[#{25}\] 100%.*It answered/s);
  expect(served.ranges).toEqual([0, 200_000, 0]);
  expect((await desk.call("query_llm_structured", ask)).value).toEqual({ total: 3, note: null });
  expect(existsSync(place.path("state/model/choice.json"))).toBe(false);
});

test("a registry that serves other bytes than those pinned installs nothing", async () => {
  const place = deskPlace();
  place.env.npm_config_registry = await serve((_, response) => response.end("not the package"));
  const { stderr } = await inTerminal(["model", place.write("a.gguf", "GGUF"), "--yes"], place.env);
  expect(stderr).toContain("does not match its SHA-512");
  expect(existsSync(place.path(RUNTIME))).toBe(false);
});

test("the console, and the bundle's settings, reach the same state with no terminal", async () => {
  const place = deskPlace();
  withScriptedRuntime(place);
  (await hub(place)).ranges.push("no break");
  const { api } = await startConsole(place);
  const state = () => api("model");
  expect(await state()).toEqual({ mayChoose: true, status: 200 });
  expect((await api("model/choose", { provider: "local", name: "hf:a/../b.gguf" })).status).toBe(409);
  expect((await api("model/choose", { provider: "local", name: "hf:acme/tiny/tiny.gguf" })).status).toBe(200);
  await soon(async () =>
    expect(await state()).toMatchObject({ saved: { name: "tiny.gguf" }, outcome: { isOk: true } }),
  );
  expect((await (await deskAt(place)).call("query_llm_structured", ask)).value).toEqual({ total: 3, note: null });

  await api("model/remove", {});
  expect(await state()).toEqual({ mayChoose: true, status: 200 });
  place.env.SHEEPFOLD_MODEL = "local hf:acme/tiny/tiny.gguf";
  expect((await (await deskAt(place)).call("query_llm_structured", ask)).value).toEqual({ total: 3, note: null });
});

test("init --yes downloads and looks for nothing, and says what to run", async () => {
  const requests = [];
  const url = await serve((request, response) => (requests.push(request.url), response.end()));
  const machine = newMachine();
  machine.write(".cursor/mcp.json", { mcpServers: { notes: { command: "notes" } } });
  const env = { ...machine.env, OLLAMA_HOST: url, LM_STUDIO_HOST: url, HF_ENDPOINT: url, npm_config_registry: url };
  expect((await piped(["init", "--yes", "--client", "cursor"], env)).stdout).toContain("Run `sheepfold model`");
  expect(requests).toEqual([]);
});
