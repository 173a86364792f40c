// Takes up a correction to how one server is started, in a proxy that is running.
import { isDeepStrictEqual } from "node:util";
import { own } from "../core/json/json.ts";
import { Problem } from "../core/problem.ts";
import { loadConfig } from "./load.ts";
import type { Config } from "./schema.ts";
import type { ServerConfig } from "./server-schema.ts";

/** The settings that say how to reach a server. All others decide its labels or which of its tools are served. */
const LAUNCH_KEYS: readonly string[] = [
  "type",
  "protocol",
  "command",
  "args",
  "env",
  "inheritEnv",
  "envFile",
  "cwd",
  "url",
  "headers",
  "oauth",
  "startSeconds",
  "callSeconds",
] satisfies (keyof ServerConfig)[];

const policyOf = (server: object = {}) => Object.entries(server).filter(([key]) => !LAUNCH_KEYS.includes(key));

/**
 * Replaces the server's entry in `config` with the one in its file, so that the monitor resolves paths as the new
 * process will. INVARIANT: a server is never started under labels that its entry no longer gives it.
 */
export function reloadServer(config: Config, name: string): "done" | "invalid" | "needs restart" {
  if (config.file === undefined) return "done";
  try {
    const { mcpServers, unset } = loadConfig(config.file);
    const entry = own(mcpServers, name);
    if (!entry || !isDeepStrictEqual(policyOf(entry), policyOf(config.mcpServers[name]))) return "needs restart";
    Object.assign(config.mcpServers, { [name]: entry });
    if (own(unset, name)) Object.assign(config.unset, { [name]: unset[name] });
    else Reflect.deleteProperty(config.unset, name);
    return "done";
  } catch (error) {
    if (error instanceof Problem) return "invalid";
    throw error;
  }
}
