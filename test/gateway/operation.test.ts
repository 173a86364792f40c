import { expect, test, vi } from "vitest";
import { parseConfig } from "../../src/policy/load.ts";
import { checkPlaceholders } from "../../src/gateway/credentials.ts";
import { browser, call, post, principals, tokenOf } from "./rig.ts";
import { gatewayWith } from "./setup.ts";

const until = (check) => vi.waitFor(check, { timeout: 30_000 });
const list = (url, name, options) => post(url, tokenOf(name), "tools/list", {}, options);

test("floods, large bodies and foreign pages are turned away, and cost others nothing", async () => {
  const metricsToken = "the-scrapers-own-token";
  const { url } = await gatewayWith({ metricsToken, limits: { requestsPerMinute: 10, requestBytes: 10_000 } });
  const flood = await Promise.all(Array.from({ length: 50 }, () => list(url, "ann")));
  expect(flood.filter(({ status }) => status === 200)).toHaveLength(10);
  const refused = flood.filter(({ status }) => status === 429);
  expect(refused).toHaveLength(40);
  expect(Number(refused[0].headers.get("retry-after"))).toBeGreaterThan(0);
  const ann = browser(url);
  await ann.signIn("ann");
  expect((await ann.api("inbox")).status).toBe(200);

  await expect(call(url, "bob", "note", { text: "x".repeat(10_000) })).rejects.toThrow(/413.*requestBytes/);
  expect((await list(url, "bob", { headers: { origin: "https://page.example" } })).status).toBe(403);
  expect((await list(url, "nobody")).status).toBe(401);
  expect((await call(url, "bob", "note")).text).toBe("Done");

  expect((await fetch(`${url}/metrics`)).status).toBe(401);
  const metrics = await (
    await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${metricsToken}` } })
  ).text();
  expect(metrics.split("\n")).toEqual(
    expect.arrayContaining([
      'sheepfold_rejections_total{reason="too_many_requests"} 40',
      'sheepfold_http_responses_total{status="429"} 40',
      'sheepfold_calls_total{caller="planner",outcome="done"} 1',
      "sheepfold_principals 2",
      "sheepfold_store_up 1",
    ]),
  );
  expect(metrics).not.toMatch(/\b(ann|bob)\b/);
});

test("open requests and active principals are limited, and an idle principal makes room", async () => {
  const { url, office } = await gatewayWith({ limits: { openRequests: 1, activePrincipals: 1, idleSeconds: 0.5 } });
  const slow = call(url, "ann", "read", { hold: true });
  await until(() => expect(office.calls("read")).toHaveLength(1));
  expect([(await list(url, "ann")).status, (await list(url, "bob")).status]).toEqual([429, 503]);
  office.release();
  const { handle } = await slow;
  expect((await call(url, "bob", "note")).text).toBe("Done");
  expect((await call(url, "ann", "note", { text: handle })).isError).toBeFalsy();
  await until(async () => expect(await (await fetch(`${url}/metrics`)).text()).toContain("sheepfold_principals 0"));
});

test("a drain finishes the calls that have begun, and takes no more", async () => {
  const { url, office, stop } = await gatewayWith();
  const status = async (path) => (await fetch(url + path)).status;
  expect([await status("/healthz"), await status("/readyz")]).toEqual([200, 200]);
  const slow = call(url, "ann", "note", { hold: true });
  await until(() => expect(office.calls("note")).toHaveLength(1));
  const exited = stop("SIGTERM");
  await until(async () => expect(await status("/readyz")).toBe(503));
  expect([await status("/healthz"), (await list(url, "ann")).status, (await list(url, "bob")).status]).toEqual([
    200, 503, 503,
  ]);
  office.release();
  expect((await slow).text).toBe("Done");
  expect(await exited).toEqual([0, null]);
});

test("a drain does not wait for ever", async () => {
  const { url, office, stop } = await gatewayWith({ limits: { drainSeconds: 0.2 } });
  const stuck = call(url, "ann", "note", { hold: true }).catch(() => ({}));
  await until(() => expect(office.calls("note")).toHaveLength(1));
  expect(await stop("SIGTERM")).toEqual([0, null]);
  expect((await stuck).text).not.toBe("Done");
});

const ann = principals("ann");
const server = (more) => ({ mcpServers: { s: { command: "x", ...more } }, gateway: { principals: ann } });

test.each([
  [{ gateway: {} }, /needs "oauth", or a principal/],
  [{ gateway: { principals: { ann: { token: "short" } } } }, /16 or more/],
  [{ gateway: { principals: { ann: { token: tokenOf("ann"), consoleKey: tokenOf("ann") } } } }, /same as another/],
  [{ gateway: { principals: { ...ann, bob: ann.ann } } }, /same as another/],
  [{ gateway: { principals: ann, host: "0.0.0.0" } }, /needs "url"/],
  [{ gateway: { principals: ann, url: "http://mcp.example" } }, /must be https/],
  [{ gateway: { principals: ann, url: "https://mcp.example/mcp" } }, /no path/],
  [{ gateway: { principals: ann, url: "mcp.example" } }, /url/i],
  [{ store: "postgres://db" }, /redis:\/\//],
  [server({ args: ["{{principal}}"] }), /uses \{\{principal\}\}/],
  [server({ env: { K: "{{credential.KEY}}" } }), /uses \{\{credential.KEY\}\}/],
])("an unsafe config is refused: %#", (settings, message) => {
  expect(() => {
    const config = parseConfig(settings, "/config.json", {});
    checkPlaceholders(config, config.gateway);
  }).toThrow(message);
});
