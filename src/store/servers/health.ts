import type { Records } from "../backend.ts";
import { digest } from "./pins.ts";

/** How one server last stood, in whichever proxy reported last. */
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

const keyOf = (config: string, server: string) => `health/${digest([config, server])}`;

export const healthOf = (records: Records, config: string, server: string) =>
  records.get<Health>(keyOf(config, server));

export async function publishHealth(records: Records, health: Omit<Health, "pid" | "at">): Promise<void> {
  await records.update<Health>(keyOf(health.config, health.server), () => ({
    ...health,
    pid: process.pid,
    at: Date.now(),
  }));
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** For one config file, or for all. */
export async function listHealth(records: Records, config?: string): Promise<Health[]> {
  return (await records.list<Health>("health/"))
    .map(({ value }): Health => (isRunning(value.pid) ? value : { ...value, status: "stopped" }))
    .filter((health) => config === undefined || health.config === config)
    .sort((a, b) => a.config.localeCompare(b.config) || a.server.localeCompare(b.server));
}
