import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { isObject, own } from "../../core/json/json.ts";
import { fileOfConfig } from "../../policy/config-names.ts";
import { readJsonc } from "../../policy/jsonc.ts";
import type { Records } from "../backend.ts";
import { digest } from "./pins.ts";

/** How one server last stood in one proxy. */
export interface Health {
  readonly config: string;
  readonly server: string;
  /** `stopped`: the proxy that reported has ended. */
  readonly status: "starting" | "up" | "down" | "stopped";
  readonly problem?: string | undefined;
  readonly protocol?: string | undefined;
  readonly tools: number;
  readonly withheld: number;
  readonly restarts: number;
  /** The end of what the server printed outside the protocol. For the person only: it may quote hidden text. */
  readonly unsafeOutput: string;
  readonly pid: number;
  readonly at: number;
}

const prefixOf = (config: string, server: string) => `health/${digest([config, server])}`;
const ownKey = (config: string, server: string) => `${prefixOf(config, server)}/${process.pid}`;

/** As this process last reported it. */
export const healthOf = (records: Records, config: string, server: string) =>
  records.get<Health>(ownKey(config, server));

/** Each proxy has a record of its own, since two clients can run one config. Those of ended proxies are deleted. */
export async function publishHealth(records: Records, health: Omit<Health, "pid" | "at">): Promise<void> {
  const { config, server } = health;
  await records.update<Health>(ownKey(config, server), () => ({ ...health, pid: process.pid, at: Date.now() }));
  for (const { key, value } of await records.list<Health>(prefixOf(config, server)))
    if (!isRunning(value.pid)) await records.update(key, () => undefined);
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Whether the person has deleted or disabled the server. A config that is no file, or is half edited, does not say. */
function isRemoved({ config: name, server, status }: Health): boolean {
  const config = fileOfConfig(name);
  if (!existsSync(config)) return isAbsolute(config) && status === "stopped";
  try {
    const settings = readJsonc(config).value;
    const servers = isObject(settings) ? settings["mcpServers"] : undefined;
    const entry = isObject(servers) ? own(servers, server) : undefined;
    return !isObject(entry) || entry["disabled"] === true;
  } catch {
    return false;
  }
}

/** For one config file, or for all. Each server stands once, as the latest running proxy found it, or else any proxy. */
export async function listHealth(records: Records, config?: string): Promise<Health[]> {
  const isLive = ({ status }: Health) => Number(status !== "stopped");
  const reports = (await records.list<Health>("health/"))
    .map(({ value }): Health => (isRunning(value.pid) ? value : { ...value, status: "stopped" }))
    .filter((health) => config === undefined || health.config === config)
    .sort((a, b) => isLive(a) - isLive(b) || a.at - b.at);
  return [...new Map(reports.map((it) => [JSON.stringify([it.config, it.server]), it])).values()]
    .filter((health) => health.status === "up" || !isRemoved(health))
    .sort((a, b) => a.config.localeCompare(b.config) || a.server.localeCompare(b.server));
}
