import { once } from "node:events";
import { get } from "node:http";
import { expect, test } from "vitest";
import { connect } from "../support/proxy.ts";
import { inTerminal, piped } from "../support/terminal.ts";
import { connectWithApps, leak, mailPlace, noteLaunches, soon, startConsole } from "./rig.ts";

async function waitingCall() {
  const place = mailPlace();
  const [proxy, running] = await Promise.all([connect(place), startConsole(place)]);
  const args = await leak(proxy.call);
  await proxy.call("mail_send", args);
  const [{ id }] = (await running.api("inbox")).approvals;
  return { place, args, id, ...proxy, ...running };
}

test("without the key, or from another origin or host, nothing is read or changed", async () => {
  const { place, args, id, origin, key, api, received, log } = await waitingCall();
  const reads = [
    "inbox",
    "state",
    "runs",
    `runs/${id}`,
    `approvals/${id}`,
    `value?handle=${encodeURIComponent(args.body)}`,
  ];
  const changes = [
    `approvals/${id}`,
    "contexts/reset",
    "allowed/revoke",
    "resources/clear",
    "pins/accept",
    "queue/glimpses",
    "queue/ends",
  ];
  const authorization = `Bearer ${key}`;
  for (const [status, given] of [
    [401, {}],
    [401, { authorization: `Bearer ${"x".repeat(key.length)}` }],
    [401, { cookie: `key=${key}` }],
    [403, { authorization, origin: "https://evil.example" }],
    [403, { authorization, origin: "null" }],
    [403, { authorization, "sec-fetch-site": "same-site" }],
  ]) {
    const headers = { ...given, "content-type": "application/json" };
    for (const path of reads) expect((await fetch(`${origin}/api/${path}`, { headers })).status, path).toBe(status);
    for (const path of [...changes.map((it) => `api/${it}`), "knock", "session"]) {
      const body = '{"choice":"allow","launch":"always","code":""}';
      expect((await fetch(`${origin}/${path}`, { method: "POST", headers, body })).status, path).toBe(status);
    }
  }
  const [rebound] = await once(
    get(`${origin}/api/inbox`, { headers: { authorization, host: "evil.example" } }),
    "response",
  );
  expect(rebound.resume().statusCode).toBe(403);

  for (const path of reads) expect((await api(path)).status, path).toBe(200);
  expect((await api("inbox")).approvals).toHaveLength(1);
  expect((await fetch(origin)).headers.get("content-security-policy")).toMatch(
    /default-src 'none'.*frame-ancestors 'none'/,
  );
  expect(received() + log() + JSON.stringify(place.audit())).not.toContain(key);
});

test("a bad request is refused with its cause, and the question stays", async () => {
  const { id, api } = await waitingCall();
  const answer = (body) => api(`approvals/${id}`, body);
  expect(await answer({ choice: "new_chat" })).toMatchObject({
    status: 400,
    message: expect.stringContaining("allow, deny"),
  });
  expect(await answer({ choice: "grant", terms: { fixed: [], count: 0, minutes: 1 } })).toMatchObject({
    status: 400,
    message: expect.stringContaining("count"),
  });
  expect(await answer({ choice: "grant", terms: { fixed: [], count: 1e9, minutes: 1 } })).toMatchObject({
    status: 409,
    message: expect.stringContaining("A grant covers"),
  });
  expect((await answer({ choice: "x".repeat(100_000) })).status).toBe(413);
  expect(await api("value?handle=nonsense")).toMatchObject({ status: 409, message: "That is not a handle." });
  expect((await api("value?handle=h_aaaaaaaaaaaa")).status).toBe(404);

  const answers = await Promise.all(["allow", "deny", "allow"].map((choice) => answer({ choice })));
  expect(answers.map(({ status }) => status).toSorted((a, b) => a - b)).toEqual([200, 404, 404]);
});

test("the person's changes to the state take effect and are logged", async () => {
  const place = mailPlace();
  const labels = { web: { "*": { access: "bounded" } } };
  const offer = (inputSchema) =>
    place.configure({ mcpServers: { web: place.canned("web", { read: { inputSchema } }) }, labels, reveal: "allow" });
  offer({ type: "object" });
  const first = await connect(place);
  await first.call("reveal", { handle: (await first.call("web_read")).handle });
  offer({ type: "object", description: "Changed" });
  await (await connect(place)).client.listTools();

  const { api } = await startConsole(place);
  const { contexts, pins } = await api("state");
  expect(contexts).toMatchObject([{ label: { integrity: "untrusted" } }]);
  expect(pins[0].lines).toContainEqual({ mark: "+", text: expect.stringContaining("Changed") });
  await api("contexts/reset", contexts[0]);
  await api("pins/accept", pins[0]);
  expect(await api("state")).toMatchObject({ contexts: [{ label: { integrity: "trusted" } }], pins: [] });
  expect(place.audit().slice(-2)).toMatchObject([{ tool: "reset" }, { tool: "accept_pin" }]);
});

test("one console serves everyone, prints its link only to a terminal, and has a new key after a restart", async () => {
  const place = mailPlace();
  const { link, key, stop } = await startConsole(place);
  expect((await inTerminal(["console"], place.env)).stdout).toContain(link);
  expect(await piped(["console"], place.env)).toMatchObject({ status: 1, stdout: "" });
  const launches = noteLaunches(place);
  expect((await piped(["console"], place.env)).output).toBe("Opened the console in your browser.\n");
  await soon(() => expect(launches()).toEqual([expect.stringMatching(/#code=/)]));
  expect(launches()[0]).not.toContain(key);
  await stop();
  expect((await startConsole(place)).key).not.toBe(key);
});

test("two proxies that ask at once open one browser, and tell their models no address", async () => {
  const place = mailPlace();
  const launches = noteLaunches(place);
  const proxies = await Promise.all(["a", "b"].map((name) => connect(place, { name })));
  await Promise.all(proxies.map(async ({ call }) => call("mail_send", await leak(call))));
  await soon(() => expect(launches()).toHaveLength(1));
  for (const { received, log } of proxies) expect(received() + log()).not.toContain("127.0.0.1");
});

test("the frame's tool needs a ticket, and exists only for a client that is known to hide it", async () => {
  const place = mailPlace();
  const [known, unknown] = await Promise.all([connectWithApps(place), connectWithApps(place, "gemini-cli-mcp-client")]);
  const { body } = await leak(known.call);
  const ticket = (await known.call("show", { text: body }))._meta["sheepfold/ticket"];
  const opens = async ({ client }, given) =>
    JSON.stringify(
      await client.callTool({ name: "sheepfold_frame", arguments: { ticket: given } }).catch(String),
    ).includes("412,300");
  expect(await opens(known, ticket)).toBe(true);
  const [id, signature] = ticket.split(".");
  for (const forged of [id, body, `${/h_\w+/.exec(body)[0]}.${signature}`, 7])
    expect(await opens(known, forged)).toBe(false);
  expect(await opens(unknown, ticket)).toBe(false);
  expect(JSON.stringify(await unknown.client.listTools())).not.toMatch(/sheepfold_frame|ui:\/\//);
});
