import { Hono, type Context } from "hono";
import { consoleApp } from "../console/routes.ts";
import { own } from "../core/json/json.ts";
import { accountPage, type Wanted } from "./pages.ts";
import type { Site } from "./site.ts";
import { fieldOf, formGuard, isForAnother, makeSignIn, SIGN_IN_PATH, SOMEONE_ELSE } from "./sign-in.ts";

/** It must fit in a header or an environment variable. */
const CREDENTIAL = /^[ -~]{0,8192}$/;

/**
 * The credentials that a form changes, with "" for one to remove. A field left empty changes nothing, and a new value
 * wins over its Remove box. A script may send one `name` and `value` instead.
 */
async function editsIn(c: Context): Promise<Map<string, string>> {
  const fields = Object.keys(await c.req.parseBody());
  if (fields.includes("name")) return new Map([[await fieldOf(c, "name"), await fieldOf(c, "value")]]);
  const edits = new Map<string, string>();
  for (const field of fields) {
    const [, verb, name = ""] = /^(set|remove):(.*)$/.exec(field) ?? [];
    const value = verb === "set" ? await fieldOf(c, field) : "";
    if (value || (verb === "remove" && !edits.has(name))) edits.set(name, value);
  }
  return edits;
}

/** Everything under /console/: the sign-in, the account page, and the console itself for whoever has signed in. */
export function consoleRoutes({ settings, origin, backend, log, home, audit, people, meter, keyring }: Site): Hono {
  const signIn = makeSignIn(settings, origin, backend, log);

  async function whoIs(request: Request): Promise<string | undefined> {
    const name = await signIn.whoIs(request);
    if (name !== undefined) await meter.countRequest("console", name);
    return name;
  }

  async function wantedOf(principal: string): Promise<Wanted[]> {
    const person = await people.find(principal);
    const entered = await keyring.unseal(person, await keyring.sealed(person));
    const supplied = own(settings.principals, principal)?.credentials;
    return Object.entries(settings.credentials).map(([name, description]) => ({
      name,
      description,
      state: own(supplied, name) ? "set by the operator" : own(entered, name) ? "set" : "not set",
      isEditable: keyring.isOffered && !own(supplied, name),
    }));
  }

  async function account(c: Context): Promise<Response> {
    const principal = await whoIs(c.req.raw);
    if (principal === undefined) return c.redirect(SIGN_IN_PATH, 303);
    const wanted = await wantedOf(principal);
    const saved = c.req.query("saved");
    if (c.req.method !== "POST") return c.html(accountPage(principal, wanted, saved ? { saved: Number(saved) } : {}));
    const refuse = (why: string, status: 400 | 409 = 400) =>
      c.html(accountPage(principal, wanted, { problem: `${why} Nothing was saved.` }), status);
    if (await isForAnother(c, principal)) return refuse(SOMEONE_ELSE, 409);
    const edits = await editsIn(c);
    for (const [name, value] of edits) {
      if (!wanted.some((it) => it.name === name && it.isEditable))
        return refuse("That credential is not yours to set.");
      if (!CREDENTIAL.test(value)) return refuse("A credential is one line of up to 8,192 ASCII characters.");
    }
    const person = await people.find(principal);
    for (const [name, value] of edits) {
      await keyring.set(person, name, value);
      log.info({ principal, credential: name }, "changed a credential");
    }
    return c.redirect(`/console/account?saved=${edits.size}`, 303);
  }

  async function authenticate(request: Request) {
    const name = await whoIs(request);
    return name === undefined ? undefined : people.ownerOf(name);
  }

  async function onGateway(request: Request) {
    const principal = await signIn.whoIs(request);
    const wanted = principal === undefined ? [] : await wantedOf(principal);
    return { address: `${origin}/mcp`, lacking: wanted.filter((it) => it.state === "not set").map((it) => it.name) };
  }

  return new Hono()
    .get("/console", (c) => c.redirect("/console/"))
    .get("/console/", async (c, next) => ((await signIn.whoIs(c.req.raw)) ? next() : c.redirect(SIGN_IN_PATH)))
    .on(["GET", "POST"], "/console/account", formGuard(origin), account)
    .route("/console", signIn.routes)
    .route(
      "/console/",
      consoleApp({ home, audit, origin, authenticate, onGateway, signIn: "Reload this page to sign in." }),
    );
}
