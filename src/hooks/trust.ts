import { homedir, tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join, relative } from "node:path";
import picomatch from "picomatch";
import type { Config } from "../policy/schema.ts";
import { anchoredGlob, comparable, globMatcher, isFolder, isWithin, realPath } from "../policy/paths.ts";
import { isTrustedSource } from "../policy/trusted-sources.ts";
import { locate, type System } from "../policy/client-files.ts";

/** Which files outsiders cannot write, by the config's word. It takes real paths, and knows nothing of marks. */
export interface Trust {
  /** The file itself, or the code that runs from a folder. */
  covers(path: string): boolean;
  /** For a folder, all that is below it too. */
  coversAll(path: string): boolean;
  isInProject(path: string): boolean;
  /** Claude Code follows a redirect within a host without saying so, so only a whole site counts. */
  coversSite(url: unknown): boolean;
}

function scope(glob: string, project: string) {
  const anchored = anchoredGlob(glob);
  if (anchored) return { ...anchored, isRelative: false };
  const matches = globMatcher(glob.replace(/^\.\//, ""));
  return {
    folder: join(project, picomatch.scan(glob).base),
    matches: (path: string) => isWithin(path, project) && matches(comparable(relative(project, path))),
    isRelative: true,
  };
}

export const inHomeOfClient = (system: System, ...names: string[]): string[] =>
  names.map((name) => realPath(join(dirname(locate(system)["claude-code"].settings[0] ?? ""), name)));

/** Claude Code's own folders: the person's instructions, and what it saved of calls that have been judged already. */
function clientFolders(system: System, transcript: string | undefined): string[] {
  const folders = inHomeOfClient(system, "CLAUDE.md", "agents", "commands", "plans", "rules", "skills");
  if (transcript !== undefined && isAbsolute(transcript)) {
    const [chats, chat] = [dirname(transcript), basename(transcript, ".jsonl")];
    // Its scratch files, and the output of commands that run in the background.
    const temporary = [system.env["CLAUDE_CODE_TMPDIR"] || tmpdir(), "/tmp"].map((folder) =>
      join(folder, process.getuid ? `claude-${process.getuid()}` : "claude", basename(chats), chat),
    );
    folders.push(join(chats, "memory"), join(chats, chat, "tool-results"), ...temporary);
  }
  return folders.map((folder) => realPath(folder));
}

export function makeTrust(config: Config, system: System, transcript?: string): Trust {
  const { hooks } = config;
  const project = system.cwd;
  // A chat that was started in the home folder has no project: downloads and mail lie below it.
  const isProject = !isWithin(realPath(homedir()), project);
  const trusted = hooks.trusted.map((glob) => scope(glob, project)).filter((it) => isProject || !it.isRelative);
  const untrusted = hooks.untrusted.map((glob) => scope(glob, project));
  const own = clientFolders(system, transcript);
  // A folder counts as what any file in it would.
  const sample = (path: string) => (isFolder(path) ? join(path, "\u{10ffff}") : path);
  const isExcepted = (path: string) => untrusted.some((it) => it.matches(sample(path)) || it.matches(path));
  const isListed = (path: string) =>
    trusted.some((it) => it.matches(path)) || own.some((it) => isWithin(path, it)) || isTrustedSource(config, path);
  const covers = (path: string) => isListed(sample(path)) && !isExcepted(path);
  return {
    covers,
    coversSite(url) {
      const { origin, href } = URL.parse(typeof url === "string" ? url.replace(/^http:/i, "https:") : "") ?? {};
      return href?.startsWith("https:") === true && [href, `${origin}/`].every((it) => isTrustedSource(config, it));
    },
    isInProject: (path) => isProject && isWithin(path, project),
    coversAll: (path) =>
      covers(path) &&
      (!isFolder(path) ||
        (isListed(join(sample(path), "\u{10ffff}")) &&
          !untrusted.some(({ folder }) => isWithin(folder, path) || isWithin(path, folder)))),
  };
}
