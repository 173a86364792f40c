import { isAbsolute, resolve } from "node:path";
import { withHome } from "../../policy/paths.ts";
import { native } from "../../policy/spellings.ts";

/** What a call touches. Paths are absolute but not resolved, and need not exist. */
export interface Footprint {
  /** It may print text from beyond the files below. */
  outside: boolean;
  /** It may write files that `writes` does not list. */
  writesUnknown: boolean;
  /** It runs one of Sheepfold's commands that are for the person. */
  personal: boolean;
  /** It gives git a message that does not stand in the command itself. */
  takesMessage: boolean;
  /** Files and whole folders that it may print. */
  readonly reads: string[];
  /** The entries of `reads` for which it prints only names. */
  readonly lists: string[];
  /** Folders and files whose code it runs. */
  readonly runs: string[];
  readonly writes: string[];
  /** Whatever else it names, and so might change. */
  readonly names: string[];
  readonly git: GitUse[];
}

/** One use of git, or of `gh`. Whether it reaches a stranger's commits depends on the repository. */
export interface GitUse {
  readonly folder: string;
  readonly command: string;
  readonly args: readonly string[];
}

export const emptyFootprint = (): Footprint => ({
  outside: false,
  writesUnknown: false,
  personal: false,
  takesMessage: false,
  reads: [],
  lists: [],
  runs: [],
  writes: [],
  names: [],
  git: [],
});

/** Left unnormalised, because `..` after a link goes where the link's target says. Windows goes by the text. */
export function absolute(path: string, folder: string): string {
  const full = native(withHome(path));
  if (process.platform === "win32") return resolve(folder, full);
  return isAbsolute(full) ? full : `${folder}/${full}`;
}

/** The folder in which a glob starts to match, or the path itself. The `?` of Windows' `\\?\` is no glob. */
export const globBase = (path: string): string =>
  path.replace(/(^|[\\/])(?!(?<=^[\\/]{2})\?[\\/])[^\\/]*[*?{[].*/s, "$1");
