import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, isAbsolute, join, sep } from "node:path";
import { PARENT_VARIABLES } from "../policy/parent-chats.ts";
import type { Environment } from "../policy/variables.ts";
import { isObject, type Json, type JsonObject } from "../core/json/json.ts";
import { CLIENTS } from "./known-clients.ts";
import { listAt, objectAt, valueAt } from "./formats/format.ts";
import type { Site } from "./ledger.ts";
import type { ClientName } from "../policy/client-files.ts";

/** OpenCode has one time-out for the list of tools and for a call, which may wait for the person. */
const OPENCODE_MS = 300_000;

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
  [valueAt(entry, ["command"]), ...listAt(entry, ["args"])].flat().filter((word) => typeof word === "string");

/** An entry's variables, as the client's file has them. */
export const variablesOf = (entry: Json | undefined): JsonObject => ({
  ...objectAt(entry, ["env"]),
  ...objectAt(entry, ["environment"]),
});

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
  { client, path }: Pick<Site, "client" | "path">,
  { node, script, home }: Launcher,
  config: string,
  forwards: Readonly<Record<string, string>>,
  existing: Json | undefined,
  servers: readonly Json[] = [],
): JsonObject {
  const { entry, reference } = CLIENTS[client];
  const args = [script, "serve", "--config", config];
  const start: JsonObject = client === "opencode" ? { command: [node, ...args] } : { command: node, args };
  // Version 2 of OpenCode has time-outs of another form.
  const isTimed = client === "opencode" && path.length === 1;
  const base = isObject(existing) ? { ...existing, ...(isStale(existing) && start) } : { ...entry, ...start };
  const filled = Object.entries(forwards).filter(([name]) => reference ?? name.startsWith("SHEEPFOLD_"));
  const env = { ...(home && { SHEEPFOLD_HOME: home }), ...Object.fromEntries(filled), ...variablesOf(base) };
  const allowed =
    client === "codex"
      ? [...new Set([...listAt(base, ["env_vars"]), ...Object.keys(forwards), ...PARENT_VARIABLES])]
      : [];
  return {
    ...base,
    ...(isTimed && { timeout: Math.max(OPENCODE_MS, Number(base["timeout"]) || 0) }),
    ...patience(client, base, servers),
    ...(allowed.length > 0 && { env_vars: allowed }),
    ...(Object.keys(env).length > 0 && { [client === "opencode" ? "environment" : "env"]: env }),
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
    const isReference =
      /\$\{|\{(env|file):/.test(written) || (name.startsWith("SHEEPFOLD_") && written.startsWith("$"));
    const value = isReference ? known.get(written) : written;
    return value === undefined ? [] : [[name, value] as const];
  });
  return { ...process.env, ...Object.fromEntries(filled) };
}
