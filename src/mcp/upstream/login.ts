import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { auth } from "@modelcontextprotocol/client";
import type { ServerConfig } from "../../policy/server-schema.ts";
import { withRefreshAsked } from "./issuers.ts";
import { authFetch, challengeIn, load, providerFor, scopesIn, updateCredentials, type Credentials } from "./oauth.ts";

const WAIT_MINUTES = 10;

/** A server's refusal says where its authorisation server is, and which scope to ask for. */
async function challengeOf(serverUrl: URL, { type, headers }: ServerConfig) {
  const response = await authFetch(serverUrl, {
    redirect: "manual",
    headers: { ...headers, accept: "application/json, text/event-stream", "content-type": "application/json" },
    ...(type !== "sse" && { method: "POST", body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "ping" }) }),
  });
  await response.body?.cancel();
  return challengeIn(response);
}

/** What the server asks for now, what it has asked of calls, and what the last login had. */
async function whatIsAsked(file: string, serverUrl: URL, server: ServerConfig) {
  const now = await challengeOf(serverUrl, server);
  const { challenge, tokens, scopes: before = scopesIn(tokens?.scope) } = (await load(file)) ?? {};
  const metadataUrl = now.metadataUrl ?? challenge?.metadataUrl;
  const ofCalls = challenge?.scopes ?? [];
  const named = [...now.scopes, ...ofCalls];
  // Where no challenge names a scope, the SDK takes those of the server's metadata.
  return { metadataUrl, ofCalls, before, scopes: named.length > 0 ? [...new Set([...before, ...named])] : [] };
}

/** The authorisation-code flow, on a loopback port. What was stored before is replaced only on success. */
export async function logIn(file: string, serverUrl: URL, server: ServerConfig, visit: (page: URL) => Promise<void>) {
  const state = randomUUID();
  const listener = createServer((request, response) => {
    const query = new URLSearchParams(request.url?.replace(/^[^?]*/, ""));
    const isOurs = query.get("state") === state;
    response.writeHead(isOurs ? 200 : 400, { "content-type": "text/plain; charset=utf-8" });
    const text = isOurs
      ? "You can close this page and return to the terminal."
      : "This is not the login that was started.";
    response.end(text, () => isOurs && listener.emit("answer", query));
  });
  await once(listener.listen(server.oauth?.callbackPort ?? 0, "127.0.0.1"), "listening");
  try {
    const { metadataUrl, scopes, ofCalls, before } = await whatIsAsked(file, serverUrl, server);
    const { port } = listener.address() as AddressInfo;
    const held: Credentials = { redirectUrl: `http://${server.oauth?.callbackHost ?? "127.0.0.1"}:${port}/callback` };
    const answer = once(listener, "answer", { signal: AbortSignal.timeout(WAIT_MINUTES * 60_000) }).then(
      ([query]) => query as URLSearchParams,
      () => undefined,
    );
    const redirectToAuthorization = (page: URL) => {
      // The system's opener would run any scheme's handler.
      if (!/^https?:$/.test(page.protocol)) throw new Error("the authorisation server's address is not a web page");
      if (server.oauth?.scope === undefined) {
        held.scopes = [...new Set([...before, ...scopesIn(page.searchParams.get("scope") ?? "")])];
        if (held.scopes.length > 0) page.searchParams.set("scope", held.scopes.join(" "));
      }
      return visit(withRefreshAsked(page, held.discovery?.authorizationServerMetadata?.scopes_supported));
    };
    const provider = { ...providerFor(held, server), state: () => state, redirectToAuthorization };
    const resourceMetadataUrl = metadataUrl === undefined ? undefined : new URL(metadataUrl);
    // A scope in the config is the most that the person means to grant.
    const scope = server.oauth?.scope ?? scopes.join(" ");
    const flow = { serverUrl, resourceMetadataUrl, scope, fetchFn: authFetch };
    await auth(provider, flow);
    const query = await answer;
    if (!query) throw new Error(`the browser did not come back within ${WAIT_MINUTES} minutes`);
    const authorizationCode = query.get("code");
    if (!authorizationCode) throw new Error(`the authorisation server answered "${query.get("error") ?? "no code"}"`);
    await auth(provider, { ...flow, authorizationCode, iss: query.get("iss") ?? undefined });
    await updateCredentials(file, async () => ({ ...held, challenge: { metadataUrl, scopes: [] } }));
    const { refresh_token, expires_in } = held.tokens ?? {};
    return {
      notAsked: ofCalls.filter((it) => !scopesIn(scope).includes(it)),
      endsInSeconds: refresh_token === undefined ? expires_in : undefined,
    };
  } finally {
    listener.close().closeAllConnections();
  }
}
