import { Hono } from "hono";
import * as z from "zod";
import { fileOfConfig } from "../policy/config-names.ts";
import { readJsonc } from "../policy/jsonc.ts";
import { savedModel } from "../policy/saved-model.ts";
import { isObject } from "../core/json/json.ts";
import type { Person } from "../store/types.ts";
import { listHealth } from "../store/servers/health.ts";
import { askRetry } from "../store/servers/retry.ts";
import { bodyOf, gone, type Signed } from "./guard.ts";

/** What a newcomer needs, as far as the store can tell. */
export interface Setup {
  /** Some client has started a proxy. */
  readonly hasClient: boolean;
  readonly working: readonly string[];
  readonly failing: readonly string[];
  readonly hasModel: boolean;
  readonly gateway?: OnGateway | undefined;
}

/** On a gateway the rest is the operator's work. */
export interface OnGateway {
  /** What the person gives their client. */
  readonly address: string;
  /** The credentials that they have yet to enter. */
  readonly lacking: readonly string[];
}

/** A config is read as written, since the console may lack the variables that its client has. */
function hasModel(configs: readonly string[]): boolean {
  const names = (settings: () => unknown) => {
    try {
      const found = settings();
      return isObject(found) && found["model"] !== undefined;
    } catch {
      return false;
    }
  };
  return names(savedModel) || configs.some((file) => names(() => readJsonc(fileOfConfig(file)).value));
}

async function setupOf({ records, contexts }: Person): Promise<Setup> {
  const servers = await listHealth(records);
  const configs = [...new Set([...servers, ...(await contexts.list())].map(({ config }) => config))];
  const named = (works: boolean) => [
    ...new Set(servers.filter(({ problem }) => !problem === works).map((it) => it.server)),
  ];
  return { hasClient: configs.length > 0, working: named(true), failing: named(false), hasModel: hasModel(configs) };
}

export const setupRoutes = (onGateway?: (request: Request) => Promise<OnGateway>) =>
  new Hono<Signed>()
    .get("/setup", async (c) =>
      c.json<Setup>({ ...(await setupOf(c.var.person)), gateway: await onGateway?.(c.req.raw) }),
    )
    .post("/servers/retry", async (c) => {
      const { config, server } = await bodyOf(c, z.object({ config: z.string(), server: z.string() }));
      const { records } = c.var.person;
      const isDown = (await listHealth(records, config)).some((it) => it.server === server && it.status === "down");
      if (!isDown) return gone("That server is not waiting to be started.");
      return c.json({ at: await askRetry(records, config, server) });
    });
