import { fileURLToPath } from "node:url";
import type { WrittenLabel } from "../../policy/label-schema.ts";
import { channelLabel } from "../../policy/labels.ts";
import type { Config } from "../../policy/schema.ts";
import { isList, own, stringsIn, type Json, type JsonObject } from "../../core/json/json.ts";
import { isUntrusted, join, joinAll, TRUSTED, type Label } from "../../core/label.ts";
import { linksIn } from "../../core/text/links.ts";
import { Refusal } from "../../core/refusal.ts";
import { worstOf } from "../../core/result/fields.ts";
import { fillings, slotsIn, valuesAt } from "../../core/json/template.ts";
import { isOutward, type ToolLabel } from "../../core/tool-label.ts";
import {
  joinedWith,
  labelled,
  labelOf,
  listOf,
  objectOf,
  partsOf,
  type Args,
  type Labelled,
} from "../../core/value.ts";
import { words } from "../../core/for-planner.ts";
import { fromSetup } from "../../core/known-words.ts";
import type { Person, Resources } from "../../store/types.ts";
import type { Cleared } from "../send.ts";
import { comparable, isPlainFile, realPath } from "../../policy/paths.ts";
import type { Names, Preparer } from "../resolve/prepare.ts";
import { areTrusted, asTrusted, sourcesOf } from "../result/sources.ts";
import type { ServedTool } from "../types.ts";

/** Where a later part of the template has no argument, the resource is all that the earlier parts name. */
export function named(template: string, values: JsonObject, item?: Json): string[] {
  const valuesOf = (name: string) => valuesAt(name, values, item);
  const parts = template.split("/");
  const missing = parts.findIndex((part) => slotsIn(part).some((name) => valuesOf(name).length === 0));
  if (missing === 0) return [];
  const resources = fillings((missing < 0 ? parts : parts.slice(0, missing)).join("/"), valuesOf);
  if (resources) return resources;
  const message = words`The arguments of ${fromSetup(template)} are not plain names, or are too many.`;
  throw new Refusal("BAD_ARGUMENTS", message, "Pass strings or numbers, fewer at a time.");
}

export const marksOn = async (store: Resources, resources: readonly string[]): Promise<Label> =>
  joinAll(await Promise.all(resources.map((resource) => store.labelOf(resource))));

export interface Marker {
  readonly config: Config;
  readonly person: Person;
  readonly preparer: Preparer;
}

type Write = Exclude<NonNullable<NonNullable<WrittenLabel["input"]>["writes"]>[number], string>;

const labelOfAll = (items: readonly Labelled[]): Label => joinAll(items.map(({ labels }) => labelOf(labels)));

/** A move's arguments look harmless whatever it brought. */
const MOVED = labelled("This was moved here, and what it holds is not shown. Read it where it is.", TRUSTED);

/** Keeps the arguments, so that the person can read what was written before they clear its mark. */
async function keep({ vault }: Person, args: Args, label: Label): Promise<string | undefined> {
  return isUntrusted(label) ? vault.put(joinedWith(objectOf(args), label)) : undefined;
}

/** What reading a move's source would have given. A lone file brings no name along, and a folder brings many. */
async function carriedBy({ config, person, preparer }: Marker, tool: ServedTool, { from }: Write, paths: Names) {
  if (!from) return { content: TRUSTED, names: TRUSTED };
  const { written, label, marked, origins } = preparer.prepareRead(tool, from, paths);
  const sources = sourcesOf(label.output, origins);
  const read = written.output?.reads?.flatMap((template) => named(template, marked)) ?? [];
  const output = areTrusted(config, sources) ? asTrusted(label.output) : label.output;
  const content = join(worstOf(output), await marksOn(person.resources, read));
  const isFile = (resource: string) => resource.startsWith("file:") && isPlainFile(resource.slice("file:".length));
  return { content, names: read.length > 0 && read.every(isFile) ? TRUSTED : content };
}

/** The call, or one call for each item of the list that a write goes through. */
function dividedBy(each: string | undefined, args: Args): { args: Args; item?: Json }[] {
  const list = each === undefined ? undefined : own(args, each);
  if (each === undefined || !list || !isList(list.value)) return [{ args }];
  return partsOf(list).map((item) => ({
    args: { ...args, [each]: listOf([item], list.labels.label) },
    item: item.value,
  }));
}

export async function markWrites(marker: Marker, tool: ServedTool, paths: Names, call: Cleared): Promise<void> {
  const { person } = marker;
  for (const written of tool.written.input?.writes ?? []) {
    const write = typeof written === "string" ? { resource: written } : written;
    const carried = await carriedBy(marker, tool, write, paths);
    for (const { args, item } of dividedBy(write.each, call.args)) {
      const naming = Object.entries(args).flatMap(([name, arg]) => (write.content?.includes(name) ? [] : [arg]));
      const names = joinAll([call.control, carried.names, labelOfAll(naming)]);
      const label = joinAll([names, carried.content, labelOfAll(Object.values(args))]);
      const detail = { names, written: await keep(person, write.from ? { ...args, note: MOVED } : args, label) };
      for (const resource of named(write.resource, paths.marked, item))
        await person.resources.mark(resource, label, detail);
    }
  }
}

/** Whether all that is untrusted in a value stands as a server returned it. */
export const isUnmodified = (item: Labelled): boolean =>
  !isUntrusted(labelOf(item.labels)) ||
  (item.labels.origin !== undefined && !labelOf(item.labels).byAgent) ||
  (!isUntrusted(item.labels.label) && partsOf(item).every(isUnmodified));

/** Stands for everything in a server, where a write's label does not say what it changes. */
export const serverMark = (server: string): string => `server:${server}`;

/**
 * Such a write is remembered in two cases. A link that a model wrote has passed no gate if the tool is not outward, and
 * would come back as the server's own. And trusted resources or prompts could quote whatever was written.
 */
export async function markServer({ person, config }: Marker, server: string, tool: ToolLabel, call: Cleared) {
  const label = join(call.passed, call.control);
  if (!isUntrusted(label)) return;
  const written = Object.values(call.args).filter((arg) => isUntrusted(call.control) || !isUnmodified(arg));
  const hasLink =
    !isOutward(tool) && written.some(({ value }) => stringsIn(value).some((text) => linksIn(text).length > 0));
  const isQuotable = (["resources", "prompts"] as const).some((it) => !isUntrusted(channelLabel(config, server, it)));
  if (!hasLink && !isQuotable) return;
  const detail = { written: await keep(person, call.args, label) };
  await person.resources.mark(serverMark(server), hasLink ? { ...label, byAgent: true } : label, detail);
}

/** The file on this machine that a URI names, spelt as a tool's write would mark it. */
export function fileAt(uri: string): string | undefined {
  const url = URL.parse(uri);
  if (url?.protocol !== "file:" || url.host !== "") return undefined;
  // An escaped slash is no path to Node, but most servers decode it.
  return comparable(realPath(fileURLToPath(url.href.replaceAll(/%2f/gi, "/"))));
}
