// The way out to the network: through the proxy that HTTP_PROXY, HTTPS_PROXY and NO_PROXY name, if any.

const LOOPBACK = /^(?:(?:.+\.)?localhost\.?|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f[\da-f]{2}:[\da-f]+\])$/;

export const isLoopback = (hostname: string): boolean => LOOPBACK.test(hostname);

/** As in curl, the lower-case name wins, and an address with no scheme is `http`. */
function proxyFor(scheme: "http" | "https"): string {
  const value = process.env[`${scheme}_proxy`] || process.env[`${scheme.toUpperCase()}_PROXY`] || "";
  return value === "" || value.includes("://") ? value : `http://${value}`;
}

async function makeDispatcher(httpProxy: string, httpsProxy: string): Promise<unknown> {
  const { EnvHttpProxyAgent } = (await import("undici")).default;
  try {
    // Many proxies tunnel only to port 443, so plain HTTP is forwarded instead.
    return new EnvHttpProxyAgent({ httpProxy, httpsProxy, proxyTunnel: false });
  } catch {
    // The library's error would quote the address, which may hold a password.
    throw new TypeError("HTTP_PROXY or HTTPS_PROXY is not a proxy's address", { cause: { code: "BAD_HTTP_PROXY" } });
  }
}

let dispatcher: Promise<unknown> | undefined;

/** `fetch` for servers, OAuth and downloads. undici is loaded only where a proxy is set. */
export const networkFetch: typeof fetch = async (input, init) => {
  const [http, https] = [proxyFor("http"), proxyFor("https")];
  if (!http && !https) return fetch(input, init);
  return fetch(input, { ...init, dispatcher: await (dispatcher ??= makeDispatcher(http, https)) } as RequestInit);
};

/** `fetch` for models. INVARIANT: what a model on this machine is given to read never passes through a proxy. */
export const modelFetch: typeof fetch = async (input, init) => {
  const { hostname } = new URL(input instanceof Request ? input.url : input);
  return (isLoopback(hostname) ? fetch : networkFetch)(input, init);
};
