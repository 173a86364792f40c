import * as z from "zod";

const MB = 1024 * 1024;
const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

const secret = z
  .string()
  .regex(/^[!-~]{16,}$/, "must be 16 or more characters with no spaces: try `openssl rand -hex 24`");
const count = z.int().positive();

/** Tokens travel to and from these addresses. */
const secureUrl = z.url({ protocol: /^https?$/, abort: true }).refine(
  (text) => {
    const { protocol, hostname } = new URL(text);
    return protocol === "https:" || LOOPBACK.includes(hostname);
  },
  { error: "must be https, unless it is on this machine" },
);

const oauth = z.strictObject({
  /** Exactly as in a token's `iss`. */
  issuer: secureUrl,
  /** Default: the MCP endpoint's URL. */
  audience: z.string().min(1).optional(),
  /** Default: from the issuer's metadata. */
  jwksUri: secureUrl.optional(),
  /** A token needs all of them. */
  scopes: z.array(z.string().regex(/^[!#-[\]-~]+$/, "must be one scope")).default([]),
  /** The claim that names the principal, in access tokens and ID tokens alike. */
  claim: z.string().min(1).default("sub"),
  /** The console's own OpenID Connect client. */
  console: z
    .strictObject({
      clientId: z.string().min(1),
      clientSecret: z.string().optional(),
      scope: z.string().default("openid"),
    })
    .optional(),
});

const principal = z.strictObject({
  /** What their MCP client sends. */
  token: secret.optional(),
  /** What the person signs in to the console with. */
  consoleKey: secret.optional(),
  credentials: z.record(z.string(), z.string()).default({}),
});

const gateway = z
  .strictObject({
    /** The origin at which people reach the gateway. Default: the address that it listens on. */
    url: secureUrl
      .refine((text) => URL.canParse(text) && new URL(text).pathname === "/", "must have no path")
      .optional(),
    host: z.string().min(1).default("127.0.0.1"),
    oauth: oauth.optional(),
    principals: z.record(z.string().min(1), principal).default({}),
    /** The secrets that each person has their own of: a name, and the words that ask for it. */
    credentials: z.record(z.string().regex(/^\w+$/), z.string()).default({}),
    /** Encrypts the credentials that people enter in the console. Without it, only the operator can supply them. */
    secret: secret.optional(),
    metricsToken: secret.optional(),
    /** Whether a client may carry forms, frames and sampling. Its token can then approve, and read hidden values. */
    trustClients: z.boolean().default(false),
    /** Whether a person may add insiders of their own to the operator's. */
    ownInsiders: z.boolean().default(false),
    /** Whether what one person writes to a resource marks it for all. Turn it off only if they share none. */
    sharedMarks: z.boolean().default(true),
    limits: z
      .strictObject({
        requestsPerMinute: count.default(1200),
        openRequests: count.default(128),
        requestBytes: count.default(8 * MB),
        modelTokensPerDay: count.optional(),
        activePrincipals: count.default(500),
        idleSeconds: z.number().positive().max(604_800).default(1800),
        drainSeconds: z.number().nonnegative().max(86_400).default(25),
        sessionHours: z.number().positive().max(720).default(8),
      })
      .prefault({}),
  })
  .superRefine((it, context) => {
    const fault = (message: string, ...path: string[]) => context.addIssue({ code: "custom", message, path });
    const principals = Object.entries(it.principals);
    if (!it.oauth && !principals.some(([, { token }]) => token)) fault('needs "oauth", or a principal with a "token"');
    if (it.url === undefined && (it.oauth || it.host !== "127.0.0.1")) fault('needs "url" with "oauth" or "host"');
    if (it.oauth?.audience !== undefined && it.oauth.audience === it.oauth.console?.clientId) {
      fault("must differ from the audience, or an ID token would pass for a client's", "oauth", "console", "clientId");
    }
    // INVARIANT: what a client holds opens nothing else.
    const seen = new Set([it.secret, it.metricsToken]);
    for (const [name, entry] of principals) {
      for (const key of ["token", "consoleKey"] as const) {
        if (entry[key] && seen.has(entry[key])) fault("is the same as another token or key", "principals", name, key);
        seen.add(entry[key]);
      }
      const stray = Object.keys(entry.credentials).find((key) => !Object.hasOwn(it.credentials, key));
      if (stray) fault("is not listed in gateway.credentials", "principals", name, "credentials", stray);
    }
  });

export type GatewayConfig = z.infer<typeof gateway>;
export type OAuthConfig = z.infer<typeof oauth>;

export const gatewayKeys = {
  /** A Redis that holds all state, in place of the embedded store. */
  store: z.url({ protocol: /^rediss?$/, error: "must be a redis:// or rediss:// URL" }).optional(),
  /** Encrypts that Redis, or the store that a program gives the library. The embedded store makes its own keys. */
  storeKey: secret.optional(),
  /** Makes `serve --http` a gateway for many people. */
  gateway: gateway.optional(),
};
