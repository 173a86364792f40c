import { createHash, randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { listen, withSessions } from "./http.ts";

const send = (response, status, body) =>
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));

/**
 * An MCP server and its authorisation server, on two loopback ports. A refresh token is good once, and using it twice
 * revokes every token, as providers that rotate them do. `callsNeed` is a scope that only `tools/call` needs. With
 * `isOpen`, only a call needs a token, and only its refusal says where the metadata is.
 */
export async function protectedServer({ registers = true, metadata = {}, refreshes = true, callsNeed, isOpen } = {}) {
  const [access, refresh, codes] = [new Map(), new Set(), new Map()];
  const state = { grants: [], asked: [], isDenying: false, isDown: false };

  function issue(response, scope = state.asked.at(-1).scope ?? "") {
    const [access_token, refresh_token] = [`TOKEN-${randomUUID()}`, `TOKEN-${randomUUID()}`];
    access.set(access_token, scope.split(" "));
    refresh.add(refresh_token);
    send(response, 200, { access_token, ...(refreshes && { refresh_token }), token_type: "Bearer", expires_in: 3600 });
  }

  const routes = {
    "/.well-known/oauth-authorization-server": (response) =>
      send(response, 200, {
        issuer: authority.origin,
        authorization_endpoint: `${authority.origin}/authorize`,
        token_endpoint: `${authority.origin}/token`,
        ...(registers && { registration_endpoint: `${authority.origin}/register` }),
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
        ...metadata,
      }),
    "/register": (response, body) => send(response, 201, { ...JSON.parse(body), client_id: "registered" }),
    "/authorize"(response, _body, query) {
      const asked = Object.fromEntries(query);
      const code = randomUUID();
      state.asked.push(asked);
      codes.set(code, asked);
      const answer = { state: asked.state, ...(state.isDenying ? { error: "access_denied" } : { code }) };
      response.writeHead(302, { location: `${asked.redirect_uri}?${new URLSearchParams(answer).toString()}` }).end();
    },
    async "/token"(response, body) {
      const form = Object.fromEntries(new URLSearchParams(body));
      if (state.isDown) return send(response, 503, { error: "temporarily_unavailable" });
      state.grants.push(form.grant_type);
      if (form.grant_type === "authorization_code") {
        const challenge = createHash("sha256").update(form.code_verifier).digest("base64url");
        if (codes.get(form.code)?.code_challenge === challenge && codes.delete(form.code)) return issue(response);
      } else if (refresh.delete(form.refresh_token)) {
        // Long enough for every other proxy to have been refused too.
        await sleep(400);
        return issue(response);
      }
      access.clear();
      refresh.clear();
      send(response, 400, { error: "invalid_grant", error_description: "SECRET" });
    },
  };
  const authority = await listen(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, authority.origin);
    await (routes[pathname] ?? (() => send(response, 404, {})))(response, await text(request), searchParams);
  });

  const serve = withSessions();
  const mcp = await listen(async (request, response) => {
    const described = isOpen ? "/metadata/of-a-call" : "/.well-known/oauth-protected-resource/mcp";
    if (request.url === described)
      return send(response, 200, { resource: mcp.url, authorization_servers: [authority.origin] });
    if (request.url !== "/mcp") return send(response, 404, {});
    const body = request.method === "POST" ? JSON.parse(await text(request)) : undefined;
    const isCall = body?.method === "tools/call";
    const scopes = access.get(request.headers.authorization?.slice("Bearer ".length));
    const refuse = (status, challenge) => response.writeHead(status, { "www-authenticate": challenge }).end("SECRET");
    if (!scopes && (isCall || !isOpen))
      return refuse(401, `Bearer resource_metadata="${mcp.origin}${described}", scope="notes"`);
    if (isCall && callsNeed && !scopes.includes(callsNeed))
      return refuse(403, `Bearer error="insufficient_scope", scope="${callsNeed}"`);
    return serve(request, response, body);
  });

  return Object.assign(state, {
    url: mcp.url,
    authority,
    expire: () => access.clear(),
    revoke: () => [access, refresh].forEach((tokens) => tokens.clear()),
  });
}
