// The SDK asks for a refresh token with the scope `offline_access`, where the issuer lists it. These issuers have other ways.

const AS_GOOGLE = { access_type: "offline", prompt: "consent" };

/** By the host of the login page. Some issuers refuse a parameter that they do not know, so none is sent to all. */
const PARAMETERS: readonly (readonly [host: RegExp, Record<string, string>])[] = [
  [/^accounts\.google\.com$/, AS_GOOGLE],
  [/^accounts\.zoho(cloud)?\.(com\.)?[a-z]{2,3}$/, AS_GOOGLE],
  [/^(www\.)?dropbox\.com$/, { token_access_type: "offline" }],
  [/^(www\.)?reddit\.com$/, { duration: "permanent" }],
];

/** The usual name for the scope, and Salesforce's. */
const SCOPES = ["offline_access", "refresh_token"];

/** The login page, asking also for a refresh token. `supported` are the scopes that the issuer lists. */
export function withRefreshAsked(page: URL, supported: readonly string[] = []): URL {
  const asking = new URL(page);
  const [, parameters = {}] = PARAMETERS.find(([host]) => host.test(page.hostname)) ?? [];
  for (const [name, value] of Object.entries(parameters)) asking.searchParams.set(name, value);
  // With no scope the issuer grants its default, which a scope named here would replace.
  const scopes = page.searchParams.get("scope")?.split(" ");
  const lasting = SCOPES.find((it) => supported.includes(it));
  if (scopes && lasting && !SCOPES.some((it) => scopes.includes(it))) {
    asking.searchParams.set("scope", [...scopes, lasting].join(" "));
  }
  return asking;
}
