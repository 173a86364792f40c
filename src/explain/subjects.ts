// What a call acts on, as far as the chat has read it: the record behind each id, old values, the site and real paths.
import { isAbsolute, normalize } from "node:path";
import { asText, isObject, type JsonObject } from "../core/json/json.ts";
import { realPath } from "../policy/paths.ts";
import type { Read } from "../store/recent-reads.ts";
import { excerpt, searchFor } from "./places.ts";
import { change, changesTo, fieldsOf, guessedName, isIdName, leavesOf, wordsIn, type Leaf } from "./records.ts";
import { quote, quoteAddress, type Sentence } from "./sentence.ts";
import { sourceOfRead, sourcesOfRead, type Source } from "./sources.ts";

const MAX_IDS = 10;
const MAX_ID = 200;
const MAX_PATH = 4096;

const CHANGING = new Set([
  "update",
  "edit",
  "set",
  "change",
  "modify",
  "patch",
  "rename",
  "replace",
  "reschedule",
  "move",
  "write",
  "save",
  "put",
  "assign",
  "upsert",
]);
const ON_A_PAGE = new Set([
  "click",
  "fill",
  "type",
  "pres",
  "select",
  "submit",
  "form",
  "upload",
  "dialog",
  "drag",
  "drop",
  "hover",
  "evaluate",
]);

export interface Call {
  /** The server's own name for the tool. */
  readonly tool: string;
  readonly args: JsonObject;
  /** The results of the same server, newest first. Another server's text cannot say what an id means here. */
  readonly reads: readonly Read[];
}

export interface Subject {
  readonly id: string;
  readonly title?: string | undefined;
  readonly record?: JsonObject | undefined;
  readonly source: Source;
  readonly note: Sentence;
}

const isOneOf = (words: ReadonlySet<string>, tool: string): boolean => wordsIn(tool).some((it) => words.has(it));

/** A mail, a file and an event may all have the id 7. The nouns in the tools' and the keys' names tell them apart. */
function likeness({ tool }: Call, id: Leaf, read: Read, found: Leaf): number {
  const theirs = new Set([...wordsIn(read.call?.tool ?? ""), ...wordsIn(found.key)]);
  const shared = (name: string) => wordsIn(name).filter((it) => theirs.has(it)).length;
  const isRecordsOwn = wordsIn(found.key).length === 1 || wordsIn(found.key).join() === wordsIn(id.key).join();
  return 2 * shared(id.key) + shared(tool) + (isRecordsOwn ? 2 : 0);
}

function recordFor(call: Call, id: Leaf): Subject | undefined {
  const text = String(id.value);
  let best: { score: number; read: Read; record: JsonObject } | undefined;
  for (const read of call.reads) {
    // A record that was asked for by its id need not repeat it.
    const { value } = read.data;
    const asked = isObject(value) ? leavesOf(read.call?.args ?? {}, false).map((it) => ({ ...it, record: value })) : [];
    for (const found of [leavesOf(value), asked].flat()) {
      if (!found.record || String(found.value) !== text || !isIdName(found.key)) continue;
      // A receipt holds the id and little else.
      const score = likeness(call, id, read, found) + (guessedName(found.record).title ? 1 : 0);
      if (score > (best?.score ?? -1) && fieldsOf(found.record).length > 0)
        best = { score, read, record: found.record };
    }
  }
  if (!best) return undefined;
  const { read, record } = best;
  const source = sourceOfRead(read);
  const item = sourcesOfRead(read).find((it) => it.value === record);
  const title = item?.holds.names[0]?.title ?? guessedName(record).title;
  return {
    id: text,
    title,
    record,
    source,
    note: [quote(text), " in ", ...source.name, " is ", ...fieldsOf(record), "."],
  };
}

/** For a server that answers in prose. */
function lineFor({ reads }: Call, id: string): Subject | undefined {
  const search = searchFor(id);
  for (const read of reads) {
    const text = read.data.value;
    if (typeof text !== "string") continue;
    const isAskedFor = Object.values(read.call?.args ?? {}).some((it) => asText(it) === id);
    const place = search(text) ?? (isAskedFor ? { from: 0, to: 0 } : undefined);
    if (!place) continue;
    // From the id's own line on, so that the record before it is not taken for this one.
    const start = Math.max(text.lastIndexOf("\n", place.from) + 1, place.from - 160);
    const own = text.slice(start, place.to + 400).split(/\n\s*\n/, 1)[0] ?? "";
    const { quoted } = excerpt(own, { from: place.from - start, to: place.to - start });
    const source = sourceOfRead(read);
    return { id, source, note: [quote(id), " in ", ...source.name, ": ", quoted] };
  }
  return undefined;
}

/** An amount of 7 is not the record with the id 7. */
const mayBeId = ({ key, value }: Leaf): boolean =>
  String(value).length <= MAX_ID && (isIdName(key) || (typeof value === "string" && /^(?!\d+$)\S+$/.test(value)));

export function subjectsOf(call: Call): Subject[] {
  const ids = new Map(
    leavesOf(call.args, false)
      .filter((it) => it.value !== "" && mayBeId(it))
      .map((it) => [String(it.value), it]),
  );
  return [...ids]
    .slice(0, MAX_IDS)
    .flatMap(([text, id]) => recordFor(call, id) ?? (isIdName(id.key) ? lineFor(call, text) : undefined) ?? []);
}

/** The old value beside the new one: of the record that the call names, of a file, or of the one record of its kind. */
export function changesOf({ tool, args, reads }: Call, subjects: readonly Subject[]): Sentence[] {
  if (!isOneOf(CHANGING, tool)) return [];
  const named = subjects.find(({ record }) => record)?.record;
  if (named) return changesTo(named, args);
  const nouns = new Set(wordsIn(tool).filter((it) => !CHANGING.has(it)));
  const isOfSame = ({ call }: Read) => {
    const asked = Object.entries(call?.args ?? {});
    const isReader = call !== undefined && !isOneOf(CHANGING, call.tool) && isOneOf(nouns, call.tool);
    return isReader && asked.every(([name, it]) => args[name] === it);
  };
  const read = reads.find(isOfSame);
  if (!read) return [];
  const old = read.data.text ?? read.data.value;
  const content = Object.entries(args).find(([name]) => /^(new_?)?(contents?|text|body)$/i.test(name))?.[1];
  if (
    typeof content === "string" &&
    typeof old === "string" &&
    !(isObject(read.data.value) && changesTo(read.data.value, args).length > 0)
  )
    return old === content ? [] : [change(["The text"], old, content)];
  return isObject(read.data.value) ? changesTo(read.data.value, args) : [];
}

/** The host of the page that a browser last reported or opened, for a call that acts on that page. */
export function siteOf({ tool, args, reads }: Call): string | undefined {
  if (!isOneOf(ON_A_PAGE, tool) || "url" in args) return undefined;
  for (const { data, call } of reads) {
    const start = data.text ?? String(leavesOf(data.value)[0]?.value ?? "");
    const reported = /^- Page URL: (\S+)|^uid=\S+ RootWebArea .*url="(\S+)"/m.exec(start.slice(0, 2 * MAX_PATH));
    const url = reported?.[1] ?? reported?.[2] ?? call?.args["url"];
    if (typeof url === "string") return (URL.parse(url) ?? URL.parse(`https://${url}`))?.host || url;
  }
  return undefined;
}

/** For a server on this machine. */
export function linksAmong(args: JsonObject): Sentence[] {
  const paths = leavesOf(args, false).flatMap(({ value }) =>
    typeof value === "string" && value.length <= MAX_PATH && isAbsolute(value) && !/[\0\n]/.test(value)
      ? normalize(value).replace(/(?<=.)[\\/]$/, "")
      : [],
  );
  return [...new Set(paths)].slice(0, MAX_IDS).flatMap((path): Sentence[] => {
    try {
      const real = realPath(path);
      return real === path
        ? []
        : [[quoteAddress(path), " follows a link, and leads to ", quote(real, undefined, 240), "."]];
    } catch {
      return [[quoteAddress(path), " cannot be followed to its end."]];
    }
  });
}
