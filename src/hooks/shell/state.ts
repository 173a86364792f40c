// The shell as the reader follows it, and how a word becomes a file that is read or written.
import { absolute, globBase, type Footprint } from "./footprint.ts";
import { SETTINGS_FOLDER, SETTINGS_NAME, settingsUnder } from "./targets.ts";
import { UNKNOWN } from "./words.ts";

const MAX_PATH_LENGTH = 4096;
/** As a word: anything below the working folder. */
export const OWN_FILES = ["*"];

export interface Shell {
  readonly found: Footprint;
  readonly cwd: string;
  readonly ownPrograms: readonly string[];
  /** Every folder that the command may be run in. */
  folders: readonly string[];
  /** What the line has put in each file, which it may go on to run. */
  readonly authored: Map<string, readonly string[]>;
  /** Reads a script that this one runs, in a shell of its own unless `isInline`. */
  script(text: string, isInline?: boolean): void;
}

/** `input` is what may come on stdin, and `settings` the variables that the line has set. */
export interface Invocation {
  readonly words: readonly string[];
  readonly input: readonly string[];
  readonly settings: readonly string[];
}

export const isUnknown = (word: string): boolean => word.includes(UNKNOWN) || /[*?[].*(^|\/)\.\.(\/|$)/s.test(word);

/** An option's value, or a mount's source, can be a path too. */
export const pathIn = (word: string): string =>
  word.replace(/^(-[\w-]*|\w+)=|^-[a-zA-Z](?=\/\w|~|\.\.)|^@(?=[/~.])|^file:\/\//, "");

export function pathsOf({ folders }: Shell, word: string, keepGlob = false): string[] {
  if (word === "" || word.length > MAX_PATH_LENGTH || word.includes("\n") || isUnknown(word)) return [];
  return folders.map((folder) => absolute(keepGlob ? word : globBase(pathIn(word)), folder));
}

export function read(shell: Shell, words: readonly string[]): void {
  shell.found.outside ||= words.some((word) => isUnknown(word) || /^~[\w+-]|^\/proc\/(self|[\d*])/.test(word));
  shell.found.reads.push(...words.flatMap((it) => pathsOf(shell, it)));
}

export function write(shell: Shell, words: readonly string[], isCopy = false): void {
  shell.found.writesUnknown ||= words.some(isUnknown);
  for (const path of words.flatMap((it) => pathsOf(shell, it, true))) {
    shell.found.writes.push(globBase(path), ...settingsUnder(path, isCopy));
  }
}

/** For a program that may change whatever it is given: the client's settings that these words name, or whose folder they name. */
export function writeSettingsIn(shell: Shell, words: readonly string[]): void {
  const text = words.join(" ");
  const afterCd = words.flatMap((it) => pathsOf(shell, it)).filter((it) => it.search(SETTINGS_NAME) >= 0);
  write(shell, text.match(SETTINGS_NAME) ?? []);
  shell.found.writes.push(...afterCd, ...settingsAt(shell, text.match(SETTINGS_FOLDER) ?? []));
}

/** The client's settings that exist at or below these words. */
export const settingsAt = (shell: Shell, words: readonly string[]): string[] =>
  words.flatMap((it) => pathsOf(shell, it, true)).flatMap((it) => settingsUnder(it, false));

export function notUnderstood(shell: Shell, args: readonly string[]): string[] {
  Object.assign(shell.found, { outside: true, writesUnknown: true });
  writeSettingsIn(shell, args);
  return [UNKNOWN];
}
