// The bounds that the planner fixes for a free argument before it reads. docs/reference/asking-less.md has the argument.
import { isList, isObject, type Json } from "../json/json.ts";
import { linksOfUrl } from "../text/links.ts";
import { isInsider, isPartyPattern, parseBare, parseHost } from "../text/party.ts";

/** Only the monitor can look at the disk. */
type IsInFolder = (path: string, glob: string) => boolean;

export interface Bound {
  /** What each of its options is, as it was written. */
  readonly options: readonly { readonly is: "value" | "path" | "address" | "range"; readonly written: Json }[];
  /** Values inside it, for a dry run. */
  readonly samples: readonly Json[];
  readonly isSite?: boolean;
  holds(value: Json, isInFolder: IsInFolder): boolean;
}

const MAX_OPTIONS = 100;

const exactly = (option: Json): Bound => ({
  options: [{ is: "value", written: option }],
  samples: [option],
  holds: (value) => value === option,
});

const sampleOf = (glob: string): string => glob.replace(/\*+$/, "name.txt").replace(/\*+/g, "name");

function folder(glob: string): Bound | undefined {
  if (!/^(~\/|\/|[a-z]:[/\\])/i.test(glob)) return undefined;
  return {
    options: [{ is: "path", written: glob }],
    samples: [sampleOf(glob)],
    holds: (value, isInFolder) => typeof value === "string" && isInFolder(value, glob),
  };
}

function site(glob: string): Bound | undefined {
  const host = parseHost(glob);
  const start = URL.parse(glob.replace(/\*.*/s, ""));
  // The host must end before the first wildcard, which is in the path. Only a last `/**` may cross a slash.
  if (!host || !start || !/^https?:\/\/[^/*?#]+\/([^*?#]*\*[^*/?#]*|([^*?#]*\/)?\*\*)$/i.test(glob)) return undefined;
  const end = glob.slice(glob.lastIndexOf("*") + 1);
  return {
    options: [{ is: "address", written: glob }],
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
  options: [{ is: "address", written: pattern }],
  samples: [pattern.replace("*", "anyone")],
  holds: (value) => typeof value === "string" && isInsider(parseBare(value) ?? "", [pattern]),
});

function oneOf(options: readonly Bound[]): Bound {
  const isOption = (value: Json, isInFolder: IsInFolder) => options.some((it) => it.holds(value, isInFolder));
  // A long list, or one with repeats, could spell, and an empty one can erase.
  const isShort = (list: readonly Json[]) =>
    list.length > 0 && list.length <= MAX_OPTIONS && new Set(list).size === list.length;
  return {
    options: options.flatMap((it) => it.options),
    samples: options.flatMap(({ samples }) => samples),
    isSite: options.every(({ isSite }) => isSite),
    holds: (value, isInFolder) =>
      isList(value) ? isShort(value) && value.every((it) => isOption(it, isInFolder)) : isOption(value, isInFolder),
  };
}

function single(written: Json): Bound | undefined {
  if (isObject(written)) {
    const { min, max, ...rest } = written;
    if (typeof min !== "number" || typeof max !== "number" || min > max || Object.keys(rest).length > 0)
      return undefined;
    const holds = (value: Json) => typeof value === "number" && value >= min && value <= max;
    return { options: [{ is: "range", written }], samples: [max], holds };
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
