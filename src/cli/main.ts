import manifest from "../../package.json" with { type: "json" };
import { own } from "../core/json/json.ts";
import { Problem } from "../core/problem.ts";
import { visible } from "../core/text/visible.ts";
import { print, usageError, type Command } from "./command.ts";

type Entry = readonly [usage: string, does: string, load: () => Promise<{ run: Command }>];

export const COMMANDS: Record<string, Entry> = {
  init: [
    "[--client NAME] [--file F] [--yes] [--check] [--dry-run] [--undo]",
    "Put a client's servers behind the proxy",
    () => import("./init.ts"),
  ],
  model: [
    "[PROVIDER [NAME] [--url URL] [--yes] | --test | --remove | --json]",
    "Show, choose, download and test the model that reads hidden text",
    () => import("./model.ts"),
  ],
  doctor: ["[--json]", "Check the servers, the model, and what goes round the proxy", () => import("./doctor.ts")],
  trust: [
    "[SOURCE...] [--remove]",
    "Let the assistant read a folder, a site, a repository or a server:NAME of yours",
    () => import("./trust.ts"),
  ],
  labels: [
    "list | check | suggest [SERVER] [--local] [--json]",
    "Print labels, test them against the servers, or draft them",
    () => import("./labels.ts"),
  ],
  serve: ["[--http [--port N]]", "Speak MCP, on stdio unless told otherwise", () => import("./serve.ts")],
  console: ["[--no-open]", "Open the page with approvals, answers and state", () => import("./console.ts")],
  approvals: ["[--json]", "List the calls that wait for you", () => import("./approvals.ts")],
  approve: [
    "ID [--draft | --site | --trust | --vouch | --trust-source | --add-insider | --new-chat | --grant [--count N] [--minutes N] [--fix ARG] [--free ARG] | --standing-rule [--max N] [--per-day N]] [--confirm VALUE] [--except N,N] [--note TEXT]",
    "Allow a call that waits",
    () => import("./approve.ts"),
  ],
  deny: ["ID [--note TEXT]", "Refuse a call that waits", () => import("./deny.ts")],
  show: ["[HANDLE] [--last N]", "Print the latest answer, or a hidden value", () => import("./show.ts")],
  chats: ["[--json]", "List the chats that a client has named, and what each has read", () => import("./chats.ts")],
  reset: [
    "[--client NAME | --chat ID | --resource PATH]",
    "Tell Sheepfold that a chat is new, or clear the mark on a resource",
    () => import("./reset.ts"),
  ],
  review: ["[PATH] [--json]", "Read the untrusted text that was saved, and endorse it", () => import("./review.ts")],
  marks: ["[PATH] [--json]", "Another name for `review`", () => import("./review.ts")],
  forget: ["[--person NAME]", "Erase all stored values, or one person's on a gateway", () => import("./forget.ts")],
  servers: ["", "Say whether each server is running, and what it last printed", () => import("./servers.ts")],
  pins: ["[SERVER]", "Review new or changed tools, and accept them", () => import("./pins.ts")],
  login: ["SERVER [--no-open] [--forget] [--person ID]", "Log in to a remote server", () => import("./login.ts")],
  audit: ["[--json] [--follow] [--last N]", "Print the log of calls and decisions", () => import("./audit.ts")],
  explain: ["ID", "Say why a call was decided as it was", () => import("./explain.ts")],
  hook: ["", "Judge a call of Claude Code's own tools; `init` installs it", () => import("./hook.ts")],
  demo: ["", "Watch four attacks land without the proxy, and fail with it", () => import("./demo.ts")],
};

const helpFor = ([name, [usage, does]]: [string, Entry]): string =>
  `  sheepfold ${`${name} ${usage}`.trim()}\n      ${does}.`;

const HELP = [
  `${manifest.description}.\n`,
  ...Object.entries(COMMANDS).map(helpFor),
  "\nEvery command takes --config FILE. State is kept in $SHEEPFOLD_HOME, or the system's data folder.",
].join("\n");

const isHelp = (word: string): boolean => word === "--help" || word === "-h";

async function dispatch([name = "--help", ...argv]: string[]): Promise<number> {
  const entry = own(COMMANDS, name);
  if (entry && !argv.some(isHelp)) return (await entry[2]()).run(argv);
  if (entry) print(helpFor([name, entry]));
  else if (name === "--version" || name === "-v") print(manifest.version);
  else if (name === "help" || isHelp(name)) print(HELP);
  else throw usageError(`There is no command ${JSON.stringify(name)}.`);
  return 0;
}

/** Returns the exit status: 0, 1 for a failure, or 2 for wrong usage. */
export async function main(argv: string[]): Promise<number> {
  // As in `sheepfold audit | head`.
  process.stdout.on("error", () => {});
  try {
    return await dispatch(argv);
  } catch (error) {
    const text = error instanceof Problem ? `${error.message}\n${error.next}` : (error as Error).message;
    const hasCause = error instanceof Problem && error.code === "STORE_FAILED" && error.cause !== undefined;
    const cause = hasCause ? `\n${String((error as Error).cause)}` : "";
    process.stderr.write(`sheepfold: ${visible(text + cause)}\n`);
    // A client takes only status 2 from a hook as a no.
    return argv[0] === "hook" || (error instanceof Problem && error.code === "USAGE") ? 2 : 1;
  }
}
