// The files that Claude Code loads as instructions. They are not inert, whatever their names.
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { absolutePath, isOnStrangeShare, isWithin, realPath } from "../policy/paths.ts";
import { isInertFile } from "../policy/written-files.ts";

const INSTRUCTIONS = ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md"];
const INSTRUCTION_FOLDERS = [".claude/rules", ".claude/skills", ".claude/agents", ".claude/commands"];
const MAX_INSTRUCTION_FILES = 100;

const statOf = (path: string) => (!isOnStrangeShare(path) && existsSync(path) ? statSync(path) : undefined);

/** What Claude Code gives its model unasked for work in a folder, with the files that those import. */
export function instructionsIn(folder: string): string[] {
  const found = new Set([...INSTRUCTIONS, ...INSTRUCTION_FOLDERS].map((name) => join(folder, name)).filter(existsSync));
  for (const file of found) {
    if (found.size > MAX_INSTRUCTION_FILES || !statOf(file)?.isFile()) continue;
    for (const [, name = ""] of readFileSync(file, "utf8").matchAll(/(?:^|\s)@(\S{1,500})/g))
      for (const spelt of [name, name.replace(/\W+$/, "")]) found.add(absolutePath(spelt, dirname(file)));
  }
  return [...found].map((path) => realPath(path)).filter((path) => !isOnStrangeShare(path));
}

/** The same for the folders between a file and the project, which Claude Code loads when the file is touched. */
export function instructionsAbove(file: string, project: string): string[] {
  const folder = dirname(resolve(file));
  if (!isWithin(folder, project) || isWithin(project, folder)) return [];
  return [...instructionsIn(folder).filter(existsSync), ...instructionsAbove(folder, project)];
}

export const isInstruction = (path: string, project: string): boolean =>
  [...instructionsIn(project), ...instructionsAbove(path, project)].some((it) => isWithin(path, it));

/** Whether an outsider's text may be saved at this real path without a question. */
export const isInert = (path: string, project: string): boolean =>
  isInertFile(path, project) && !isInstruction(path, project);

/** The name of a saved web page, or of a new folder such as a clone. `Makefile` and `index.html` are neither. */
const PAGE_OR_FOLDER = /^(?!index\.)[^.]+\.html?$|^[^.]+(?<!file)$/i;

/** Whether a mark is enough to contain what a command fetches to this real path, so that the chat can stay trusted. */
export const mayHoldDownload = (path: string, project: string): boolean =>
  isInert(path, project) ||
  (!existsSync(path) && PAGE_OR_FOLDER.test(basename(path)) && isInert(join(path, "any.txt"), project));
