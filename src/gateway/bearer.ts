import { createRemoteJWKSet, customFetch, errors, jwtVerify, type JWTPayload, type JWTVerifyGetKey } from "jose";
import type { GatewayConfig, OAuthConfig } from "../policy/gateway-schema.ts";
import { networkFetch } from "../network/fetch.ts";
import { digestOf } from "../store/ids.ts";
import { Rejection } from "./rejection.ts";

export const METADATA_PATH = "/.well-known/oauth-protected-resource";
const ISSUER_MS = 5000;
const CLOCK_SECONDS = 5;

/** The owners of one kind of secret, by its digest. A lookup's timing then says nothing about the secret. */
export const ownersOf = ({ principals }: GatewayConfig, kind: "token" | "consoleKey"): Map<string, string> =>
  new Map(Object.entries(principals).flatMap(([name, it]) => (it[kind] ? [[digestOf(it[kind]), name] as const] : [])));

export const bearerIn = (header: string | null | undefined): string | undefined =>
  /^Bearer +(\S+)$/i.exec(header ?? "")?.[1];

/** The principal that an issuer's token names. */
export function principalIn(claims: Readonly<Record<string, unknown>>, { claim }: OAuthConfig): string | undefined {
  const name = claims[claim];
  const isUnproven = claim === "email" && claims["email_verified"] === false;
  return typeof name === "string" && /^\P{Cc}{1,255}$/u.test(name) && !isUnproven ? name : undefined;
}

/** Runs `make` when its result is first needed, and again after a failure. */
export function onDemand<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () =>
    (made ??= make().catch((error: unknown) => {
      made = undefined;
      throw error;
    }));
}

async function findKeys({ issuer }: OAuthConfig): Promise<string> {
  const { discoverAuthorizationServerMetadata } = await import("@modelcontextprotocol/client");
  const metadata = await discoverAuthorizationServerMetadata(issuer, {
    fetchFn: (url, init) => networkFetch(url, { ...init, signal: AbortSignal.timeout(ISSUER_MS) }),
  });
  if (metadata?.issuer === issuer && typeof metadata.jwks_uri === "string") return metadata.jwks_uri;
  throw new Error("no metadata names this issuer and a jwks_uri");
}

/** The faults of a token. Any other failure to find its key is the issuer's. */
const NO_SUCH_KEY = [errors.JWKSNoMatchingKey, errors.JWKSMultipleMatchingKeys, errors.JOSENotSupported];

function issuerKeys(oauth: OAuthConfig): JWTVerifyGetKey {
  const keys = onDemand(async () =>
    createRemoteJWKSet(new URL(oauth.jwksUri ?? (await findKeys(oauth))), {
      timeoutDuration: ISSUER_MS,
      [customFetch]: networkFetch,
    }),
  );
  return async (header, token) => {
    try {
      return await (
        await keys()
      )(header, token);
    } catch (cause) {
      if (NO_SUCH_KEY.some((kind) => cause instanceof kind)) throw cause;
      throw new Rejection(503, "issuer_unreachable", "The gateway cannot get the issuer's keys.", { cause });
    }
  };
}

/** `scope` is the standard's claim, and `scp` is that of Entra ID and Okta. */
const scopesIn = ({ scope, scp }: JWTPayload): unknown[] =>
  [scope, scp].flatMap((given): unknown => (typeof given === "string" ? given.split(" ") : given));

/** The gateway as an OAuth resource server. `identify` names the principal of a request, or throws a `Rejection`. */
export function makeBearer(settings: GatewayConfig, origin: string) {
  const { oauth } = settings;
  const resource = `${origin}/mcp`;
  const tokens = ownersOf(settings, "token");
  const keys = oauth && issuerKeys(oauth);
  const scope = oauth?.scopes.join(" ");

  function challenge(status: 401 | 403, error: string | undefined, message: string): Rejection {
    const fields = { realm: "sheepfold", error, resource_metadata: oauth && `${origin}${METADATA_PATH}/mcp`, scope };
    const text = Object.entries(fields).flatMap(([name, value]) => (value ? `${name}="${value}"` : []));
    const headers = { "www-authenticate": `Bearer ${text.join(", ")}` };
    return new Rejection(status, error ?? "no_token", message, { headers });
  }

  const invalid = (why: string) => challenge(401, "invalid_token", `The token ${why}.`);

  async function verify(token: string): Promise<string> {
    if (!oauth || !keys) throw invalid("is not known");
    const { issuer, audience = resource } = oauth;
    const checks = { issuer, audience, requiredClaims: ["exp"], clockTolerance: CLOCK_SECONDS };
    const { payload } = await jwtVerify(token, keys, checks).catch((error: unknown) => {
      if (error instanceof Rejection) throw error;
      if (error instanceof errors.JWTExpired) throw invalid("has expired");
      const isClaim = error instanceof errors.JWTClaimValidationFailed;
      throw invalid(isClaim ? `has a wrong or missing ${error.claim} claim` : "is not signed by the issuer");
    });
    const name = principalIn(payload, oauth);
    if (name === undefined) throw invalid(`names nobody in its ${oauth.claim} claim`);
    const granted = scopesIn(payload);
    if (oauth.scopes.every((it) => granted.includes(it))) return name;
    throw challenge(403, "insufficient_scope", `The token needs the scope ${scope}.`);
  }

  return {
    /** RFC 9728. */
    metadata: oauth && {
      resource,
      resource_name: "Sheepfold",
      authorization_servers: [oauth.issuer],
      bearer_methods_supported: ["header"],
      ...(scope && { scopes_supported: oauth.scopes }),
    },
    async identify(authorization: string | undefined): Promise<string> {
      const token = bearerIn(authorization);
      if (token === undefined) throw challenge(401, undefined, "Send a token in the header Authorization: Bearer.");
      return tokens.get(digestOf(token)) ?? verify(token);
    },
  };
}
