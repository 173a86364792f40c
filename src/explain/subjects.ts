// What a call acts on, as far as the chat has read it: the record behind each id, old values, the site and real paths.
import { isAbsolute, normalize } from "node:path";
import { asText, isObject, type JsonObject } from "../core/json/json.ts";
import { realPath } from "../policy/paths.ts";
import type { Read } from "../store/recent-reads.ts";
import { excerpt, kindOf, searchFor } from "./places.ts";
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

/** The records with this id in one result. One that was asked for by its id need not repeat it. */
function recordsIn(call: Call, id: Leaf, read: Read) {
  const { value } = read.data;
  const asked = isObject(value) ? leavesOf(read.call?.args ?? {}, false).map((it) => ({ ...it, record: value })) : [];
  const found = [leavesOf(value), asked].flatMap((all) => all.filter((it) => String(it.value) === String(id.value)));
  return found.slice(0, MAX_IDS).flatMap((leaf) => {
    const { record, key } = leaf;
    if (!record || !isIdName(key) || fieldsOf(record).length === 0) return [];
    const item = sourcesOfRead(read).find((it) => it.value === record);
    const title = item?.holds.names[0]?.title ?? guessedName(record).title;
    // A receipt holds the id and little else.
    return [{ read, record, title, score: likeness(call, id, read, leaf) + (title ? 1 : 0) }];
  });
}

/** Where two records fit equally well, one may be forged. Both are shown, and neither gives the id its name. */
function recordsFor(call: Call, id: Leaf): Subject[] {
  const newest = new Map<string | undefined, ReturnType<typeof recordsIn>>();
  for (const read of call.reads) {
    if (!newest.get(read.call?.tool)?.length) newest.set(read.call?.tool, recordsIn(call, id, read));
  }
  const [best, ...rest] = [...newest.values()].flat().sort((a, b) => b.score - a.score);
  const rival = rest.find(({ score, title }) => score === best?.score && title !== best.title);
  const text = String(id.value);
  return [best ?? [], rival ?? []].flat().map(({ read, record, title }) => {
    const source = sourceOfRead(read);
    const note = [quote(text), " in ", ...source.name, " is ", ...fieldsOf(record), "."];
    return { id: text, source, note, ...(!rival && { title, record }) };
  });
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

/** An amount of 7 is not the record with the id 7. Nor may a record give an account or an address a harmless name. */
const mayBeId = ({ key, value }: Leaf): boolean =>
  String(value).length <= MAX_ID &&
  !["account", "address", "link"].includes(kindOf(String(value)) ?? "") &&
  (isIdName(key) || (typeof value === "string" && /^(?!\d+$)\S+$/.test(value)));

export function subjectsOf(call: Call): Subject[] {
  const ids = new Map(
    leavesOf(call.args, false)
      .filter((it) => it.value !== "" && mayBeId(it))
      .map((it) => [String(it.value), it]),
  );
  return [...ids].slice(0, MAX_IDS).flatMap(([text, id]) => {
    const records = recordsFor(call, id);
    return records.length > 0 || !isIdName(id.key) ? records : (lineFor(call, text) ?? []);
  });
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
