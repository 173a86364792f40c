import type { Context, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { every } from "hono/combine";
import { HTTPException } from "hono/http-exception";
import { secureHeaders as headersFor } from "hono/secure-headers";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import * as z from "zod";
import { parseJson } from "../core/json/json.ts";
import { Problem } from "../core/problem.ts";
import type { Owner } from "../store/types.ts";

/** A request whose credential has been checked. */
export interface Signed {
  Variables: Owner;
}

type Policy = NonNullable<Parameters<typeof headersFor>[0]>["contentSecurityPolicy"];

const MAX_BODY_BYTES = 64 * 1024;

const NONE = ["'none'"];
const SELF = ["'self'"];

/** Headers for a page that nobody may frame or store, and that may load only what `allowed` lists. */
export const lockedDown = (allowed: Policy): MiddlewareHandler =>
  every(
    headersFor({
      contentSecurityPolicy: { defaultSrc: NONE, styleSrc: SELF, baseUri: NONE, frameAncestors: NONE, ...allowed },
      xFrameOptions: "DENY",
      referrerPolicy: "same-origin",
      // That is for whoever ends TLS to decide.
      strictTransportSecurity: false,
    }),
    (c, next) => (c.header("cache-control", "no-store"), next()),
  );

export const problem = (c: Context, status: ContentfulStatusCode, message: string) => c.json({ message }, status);

export const secureHeaders = lockedDown({
  scriptSrc: SELF,
  connectSrc: SELF,
  imgSrc: ["data:"],
  formAction: NONE,
  // With no policy allowed, any attempt to parse a string as markup throws.
  requireTrustedTypesFor: ["'script'"],
  trustedTypes: NONE,
});

/** Refuses what another site makes a browser send, whatever credential the browser adds to it. */
export const guard = (origin: string): MiddlewareHandler =>
  every(
    secureHeaders,
    async (c, next) => {
      const isForeign =
        (c.req.header("origin") ?? origin) !== origin ||
        (c.req.header("sec-fetch-site") ?? "same-origin") !== "same-origin";
      if (isForeign) return problem(c, 403, "The console answers only its own page.");
      const isJson = c.req.header("content-type")?.startsWith("application/json");
      return c.req.method === "POST" && !isJson ? problem(c, 415, "The body must be application/json.") : next();
    },
    bodyLimit({
      maxSize: MAX_BODY_BYTES,
      onError: (c) => problem(c, 413, `The body is over ${MAX_BODY_BYTES} bytes.`),
    }),
  );

export function parsed<T>(schema: z.ZodType<T>, input: unknown): T {
  const { data, error } = schema.safeParse(input);
  if (error) throw new HTTPException(400, { message: z.prettifyError(error) });
  return data;
}

export const bodyOf = async <T>(c: Context, schema: z.ZodType<T>): Promise<T> =>
  parsed(schema, parseJson(await c.req.text()));

export const gone = (message: string): never => {
  throw new HTTPException(404, { message });
};

/** Replaces hono's own handler, which prints the error, and so perhaps hidden text, to the client's log. */
export function reportError(error: Error, c: Context): Response {
  if (error instanceof HTTPException) return problem(c, error.status, error.message);
  if (error instanceof Problem) return problem(c, 409, error.message);
  return problem(c, 500, `The console failed (${(error as NodeJS.ErrnoException).code ?? error.name}).`);
}
