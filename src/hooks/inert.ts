// Which files are only ever read by people, and which a program or an assistant acts on later.
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { absolutePath, comparable, isWithin, realPath } from "../policy/paths.ts";

const PROSE = /\.(md|markdown|txt|text|rst|adoc|csv|tsv|log)$/i;
/** Text by its ending, and yet instructions for an assistant or a build. */
const OBEYED =
  /(^|[/._-])(claude|agents?|gemini|skills?|memory|instructions|prompts?|rules|requirements|constraints|cmakelists|conanfile|vcpkg)([/._-]|$)|(^|\/)(apt|packages|runtime)\.txt$/i;
const RUNS =
  /(^|\/)(\w*makefile|\w+file|package(-lock)?\.json|[jt]sconfig[^/]*|go\.(mod|work))$|\.([cm]?[jt]sx?|py|pth|rb|go|rs|java|php|[ch](pp)?|(ba|z)?sh|ps1|bat|mk|toml|ya?ml|cfg|ini|gradle|cmake)$/i;
const HIDDEN_PART = /(^|\/)\./;

const INSTRUCTIONS = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md"];
const INSTRUCTION_FOLDERS = [".claude/rules", ".claude/skills", ".claude/agents", ".claude/commands"];
const MAX_INSTRUCTION_FILES = 100;

const statOf = (path: string) => (existsSync(path) ? statSync(path) : undefined);

/** What Claude Code gives its model unasked for work in a folder, with the files that those import. */
export function instructionsIn(folder: string): string[] {
  const found = new Set([...INSTRUCTIONS, ...INSTRUCTION_FOLDERS].map((name) => join(folder, name)).filter(existsSync));
  for (const file of found) {
    if (found.size > MAX_INSTRUCTION_FILES || !statOf(file)?.isFile()) continue;
    for (const [, name = ""] of readFileSync(file, "utf8").matchAll(/(?:^|\s)@(\S{1,500})/g))
      for (const spelt of [name, name.replace(/\W+$/, "")]) found.add(absolutePath(spelt, dirname(file)));
  }
  return [...found].map((path) => realPath(path));
}

/** The same for the folders between a file and the project, which Claude Code loads when the file is touched. */
export function instructionsAbove(file: string, project: string): string[] {
  const folder = dirname(resolve(file));
  if (!isWithin(folder, project) || isWithin(project, folder)) return [];
  return [...instructionsIn(folder).filter(existsSync), ...instructionsAbove(folder, project)];
}

function isObeyed(path: string, project: string): boolean {
  const isInside = isWithin(path, project);
  const name = comparable(isInside ? relative(project, path) : path);
  if (HIDDEN_PART.test(name) || OBEYED.test(isInside ? name : basename(path))) return true;
  return [...instructionsIn(project), ...instructionsAbove(path, project)].some((it) => isWithin(path, it));
}

/** Whether an outsider's text may be saved at this real path without a question. */
export function isInert(path: string, project: string): boolean {
  const stats = statOf(path);
  const isPlain = !stats || (stats.isFile() && stats.nlink === 1 && (stats.mode & 0o111) === 0);
  return isPlain && PROSE.test(path) && !isObeyed(path, project);
}

/** Whether a download to this real path could become a part of the project that runs. */
export const mayRun = (path: string, project: string): boolean =>
  RUNS.test(comparable(path)) || isObeyed(path, project);
