import { mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import {
  auth,
  extractWWWAuthenticateParams,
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
const MAX_SCOPES = 200;
/** A lock whose holder has been silent this long is taken over. Others wait for up to a minute. */
const LOCK = { realpath: false, stale: 10_000, retries: { retries: 600, minTimeout: 100, maxTimeout: 100 } };

/** What a server's refusal says about logging in. */
export interface Challenge {
  readonly metadataUrl?: string | undefined;
  readonly scopes: readonly string[];
}

export interface Credentials {
  /** Absent until the first login. */
  redirectUrl?: string;
  /** From refused requests. Some servers challenge only a call, which `login` must not make. */
  challenge?: Challenge;
  /** What the last login asked for, which the next one must not lose. */
  scopes?: readonly string[];
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  discovery?: OAuthDiscoveryState;
}

export const hasOwnKey = ({ headers }: ServerConfig): boolean =>
  Object.keys(headers).some((name) => name.toLowerCase() === "authorization");

/** Named by URL, so that a token cannot follow a server's name to another address. */
export const credentialsFile = (owner: { home: string; person?: string | undefined }, url: URL): string =>
  join(owner.home, "oauth", `${digest([owner.person ?? "local", url.href])}.json`);

export const load = async (file: string) =>
  parseJson(await readFile(file, "utf8").catch(() => "")) as Credentials | undefined;

/** Only what RFC 6749 allows in a scope, so that each can be printed. */
export const scopesIn = (scope = ""): string[] => scope.split(" ").filter((it) => /^[!#-[\]-~]{1,256}$/.test(it));

export function challengeIn(response: Response): Challenge {
  const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(response);
  return { metadataUrl: resourceMetadataUrl?.href, scopes: scopesIn(scope) };
}

async function noteChallenge(file: string, { metadataUrl, scopes }: Challenge): Promise<void> {
  const joined = ({ challenge }: Credentials = {}): Challenge => ({
    metadataUrl: metadataUrl ?? challenge?.metadataUrl,
    scopes: [...new Set([...(challenge?.scopes ?? []), ...scopes])].slice(0, MAX_SCOPES),
  });
  const held = await load(file);
  if (JSON.stringify(joined(held)) === JSON.stringify(held?.challenge ?? { scopes: [] })) return;
  await updateCredentials(file, async (old) => ({ ...old, challenge: joined(old) }));
}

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
      redirect_uris: held.redirectUrl === undefined ? [] : [held.redirectUrl],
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

const isRefusal = ({ status }: Response): boolean => status === 401 || status === 403;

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

  const sendWithToken: FetchLike = async (url, init) => {
    const current = token;
    const used = await current;
    const response = await send(url, init, used);
    if (!isRefusal(response)) return response;
    if (response.status === 401 && token === current) token = renew(used).catch(() => used);
    // A refresh cannot add a scope, but the person may have logged in again since.
    const fresh = response.status === 401 ? await token : (await load(file))?.tokens?.access_token;
    if (fresh === undefined || fresh === used) return response;
    if (token === current) token = Promise.resolve(fresh);
    // Not a replay: a request that was refused for its token has not run.
    await response.body?.cancel();
    return send(url, init, fresh);
  };

  return async (url, init) => {
    const response = await sendWithToken(url, init);
    if (isRefusal(response)) await noteChallenge(file, challengeIn(response)).catch(() => {});
    return response;
  };
}
