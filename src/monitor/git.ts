// The one place that starts git, to ask what a repository holds.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

const TIMEOUT_MS = 10_000;
const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;
/** A repository's settings can name programs for git to run. */
const SETTINGS = ["-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "--literal-pathspecs"];
/** Only what tells git where its settings are, so that it reads those that the person's own git does. */
const PASSED_ON = /^(PATH|HOME|SystemRoot|XDG_CONFIG_HOME|GIT_CONFIG_\w+)$/i;

/** Gives what git prints. Rejects if it fails, takes too long or prints too much. */
export async function runGit(folder: string, args: readonly string[], input = ""): Promise<string> {
  const passed = Object.entries(process.env).filter(([name]) => PASSED_ON.test(name));
  const env = { GIT_NO_LAZY_FETCH: "1", ...Object.fromEntries(passed) };
  const options = { env, timeout: TIMEOUT_MS, maxBuffer: MAX_OUTPUT_BYTES };
  const running = promisify(execFile)("git", ["-C", folder, ...SETTINGS, ...args], options);
  // Git may exit before it has read all of it. Its status then says why.
  running.child.stdin?.on("error", () => {}).end(input);
  return (await running).stdout;
}

/** The nearest folder, at or above a real path, that has a `.git`. */
export function rootOf(path: string): string | undefined {
  if (existsSync(join(path, ".git"))) return path;
  return dirname(path) === path ? undefined : rootOf(dirname(path));
}
