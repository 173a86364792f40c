import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { timingSafeEqual } from "hono/utils/buffer";
import { LRUCache } from "lru-cache";
import { createHmac, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { hostname } from "node:os";
import * as z from "zod";
import type { Home } from "../monitor/home.ts";
import { ADDRESS_RECORD, knockAt, launchSchema, originOf, type Address, type KnockReply } from "./address.ts";
import { HEIR_HEADER, SALT_HEADER } from "./frame-names.ts";
import { bodyOf, guard, problem, reportError } from "./guard.ts";
import { consoleApp } from "./routes.ts";

type Served = Pick<Home, "home" | "person" | "powers" | "audit">;

const CODE_LIFE_MS = 120_000;
/** How long a browser gets to start before another is opened. */
const LAUNCH_MS = 20_000;
/** A page asks again as soon as it has an answer, and counts as open in between. */
const BETWEEN_POLLS_MS = 2000;
const SIGN_IN = "Run `sheepfold console` in a terminal to open the console.";

const secret = (): string => randomBytes(32).toString("base64url");

/** The console behind a bearer key. Not a cookie: browsers send those to every port of a host. */
function localApp({ home, person, powers, audit }: Served, address: Address, salt: string): Hono {
  const origin = originOf(address);
  const hasKey = (request: Request) =>
    timingSafeEqual(`Bearer ${address.key}`, request.headers.get("authorization") ?? "");
  const codes = new LRUCache<string, true>({ max: 100, ttl: CODE_LIFE_MS });
  let polls = 0;
  let answeredAt = -Infinity;
  let launchedAt = -Infinity;

  const app = new Hono().onError(reportError);
  // A page whose own name was pointed at 127.0.0.1 is same-origin to itself, but still sends that name.
  app.use(async (c, next) => {
    const host = c.req.header("host");
    if (`http://${host}` === origin) return next();
    // Not served there: `localhost` can also mean ::1, where another program may have the same port.
    if (host === `localhost:${address.port}` && c.req.method === "GET") return c.redirect(`${origin}/`);
    return problem(c, 403, `The console answers only at ${origin}.`);
  });
  app.use("/api/*", async (c, next) => {
    if (await hasKey(c.req.raw)) c.header(HEIR_HEADER, address.heir);
    else c.header(SALT_HEADER, salt);
    return next();
  });
  app.post("/knock", guard(origin), async (c) => {
    if (!(await hasKey(c.req.raw))) return problem(c, 401, SIGN_IN);
    const { launch } = await bodyOf(c, z.object({ launch: launchSchema }));
    const watched = polls > 0 || performance.now() - answeredAt < BETWEEN_POLLS_MS;
    const isNeeded = launch === "unless-open" && !watched && performance.now() - launchedAt > LAUNCH_MS;
    const code = launch === "always" || isNeeded ? secret() : undefined;
    if (code) {
      codes.set(code, true);
      launchedAt = performance.now();
    }
    return c.json({ proof: address.proof, watched, code } satisfies KnockReply);
  });
  app.post("/session", guard(origin), async (c) => {
    const { code } = await bodyOf(c, z.object({ code: z.string() }));
    if (!codes.has(code)) return problem(c, 401, `This link was used already, or has expired. ${SIGN_IN}`);
    codes.delete(code);
    return c.json({ key: address.key });
  });
  app.use("/api/inbox", async (c, next) => {
    if (!(await hasKey(c.req.raw))) return next();
    polls += 1;
    launchedAt = -Infinity;
    await next();
    polls -= 1;
    answeredAt = c.req.raw.signal.aborted ? -Infinity : performance.now();
  });
  const authenticate = async (request: Request) => ((await hasKey(request)) ? { person, powers } : undefined);
  return app.route("/", consoleApp({ home, audit, origin, authenticate, signIn: SIGN_IN }));
}

/**
 * Serves the console on loopback and returns what stops it, unless another process serves it or gets there first.
 * It takes the port of one that has died, where it can, so that an open tab finds it. `onlyInPlace` accepts no other.
 */
export async function serveConsole(
  home: Served,
  { keepAlive, onlyInPlace }: { keepAlive: boolean; onlyInPlace?: boolean },
): Promise<(() => Promise<void>) | undefined> {
  const { records } = home.person;
  const stale = await records.get<Address>(ADDRESS_RECORD);
  if (stale && (await knockAt(stale, "never"))) return undefined;

  const server = createServer();
  if (!keepAlive) server.unref().on("connection", (socket) => socket.unref());
  const listen = (port: number) => once(server.listen(port, "127.0.0.1"), "listening");
  const inherited =
    stale &&
    (await listen(stale.port).then(
      () => stale.heir,
      () => undefined,
    ));
  if (!inherited && onlyInPlace) return undefined;
  if (!inherited) await listen(0);
  const { port } = server.address() as AddressInfo;
  const [heir, salt] = [inherited || secret(), secret()];
  // INVARIANT: a key is new for each server and bound to its port, so one that a tab sends to a stranger opens nothing.
  const key = createHmac("sha256", heir).update(`${port} ${salt}`).digest("hex");
  const address = { port, key, proof: secret(), heir, host: { name: hostname(), pid: process.pid } };
  const listener = getRequestListener(localApp(home, address, salt).fetch, { overrideGlobalObjects: false });
  server.on("request", (request, response) => void listener(request, response));

  const stop = async () => {
    server.close().closeAllConnections();
    await records.update<Address>(ADDRESS_RECORD, (old) => (old?.key === address.key ? undefined : old));
  };
  const winner = await records.update<Address>(ADDRESS_RECORD, (old) => (old?.key === stale?.key ? address : old));
  if (winner?.key === address.key) return stop;
  await stop();
  return undefined;
}
