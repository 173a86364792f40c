// The peer and the SDK's client, each before a real server that does the same generated things. See src/mcp/README.md.
import fc from "fast-check";
import { resolve } from "node:path";
import { setImmediate as tick } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { connectStdio as connectSdk } from "../../bench/speed/sdk-connection.mjs";
import { connectStdio as connectPeer } from "../../src/mcp/upstream/stdio.ts";

const ANSWERS = {
  "roots/list": { roots: [{ uri: "file:///a" }] },
  "elicitation/create": { action: "accept", content: {} },
  "sampling/createMessage": { role: "assistant", model: "scripted", content: { type: "text", text: "yes" } },
};

/** Gives a function that has the server write some lines during a call, and says all that came of it. */
async function open(connect, protocol) {
  const [releases, events] = [[], []];
  const relay = async (_server, method, params) => (events.push({ asked: method, params }), ANSWERS[method]);
  const onNotification = (method, params) => events.push({ method, params });
  const limits = { messageBytes: 1e6, callMs: () => 60_000 };
  const atEnd = (release) => releases.push(release);
  const host = { name: "s", ...limits, relay, onNotification, onOutput() {}, end() {}, atEnd };
  onTestFinished(() => Promise.all(releases.map((release) => release(new Error("over")))));
  const server = { args: [resolve("test/upstream/puppet-server.mjs"), protocol], env: {}, protocol };
  const { request, capabilities, instructions, protocol: agreed } = await connect(host, process.execPath, server);

  /** The first trip follows the server's lines, the second our replies to them, and the third a retry's result. */
  async function settle() {
    const heard = [];
    for (let trip = 0; trip < 3; trip++) {
      await tick();
      heard.push(...JSON.parse((await request("tools/call", { name: "heard" }, { relay })).content[0].text));
    }
    return heard;
  }
  await settle();

  async function play(lines, more) {
    const stop = new AbortController();
    const progress = [];
    const options = { signal: stop.signal, relay, onProgress: (it) => progress.push(it), ...more };
    let outcome = "waits";
    void request("tools/call", { name: "play", arguments: { lines } }, options).then(
      (result) => (outcome = { result }),
      (error) => (outcome = failureOf(error)),
    );
    const heard = await settle();
    const ended = outcome;
    stop.abort();
    if (ended === "waits") heard.push(...(await settle()));
    const replies = Object.fromEntries(
      heard.filter((it) => !it.method).map((it) => [it.id, it.result ?? it.error.code]),
    );
    const isCancelled = heard.some(
      (it) => it.method === "notifications/cancelled" && it.params.requestId === heard[0].id,
    );
    const seen = events.splice(0).map((it) => JSON.stringify(it, sorted));
    return { outcome: ended, progress, events: seen.toSorted(), replies, isCancelled };
  }
  return { play, hello: { capabilities, instructions, agreed } };
}

const sorted = (_key, it) =>
  it?.constructor === Object ? Object.fromEntries(Object.entries(it).toSorted(([a], [b]) => a.localeCompare(b))) : it;

function failureOf({ unsafeBody, code, message, data }) {
  if (unsafeBody) return { error: unsafeBody };
  return typeof code === "number" ? { error: { code, message, data } } : "fails";
}

const line = (message) => JSON.stringify({ jsonrpc: "2.0", ...message }).replace(/"(\$ID|\$TOKEN)"/g, "$1");
const reply = (body) => line({ id: "$ID", ...body });
const notice = (name, params) => line({ method: `notifications/${name}`, params });
const progressed = (params) => notice("progress", { progressToken: "$TOKEN", ...params });
const done = (era, more) =>
  reply({ result: { ...(era === "modern" && { resultType: "complete" }), content: [], ...more } });

const words = fc.string({ unit: "grapheme", maxLength: 12 });
const data = fc.dictionary(fc.constantFrom("a", "id", "result"), fc.oneof(words, fc.integer(), fc.constant(null)), {
  noNullPrototype: true,
});
const some = (members, ...requiredKeys) => fc.record(members, { requiredKeys, noNullPrototype: true });
const question = fc.oneof(
  fc.constant({ method: "roots/list" }),
  words.map((message) => ({
    method: "elicitation/create",
    params: { mode: "form", message, requestedSchema: { type: "object", properties: {} } },
  })),
  fc.nat().map((maxTokens) => ({ method: "sampling/createMessage", params: { messages: [], maxTokens } })),
);
const block = fc.oneof(
  words.map((text) => ({ type: "text", text })),
  fc.constant({ type: "image", data: "AAAA", mimeType: "image/png" }),
  fc.constant({ type: "resource_link", uri: "note://a", name: "a" }),
);

function behaviour(era) {
  const aside = fc.oneof(
    some({ progress: fc.integer(), total: fc.integer(), message: words }, "progress").map(progressed),
    fc.constantFrom({ progress: "1" }, {}, { progressToken: "other", progress: 1 }).map(progressed),
    data.map((it) => notice("message", { level: "info", data: it })),
    fc.constantFrom(notice("tools/list_changed"), notice("unheard-of", {}), notice("cancelled", { requestId: "no" })),
    fc.constantFrom("", "\r", "Listening…", "{", "[]", "null", '{"level":30}', line({ id: -1, result: {} })),
    ...(era === "legacy" ? [question, fc.constantFrom({ method: "ping" }, { method: "unheard/of" })] : []),
  );
  const ending = fc.oneof(
    some({
      content: fc.array(block),
      structuredContent: data,
      isError: fc.boolean(),
      _meta: some({ a: words }, "a"),
    }).map((result) => done(era, result)),
    some({ code: fc.integer({ min: -32700, max: -32600 }), message: words, data }, "code", "message").map((error) =>
      reply({ error }),
    ),
  );
  return fc
    .tuple(fc.array(aside, { maxLength: 5 }), fc.array(ending, { maxLength: 2 }), fc.constantFrom("", "\r", " "))
    .map(([asides, endings, end]) => [
      ...asides.map((it, at) => (typeof it === "string" ? it : line({ id: at % 2 ? at : `q${at}`, ...it }))),
      ...endings.map((it) => it + end),
    ]);
}

const passed = (result) => ({ outcome: { result: expect.objectContaining(result) } });
const [FAILS, WAITS] = [{ outcome: "fails" }, { outcome: "waits" }];
const DEEP = JSON.parse(`${"[".repeat(1000)}${"]".repeat(1000)}`);

/** What the server does, what the peer makes of it, and what the SDK's client does. src/mcp/README.md gives the reasons. */
const differences = (era) => [
  ["an answer that is broken JSON", ['{"jsonrpc":"2.0","id":$ID,"result":{'], FAILS, WAITS],
  ["an answer that is not JSON-RPC 2.0", ['{"id":$ID,"result":{}}'], FAILS, WAITS],
  ["an answer with no result and no error", [reply({})], FAILS, WAITS],
  ["a result that is not an object", [reply({ result: 1 })], FAILS, WAITS],
  ["an error with no code", [reply({ error: { message: "a" } })], FAILS, WAITS],
  [
    "an error with no message",
    [reply({ error: { code: 1 } })],
    { outcome: { error: { code: 1, message: "" } } },
    WAITS,
  ],
  ["an answer with a stray member", [done(era).replace("{", '{"a":1,')], passed({ content: [] }), WAITS],
  ["a result past the size limit", [done(era, { a: "a".repeat(1e6) })], FAILS, passed({ content: [] })],
  ["a result past the depth limit", [done(era, { a: DEEP })], FAILS, passed({ content: [] })],
  ["a result of the wrong shape", [done(era, { content: 1 })], passed({ content: 1 }), FAILS],
  [
    "progress with a wrong total",
    [progressed({ progress: 1, total: "2" })],
    { progress: [{ progress: 1 }] },
    { progress: [] },
  ],
  ...(era === "modern"
    ? [
        ["a result with no resultType", [done("legacy")], passed({ content: [] }), FAILS],
        ["a request from a modern server", [line({ id: 1, method: "ping" })], { replies: { 1: {} } }, { replies: {} }],
      ]
    : [
        [
          "a question during a call that may ask none",
          [line({ id: 1, method: "sampling/createMessage", params: { messages: [], maxTokens: 1 } })],
          { replies: { 1: -32601 } },
          { replies: { 1: ANSWERS["sampling/createMessage"] } },
          { relay: undefined },
        ],
      ]),
];

describe.each(["legacy", "modern"])("before a %s server", (era) => {
  const both = () => Promise.all([open(connectPeer, era), open(connectSdk, era)]);

  test("the peer and the SDK's client come to the same outcome", async () => {
    const [peer, sdk] = await both();
    expect(peer.hello).toEqual(sdk.hello);
    const kinds = new Set();
    const property = fc.asyncProperty(behaviour(era), async (lines) => {
      const [ours, theirs] = await Promise.all([peer.play(lines), sdk.play(lines)]);
      expect(ours).toEqual(theirs);
      kinds.add(ours.isCancelled ? "cancelled" : Object.keys(ours.outcome)[0]);
    });
    await fc.assert(property, { seed: 12, numRuns: 150 });
    expect(kinds).toEqual(new Set(["result", "error", "cancelled"]));

    const quoted = [done(era).replace("$ID", '"$ID"')];
    expect(await peer.play(quoted)).toEqual(await sdk.play(quoted));
    const quotedToken = [progressed({ progress: 1 }).replace("$TOKEN", '"$TOKEN"')];
    expect(await peer.play(quotedToken)).toEqual(await sdk.play(quotedToken));
    if (era === "legacy") return;
    const rounds = some(
      {
        inputRequests: fc.dictionary(fc.constantFrom("a", "b"), question, { minKeys: 1 }),
        requestState: fc.constant("s"),
      },
      "inputRequests",
    );
    const retried = async ({ play }, round) => {
      const { outcome, events } = await play([reply({ result: { resultType: "input_required", ...round } })]);
      const { _meta, ...params } = JSON.parse(outcome.result.content[0].text);
      return { params, events };
    };
    await fc.assert(
      fc.asyncProperty(rounds, async (it) => {
        expect(await retried(peer, it)).toEqual(await retried(sdk, it));
      }),
      { seed: 12, numRuns: 20 },
    );
  });

  test("they differ where they are meant to", async () => {
    const [peer, sdk] = await both();
    for (const [name, lines, ours, theirs, options] of differences(era)) {
      expect.soft(await peer.play(lines, options), name).toEqual(expect.objectContaining(ours));
      expect.soft(await sdk.play(lines, options), name).toEqual(expect.objectContaining(theirs));
    }
  });
});
