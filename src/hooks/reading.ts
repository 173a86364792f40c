// Whether a command is known to do nothing but read the project. Such a command asks in no chat.
import { existsSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import type { System } from "../policy/client-files.ts";
import { realPath } from "../policy/paths.ts";
import { hasTreeHooks, type Reach } from "./git/reach.ts";
import { linesOf, repositoryAt, runsByItself } from "./git/repository.ts";
import type { Footprint } from "./shell.ts";
import { onlyReads, plainCommands } from "./shell/only-reads.ts";
import type { Trust } from "./trust.ts";

export interface Line {
  readonly command: string;
  readonly cwd: string;
  readonly footprint: Footprint;
  readonly trust: Trust;
  readonly reach: Reach;
  readonly env: System["env"];
}

/** The branch that a plain checkout names. */
const branchIn = (words: readonly string[]): string | undefined =>
  /^git (?:checkout|switch)(?: -q)? (-|\w[\w./-]*)$/.exec(words.join(" "))?.[1];

/** To go back from a stranger's commits to the branch that was left for them chooses nothing, and git loses no change. */
async function goesBack(branch: string, { cwd, reach }: Line): Promise<boolean> {
  const repository = reach.isCheckedOut && !reach.isNamed ? await repositoryAt(cwd) : undefined;
  if (!repository || (await hasTreeHooks(repository))) return false;
  const [left = ""] = await linesOf(cwd, ["rev-parse", "--symbolic-full-name", "@{-1}"]).catch(() => []);
  return branch === "-" ? left.startsWith("refs/heads/") : left === `refs/heads/${branch}`;
}

/** Whether a setting of the environment could put another program in this one's place, or have it run one. */
function isRedirected(program: string, { env, trust, cwd, footprint }: Line): boolean {
  const isProjects = (file: string) => existsSync(file) && trust.isInProject(realPath(dirname(file)));
  // A relative entry is searched from each folder that the line may enter.
  const places = (env["PATH"] ?? "")
    .split(delimiter)
    .flatMap((entry) => (isAbsolute(entry) ? entry : [cwd, ...footprint.names].map((it) => join(it, entry))));
  if (places.some((it) => isProjects(join(it, program)))) return true;
  const names = { rg: /^RIPGREP_CONFIG_PATH$/, git: /^GIT_(EXTERNAL_DIFF|DIR|WORK_TREE|EXEC_PATH)$/ }[program];
  return names !== undefined && Object.keys(env).some((name) => names.test(name) && env[name]);
}

async function isPlainRepository(folder: string): Promise<boolean> {
  const repository = await repositoryAt(folder);
  return repository !== undefined && !(await runsByItself(repository, ["post-index-change"]));
}

export async function onlyReadsProject(line: Line): Promise<boolean> {
  const { footprint, trust, cwd } = line;
  const commands = plainCommands(line.command);
  if (!commands || footprint.outside || footprint.runs.length > 0) return false;
  const others = commands.filter((words) => !onlyReads(words));
  const branch = others.length === 1 && others[0] === commands[0] ? branchIn(others[0] ?? []) : undefined;
  if (others.length > 0 && branch === undefined) return false;
  const paths = [cwd, ...footprint.reads, ...footprint.names];
  if (!paths.every((path) => trust.isInProject(path) || !existsSync(path))) return false;
  if (commands.some(([program = ""]) => isRedirected(program, line))) return false;
  for (const folder of new Set(footprint.git.map((it) => realPath(it.folder))))
    if (!trust.covers(folder) || !(await isPlainRepository(folder))) return false;
  return branch === undefined || goesBack(branch, line);
}
