// How each client turns an entry into a command, arguments, an environment and a folder.
import { existsSync } from "node:fs";
import type { ClientName, System } from "../../policy/client-files.ts";
import { escapedVariables } from "../../policy/edit.ts";
import { mapValues } from "../../core/json/json.ts";
import { CLIENTS } from "../known-clients.ts";
import { makeConverter, type Forwards } from "./variables.ts";

interface Program {
  readonly command: string;
  readonly args?: readonly string[];
  readonly env?: Readonly<Record<string, string | null>>;
  readonly env_vars?: readonly string[];
  readonly envFile?: string;
  readonly cwd?: string;
}

const QUOTED = /"([^"]*)"|'([^']*)'/g;
const WORD = /(?:"[^"]*"|'[^']*'|\$\{[^}]*\}|\S)+/g;
const HOME = /^~(?=$|[/\\])/;

/** Cursor and Zed take a whole command line in `command`. A backslash stays, since it parts a Windows path. */
export function wordsIn(command: string, client: ClientName, { home }: System): string[] {
  const isLine = /cursor|zed/.test(client) && !existsSync(command.replace(/^(~|\$\{userHome\})/, () => home));
  return isLine ? (command.match(WORD) ?? []).map((word) => word.replace(QUOTED, "$1$2")) : [command];
}

/** A value of `env` as the client reads it, in the client's own notation. */
function meant(value: string, client: ClientName, { env }: System): string {
  // Copilot CLI takes the bare name of a variable that is set for its value.
  const isName = /^[A-Za-z_]\w*$/.test(value) && (Object.hasOwn(env, value) || /^[A-Z]+(_[A-Z\d]+)+$/.test(value));
  return client === "copilot" && isName ? `\${${value}:-${value}}` : value;
}

/** The keys of a server that is a program, or else why it stays with the client. */
export function programOf(
  entry: Program,
  client: ClientName,
  forwards: Forwards,
  system: System,
  withheld: readonly string[],
) {
  const { tilde = [], inheritEnv } = CLIENTS[client];
  const isWindows = system.platform === "win32";
  const convert = makeConverter(client, forwards, system);
  const own = mapValues(entry.env ?? {}, (value) => value && meant(value, client, system));
  const word = (text: string, key: (typeof tilde)[number]) =>
    tilde.includes(key) && HOME.test(text)
      ? `\${${isWindows ? "USERPROFILE" : "HOME"}}${convert(text.slice(1), own)}`
      : convert(text, own);

  const { args = [], env_vars: passed = [] } = entry;
  // Zed hands a command that has no arguments to the person's shell, as it is written.
  const isScript = client === "zed" && args.length === 0 && /[\s$~]/.test(entry.command) && !existsSync(entry.command);
  if (isScript && isWindows) return "the client runs its command line in a shell of its own choice";
  const [first = "", ...rest] = client === "cursor" ? wordsIn(entry.command, client, system) : [entry.command];
  if (first === "") return "its command is empty";
  const start = isScript
    ? { command: "${SHELL:-/bin/sh}", args: ["-c", escapedVariables(entry.command)] }
    : { command: word(first, "command"), args: [...rest, ...args].map((arg) => word(arg, "args")) };

  const env = mapValues(own, (value, name) => {
    // VS Code adds to PATH, where the others replace it.
    const isAdded = client === "vscode" && name.toUpperCase() === "PATH";
    return value === null ? null : (isAdded ? `\${PATH}${isWindows ? ";" : ":"}` : "") + convert(value);
  });
  for (const name of passed) forwards[name] ??= `\${${name}}`;
  return {
    ...start,
    env: { ...(inheritEnv === true && Object.fromEntries(withheld.map((name) => [name, null]))), ...env },
    inheritEnv: inheritEnv === true || [...(inheritEnv ?? []), ...passed],
    envFile: entry.envFile && convert(entry.envFile),
    cwd: entry.cwd ? word(entry.cwd, "cwd") : undefined,
  };
}
