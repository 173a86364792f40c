// The servers are the slowest part of a start, so this loads only what starts them, and the rest while they come up.
import { destination, pino, type Logger } from "pino";
import { homeFolder } from "../policy/places.ts";
import type { Config } from "../policy/schema.ts";
import { startServers } from "./start-servers.ts";
import type { Hosted } from "../monitor/proxy.ts";
import type { Records } from "../store/backend.ts";

/** To stderr, which clients keep in their own logs. Stdout is the protocol's. */
export const makeLog = (): Logger =>
  pino({ level: process.env["SHEEPFOLD_LOG"] || "info", base: null }, destination({ fd: 2, sync: true }));

/** The OS user's proxy, on the store in their home folder. */
export async function startProxy({ config, log = makeLog() }: { config: Config; log?: Logger }): Promise<Hosted> {
  const opening = import("../monitor/home.ts").then(({ openHome }) =>
    openHome(config, () => log.error("The audit log could not be written.")),
  );
  const records: Records = {
    get: async (key) => (await opening).person.records.get(key),
    update: async (key, change) => (await opening).person.records.update(key, change),
    list: async (prefix) => (await opening).person.records.list(prefix),
  };
  const servers = startServers({ config, records, log, home: homeFolder() });
  const [home, { assembleProxy }] = await Promise.all([opening, import("../tools/assemble.ts")]).catch(
    async (error: unknown) => {
      await servers.close();
      throw error;
    },
  );
  const proxy = assembleProxy({ ...home, config, servers, log });
  return { ...proxy, powers: home.powers, close: () => proxy.close().finally(() => home.close()) };
}
