import { expect, onTestFinished, test, vi } from "vitest";
import { connect, scratch } from "../support/proxy.ts";
import { listen, proxyTo, withSessions } from "./http.ts";

async function withVariables(variables) {
  for (const name of ["http_proxy", "https_proxy", "no_proxy"].flatMap((it) => [it, it.toUpperCase()]))
    vi.stubEnv(name, variables[name]);
  onTestFinished(() => vi.unstubAllEnvs());
  vi.resetModules();
  return import("../../src/network/fetch.ts");
}

test("a server is reached through HTTP_PROXY, unless NO_PROXY names it", async () => {
  const [far, near] = [await listen(withSessions()), await listen(withSessions())];
  const middle = await proxyTo(far);
  const place = scratch();
  Object.assign(place.env, { HTTP_PROXY: middle.origin, NO_PROXY: new URL(near.url).host });
  place.configure({ mcpServers: { far: { url: far.url }, near: { url: near.url } } });
  const { client } = await connect(place);
  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(["far_hello", "near_hello"]));
  expect(new Set(middle.requests.map(({ url }) => url))).toEqual(new Set([far.url]));
});

test("a model on loopback is never proxied, and HTTPS is tunnelled", async () => {
  const model = await listen((_, response) => response.end("direct"));
  const middle = await listen((_, response) => response.end("proxied"));
  const tunnels = [];
  middle.server.on("connect", ({ url }, socket) => (tunnels.push(url), socket.end("HTTP/1.1 403 No\r\n\r\n")));
  const { host } = new URL(middle.url);
  const { modelFetch, networkFetch } = await withVariables({ http_proxy: host, HTTPS_PROXY: middle.origin });
  expect(await (await modelFetch(model.url)).text()).toBe("direct");
  expect(await (await networkFetch(model.url)).text()).toBe("proxied");
  await expect(networkFetch(model.url.replace("http", "https"))).rejects.toThrow("fetch failed");
  expect(tunnels).toEqual([new URL(model.url).host]);
});

test("a proxy's address that does not parse is named, and not quoted or passed by", async () => {
  const server = await listen((_, response) => response.end());
  const { networkFetch } = await withVariables({ HTTP_PROXY: "http://me:SECRET@[" });
  await expect(networkFetch(server.url)).rejects.toThrow(/^HTTP_PROXY or HTTPS_PROXY is not a proxy's address$/);
  expect(server.requests).toEqual([]);
});
