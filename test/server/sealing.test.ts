import { expect, test } from "vitest";
import { connect, EVERYTHING, HIDDEN_TOOLS, MARK, OPEN, PAIRINGS, configured, TRUSTED_TOOLS, until } from "./wire.ts";

const TOOLS = ["blocks", "structured", "json", "junk", "fails", "throws", "needs", "poses", "noisy"];
const ANSWERS = {
  "roots/list": { roots: [] },
  "elicitation/create": { action: "decline" },
  "sampling/createMessage": { role: "assistant", model: "m", content: { type: "text", text: "sampled" } },
};
const LEAK = new RegExp(`${MARK}|${Buffer.from(MARK).toString("base64")}|73313337`, "i");

/** Uses every channel once, and gives the names of those through which the marker came. */
async function leaks(clientEra, serverEra, labels, channels, settings = {}) {
  const place = configured((marker) => ({
    mcpServers: { x: marker("x", serverEra, channels) },
    labels: { x: labels },
    ...settings,
  }));
  const answer = (method) => ANSWERS[method];
  const client = await connect(place, clientEra, { capabilities: EVERYTHING, answer, logLevel: "debug" });
  const found = new Set();
  async function use(channel, method, params) {
    const reply = await client.request(method, params);
    const isOwnUri = params?.uri !== undefined && reply.error?.data?.uri === params.uri;
    if (LEAK.test(JSON.stringify(isOwnUri ? reply.error.message : reply))) found.add(channel);
    return reply.result;
  }

  const { resources } = await use("resource names", "resources/list");
  const { resourceTemplates } = await use("templates", "resources/templates/list");
  const { prompts } = await use("prompt names", "prompts/list");
  expect([resources.length, resourceTemplates.length, prompts.length]).toEqual([2, 2, 2]);
  const [{ uriTemplate }] = resourceTemplates;
  await client.watch(resources[0].uri);
  await use("resources", "resources/read", { uri: resources[0].uri });
  await use("resources", "resources/read", { uri: uriTemplate.replace(/\{.*\}/, "7") });
  await use("errors", "resources/read", { uri: resources[1].uri });
  await use("prompts", "prompts/get", { name: prompts[0].name, arguments: { [prompts[0].arguments[0].name]: "a" } });
  await use("errors", "prompts/get", { name: prompts[1].name });
  for (const ref of [
    { type: "ref/prompt", name: prompts[0].name },
    { type: "ref/resource", uri: uriTemplate },
  ]) {
    await use("completions", "completion/complete", { ref, argument: { name: "a", value: "" } });
  }
  for (const tool of TOOLS) {
    const channel = ["fails", "throws", "needs"].includes(tool) ? "errors" : "results";
    await use(channel, "tools/call", { name: `x_${tool}`, _meta: { progressToken: tool } });
  }
  for (const kind of ["elicit", "url", "sample", "roots", "unknown"]) {
    await use("results", "tools/call", { name: "x_asks", arguments: { kind } });
  }
  await use("results", "tools/call", { name: "x_grows" });
  const arrivals = ["progress", "message", "resources/updated", "prompts/list_changed", "tools/list_changed"];
  await until(() => arrivals.every((method) => client.notified(method).length > 0));
  await use("new tools", "tools/list");

  expect(place.received("x", "resources/read")).toHaveLength(3);
  expect(place.received("x", "prompts/get")).toHaveLength(2);
  for (const method of arrivals) if (LEAK.test(JSON.stringify(client.notified(method)))) found.add(method);
  for (const { method, params } of client.questions) if (LEAK.test(JSON.stringify(params))) found.add(method);
  return { found, lines: [...client.lines, client.stderr()] };
}

test.each(PAIRINGS)("no marker reaches a %s client from an untrusted %s server", async (clientEra, serverEra) => {
  const { lines } = await leaks(clientEra, serverEra, HIDDEN_TOOLS, {}, { approvals: "console" });
  expect(lines.filter((line) => LEAK.test(line))).toEqual([]);
});

test.each(PAIRINGS)("a %s client with forms gets only those from an untrusted %s server", async (client, server) => {
  const { found, lines } = await leaks(client, server, HIDDEN_TOOLS, {});
  expect(found).toEqual(new Set(["elicitation/create"]));
  const isForm = (line) => line.includes('"method":"elicitation/create"');
  expect(lines.filter((line) => LEAK.test(line) && !isForm(line))).toEqual([]);
});

// The control: each probe above does carry the marker once the labels allow it.
test.each(PAIRINGS)(
  "a %s client gets all but errors and new tools from a trusted %s server",
  async (client, server) => {
    const { found } = await leaks(client, server, TRUSTED_TOOLS, { resources: OPEN, prompts: OPEN });
    expect(found).toEqual(
      new Set([
        "completions",
        "elicitation/create",
        "message",
        "progress",
        "prompt names",
        "prompts",
        "resource names",
        "resources",
        "resources/updated",
        "results",
        "sampling/createMessage",
        "templates",
      ]),
    );
  },
);
