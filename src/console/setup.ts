import { Hono } from "hono";
import * as z from "zod";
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
  return names(savedModel) || configs.some((file) => names(() => readJsonc(file).value));
}

async function setupOf({ records, contexts }: Person): Promise<Setup> {
  const servers = await listHealth(records);
  const configs = [...new Set([...servers, ...(await contexts.list())].map(({ config }) => config))];
  const named = (works: boolean) => [
    ...new Set(servers.filter(({ problem }) => !problem === works).map((it) => it.server)),
  ];
  return { hasClient: configs.length > 0, working: named(true), failing: named(false), hasModel: hasModel(configs) };
}

export const setupRoutes = () =>
  new Hono<Signed>()
    // On a gateway, all this is the operator's work.
    .get("/setup", async (c) => c.json(c.var.person.id === "local" ? await setupOf(c.var.person) : null))
    .post("/servers/retry", async (c) => {
      const { config, server } = await bodyOf(c, z.object({ config: z.string(), server: z.string() }));
      const { records } = c.var.person;
      const isDown = (await listHealth(records, config)).some((it) => it.server === server && it.status === "down");
      if (!isDown) return gone("That server is not waiting to be started.");
      return c.json({ at: await askRetry(records, config, server) });
    });
