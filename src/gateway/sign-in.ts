import { Hono, type Context, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { every } from "hono/combine";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { csrf } from "hono/csrf";
import { parse } from "hono/utils/cookie";
import type { Logger } from "pino";
import type { GatewayConfig } from "../policy/gateway-schema.ts";
import { lockedDown } from "../console/guard.ts";
import type { Backend } from "../store/backend.ts";
import { digestOf } from "../store/ids.ts";
import { makeOpenId } from "./openid.ts";
import { noticePage, PAGE_STYLE, signInPage } from "./pages.ts";
import { makeSessions, type Proof } from "./sessions.ts";

const MAX_FORM_BYTES = 256 * 1024;
const ATTEMPT_SECONDS = 600;

export const SIGN_IN_PATH = "/console/sign-in";

/** What a page with forms needs: its headers, a small body, and a refusal of other sites' forms. */
export const formGuard = (origin: string): MiddlewareHandler =>
  every(
    // No script. And no `form-action`: browsers apply it to the redirect to the issuer too.
    lockedDown({}),
    csrf({ origin }),
    bodyLimit({ maxSize: MAX_FORM_BYTES }),
  );

export async function fieldOf(c: Context, name: string): Promise<string> {
  const value = (await c.req.parseBody())[name];
  return typeof value === "string" ? value.trim() : "";
}

export const SOMEONE_ELSE = "That page was made for someone else, and this browser has since signed in again.";

/** Tabs share one cookie, so a form names the person whom it was made for. A script's request comes from no page. */
export const isForAnother = async (c: Context, principal: string): Promise<boolean> =>
  ![digestOf(principal), ""].includes(await fieldOf(c, "for"));

/** INVARIANT: the console reads only its own cookie, and the MCP endpoint only `Authorization`. */
export function makeSignIn(settings: GatewayConfig, origin: string, backend: Backend, log: Logger) {
  const { oauth } = settings;
  const sessions = makeSessions(backend, settings);
  const openId = oauth?.console && makeOpenId(oauth, oauth.console, `${origin}/console/callback`);
  const ways = { key: sessions.takesKeys, issuer: openId !== undefined };

  // With this prefix, no other host of the domain can plant a cookie of the same name.
  const secure = origin.startsWith("https:");
  const [SESSION, ATTEMPT] = secure ? ["__Host-sheepfold", "__Host-sheepfold-sso"] : ["sheepfold", "sheepfold-sso"];
  const cookie = { path: "/", httpOnly: true, sameSite: "Lax", secure } as const;

  async function enter(c: Context, proof: Proof): Promise<Response> {
    setCookie(c, SESSION, await sessions.open(proof), cookie);
    log.info({ principal: sessions.nameIn(proof) }, "signed in to the console");
    return c.redirect("/console/", 303);
  }

  const guarded = formGuard(origin);
  const routes = new Hono()
    .get("/forms.css", (c) => c.body(PAGE_STYLE, 200, { "content-type": "text/css" }))
    .get("/sign-in", guarded, (c) => c.html(signInPage(ways)))
    .post("/sign-in", guarded, async (c) => {
      const proof = { key: digestOf(await fieldOf(c, "key")) };
      return sessions.nameIn(proof) ? enter(c, proof) : c.html(signInPage(ways, "That is not a console key."), 401);
    })
    .post("/sign-out", guarded, async (c) => {
      const principal = await sessions.find(getCookie(c, SESSION));
      if (principal !== undefined && (await isForAnother(c, principal))) {
        return c.html(noticePage("Still signed in", `${SOMEONE_ELSE} Nobody was signed out.`), 409);
      }
      await sessions.end(deleteCookie(c, SESSION, cookie) ?? "");
      return c.redirect(SIGN_IN_PATH, 303);
    });

  if (openId) {
    const failed = (c: Context, error: Error & { code?: string; error?: string }, status: 401 | 502) => {
      log.warn({ code: error.error ?? error.code, reason: error.message }, "a sign-in at the issuer failed");
      return c.html(signInPage(ways, "The sign-in failed. Try again; the gateway's log has the reason."), status);
    };
    routes
      .get("/sso", guarded, (c) =>
        openId.begin().then(
          ({ url, memo }) => (setCookie(c, ATTEMPT, memo, { ...cookie, maxAge: ATTEMPT_SECONDS }), c.redirect(url)),
          (error: Error) => failed(c, error, 502),
        ),
      )
      .get("/callback", guarded, (c) => {
        const memo = getCookie(c, ATTEMPT) ?? "";
        deleteCookie(c, ATTEMPT, cookie);
        return openId.finish(new URL(c.req.url).search, memo).then(
          (name) => enter(c, { issuer: oauth.issuer, name }),
          (error: Error) => failed(c, error, 401),
        );
      });
  }

  return {
    routes,
    /** The principal whose browser sent this. */
    whoIs: (request: Request) => sessions.find(parse(request.headers.get("cookie") ?? "", SESSION)[SESSION]),
  };
}
