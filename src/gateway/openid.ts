import * as openid from "openid-client";
import type { OAuthConfig } from "../policy/gateway-schema.ts";
import { networkFetch } from "../network/fetch.ts";
import { onDemand, principalIn } from "./bearer.ts";

const ISSUER_SECONDS = 5;

/** Signs a person in at the issuer, as a client of its own: no token that an MCP client holds takes part. */
export function makeOpenId(oauth: OAuthConfig, client: NonNullable<OAuthConfig["console"]>, redirectUri: string) {
  // The config allows plain HTTP only on this machine.
  const execute = oauth.issuer.startsWith("http:") ? [openid.allowInsecureRequests] : [];
  const issuer = onDemand(() =>
    openid.discovery(new URL(oauth.issuer), client.clientId, client.clientSecret, undefined, {
      execute: [...execute, openid.enableNonRepudiationChecks],
      timeout: ISSUER_SECONDS,
      [openid.customFetch]: (url, init) => networkFetch(url, init as RequestInit),
    }),
  );

  return {
    /** Where to send the browser, and what it must bring back in a cookie. */
    async begin(): Promise<{ url: string; memo: string }> {
      const [verifier, state, nonce] = [openid.randomPKCECodeVerifier(), openid.randomState(), openid.randomNonce()];
      const url = openid.buildAuthorizationUrl(await issuer(), {
        redirect_uri: redirectUri,
        scope: client.scope,
        code_challenge: await openid.calculatePKCECodeChallenge(verifier),
        code_challenge_method: "S256",
        state,
        nonce,
      });
      return { url: url.href, memo: [verifier, state, nonce].join(".") };
    },

    /** The principal who signed in. Throws if the issuer's answer is not for the attempt in `memo`. */
    async finish(query: string, memo: string): Promise<string> {
      const [pkceCodeVerifier, expectedState, expectedNonce] = memo.split(".");
      if (!pkceCodeVerifier || !expectedState || !expectedNonce) throw new Error("this browser began no sign-in");
      const checks = { pkceCodeVerifier, expectedState, expectedNonce };
      const tokens = await openid.authorizationCodeGrant(await issuer(), new URL(query, redirectUri), checks);
      const name = principalIn(tokens.claims() ?? {}, oauth);
      if (name === undefined) throw new Error(`the ID token names nobody in its ${oauth.claim} claim`);
      return name;
    },
  };
}
