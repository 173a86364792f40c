// What a draft goes by: a server's tools, and the entry that starts it.
import type { ToolDefinition } from "../../../core/tool-definition.ts";
import { elsewhereOf } from "../../../policy/containers.ts";
import { absolutePath, comparable, isFolder, realPath } from "../../../policy/paths.ts";
import type { ServerConfig } from "../../../policy/server-schema.ts";
import { kindOfSource } from "../../../policy/trusted.ts";
import { argumentsIn, type Argument } from "./arguments.ts";
import { AWAY, hasAny, isVerb, KEPT, singular, wordsOf } from "./words.ts";

export interface Tool {
  readonly definition: ToolDefinition;
  readonly args: readonly Argument[];
  /** The words of its name, without a first word that every tool of the server has. */
  readonly words: readonly string[];
  /** Empty where the server has left its library's defaults on every tool. */
  readonly hints: Readonly<Record<string, unknown>>;
}

export interface Server {
  readonly name: string;
  readonly tools: readonly Tool[];
  /** What is passed to it stays on this machine. */
  readonly isLocal: boolean;
  /** The real paths of the folders that it is given. */
  readonly folders: readonly string[];
  /** Whether an argument is a path that the proxy may make absolute. */
  readonly isFilePath: (argument: Argument) => boolean;
  /** The config says so, which outweighs the server's hints. */
  readonly isSetLocal: boolean;
  /** What it holds, as in "your notes". */
  readonly things: string;
}

const CREDENTIAL = /token|secret|password|credential|oauth|(api|access)[_-]?key|:\/\//i;
const MIN_TOOLS_FOR_DEFAULTS = 3;

const textOf = ({ name, description = "" }: ToolDefinition): string[] => wordsOf(`${name} ${description}`);

function toolsOf(definitions: readonly ToolDefinition[]): Tool[] {
  const areMany = definitions.length >= MIN_TOOLS_FOR_DEFAULTS;
  const areDefaults = definitions.every(
    ({ annotations: it }) => it?.["readOnlyHint"] === false && it["destructiveHint"] && it["openWorldHint"],
  );
  const hasPrefix = areMany && new Set(definitions.map(({ name }) => wordsOf(name)[0])).size === 1;
  return definitions.map((definition) => {
    const words = wordsOf(definition.name).join(" ").replace("pull request", "pr").split(" ").filter(Boolean);
    return {
      definition,
      args: argumentsIn(definition),
      words: hasPrefix && !isVerb(words[0] ?? "") ? words.slice(1) : words,
      hints: (!(areMany && areDefaults) && definition.annotations) || {},
    };
  });
}

const foldersAmong = (words: readonly (string | null)[]): string[] =>
  words
    .map((word) => word?.replace(/^[\w-]+=/, "") ?? "")
    .filter((word) => kindOfSource(word) === "path" && !/[{}$]/.test(word))
    .map((word) => comparable(realPath(absolutePath(word))))
    .filter(isFolder);

/** It takes evidence: a program with no credentials, most of whose tools speak of notes, files or the like. */
function seemsLocal({ command, args, env, envFile }: ServerConfig, tools: readonly Tool[]): boolean {
  const settings = [...args, ...Object.entries(env).flat()];
  if (command === undefined || envFile !== undefined || settings.some((it) => CREDENTIAL.test(it ?? ""))) return false;
  const count = (list: ReadonlySet<string>) => tools.filter((it) => hasAny(textOf(it.definition), list)).length;
  return count(KEPT) > tools.length / 2 && count(AWAY) < tools.length / 4;
}

function thingsIn(tools: readonly Tool[]): string {
  const nouns = tools.flatMap(({ words }) => words.map(singular));
  const count = (noun: string) => nouns.filter((it) => it === noun).length;
  const [known = ""] = ["note", "workbook", "spreadsheet", "sheet", "bookmark", "file"].sort(
    (a, b) => count(b) - count(a),
  );
  return count(known) > 0 ? `your ${known}s` : "what it holds";
}

export function serverOf(name: string, entry: ServerConfig, definitions: readonly ToolDefinition[]): Server {
  // A label for a tool named "*" would cover every tool that is added later.
  const tools = toolsOf(definitions.filter((it) => it.name !== "*"));
  const isLocal = entry.local ?? seemsLocal(entry, tools);
  const fromEnv = foldersAmong(
    Object.entries(entry.env).map(([key, it]) => (/^(HOME|TMPDIR|\w*PYTHON\w*)$/.test(key) ? "" : it)),
  );
  const folders = [...new Set([...foldersAmong(elsewhereOf(entry)?.given ?? entry.args), ...fromEnv])];

  const aboutPaths = tools.flatMap(({ args }) =>
    args.flatMap((it) => (it.role === "path" && it.isRequired ? it.description : [])),
  );
  const isOfOwnRoot =
    fromEnv.length > 0 ||
    aboutPaths.some((it) => /relative/i.test(it) && !/absolute/i.test(it)) ||
    tools.filter(({ words }) => words.some((it) => /^(note|vault)s?$/.test(it))).length > tools.length / 3;
  function isFilePath({ role, words, isAbsolute }: Argument): boolean {
    if (role !== "path" || entry.command === undefined) return false;
    if (isAbsolute) return true;
    // A bare file name goes into a folder of the server's choosing.
    return isLocal && !isOfOwnRoot && !words.join("").endsWith("name");
  }
  return {
    name,
    tools,
    isLocal,
    isSetLocal: entry.local === true,
    folders,
    isFilePath,
    things: isLocal ? thingsIn(tools) : "what it holds",
  };
}
