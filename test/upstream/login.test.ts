import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { withRefreshAsked } from "../../src/mcp/upstream/issuers.ts";
import { connect, scratch } from "../support/proxy.ts";
import { piped, PROGRAM } from "../support/terminal.ts";
import { protectedServer } from "./authority.ts";
import { proxyTo } from "./http.ts";
import { eventually } from "./rig.ts";

const OPEN = { access: "bounded", output: { integrity: "trusted", confidentiality: "public" } };

async function tracker(entry = {}, settings = {}) {
  const [place, server] = [scratch(), await protectedServer(settings)];
  place.configure({ mcpServers: { tracker: { url: server.url, ...entry } }, labels: { tracker: { "*": OPEN } } });

  /** `browse` stands for the person's browser. */
  async function logIn(browse = fetch) {
    const child = spawn(process.execPath, [PROGRAM, "login", "tracker", "--config", place.config], { env: place.env });
    onTestFinished(() => void child.kill());
    let output = "";
    const visits = [];
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (text) => {
        const page = /Log in at (\S+)\n/.exec((output += text))?.[1];
        if (page && visits.length === 0) visits.push(browse(page));
      });
    }
    const [status] = await once(child, "close");
    await Promise.all(visits);
    return { status, output };
  }
  const files = () => readdirSync(place.path("state/oauth")).map((name) => place.path("state/oauth", name));
  return { place, server, logIn, files };
}

const hello = async (proxy) => (await proxy.call("tracker_hello")).text;

test("a login is asked for by name, is private to the user, and reaches a proxy that is already running", async () => {
  const { place, server, logIn, files } = await tracker({ headers: { "x-tenant": "acme" } });
  const proxy = await connect(place);
  expect(await hello(proxy)).toContain("sheepfold login tracker");

  let stray;
  const { status, output } = await logIn(async (page) => {
    stray = await fetch(`${new URL(page).searchParams.get("redirect_uri")}?state=another&code=another`);
    await fetch(page);
  });
  expect([status, stray.status, server.grants]).toEqual([0, 400, ["authorization_code"]]);
  expect(server.asked).toMatchObject([{ client_id: "registered", scope: "notes", resource: server.url }]);
  expect(server.authority.requests.filter(({ headers }) => headers["x-tenant"])).toEqual([]);
  expect([place.path("state/oauth"), ...files()].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);

  await eventually(async () => expect(await hello(proxy)).toBe('"hello"'));
  expect(output + proxy.received() + proxy.log() + JSON.stringify(place.audit())).not.toMatch(/TOKEN-|SECRET/);

  await piped(["login", "tracker", "--forget", "--config", place.config], place.env);
  expect(files()).toEqual([]);
  expect(await hello(await connect(place))).toContain("sheepfold login tracker");
});

test("discovery, registration, the code and a refresh all go through HTTP_PROXY", async () => {
  const { place, server, logIn } = await tracker();
  const middle = await proxyTo(server, server.authority);
  place.env.HTTP_PROXY = middle.origin;
  expect((await logIn()).status).toBe(0);
  server.expire();
  expect(await hello(await connect(place))).toBe('"hello"');
  expect(server.grants).toEqual(["authorization_code", "refresh_token"]);
  const { origin, requests } = server.authority;
  const byProgram = requests.map(({ url }) => origin + url).filter((url) => !url.includes("/authorize?"));
  expect(middle.requests.map(({ url }) => url).filter((url) => url.startsWith(`${origin}/`))).toEqual(byProgram);
});

test("three proxies with calls in flight cause one refresh for each expiry", async () => {
  const { place, server, logIn } = await tracker();
  await logIn();
  const proxies = await Promise.all([1, 2, 3].map(() => connect(place)));
  const callAll = () => Promise.all([...proxies, ...proxies].map(hello));
  await callAll();
  for (const refreshes of [1, 2]) {
    server.expire();
    expect(await callAll()).toEqual(Array(6).fill('"hello"'));
    expect(server.grants.slice(1)).toEqual(Array(refreshes).fill("refresh_token"));
  }
});

test("an outage of the authorisation server loses no login, and a revoked token is offered once", async () => {
  const { place, server, logIn } = await tracker();
  await logIn();
  const proxy = await connect(place);
  await hello(proxy);
  server.isDown = true;
  server.expire();
  expect((await proxy.call("tracker_hello")).isError).toBe(true);
  server.isDown = false;
  await eventually(async () => expect(await hello(proxy)).toBe('"hello"'));

  const before = server.grants.length;
  server.revoke();
  for (let again = 0; again < 3; again++) expect(await hello(proxy)).toContain("sheepfold login tracker");
  expect(server.grants.slice(before)).toEqual(["refresh_token"]);
  expect(proxy.received() + proxy.log()).not.toMatch(/TOKEN-|SECRET/);
});

test("a client id from the config is used, and a login that is denied keeps the earlier one", async () => {
  const { server, logIn, files } = await tracker({ oauth: { clientId: "mine", scope: "read" } }, { registers: false });
  expect((await logIn()).status).toBe(0);
  expect(server.asked).toMatchObject([{ client_id: "mine", scope: "read" }]);
  const stored = readFileSync(files()[0], "utf8");
  server.isDenying = true;
  expect(await logIn()).toEqual({ status: 1, output: expect.stringContaining("access_denied") });
  expect(readFileSync(files()[0], "utf8")).toBe(stored);
});

test("a scope that only a call's 403 names is asked for beside the others, and is kept by later logins", async () => {
  const { place, server, logIn } = await tracker({}, { callsNeed: "write" });
  await logIn();
  const proxy = await connect(place);
  expect(await hello(proxy)).toContain(`sheepfold login tracker --config ${place.config}`);
  await logIn();
  await eventually(async () => expect(await hello(proxy)).toBe('"hello"'));
  await logIn();
  expect(server.asked.map(({ scope }) => scope)).toEqual(["notes", "notes write", "notes write"]);
});

test("a server cannot widen a scope that the config sets", async () => {
  const { place, server, logIn } = await tracker({ oauth: { scope: "notes" } }, { callsNeed: "write" });
  await logIn();
  await hello(await connect(place));
  expect((await logIn()).output).toContain('also asked for write, which "oauth.scope" leaves out');
  expect(server.asked.map(({ scope }) => scope)).toEqual(["notes", "notes"]);
});

test("metadata that only a call's 401 names is used, at every later login too", async () => {
  const { place, server, logIn } = await tracker({}, { isOpen: true });
  const proxy = await connect(place);
  expect(await hello(proxy)).toContain("sheepfold login tracker");
  expect([(await logIn()).status, (await logIn()).status]).toEqual([0, 0]);
  expect(server.asked.map(({ scope }) => scope)).toEqual(["notes", "notes"]);
  await eventually(async () => expect(await hello(proxy)).toBe('"hello"'));
});

test("the callback can be on localhost, and a login that will not last says so", async () => {
  const settings = { refreshes: false, metadata: { scopes_supported: ["notes", "refresh_token"] } };
  const { server, logIn } = await tracker({ oauth: { callbackHost: "localhost" } }, settings);
  expect(await logIn()).toEqual({ status: 0, output: expect.stringContaining("this login ends in 60 minutes") });
  const redirect_uri = expect.stringMatching(/^http:\/\/localhost:\d+\/callback$/);
  expect(server.asked).toMatchObject([{ redirect_uri, scope: "notes refresh_token" }]);
});

test.each([
  ["https://accounts.google.com/o?scope=a", [], "scope=a&access_type=offline&prompt=consent"],
  ["https://accounts.zoho.eu/o?scope=a", [], "scope=a&access_type=offline&prompt=consent"],
  ["https://www.dropbox.com/o", [], "token_access_type=offline"],
  ["https://www.reddit.com/o", [], "duration=permanent"],
  ["https://issuer.example/o?scope=a+offline_access", ["refresh_token", "offline_access"], "scope=a+offline_access"],
  ["https://issuer.example/o", ["refresh_token"], ""],
])("%s is asked for a refresh token in its own way", (page, supported, query) => {
  expect(withRefreshAsked(new URL(page), supported).searchParams.toString()).toBe(query);
});

test("a login page that is not a web page is not opened", async () => {
  const { logIn } = await tracker({}, { metadata: { authorization_endpoint: "some-app://authorize" } });
  const { status, output } = await logIn(() => {});
  expect([status, output]).toEqual([1, expect.stringContaining("not a web page")]);
});

test("a server that cannot be logged in to is explained", async () => {
  const [place, { url }] = [scratch(), await protectedServer()];
  const mcpServers = {
    local: { command: "node" },
    keyed: { url, headers: { Authorization: "k" } },
    lacking: { url: "${NO_URL}" },
  };
  place.configure({ mcpServers });
  const causes = {
    local: 'no "url"',
    keyed: "Authorization",
    lacking: "NO_URL is not set",
    keyd: 'did you mean "keyed"',
  };
  for (const [name, cause] of Object.entries(causes)) {
    const run = await piped(["login", name, "--config", place.config], place.env);
    expect(run).toMatchObject({ status: 1, stderr: expect.stringContaining(cause) });
  }
});
