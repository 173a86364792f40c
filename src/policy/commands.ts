// Commands that are printed for the person to run.
import { quoted } from "./shell-word.ts";
import { configPath } from "./load.ts";
import type { Config } from "./schema.ts";

/** Double quotes are the only kind that both cmd and PowerShell take. */
const quotedOnWindows = (word: string): string => (/^[\w\\/.:-]+$/.test(word) ? word : `"${word}"`);

/** A command for a config, which runs as it is printed. */
export function commandFor({ file }: Pick<Config, "file">, ...words: string[]): string {
  const flag = file === undefined || configPath(file) === configPath() ? [] : ["--config", file];
  // What follows `--` is never a flag.
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  const all = words.toSpliced(end, 0, ...flag);
  return `\`sheepfold ${all.map(process.platform === "win32" ? quotedOnWindows : quoted).join(" ")}\``;
}

/** A server's name as a command's last word, where one such as `-x` would be read as a flag. */
export const asLastWord = (name: string): string[] => (name.startsWith("-") ? ["--", name] : [name]);

export function loginCommand(config: Pick<Config, "file">, server: string, person?: string): string {
  return commandFor(config, "login", ...(person === undefined ? [] : ["--person", person]), ...asLastWord(server));
}
