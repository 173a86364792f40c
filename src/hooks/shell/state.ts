// The shell as the reader follows it, and how a word becomes a file that is read or written.
import { isOnStrangeShare, withHome } from "../../policy/paths.ts";
import { inGitBash, isAmbiguous } from "../../policy/spellings.ts";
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

const IS_GIT_BASH = process.platform === "win32";
const NO_FILE = /^\/dev\/(null|zero|u?random|tty|std(in|out|err)|fd\/\d+)$/;
/** Windows shares each of its drives, as in `//localhost/c$`. */
const SHARED_DRIVE = /^\/\/(?:[?.]\/unc\/)?[^/]+\/([a-z])\$(?:\/|$)/i;

/** Where a word leads from each folder. Undefined stands for a place that is not understood, or must not be looked at. */
export function placesOf({ folders, found }: Shell, word: string): (string | undefined)[] {
  if (IS_GIT_BASH && NO_FILE.test(word)) return [];
  return folders.flatMap((folder) => {
    const path = IS_GIT_BASH ? inGitBash(withHome(word), folder) : absolute(word, folder);
    if (path === undefined || !isOnStrangeShare(path)) return path;
    // `// TODO` is a comment.
    found.outside ||= !word.startsWith("// ");
    return SHARED_DRIVE.test(path) ? [undefined, path.replace(SHARED_DRIVE, "$1:/")] : undefined;
  });
}

function placesIn(shell: Shell, word: string, keepGlob = false) {
  if (word === "" || word.length > MAX_PATH_LENGTH || word.includes("\n") || isUnknown(word)) return [];
  return placesOf(shell, keepGlob ? word : globBase(pathIn(word)));
}

/** For a word that is used as a path. INVARIANT: a spelling that is not understood counts as outside. */
export function pathsOf(shell: Shell, word: string, keepGlob = false): string[] {
  const places = placesIn(shell, word, keepGlob);
  shell.found.outside ||= places.includes(undefined);
  return places.filter((it) => it !== undefined);
}

/** For any argument, which may as well be a pattern or a message. */
export const namedBy = (shell: Shell, word: string): string[] => placesIn(shell, word).filter((it) => it !== undefined);

export function read(shell: Shell, words: readonly string[]): void {
  shell.found.outside ||= words.some((word) => isUnknown(word) || /^~[\w+-]|^\/proc\/(self|[\d*])/.test(word));
  shell.found.reads.push(...words.flatMap((it) => pathsOf(shell, it)));
}

export function write(shell: Shell, words: readonly string[], isCopy = false): void {
  const isUnplaced = (word: string) => placesIn(shell, word).some((it) => it === undefined || isAmbiguous(it));
  shell.found.writesUnknown ||= words.some((word) => isUnknown(word) || isUnplaced(word));
  for (const path of words.flatMap((it) => pathsOf(shell, it, true))) {
    shell.found.writes.push(globBase(path), ...settingsUnder(path, isCopy));
  }
}

/** For a program that may change whatever it is given: the client's settings that these words name, or whose folder they name. */
export function writeSettingsIn(shell: Shell, words: readonly string[]): void {
  const text = words.join(" ");
  const afterCd = words.flatMap((it) => namedBy(shell, it)).filter((it) => it.search(SETTINGS_NAME) >= 0);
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
