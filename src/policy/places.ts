import envPaths from "env-paths";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const folders = () => envPaths("sheepfold", { suffix: "" });

/** Holds the store and the logs. */
export const homeFolder = (): string => resolve(process.env["SHEEPFOLD_HOME"] || folders().data);

export const defaultConfigPath = (): string => join(folders().config, "config.json");

/** The installed package. A bundle is one folder below it, and this file's source two. */
export const packageFolder = fileURLToPath(new URL(import.meta.url.endsWith(".ts") ? "../.." : "..", import.meta.url));

export const packsFolder = join(packageFolder, "labels");
