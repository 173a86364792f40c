import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { isObject, type JsonObject } from "../core/json/json.ts";
import { CLIENTS } from "./known-clients.ts";
import { readDocument } from "./files.ts";
import { objectAt, unreadable, valueAt } from "./formats/format.ts";
import { readLedger, type Site } from "./ledger.ts";
import { CLIENT_NAMES, locate, type ClientName, type System } from "../policy/client-files.ts";

export type ClientFile = Omit<Site, "path">;

/** A file by its folder's real path, so that two ways to name it are one file. */
export const settled = (file: string) =>
  existsSync(dirname(file)) ? resolve(realpathSync(dirname(file)), basename(file)) : file;

/** The files of these clients that exist, the person's own before the working folder's. */
export function findFiles(system: System, clients: readonly ClientName[] = CLIENT_NAMES): ClientFile[] {
  const places = locate(system);
  return clients
    .flatMap((client) => [
      ...places[client].user.map((file) => ({ client, file: settled(file) })),
      ...places[client].project.map((file) => ({ client, file: settled(file), folder: system.cwd })),
    ])
    .filter(({ file }, index, all) => existsSync(file) && all.findIndex((it) => it.file === file) === index);
}

/** The same files, and any other that `init` has edited. */
export function withAdopted(found: readonly ClientFile[], home: string): ClientFile[] {
  const others = readLedger(home)
    .filter(({ file, blocks }) => blocks.length > 0 && existsSync(file) && !found.some((it) => it.file === file))
    .map(({ client, file, blocks }) => ({
      client,
      file,
      folder: blocks.find((it) => it.path[0] !== "projects")?.folder,
    }));
  return [...found, ...others];
}

function guessClient(file: string, document: JsonObject): ClientName {
  const has = (...path: string[]) => valueAt(document, path) !== undefined;
  if (/\.toml$/i.test(file)) return "codex";
  if (/^opencode\.jsonc?$/.test(basename(file)) || JSON.stringify(document["$schema"] ?? "").includes("opencode.ai"))
    return "opencode";
  if (has("servers") || has("mcp", "servers")) return "vscode";
  if (has("context_servers")) return "zed";
  if (has("projects") || basename(file) === ".claude.json") return "claude-code";
  const byName: Record<string, ClientName> = {
    "mcp.json": "cursor",
    "mcp_config.json": "windsurf",
    "mcp-config.json": "copilot",
    "settings.json": "gemini",
  };
  return byName[basename(file)] ?? "claude-desktop";
}

/** What a file that the person named is: told by where it is, or else by its name and keys. */
export function identify(system: System, named: string, given?: ClientName): ClientFile {
  const file = settled(resolve(system.cwd, named));
  if (!existsSync(file)) throw unreadable(file, undefined, "there is no such file");
  const known = [system.cwd, dirname(file), dirname(dirname(file))]
    .flatMap((cwd) => findFiles({ ...system, cwd }, given && [given]))
    .find((candidate) => candidate.file === file);
  return known ?? { client: given ?? guessClient(file, readDocument(file)), file };
}

/** The lists of servers in a file. The usual one is included even if it is absent. */
export function sitesIn(found: ClientFile, document = readDocument(found.file)): Site[] {
  const { key } = CLIENTS[found.client];
  const inSettings = found.client === "vscode" && valueAt(document, ["mcp", key]) !== undefined;
  // Version 2 of OpenCode nests its list. In version 1, "servers" could be the name of one.
  const nested = found.client === "opencode" ? valueAt(document, [key, "servers"]) : undefined;
  const isNested = isObject(nested) && Object.values(nested).every(isObject);
  const path = inSettings ? ["mcp", key] : isNested ? [key, "servers"] : [key];
  const block = valueAt(document, path) ?? {};
  if (!isObject(block)) throw unreadable(found.file, undefined, `"${key}" is not an object of servers`);
  const projects = found.client === "claude-code" ? Object.keys(objectAt(document, ["projects"])) : [];
  return [
    { ...found, path },
    ...projects.map((folder) => ({ ...found, folder, path: ["projects", folder, key] })),
  ].filter((site, index) => index === 0 || Object.keys(objectAt(document, site.path)).length > 0);
}
