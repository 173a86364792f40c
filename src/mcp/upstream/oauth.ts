import { mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import {
  auth,
  type FetchLike,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import type { ServerConfig } from "../../policy/server-schema.ts";
import { parseJson } from "../../core/json/json.ts";
import { networkFetch } from "../../network/fetch.ts";
import { digest } from "../../store/servers/pins.ts";

const AUTH_REQUEST_MS = 20_000;
/** A lock whose holder has been silent this long is taken over. Others wait for up to a minute. */
const LOCK = { realpath: false, stale: 10_000, retries: { retries: 600, minTimeout: 100, maxTimeout: 100 } };

export interface Credentials {
  redirectUrl: string;
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  discovery?: OAuthDiscoveryState;
}

export const hasOwnKey = ({ headers }: ServerConfig): boolean =>
  Object.keys(headers).some((name) => name.toLowerCase() === "authorization");

/** Named by URL, so that a token cannot follow a server's name to another address. */
export const credentialsFile = (owner: { home: string; person?: string | undefined }, url: URL): string =>
  join(owner.home, "oauth", `${digest([owner.person ?? "local", url.href])}.json`);

const load = async (file: string) => parseJson(await readFile(file, "utf8").catch(() => "")) as Credentials | undefined;

/** Runs `change` while no other process may, and saves what it returns. */
export async function updateCredentials(file: string, change: (old?: Credentials) => Promise<Credentials | undefined>) {
  const [{ lock }, { default: writeAtomically }] = await Promise.all([
    import("proper-lockfile").then((it) => it.default),
    import("write-file-atomic"),
  ]);
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  // The library's default is to throw from a timer, which would end the proxy after a laptop has slept.
  const unlock = await lock(file, { ...LOCK, onCompromised: () => {} });
  try {
    const next = await change(await load(file));
    if (next) await writeAtomically(file, JSON.stringify(next), { mode: 0o600 });
  } finally {
    await unlock().catch(() => {});
  }
}

/** The server's own `headers` are left out: an authorisation server is another party. */
export const authFetch: FetchLike = (url, init) =>
  networkFetch(url, { ...init, signal: AbortSignal.timeout(AUTH_REQUEST_MS) });

/** The SDK's view of `held`, which it fills in. */
export function providerFor(held: Credentials, { oauth }: ServerConfig): OAuthClientProvider {
  let verifier = "";
  if (oauth?.clientId !== undefined) held.client ??= { client_id: oauth.clientId, client_secret: oauth.clientSecret };
  return {
    redirectUrl: held.redirectUrl,
    clientMetadata: {
      client_name: "Sheepfold",
      redirect_uris: [held.redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: oauth?.clientSecret === undefined ? "none" : undefined,
    },
    sdkLogger: { warn: () => {} }, // Its warnings quote the authorisation server.
    clientInformation: () => held.client,
    saveClientInformation: (client) => void (held.client = client),
    tokens: () => held.tokens,
    saveTokens: (tokens) => void (held.tokens = tokens),
    discoveryState: () => held.discovery,
    saveDiscoveryState: (discovery) => void (held.discovery = discovery),
    codeVerifier: () => verifier,
    saveCodeVerifier: (it) => void (verifier = it),
    redirectToAuthorization: () => {},
  };
}

/** Sends the stored token, and renews it when the server turns it down. It never starts a login. */
export function authorisedFetch(file: string, serverUrl: URL, server: ServerConfig): FetchLike {
  let token = load(file).then((it) => it?.tokens?.access_token);

  async function refresh(held: Credentials): Promise<Credentials> {
    const provider = providerFor(held, server);
    // A refresh token that was turned down is not offered again.
    provider.invalidateCredentials = () => {
      delete held.tokens;
    };
    await auth(provider, { serverUrl, fetchFn: authFetch }).catch(() => {});
    return held;
  }

  async function renew(refused: string | undefined): Promise<string | undefined> {
    // A refresh token may be good for one use. Whoever gets the lock second finds a new access token, and takes that.
    const isDue = (it?: Credentials) => it?.tokens?.refresh_token !== undefined && it.tokens.access_token === refused;
    if (isDue(await load(file)))
      await updateCredentials(file, async (it) => (it && isDue(it) ? refresh(it) : undefined));
    return (await load(file))?.tokens?.access_token;
  }

  function send(url: string | URL, init: RequestInit | undefined, bearer: string | undefined): Promise<Response> {
    const headers = new Headers(init?.headers);
    if (bearer !== undefined) headers.set("authorization", `Bearer ${bearer}`);
    return networkFetch(url, { ...init, headers });
  }

  return async (url, init) => {
    const current = token;
    const used = await current;
    const response = await send(url, init, used);
    if (response.status !== 401) return response;
    if (token === current) token = renew(used).catch(() => used);
    const fresh = await token;
    if (fresh === undefined || fresh === used) return response;
    // Not a replay: a request that was refused for its token has not run.
    await response.body?.cancel();
    return send(url, init, fresh);
  };
}
