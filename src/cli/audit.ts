import { existsSync } from "node:fs";
import { configName } from "../policy/config-names.ts";
import { pipeline } from "node:stream/promises";
import { setTimeout as pause } from "node:timers/promises";
import { homeFolder } from "../policy/places.ts";
import { makeTail, type Logged } from "../console/audit/read.ts";
import { entryLine } from "../console/audit/wording.ts";
import { readFlags, usageError, type Command } from "./command.ts";

/** How many entries a person sees unless they ask for more. A program gets them all. */
const DEFAULT_LAST = 100;
const POLL_MS = 200;

async function latest(entries: AsyncIterable<Logged>, count: number): Promise<Logged[]> {
  const kept: Logged[] = [];
  let seen = 0;
  for await (const entry of entries) {
    seen += 1;
    if (kept.push(entry) > 2 * count) kept.splice(0, kept.length - count);
  }
  if (seen === 0) process.stderr.write("The audit log is empty.\n");
  if (seen > count && count > 0)
    process.stderr.write(`The latest ${count} of ${seen} entries. For more, use --last N.\n`);
  return kept.slice(Math.max(0, kept.length - count));
}

export const run: Command = async (argv) => {
  const { values, positionals } = readFlags(argv, {
    json: { type: "boolean" },
    follow: { type: "boolean", short: "f" },
    last: { type: "string" },
  });
  if (positionals.length > 0)
    throw usageError("`audit` takes no arguments. For one call, use `sheepfold explain <id>`.");
  if (!/^\d+$/.test(values.last ?? "0")) throw usageError("--last needs a whole number.");
  const last = values.last === undefined ? (values.json ? undefined : DEFAULT_LAST) : Number(values.last);
  if (values.config && !existsSync(values.config)) throw usageError(`There is no config at ${values.config}.`);
  const config = values.config && configName(values.config);

  const tail = makeTail(homeFolder());
  const write = (entry: Logged) => `${values.json ? JSON.stringify(entry) : entryLine(entry)}\n`;

  async function* fresh(): AsyncGenerator<Logged> {
    for await (const entry of tail()) if (!config || entry.config === config) yield entry;
  }
  async function* lines(): AsyncGenerator<string> {
    for await (const entry of last === undefined ? fresh() : await latest(fresh(), last)) yield write(entry);
    while (values.follow) {
      await pause(POLL_MS);
      for await (const entry of fresh()) yield write(entry);
    }
  }
  await pipeline(lines, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    // `sheepfold audit | head` is not a failure.
    if (error.code !== "EPIPE") throw error;
  });
  return 0;
};
