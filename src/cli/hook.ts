import { text } from "node:stream/consumers";
import { needsAnswer } from "../hooks/built-ins.ts";
import { HOOK_SECONDS, parseEvent, verdictText, type HookEvent, type Verdict } from "../hooks/protocol.ts";
import { Refusal } from "../core/refusal.ts";
import { fromSetup } from "../core/known-words.ts";
import { Problem } from "../core/problem.ts";
import { locate, type System } from "../policy/client-files.ts";
import { readFlags, type Command } from "./command.ts";
import { configFor, systemOf } from "./hook-place.ts";

/** The only status with which Claude Code stops a call. After any other failure it goes on. */
const BLOCK = 2;

/** Without the other hooks nothing could be hidden, and chats could not be told apart. */
async function checkSettings(system: System): Promise<void> {
  const [{ readDocument }, { hooksIn }] = await Promise.all([
    import("../setup/files.ts"),
    import("../setup/hook-settings.ts"),
  ]);
  const settings = locate(system)["claude-code"].settings.flatMap((file) => {
    try {
      return [readDocument(file)];
    } catch {
      return []; // Claude Code runs no hook from a file that it cannot read.
    }
  });
  if (hooksIn(settings) !== "some") return;
  throw new Refusal(
    "HOOK_SETTINGS",
    "Claude Code's settings lack some of Sheepfold's hooks, as those from an older release do.",
    "The person must run `sheepfold init` in a terminal, and restart Claude Code.",
  );
}

async function judge(event: HookEvent, chosenConfig: string | undefined): Promise<Verdict> {
  const [{ loadConfig }, { answer }, { openHome }] = await Promise.all([
    import("../policy/load.ts"),
    import("../hooks/events.ts"),
    import("../monitor/home.ts"),
  ]);
  const system = systemOf(event, process.env);
  if (event.hook_event_name === "PreToolUse") await checkSettings(system);
  const config = loadConfig(chosenConfig ?? configFor(system.cwd));
  const home = await openHome(config);
  try {
    return await answer(home, config, system, event);
  } finally {
    await home.close();
  }
}

function flagsOf(argv: string[]) {
  try {
    return readFlags(argv, { home: { type: "string" } }).values;
  } catch (error) {
    // The hook's command line is in the person's settings.
    throw error instanceof Problem ? new Refusal("USAGE", fromSetup(error.message), fromSetup(error.next)) : error;
  }
}

function block(error: unknown): number {
  const cause = error instanceof Refusal ? `${error.message} ${error.next}` : "It met an error of its own.";
  process.stderr.write(`Sheepfold could not judge this call. ${cause} Ask the person to run \`sheepfold doctor\`.\n`);
  return BLOCK;
}

export const run: Command = async (argv) => {
  process.on("uncaughtException", (error) => process.exit(block(error)));
  const late = new Refusal("HOOK_TIMEOUT", `The hook took more than ${HOOK_SECONDS} s.`, "Try once more.");
  setTimeout(() => process.exit(block(late)), HOOK_SECONDS * 1000).unref();
  try {
    const flags = flagsOf(argv);
    if (flags.home !== undefined) process.env["SHEEPFOLD_HOME"] = flags.home;
    const event = parseEvent(process.stdin.isTTY ? "" : await text(process.stdin));
    if (event && needsAnswer(event)) process.stdout.write(verdictText(event, await judge(event, flags.config)));
    return 0;
  } catch (error) {
    return block(error);
  }
};
