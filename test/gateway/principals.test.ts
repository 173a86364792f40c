import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { readdirSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { principalFolder } from "../../src/gateway/people.ts";
import { openBackend } from "../../src/store/open.ts";
import { scriptedModel } from "../support/model.ts";
import { published, scratch } from "../support/proxy.ts";
import { inTerminal } from "../support/terminal.ts";
import { browser, call, keyOf, post, principals, tokenOf } from "./rig.ts";
import { gatewayWith } from "./setup.ts";

async function signedIn(url, name) {
  const page = browser(url);
  expect((await page.signIn(name)).status).toBe(303);
  return page;
}

async function sdkClient(url, name, era, capabilities) {
  const versionNegotiation = { mode: era === "modern" ? { pin: "2026-07-28" } : "legacy" };
  const client = new Client({ name: era, version: "1" }, { capabilities, versionNegotiation });
  const requestInit = { headers: { authorization: `Bearer ${tokenOf(name)}` } };
  const transport = new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit });
  onTestFinished(() => client.close());
  return { client, transport, connect: () => client.connect(transport) };
}

test("handles, contexts and approvals are one principal's, and only their console can answer", async () => {
  const { url, office } = await gatewayWith({}, { reveal: "allow" });
  const { handle, text } = await call(url, "ann", "read");
  expect(text).not.toContain("Mail for");
  expect(await call(url, "bob", "note", { text: handle })).toMatchObject({ code: "UNKNOWN_HANDLE" });
  expect((await call(url, "ann", "reveal", { handle })).text).toContain("Mail for ann");
  expect((await call(url, "bob", "pay")).text).toBe("Done");
  const { code, approval, next } = await call(url, "ann", "pay");
  expect([code, next]).toEqual(["APPROVAL_PENDING", expect.stringContaining(`${url}/console/`)]);

  const client = browser(url);
  expect((await client.form("/console/sign-in", { key: tokenOf("ann") })).status).toBe(401);
  for (const headers of [{ authorization: `Bearer ${tokenOf("ann")}` }, { cookie: `sheepfold=${tokenOf("ann")}` }]) {
    expect((await client.visit(`/console/api/approvals/${approval}`, { headers })).status).toBe(401);
  }
  const [ann, bob] = [await signedIn(url, "ann"), await signedIn(url, "bob")];
  const cookie = ann.jar.get("sheepfold");
  expect((await post(url, keyOf("ann"), "tools/list", {}, { headers: { cookie } })).status).toBe(401);
  expect((await bob.api(`approvals/${approval}`, { choice: "allow" })).status).toBe(404);
  const glimpses = async (page) => (await page.api("queue/glimpses", { ids: [approval] })).json();
  expect([await glimpses(ann), await glimpses(bob)]).toEqual([{ [approval]: [] }, {}]);
  expect((await bob.api(`value?handle=${encodeURIComponent(handle)}`)).status).toBe(404);
  expect(await (await ann.api("runs")).text()).toContain("reveal");
  expect(await (await bob.api("runs")).text()).not.toContain("reveal");
  expect(
    (await ann.api(`approvals/${approval}`, { choice: "grant", terms: { fixed: [], count: 2, minutes: 5 } })).status,
  ).toBe(200);
  expect((await (await bob.api("state")).json()).allowed).toEqual([]);
  const outcomes = [await call(url, "ann", "pay"), await call(url, "ann", "pay"), await call(url, "ann", "pay")];
  expect(outcomes.map((it) => it.code ?? it.text)).toEqual(["Done", "Done", "APPROVAL_PENDING"]);
  expect(office.calls("pay").map(({ who }) => who)).toEqual(["bob", "ann", "ann"]);

  expect((await ann.form("/console/sign-out", {}, { origin: "https://other.example" })).status).toBe(403);
  expect((await ann.form("/console/sign-out", {})).status).toBe(303);
  expect((await ann.visit("/console/api/inbox", { headers: { cookie } })).status).toBe(401);
  expect((await ann.visit("/console/")).headers.get("location")).toBe("/console/sign-in");
  expect(await (await bob.visit("/console/")).text()).toContain("console.js");
});

test("whatever a client says that it can show, it gets no form and no hidden text", async () => {
  const { url } = await gatewayWith({}, { appClients: ["chat"] });
  const extensions = { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } };
  const use = (tool, args) =>
    call(url, "ann", tool, args, { capabilities: { elicitation: {}, sampling: {}, extensions } });
  const { handle } = await use("read");
  const [paid, revealed] = [await use("pay", { to: handle }), await use("reveal", { handle })];
  const [shown, asked] = [await use("show", { text: handle }), await use("query_llm", { prompt: handle, tools: [] })];
  expect([paid.code, revealed.code, asked.isError]).toEqual(["APPROVAL_PENDING", "APPROVAL_PENDING", true]);
  expect(shown.content.at(-1).text).toContain(`${url}/console/`);
  expect(JSON.stringify([paid, revealed, shown, asked])).not.toMatch(/Mail for|inputRequests|ticket/);
});

test("a user cannot add an insider, or launder text for another", async () => {
  const { url, place } = await gatewayWith();
  const { handle } = await call(url, "ann", "read");
  const ann = await signedIn(url, "ann");
  const { approval } = await call(url, "ann", "send", { to: "eve@else.example", body: handle });
  expect((await ann.api(`approvals/${approval}`, { choice: "add_insider" })).status).toBe(400);

  expect((await call(url, "bob", "load", { page: "home" })).text).toBe("Done");
  await call(url, "ann", "save", { page: "home", text: handle });
  expect((await ann.api("resources/clear", { resource: "page:home" })).status).toBe(404);
  expect(await call(url, "bob", "load", { page: "home" })).toHaveProperty("handle");
  expect((await inTerminal(["reset", "--config", place.config, "--resource", "page:home"], place.env)).status).toBe(0);
  expect((await call(url, "bob", "load", { page: "home" })).text).toBe("Done");
});

test("a changed tool is withheld from everybody until the operator accepts it", async () => {
  const place = scratch();
  const mcpServers = { s: place.canned("s", { old: {} }) };
  const { url } = await gatewayWith({}, { mcpServers, labels: {} }, place);
  const toolsOf = async (name) => (await post(url, tokenOf(name), "tools/list")).text();
  expect(await toolsOf("ann")).toContain("s_old");
  place.canned("s", { old: {}, added: {} });
  expect(await toolsOf("bob")).not.toContain("s_added");
  expect((await (await (await signedIn(url, "bob")).api("state")).json()).pins).toEqual([]);
  expect((await inTerminal(["pins", "--config", place.config], place.env, "y\n")).stdout).toContain("1 accepted");
  await vi.waitFor(async () => expect(await toolsOf("bob")).toContain("s_added"), { timeout: 30_000 });
});

test("each principal's servers get that principal's credential, which is stored sealed", async () => {
  const people = principals("ann", "bob");
  people.bob.credentials = { KEY: "from-the-operator" };
  const settings = { principals: people, credentials: { KEY: "Your <office> key" }, secret: "a-secret-for-sealing" };
  const { url, office, place, log } = await gatewayWith(settings, {
    headers: { authorization: "Key {{credential.KEY}}" },
  });
  expect((await call(url, "ann", "office_read")).message).toContain("KEY is not set");

  const [ann, bob] = [await signedIn(url, "ann"), await signedIn(url, "bob")];
  const enter = async (page, value) => (await page.form("/console/account", { name: "KEY", value })).status;
  expect(await enter(ann, "two\nlines")).toBe(400);
  expect(await enter(bob, "his-own")).toBe(400);
  for (const value of ["anns-first-key", "anns-$&-{{principal}}"]) {
    expect(await enter(ann, value)).toBe(303);
    await call(url, "ann", "read");
  }
  await call(url, "bob", "read");
  expect(office.calls("read").map(({ headers }) => headers.authorization)).toEqual([
    "Key anns-first-key",
    "Key anns-$&-{{principal}}",
    "Key from-the-operator",
  ]);

  const page = await (await ann.visit("/console/account")).text();
  expect(page).toContain("Your &lt;office&gt; key");
  const files = readdirSync(place.path("state"), { recursive: true }).filter((name) => /\.(mdb|jsonl)$/.test(name));
  const stored = files.map((name) => readFileSync(place.path("state", name), "latin1")).join();
  const backend = await openBackend(principalFolder(place.path("state"), "ann"), { vaultBytes: 1e6 });
  const records = JSON.stringify(await backend.records.list("").finally(() => backend.close()));
  expect(records).toContain("gateway/credentials");
  expect(page + log() + stored + records).not.toContain("anns-");
});

test.each(["legacy", "modern"])("a %s client is asked by form, and its roots open no folder", async (era) => {
  const place = scratch();
  const [shared, other] = [place.write("shared/a.txt", "a"), place.write("other/b.txt", "b")];
  const mcpServers = { fs: published("filesystem", place.path("shared")) };
  const read_text_file = { access: "bounded", input: { confidentiality: "private" } };
  const { url } = await gatewayWith({ trustClients: true }, { mcpServers, labels: { fs: { read_text_file } } }, place);
  const { client, transport, connect } = await sdkClient(url, "ann", era, { elicitation: {}, roots: {} });
  let askedForRoots = false;
  client.setRequestHandler(
    "roots/list",
    () => ((askedForRoots = true), { roots: [{ uri: pathToFileURL(place.path("other")).href }] }),
  );
  client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { decision: "allow" } }));
  await connect();
  const use = (name, args) => client.callTool({ name, arguments: args });
  const { handle } = JSON.parse((await use("fs_read_text_file", { path: shared })).content[0].text);
  expect((await use("fs_read_text_file", { path: other })).isError).toBe(true);
  expect((await use("reveal", { handle })).isError).toBeFalsy();
  expect(askedForRoots).toBe(false);
  if (era === "modern") return;
  const headers = { authorization: `Bearer ${tokenOf("bob")}`, "mcp-session-id": transport.sessionId };
  expect((await fetch(`${url}/mcp`, { method: "DELETE", headers })).status).toBe(404);
});

test("the quotas of the vault and of the model hold for each principal", async () => {
  const model = await scriptedModel(() => "An answer");
  const config = { model: model.config, limits: { vaultBytes: 500_000 } };
  const { url } = await gatewayWith({ limits: { modelTokensPerDay: 2 } }, config);
  const [bobs, anns] = [await call(url, "bob", "read"), await call(url, "ann", "read")];
  for (let count = 0; count < 10; count++) await call(url, "ann", "read", { size: 100_000 });
  expect((await call(url, "ann", "note", { text: anns.handle })).code).toBe("UNKNOWN_HANDLE");
  expect((await call(url, "bob", "note", { text: bobs.handle })).isError).toBeFalsy();

  const ask = async (name) => (await call(url, name, "query_llm", { prompt: "Hello", tools: [] })).code;
  expect([await ask("ann"), await ask("ann"), await ask("bob")]).toEqual([undefined, "MODEL_QUOTA", undefined]);
  expect(model.requests).toHaveLength(2);
});
