import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, isAbsolute, join, sep } from "node:path";
import { PARENT_VARIABLES } from "../policy/parent-chats.ts";
import type { Environment } from "../policy/variables.ts";
import { isObject, type Json, type JsonObject } from "../core/json/json.ts";
import { CLIENTS } from "./known-clients.ts";
import { listAt, objectAt, valueAt } from "./formats/format.ts";
import type { ClientName } from "../policy/client-files.ts";

/** How a client starts this program. Clients shorten PATH and clear variables, so nothing is left to either. */
export interface Launcher {
  readonly node: string;
  readonly script: string;
  /** The state folder, where variables chose it. */
  readonly home?: string;
}

export function thisLauncher(home: string): Launcher {
  const { env, execPath, argv } = process;
  // A link on PATH outlives an upgrade of Node; the versioned folder behind it does not. fnm's last for one shell.
  const link = (env["PATH"] ?? "")
    .split(delimiter)
    .map((folder) => join(folder, basename(execPath)))
    .find((it) => isAbsolute(it) && !/fnm_multishells/.test(it) && existsSync(it) && realpathSync(it) === execPath);
  const chosen = env["SHEEPFOLD_HOME"] || env["XDG_DATA_HOME"];
  return { node: link ?? execPath, script: realpathSync(argv[1] ?? ""), ...(chosen && { home }) };
}

const wordsOf = (entry: Json | undefined) =>
  [valueAt(entry, ["command"]), ...listAt(entry, ["args"])].filter((word) => typeof word === "string");

export function isProxyEntry(entry: Json | undefined): boolean {
  const words = wordsOf(entry);
  return /(^|[\\/])sheepfold(\.js|\.cmd|@[^\\/]*)?$/.test(words[words.indexOf("serve") - 1] ?? "");
}

/** The config that an entry names, if it names one. */
export function configOfEntry(entry: Json | undefined): string | undefined {
  const words = wordsOf(entry);
  const at = words.indexOf("--config");
  return at > 0 ? words[at + 1] : words.find((word) => word.startsWith("--config="))?.slice("--config=".length);
}

/** Whether the program that an entry starts has moved or gone. */
export const isStale = (entry: Json | undefined): boolean =>
  wordsOf(entry)
    .slice(0, 2)
    .some((word) => isAbsolute(word) && !existsSync(word));

/** Time-outs for the entry, so that the client waits for the proxy as long as it did for its slowest server. */
function patience(client: ClientName, entry: JsonObject, servers: readonly Json[]): JsonObject {
  const seconds = (key: string) => servers.map((it) => valueAt(it, [key])).filter((it) => typeof it === "number");
  const atLeast = (key: string, wanted: number[], least: number) =>
    wanted.length > 0 && { [key]: Math.ceil(Math.max(...wanted, least, Number(entry[key]) || 0)) };
  const { key = "", perSecond = 1, least } = CLIENTS[client].timeout ?? {};
  const calls = seconds("callSeconds").map((it) => it * perSecond);
  const starts = seconds("startSeconds").map((it) => it + 10);
  return {
    ...(least !== undefined && atLeast(key, calls, least * perSecond)),
    ...(client === "codex" && atLeast("startup_timeout_sec", starts, 60)),
  };
}

/** The proxy's entry for a client, given the servers that are moving. What the person has set in an existing one stays. */
export function proxyEntry(
  client: ClientName,
  { node, script, home }: Launcher,
  config: string,
  forwards: Readonly<Record<string, string>>,
  existing: Json | undefined,
  servers: readonly Json[] = [],
): JsonObject {
  const { entry, reference } = CLIENTS[client];
  const start = { command: node, args: [script, "serve", "--config", config] };
  const base = isObject(existing) ? { ...existing, ...(isStale(existing) && start) } : { ...entry, ...start };
  const filled = Object.entries(forwards).filter(([name]) => reference ?? name.startsWith("SHEEPFOLD_"));
  const env = { ...(home && { SHEEPFOLD_HOME: home }), ...Object.fromEntries(filled), ...objectAt(base, ["env"]) };
  const allowed =
    client === "codex"
      ? [...new Set([...listAt(base, ["env_vars"]), ...Object.keys(forwards), ...PARENT_VARIABLES])]
      : [];
  return {
    ...base,
    ...patience(client, base, servers),
    ...(allowed.length > 0 && { env_vars: allowed }),
    ...(Object.keys(env).length > 0 && { env }),
  };
}

/** The environment that an entry would get here. What only its client can fill in, such as an input, is left out. */
export function environmentOf(given: JsonObject, folder: string | undefined): Environment {
  const known = new Map([
    ["${userHome}", homedir()],
    ["${pathSeparator}", sep],
    ["${/}", sep],
    ["${workspaceFolder}", folder],
    ["${workspaceFolderBasename}", folder && basename(folder)],
  ]);
  const filled = Object.entries(given).flatMap(([name, written]) => {
    if (typeof written !== "string") return [];
    const isReference = written.includes("${") || (name.startsWith("SHEEPFOLD_") && written.startsWith("$"));
    const value = isReference ? known.get(written) : written;
    return value === undefined ? [] : [[name, value] as const];
  });
  return { ...process.env, ...Object.fromEntries(filled) };
}
