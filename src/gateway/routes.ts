import type { HttpBindings } from "@hono/node-server";
import { Hono, type Context } from "hono";
import { cors } from "hono/cors";
import { HTTPException } from "hono/http-exception";
import { finished } from "node:stream";
import { Refusal } from "../core/refusal.ts";
import { digestOf } from "../store/ids.ts";
import { bearerIn, makeBearer, METADATA_PATH } from "./bearer.ts";
import { consoleRoutes } from "./console.ts";
import type { Metrics } from "./metrics.ts";
import { Rejection } from "./rejection.ts";
import type { Seats } from "./principal-proxies.ts";
import type { Site } from "./site.ts";

type Env = { Bindings: HttpBindings };

/** An outage fails every request, and needs only one line in the log this often. */
const COMPLAIN_MS = 10_000;

export interface Replica {
  readonly seats: Seats;
  readonly metrics: Metrics;
  readonly isStoreUp: () => Promise<boolean>;
}

function rejectionOf(error: Error): Rejection {
  if (error instanceof Rejection) return error;
  const { cause } = error;
  if (error instanceof Refusal && error.code === "STORE_FAILED") {
    return new Rejection(503, "store_failed", "The gateway cannot use its store. Nothing was done.", { cause });
  }
  // Only its kind is kept, since any other error may quote a hidden value.
  return new Rejection(500, "internal", "The gateway failed.", { cause: new Error(error.name) });
}

export function gatewayRoutes(site: Site, { seats, metrics, isStoreUp }: Replica): Hono<Env> {
  const { settings, origin, meter, log } = site;
  const bearer = makeBearer(settings, origin);
  const complainedAt = new Map<string, number>();

  function reject(error: Error, c: Context): Response {
    if (error instanceof HTTPException && !(error instanceof Rejection)) return error.getResponse();
    const rejection = rejectionOf(error);
    const { code, cause } = rejection;
    metrics.rejected(code);
    if (cause instanceof Error && performance.now() - (complainedAt.get(code) ?? -Infinity) > COMPLAIN_MS) {
      complainedAt.set(code, performance.now());
      log.error({ code, reason: cause.message }, rejection.message);
    }
    return c.newResponse(...rejection.parts());
  }

  async function mcp(c: Context<Env>): Promise<Response> {
    if ((c.req.header("origin") ?? origin) !== origin) {
      throw new Rejection(403, "foreign_origin", "The gateway does not answer other sites' pages.");
    }
    const principal = await bearer.identify(c.req.header("authorization"));
    await meter.countRequest("mcp", principal);
    const isStream = c.req.method === "GET" || c.req.header("mcp-method") === "subscriptions/listen";
    const visit = await seats.visit(principal, isStream);
    finished(c.env.outgoing, () => visit.leave());
    return visit.fetch(c.req.raw);
  }

  const app = new Hono<Env>()
    .onError(reject)
    .use("/mcp", async (c, next) => {
      await next();
      metrics.answered(c.res.status);
    })
    .all("/mcp", mcp)
    .get("/healthz", (c) => c.text("ok\n"))
    .get("/readyz", async (c) => {
      if (seats.isDraining()) return c.text("draining\n", 503);
      return (await isStoreUp()) ? c.text("ready\n") : c.text("the store is down\n", 503);
    })
    .get("/metrics", (c) => {
      const [wanted, given] = [settings.metricsToken, bearerIn(c.req.header("authorization")) ?? ""];
      if (wanted === undefined || digestOf(given) === digestOf(wanted)) return metrics.response();
      return c.text("Send gateway.metricsToken as a bearer token.\n", 401, { "www-authenticate": "Bearer" });
    })
    .get("/", (c) => c.redirect("/console/"))
    .route("/", consoleRoutes(site));
  const { metadata } = bearer;
  if (metadata) app.on("GET", [METADATA_PATH, `${METADATA_PATH}/mcp`], cors(), (c) => c.json(metadata));
  return app;
}
