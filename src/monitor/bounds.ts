// Bounds that the planner fixes for a free argument before it reads. docs/asking-less.md has the argument.
import { lstatSync } from "node:fs";
import { basename, relative, sep } from "node:path";
import { isList, isObject, own, writeJson, type Json } from "../core/json/json.ts";
import { linksOfUrl } from "../core/text/links.ts";
import { isInsider, isPartyPattern, parseBare, parseHost } from "../core/text/party.ts";
import { argumentOf, slotsIn } from "../core/json/template.ts";
import { absolutePath, anchoredGlob, realPath } from "../policy/paths.ts";
import type { Prepared } from "./resolve/prepare.ts";
import type { Scope, ServedTool } from "./types.ts";

/** By argument, as the planner wrote them. */
export type Bounds = Readonly<Record<string, Json>>;

export interface Bound {
  /** For the person. */
  readonly words: string;
  /** Values inside it, for a dry run. */
  readonly samples: readonly Json[];
  readonly isSite?: boolean;
  holds(value: Json, use: Use): boolean;
}

/** What the tool would do at a path: only read, write on this machine, or write where the proxy cannot look. */
type Use = "read" | "write" | "unseen";

const MAX_OPTIONS = 100;
/** Documents, pictures, sound and archives. What is not listed may run. */
const INERT =
  /\.(pdf|txt|md|csv|tsv|log|eml|ics|vcf|rtf|docx|xlsx|pptx|od[tsp]|epub|png|jpe?g|gif|webp|heic|tiff?|mp[34]|m4a|wav|ogg|mov|zip|tar|t?gz)$/i;
/** Build tools and assistants obey these. */
const OBEYED =
  /^(cmakelists|conanfile|(.*[-_.])?(requirements|constraints)|agents?|claude|gemini|qwen|skill|.*instructions)\b(.*\.)?(md|txt)$/i;
/** Windows opens a device for these, whatever the extension. */
const DEVICE = /^(con|prn|aux|nul|(com|lpt)\p{N}) *(\.|$)/iu;
const PLAIN_NAME = /^[\p{L}\p{N}][\p{L}\p{N}\p{M} _.,()+@#=’–—-]*$/u;

const exactly = (option: Json): Bound => ({
  words: writeJson(option),
  samples: [option],
  holds: (value) => value === option,
});

const sampleOf = (glob: string): string => glob.replace(/\*+$/, "name.txt").replace(/\*+/g, "name");

function folder(glob: string): Bound | undefined {
  const anchored = anchoredGlob(glob);
  if (!anchored) return undefined;
  function isNewDocument(path: string, root: string): boolean {
    const isPlain = relative(root, path)
      .split(sep)
      .every((name) => PLAIN_NAME.test(name) && !DEVICE.test(name));
    return isPlain && INERT.test(path) && !OBEYED.test(basename(path)) && !lstatSync(path, { throwIfNoEntry: false });
  }
  return {
    words: `a path that matches ${glob}`,
    samples: [sampleOf(glob)],
    holds(value, use) {
      // A server that is not told the resolved path could read `..` after a link, or `~`, in another way.
      if (typeof value !== "string" || value !== absolutePath(value)) return false;
      const real = realPath(value);
      return anchored.matches(real) && (use === "read" || (use === "write" && isNewDocument(real, anchored.folder)));
    },
  };
}

function site(glob: string): Bound | undefined {
  const host = parseHost(glob);
  const start = URL.parse(glob.replace(/\*.*/s, ""));
  // The host must end before the first wildcard, which is in the path. Only a last `/**` may cross a slash.
  if (!host || !start || !/^https?:\/\/[^/*?#]+\/([^*?#]*\*[^*/?#]*|([^*?#]*\/)?\*\*)$/i.test(glob)) return undefined;
  const end = glob.slice(glob.lastIndexOf("*") + 1);
  return {
    words: `an address that matches ${glob}`,
    samples: [sampleOf(glob)],
    isSite: true,
    holds(value) {
      if (typeof value !== "string" || /[^!-~]|["<>\\`]|^[^?]*(%(2e|2f|5c|25)|\.\.)/i.test(value)) return false;
      const href = parseHost(value) === host ? URL.parse(value)?.href : undefined;
      if (!href?.startsWith(start.href) || linksOfUrl(value).some((it) => it !== host)) return false;
      const [rest = ""] = href.slice(start.href.length).split(/[?#]/, 1);
      return glob.endsWith("**") || (!rest.includes("/") && rest.endsWith(end));
    },
  };
}

const domain = (pattern: string): Bound => ({
  words: `an address that matches ${pattern}`,
  samples: [pattern.replace("*", "anyone")],
  holds: (value) => typeof value === "string" && isInsider(parseBare(value) ?? "", [pattern]),
});

function oneOf(options: readonly Bound[]): Bound {
  const isOption = (value: Json, use: Use) => options.some((it) => it.holds(value, use));
  // A long list, or one with repeats, could spell, and an empty one can erase.
  const isShort = (list: readonly Json[]) =>
    list.length > 0 && list.length <= MAX_OPTIONS && new Set(list).size === list.length;
  return {
    words: options.map(({ words }) => words).join(" or "),
    samples: options.flatMap(({ samples }) => samples),
    isSite: options.every(({ isSite }) => isSite),
    holds: (value, use) =>
      isList(value) ? isShort(value) && value.every((it) => isOption(it, use)) : isOption(value, use),
  };
}

function single(written: Json): Bound | undefined {
  if (isObject(written)) {
    const { min, max, ...rest } = written;
    if (typeof min !== "number" || typeof max !== "number" || min > max || Object.keys(rest).length > 0)
      return undefined;
    const holds = (value: Json) => typeof value === "number" && value >= min && value <= max;
    return { words: `a number from ${min} to ${max}`, samples: [max], holds };
  }
  if (typeof written !== "string") return isList(written) ? undefined : exactly(written);
  if (written.includes("{{")) return undefined;
  if (!written.includes("*")) return exactly(written);
  if (/^\*@[^*]+$/.test(written)) return isPartyPattern(written) ? domain(written) : undefined;
  return /^https?:/i.test(written) ? site(written) : folder(written);
}

/** Undefined for what is no bound: a handle, or a pattern in which an outsider could write any text. */
export function readBound(written: Json): Bound | undefined {
  const options = (isList(written) ? written : [written]).map(single);
  return options.length > 0 && options.length <= MAX_OPTIONS && options.every((it) => it !== undefined)
    ? oneOf(options)
    : undefined;
}

/** A tool with effects is taken to write to every path that it does not only attach or copy from. */
function useOf({ written: { input } }: ServedTool, { label }: Prepared, argument: string): Use {
  const written = (input?.writes ?? []).flatMap((it) => slotsIn(typeof it === "string" ? it : it.resource));
  const isOnlyRead = label.access === "bounded" || label.input.refers.map(argumentOf).includes(argument);
  if (isOnlyRead && !written.map(argumentOf).includes(argument)) return "read";
  return input?.paths?.includes(argument) ? "write" : "unseen";
}

const insideOf = (bounds: Bounds, tool: ServedTool, call: Prepared): string[] =>
  Object.keys(bounds).filter((name) => {
    const arg = own(call.args, name);
    try {
      return arg !== undefined && readBound(bounds[name] ?? [])?.holds(arg.value, useOf(tool, call, name)) === true;
    } catch {
      // The file system refused the path, in an error that quotes it.
      return false;
    }
  });

/** A committed step's scope, told which arguments lie inside their bounds. The job's answer holds only if all do. */
export function withBounds(scope: Scope, tool: ServedTool, call: Prepared): Scope {
  const { committed, within, covered } = scope;
  if (!committed || !within) return scope;
  const inside = insideOf(within, tool, call);
  return {
    ...scope,
    committed: { ...committed, inside },
    covered: inside.length === Object.keys(within).length ? covered : undefined,
  };
}
