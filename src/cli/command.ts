import { createInterface } from "node:readline";
import { parseArgs, type ParseArgsConfig } from "node:util";
import { Problem } from "../core/problem.ts";

/** Each file in this folder that `main.ts` names exports one of these as `run`. It returns the exit status. */
export type Command = (argv: string[]) => Promise<number>;

type Options = NonNullable<ParseArgsConfig["options"]>;

/** Reads a command's flags. Every command takes `--config FILE`. */
export function readFlags<const T extends Options>(argv: string[], options: T) {
  try {
    return parseArgs({ args: argv, allowPositionals: true, options: { ...options, config: { type: "string" } } });
  } catch (error) {
    throw usageError((error as Error).message);
  }
}

export const usageError = (message: string): Problem => new Problem("USAGE", message, "See `sheepfold --help`.");

export const print = (line = ""): void => void process.stdout.write(`${line}\n`);

let typed: AsyncIterator<string> | undefined;

/** Asks a question whose default is no. Undefined once the input has ended. */
export async function confirm(question: string): Promise<boolean | undefined> {
  process.stdout.write(`${question} [y/N] `);
  typed ??= createInterface({ input: process.stdin, terminal: false })[Symbol.asyncIterator]();
  const line = await typed.next();
  return line.done ? undefined : /^y(es)?$/i.test(line.value.trim());
}

export const isTerminal = (): boolean => process.stdin.isTTY && process.stdout.isTTY;

/** Keeps a script or a model's shell from reading hidden text or loosening a rule by accident. It stops no more than that. */
export function requireTerminal(action: string): void {
  if (isTerminal()) return;
  throw new Problem("NO_TERMINAL", `Only a person at a terminal may ${action}.`, "Run the command in a terminal.");
}
