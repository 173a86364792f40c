import {
  execFile,
  spawn as spawnPlain,
  type ChildProcess,
  type ChildProcessWithoutNullStreams,
} from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { parseEnv, promisify } from "node:util";
import spawn from "cross-spawn";
import type { ServerConfig } from "../../policy/server-schema.ts";
import { Fault } from "./connection.ts";

const WINDOWS = process.platform === "win32";
/** How long a server gets after its input closes, and again after SIGTERM. */
const GRACE_MS = 500;

/** The SDK's list, which a test compares. Importing it would load the whole SDK before the first server starts. */
const INHERITED = WINDOWS
  ? "APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PATHEXT PROCESSOR_ARCHITECTURE PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE WINDIR"
  : "HOME LOGNAME PATH SHELL TERM USER";

function readEnvFile(path: string): object {
  try {
    return parseEnv(readFileSync(path, "utf8").replace(/^\uFEFF/, ""));
  } catch (error) {
    throw new Fault("UPSTREAM_FAILED", 'could not be started: its "envFile" cannot be read', error);
  }
}

function environment({ env, envFile, inheritEnv }: ServerConfig): NodeJS.ProcessEnv {
  const own = { ...(envFile !== undefined && readEnvFile(envFile)), ...env };
  const fold = (name: string) => (WINDOWS ? name.toUpperCase() : name);
  const overridden = new Set(Object.keys(own).map(fold));
  // INVARIANT: what a client hands over for one server, or for the model, has this prefix and reaches no other.
  const all = Object.keys(process.env).filter((name) => !/^SHEEPFOLD_/i.test(name));
  const names = [...INHERITED.split(" "), ...(inheritEnv === true ? all : inheritEnv || [])].map(fold);
  const inherited = [...new Set(names)].flatMap((name) => {
    const value = process.env[name];
    // A value that starts with "()" is a shell function.
    return value === undefined || value.startsWith("()") || overridden.has(name) ? [] : [[name, value] as const];
  });
  const given = Object.entries(own).filter((it): it is [string, string] => it[1] !== null);
  return Object.fromEntries([...inherited, ...given]);
}

// A proxy that gets SIGKILL runs no handler. This shell outlives it: each line that it reads lists the process groups
// now running, and when its input closes it ends those on the last line.
const REAPER = `trap '' INT TERM HUP; while read -r line; do groups=$line; done
[ -n "$groups" ] || exit 0; kill -s TERM -- $groups; sleep 1; kill -s KILL -- $groups`;

const groups = new Set<number>();
let reaper: ChildProcess | undefined;

function tellReaper(): void {
  if (!reaper) {
    const started = spawnPlain("/bin/sh", ["-c", REAPER], {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
      env: { PATH: "/usr/bin:/bin" },
    });
    const forget = () => {
      if (reaper === started) reaper = undefined;
    };
    started.on("error", forget).on("exit", forget).unref();
    (started.stdin as Socket | null)?.on("error", forget).unref();
    reaper = started;
  }
  reaper.stdin?.write(`${[...groups].map((group) => -group).join(" ")}\n`);
  if (groups.size > 0) return;
  reaper.stdin?.end();
  reaper = undefined;
}

/** Starts a server as the leader of its own process group. cross-spawn finds `npx.cmd` and its like on Windows. */
export function startTree(command: string, server: ServerConfig): ChildProcessWithoutNullStreams {
  const options = { cwd: server.cwd, env: environment(server), detached: !WINDOWS, windowsHide: true };
  const child = spawn(command, server.args, options) as ChildProcessWithoutNullStreams;
  if (!WINDOWS && child.pid !== undefined) {
    groups.add(child.pid);
    tellReaper();
  }
  return child;
}

const run = (file: string, args: string[]): Promise<string> =>
  promisify(execFile)(file, args, { windowsHide: true, timeout: 2000 }).then(
    ({ stdout }) => stdout,
    () => "",
  );

/** The leader's group, and those that its descendants have made for themselves, as a browser does. */
async function groupsBelow(leader: number): Promise<number[]> {
  const table = await run("ps", ["-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="]);
  const rows = table.split("\n").map((row) => row.trim().split(/\s+/).map(Number));
  const family = new Map([[leader, leader]]);
  for (const [member] of family) {
    for (const [pid, parent, group] of rows) if (parent === member && pid && group) family.set(pid, group);
  }
  return [...new Set(family.values())].filter((group) => family.has(group));
}

/** Whether the group still has a member. */
function signal(group: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, name);
  } catch {
    return false;
  }
}

/** Closes the server's input, then asks, then insists. */
export async function endTree(child: ChildProcess): Promise<void> {
  const { pid } = child;
  if (pid === undefined) return;
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  if (WINDOWS) {
    // The tree can be found only while its root lives, so there is no gentler step before this.
    if (isRunning()) await run("taskkill", ["/pid", String(pid), "/T", "/F"]);
    return;
  }
  const doomed = isRunning() ? await groupsBelow(pid) : [pid];
  for (const group of doomed) groups.add(group);
  tellReaper();
  child.stdin?.end();
  if (isRunning()) await once(child, "exit", { signal: AbortSignal.timeout(GRACE_MS) }).catch(() => {});
  let left = doomed.filter((group) => signal(group, "SIGTERM"));
  for (let waited = 0; left.length > 0 && waited < GRACE_MS; waited += 20) {
    await sleep(20);
    left = left.filter((group) => signal(group, 0));
  }
  for (const group of left) signal(group, "SIGKILL");
  for (const group of doomed) groups.delete(group);
  tellReaper();
}
