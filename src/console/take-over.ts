import { hostname } from "node:os";
import type { Hosted } from "../monitor/proxy.ts";
import { isRunning } from "../store/servers/health.ts";
import { ADDRESS_RECORD, type Address } from "./address.ts";

const LOOK_MS = 1000;

/**
 * Takes the console over when the process that served it ends, and returns what stops watching. One that had ended
 * before this proxy began, or that the person closed, is left closed.
 */
export function standBy({ home, person, powers, monitor }: Hosted): () => void {
  const dead = async () => {
    const { host, key } = (await person.records.get<Address>(ADDRESS_RECORD)) ?? {};
    return host?.name === hostname() && !isRunning(host.pid) ? key : undefined;
  };
  let tried = dead().catch(() => undefined);
  async function look(): Promise<void> {
    const key = await dead();
    if (key === undefined || key === (await tried)) return;
    tried = Promise.resolve(key);
    const { serveConsole } = await import("./local-server.ts");
    await serveConsole({ home, person, powers, audit: monitor.audit }, { keepAlive: false, onlyInPlace: true });
  }
  const timer = setInterval(() => void look().catch(() => {}), LOOK_MS).unref();
  return () => clearInterval(timer);
}
