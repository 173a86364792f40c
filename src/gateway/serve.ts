import { getRequestListener } from "@hono/node-server";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { makeLog } from "../mcp/start-proxy.ts";
import type { GatewayConfig } from "../policy/gateway-schema.ts";
import type { Config } from "../policy/schema.ts";
import { openHome } from "../monitor/home.ts";
import { Problem } from "../core/problem.ts";
import type { Audit } from "../monitor/types.ts";
import { checkPlaceholders, makeKeyring } from "./credentials.ts";
import { makeMeter } from "./meter.ts";
import { makeMetrics } from "./metrics.ts";
import { makePeople, principalOf } from "./people.ts";
import { gatewayRoutes } from "./routes.ts";
import { makeSeats } from "./principal-proxies.ts";
import type { Site } from "./site.ts";

/** Longer than a load balancer keeps an idle connection, so that it never sends on one that is closing. */
const KEEP_ALIVE_MS = 75_000;
const POLL_MS = 50;

/** Serves one replica. `close` drains it. */
export async function serveGateway(config: Config, settings: GatewayConfig, port: number) {
  checkPlaceholders(config, settings);
  const log = makeLog();
  const home = await openHome(config, () => log.error("The audit log could not be written."));
  const { backend } = home;
  if (backend.warning) log.warn(backend.warning);

  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }).listen(port, settings.host);
  await once(server, "listening").catch(async ({ code }: NodeJS.ErrnoException) => {
    await home.close();
    const message = `Port ${port} of ${settings.host} cannot be used (${code}).`;
    throw new Problem("CANNOT_LISTEN", message, "Choose another with --port, or check gateway.host.");
  });
  const { origin } = new URL(settings.url ?? `http://${settings.host}:${(server.address() as AddressInfo).port}`);

  const isStoreUp = () =>
    backend.records.get("format").then(
      () => true,
      () => false,
    );
  const meter = makeMeter(backend, settings.limits);
  const metrics = makeMetrics({
    principals: { help: "Principals with a running proxy on this replica.", read: (): number => seats.count() },
    store_up: { help: "Whether the store answers.", read: async () => Number(await isStoreUp()) },
    store_lost_data: {
      help: "Whether the store was emptied while in use.",
      read: () => Number(!!backend.hasLostData?.()),
    },
  });
  const audit: Audit = (entry) => {
    home.audit(entry);
    metrics.audited(entry);
    const { tokens, person } = entry;
    // The principal's next call is the one that is refused.
    if (tokens) meter.spendTokens(principalOf(person), tokens.input + tokens.output).catch(() => {});
  };
  const people = makePeople(home, config, settings);
  const parts = { people, meter, log, audit, keyring: makeKeyring(settings) };
  const site: Site = { config, settings, origin, home: home.home, backend, operator: home.person, ...parts };
  const seats = makeSeats(site);
  const app = gatewayRoutes(site, { seats, metrics, isStoreUp });
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  server.on("request", (request, response) => void listener(request, response));

  return {
    url: `${origin}/mcp`,
    /** Takes no new work, and gives what has begun until `drainSeconds` to finish. */
    async close(): Promise<void> {
      seats.drain();
      log.info("draining");
      const deadline = performance.now() + settings.limits.drainSeconds * 1000;
      while (seats.isWorking() && performance.now() < deadline) await sleep(POLL_MS);
      if (seats.isWorking()) log.warn("calls were still running at gateway.limits.drainSeconds");
      server.close();
      await seats.close();
      server.closeAllConnections();
      await people.close();
      await home.close();
    },
  };
}
