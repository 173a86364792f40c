import { existsSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isObject, mapValues, own, type Json } from "../core/json/json.ts";
import { withFullPath } from "./agent-schema.ts";
import { configName } from "./config-names.ts";
import { following } from "./follow.ts";
import { check, didYouMean, readJsonc, sourceOf, type Source } from "./jsonc.ts";
import { packSchema, type Pack } from "./label-schema.ts";
import { defaultConfigPath, packsFolder } from "./places.ts";
import { configSchema, type Config } from "./schema.ts";
import { serverSchema } from "./server-schema.ts";
import { standingKeys } from "./standing-schema.ts";
import { trustedSchema } from "./trusted.ts";
import { expandVariables, type Environment, type Unset } from "./variables.ts";

const MODEL_KEYS: readonly unknown[] = ["model", "eachModel"];

const notSet = (source: Source, { name, at }: Unset) => source.fault(at, `the variable ${name} is not set`);

export function loadPack(file: string, env: Environment = process.env): Pack {
  const source = readJsonc(file);
  const { value, unset } = expandVariables(source.value, env);
  if (unset[0]) throw notSet(source, unset[0]);
  return check(source, packSchema, value);
}

export const shippedNames = (): string[] =>
  readdirSync(packsFolder)
    .filter((name) => name.endsWith(".json"))
    .map((name) => name.slice(0, -".json".length));

/** An unset variable costs only the server or model that needs it, so the rest of that entry must still pass. */
function withoutUnset(settings: Json, unset: readonly Unset[]): Json {
  if (!isObject(settings)) return settings;
  const kept = Object.fromEntries(
    Object.entries(settings).filter(([key]) => !MODEL_KEYS.includes(key) || !unset.some(({ at }) => at[0] === key)),
  );
  const servers = kept["mcpServers"];
  if (!isObject(servers)) return kept;
  const lacks = (name: string, key: string) =>
    unset.some(({ at }) => at[0] === "mcpServers" && at[1] === name && at[2] === key);
  const standIn = (server: Json, name: string) =>
    isObject(server)
      ? {
          ...server,
          ...(lacks(name, "url") && { url: "https://unset.invalid" }),
          ...(lacks(name, "command") && { command: "unset" }),
        }
      : server;
  return { ...kept, mcpServers: mapValues(servers, standIn) };
}

/** A client fills in a variable that is not set with nothing, or with its own name. That must cost only one server. */
function unusable(written: Json, expanded: Json): Unset[] {
  const at = (settings: Json, ...path: string[]) =>
    path.reduce<Json | undefined>((it, key) => (isObject(it) ? own(it, key) : undefined), settings);
  return expandVariables(written, {}).unset.filter(({ at: [top, name, key] }) => {
    const value = top === "mcpServers" ? at(expanded, top, String(name), String(key)) : undefined;
    if (key === "command") return value === "";
    return key === "url" && typeof value === "string" && !serverSchema.shape.url.safeParse(value).success;
  });
}

function build(source: Source, path: string, env: Environment, file?: string): Config {
  const { value, unset: absent } = expandVariables(source.value, env);
  const isAbsent = ({ at }: Unset) => absent.some((it) => it.at.join() === at.join());
  const unset = [...absent, ...unusable(source.value, value).filter((it) => !isAbsent(it))];
  const fatal = unset.find(({ at }) => at[0] !== "mcpServers" && !MODEL_KEYS.includes(at[0]));
  if (fatal) throw notSet(source, fatal);
  const settings = check(source, configSchema, withoutUnset(value, unset));

  const names = Object.keys(settings.mcpServers);
  const stray = Object.keys(settings.labels).find((name) => !names.includes(name));
  if (stray !== undefined) throw source.fault(["labels", stray], `there is no such server${didYouMean(stray, names)}`);

  if (settings.mode === "actions" && Object.keys(settings.actions).length === 0) {
    throw source.fault(["mode"], 'there are no "actions" to serve');
  }

  const packFiles = Object.entries(settings.mcpServers).flatMap(([name, { pack }]): [string, string][] => {
    if (pack === undefined) return [];
    const isShipped = /^[\w-]+$/.test(pack);
    const file = isShipped ? join(packsFolder, `${pack}.json`) : resolve(dirname(path), pack);
    if (existsSync(file)) return [[name, file]];
    const problem = isShipped ? `there is no such pack${didYouMean(pack, shippedNames())}` : `${file} does not exist`;
    throw source.fault(["mcpServers", name, "pack"], problem);
  });
  const needs = (name: string) =>
    unset.filter(({ at }) => at[0] === "mcpServers" && at[1] === name).map((it) => it.name);
  return {
    ...settings,
    ...(settings.model && { model: withFullPath(settings.model, dirname(path)) }),
    ...(settings.eachModel && { eachModel: withFullPath(settings.eachModel, dirname(path)) }),
    // Replicas share a gateway's state, wherever each has its copy of the file.
    path: settings.gateway ? "(gateway)" : file === undefined ? path : configName(file),
    trustedNow: () => settings.trusted,
    standingNow: () => settings.standingRules,
    ...(file !== undefined &&
      !settings.gateway && {
        file,
        trustedNow: following(file, env, "trusted", trustedSchema),
        standingNow: following(file, env, "standingRules", standingKeys.standingRules),
      }),
    packs: Object.fromEntries(packFiles.map(([name, file]) => [name, loadPack(file, env)])),
    packFiles: [...packFiles.map(([, file]) => file), ...(settings.gateway ? [path] : [])],
    unset: Object.fromEntries(names.map((name) => [name, needs(name)] as const).filter(([, list]) => list.length > 0)),
    modelUnset: unset.filter(({ at }) => MODEL_KEYS.includes(at[0])).map(({ name }) => name),
  };
}

/** The same for every path that now leads to the file. */
export function configPath(file = defaultConfigPath()): string {
  return existsSync(file) ? realpathSync.native(file) : resolve(file);
}

export const loadConfig = (file = defaultConfigPath(), env: Environment = process.env): Config =>
  build(readJsonc(resolve(file)), configPath(file), env, resolve(file));

/** For a config that a program gives as an object. `path` names its state, and label files are found beside it. */
export const parseConfig = (value: unknown, path: string, env: Environment = process.env): Config =>
  build(sourceOf(value as Json, "config"), path, env);
