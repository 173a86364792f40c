import { existsSync } from "node:fs";
import { addTrusted, escapedVariables, writtenTrust } from "../policy/edit.ts";
import { whileEditing } from "../policy/edit-lock.ts";
import { didYouMean } from "../policy/jsonc.ts";
import { configPath, loadConfig } from "../policy/load.ts";
import { defaultConfigPath, homeFolder } from "../policy/places.ts";
import type { Config } from "../policy/schema.ts";
import { faultInSource, kindOfSource, serverIn } from "../policy/trusted.ts";
import { Problem } from "../core/problem.ts";
import { visible } from "../core/text/visible.ts";
import { absolutePath, comparable, isFolder, realPath } from "../policy/paths.ts";
import { warningFor } from "../policy/trust-warning.ts";
import { applyChanges, readText } from "../setup/files.ts";
import { jsonc } from "../setup/formats/jsonc.ts";
import { blocksOf, readLedger } from "../setup/ledger.ts";
import { limitsOf } from "../setup/trust-limits.ts";
import { print, readFlags, requireTerminal, usageError, type Command } from "./command.ts";

/** What the person typed, as an entry of `trusted`. Anything that is not a URL or a typed id is a path. */
function entryOf(source: string): string {
  const kind = kindOfSource(source) ?? "path";
  if (kind === "url") return /[*?#]/.test(source) ? source : source.replace(/\/?$/, "/**");
  if (kind === "id" || serverIn(source)) return source;
  const path = comparable(absolutePath(source));
  return isFolder(path) ? path.replace(/\/?$/, "/**") : path;
}

/** Entries that cover the same things have the same spelling here. */
function spelling(entry: string): string {
  if (serverIn(entry)) return entry;
  const bare = entry.replace(/\/(\*\*)?$/, "");
  return kindOfSource(entry) === "path" ? realPath(absolutePath(bare || "/")) : bare.toLowerCase();
}

function check(entry: string): void {
  const fault = faultInSource(entry);
  if (fault) throw usageError(`${entry} ${fault}.`);
  if (kindOfSource(entry) === "path" && !entry.includes("*") && !existsSync(entry)) {
    throw new Problem("NOT_FOUND", `${entry} does not exist.`, "Check the path. A site starts with https://.");
  }
}

/** A server is trusted only in the configs that have it. */
function filesFor(files: readonly string[], entry: string): readonly string[] {
  const server = serverIn(entry);
  if (server === undefined) return files;
  const namesIn = (file: string) => Object.keys(loadConfig(file).mcpServers);
  const holders = files.filter((file) => namesIn(file).includes(server));
  if (holders.length > 0) return holders;
  const message = `No config has a server "${server}"${didYouMean(server, files.flatMap(namesIn))}`;
  throw new Problem("NOT_FOUND", message, "`sheepfold doctor` lists the servers.");
}

function add(all: readonly string[], entry: string): void {
  check(entry);
  const files = filesFor(all, entry);
  for (const file of files) {
    if (!loadConfig(file).trusted.some((it) => spelling(it) === spelling(entry))) addTrusted(file, entry);
  }
  print(visible(`Trusted from now on: ${entry}`));
  const warning = warningFor(entry);
  if (warning) print(`Warning: ${warning} Your assistant may obey it. To go back, add --remove.`);
  const configs = files.map((file) => loadConfig(file));
  for (const line of limitsOf(configs, entry)) print(visible(line));
  if (kindOfSource(entry) === "url")
    print("A page counts only where its final address is known. The fetch server does not give it.");
}

/** Whether the entry was there. */
function removeFrom(file: string, entry: string): boolean {
  const [written, { trusted }] = [writtenTrust(file), loadConfig(file)];
  const isMeant = (at: number) =>
    written[at] === escapedVariables(entry) || spelling(trusted[at] ?? "") === spelling(entry);
  const places = [...written.keys()].filter(isMeant).reverse();
  const from = readText(file) ?? "";
  applyChanges([{ file, from, to: places.reduce((text, at) => jsonc.set(text, ["trusted", at], undefined), from) }]);
  return places.length > 0;
}

function remove(files: readonly string[], entry: string): void {
  if (!files.map((file) => whileEditing(file, () => removeFrom(file, entry))).includes(true)) {
    throw new Problem("NOT_FOUND", `${entry} is not an entry of "trusted".`, "`sheepfold trust` lists them.");
  }
  print(visible(`No longer trusted: ${entry}. A chat that has read it still holds it.`));
}

/** What is the person's own is so in each of their clients. With no config at all, the default one's absence is the error. */
function ownConfigs(): string[] {
  const all = [defaultConfigPath(), ...blocksOf(readLedger(homeFolder())).map(({ config }) => config)];
  const found = [...new Set(all.filter((file) => existsSync(file)).map((file) => configPath(file)))];
  return found.length > 0 ? found : [defaultConfigPath()];
}

function listing(configs: readonly Config[]): string {
  const entries = [...new Set(configs.flatMap(({ trusted }) => trusted))];
  const line = (entry: string) => {
    const holders = configs.filter(({ trusted }) => trusted.includes(entry)).map(({ path }) => path);
    return holders.length === configs.length ? entry : `${entry} (only in ${holders.join(", ")})`;
  };
  return entries.map(line).join("\n");
}

export const run: Command = async (argv) => {
  const { values, positionals } = readFlags(argv, { remove: { type: "boolean" } });
  const configs = (values.config === undefined ? ownConfigs() : [values.config]).map((file) => loadConfig(file));
  if (positionals.includes("") || (values.remove && positionals.length === 0)) {
    throw usageError("Name a folder, a URL, a repository (github:acme/handbook) or a server (server:notes).");
  }
  if (positionals.length === 0) {
    print(visible(listing(configs)) || "Nothing is trusted.");
    return 0;
  }
  requireTerminal("change what is trusted");
  const files = configs.flatMap(({ file }) => file ?? []);
  if (files.length === 0) throw usageError(`A gateway's "trusted" is edited in its config, and read when it starts.`);
  for (const source of positionals) (values.remove ? remove : add)(files, entryOf(source));
  return 0;
};
