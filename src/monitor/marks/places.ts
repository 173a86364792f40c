// The resources that a call reads and writes, by the templates in its label.
import { isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";
import { words } from "../../core/for-planner.ts";
import { isList, own, type Json, type JsonObject } from "../../core/json/json.ts";
import { fillings, slotsIn, valuesAt } from "../../core/json/template.ts";
import { fromSetup } from "../../core/known-words.ts";
import { Refusal } from "../../core/refusal.ts";
import { listOf, partOf, type Args } from "../../core/value.ts";
import type { WrittenLabel } from "../../policy/label-schema.ts";
import { comparable, realPath, refuseOddPath } from "../../policy/paths.ts";
import type { Prepared, Preparer } from "../resolve/prepare.ts";

const FILE = "file:";
const DOT_SEGMENT = /(^|[/\\])\.\.?([/\\]|$)/;

export type Write = Exclude<NonNullable<NonNullable<WrittenLabel["input"]>["writes"]>[number], string>;

/** One entry of a label's `writes`, or that entry for one item of a list. */
export interface Placed {
  readonly write: Write;
  /** None if the arguments do not say where it goes. */
  readonly resources: readonly string[];
  /** The call's arguments, with only this item in the list. */
  readonly narrow: (args: Args) => Args;
}

/** Where a later part of the template has no argument, the resource is all that the earlier parts name. */
function named(template: string, values: JsonObject, item?: Json): string[] {
  const valuesOf = (name: string) => valuesAt(name, values, item);
  const parts = template.split("/");
  const missing = parts.findIndex((part) => slotsIn(part).some((name) => valuesOf(name).length === 0));
  if (missing === 0) return [];
  const resources = fillings((missing < 0 ? parts : parts.slice(0, missing)).join("/"), valuesOf);
  if (resources) return resources;
  const message = words`The arguments of ${fromSetup(template)} are not plain names, or are too many.`;
  throw new Refusal("BAD_ARGUMENTS", message, "Pass strings or numbers, fewer at a time.");
}

export const namedBy = (templates: readonly string[] | undefined, values: JsonObject): string[] =>
  templates?.flatMap((template) => named(template, values)) ?? [];

/** The path on this machine that a resource names, if it names one. */
export function pathOf(resource: string): string | undefined {
  const path = resource.slice(FILE.length);
  return resource.startsWith(FILE) && isAbsolute(path) ? path : undefined;
}

/** A resource and, for a file, where a write to it would land now. */
export function withLinksFollowed(resource: string): string[] {
  const path = pathOf(resource);
  return [...new Set([resource, ...(path === undefined ? [] : [FILE + comparable(realPath(path))])])];
}

/** INVARIANT: a file is written only under a name that the proxy knows, so that it can mark the file and protect its own. */
function filesNamed(preparer: Preparer, { resource, optional }: Write, call: Prepared, item?: Json): string[] {
  const isGiven = (name: string) => valuesAt(name, call.marked, item).length > 0;
  const slots = slotsIn(resource);
  if (!slots.some(isGiven) && slots.length > 0 && (optional || call.label.access === "bounded")) return [];
  const files = slots.every(isGiven) ? named(resource, call.marked, item) : [];
  if (files.length === 0 || files.some((file) => pathOf(file) !== undefined && DOT_SEGMENT.test(file))) {
    throw new Refusal(
      "BAD_ARGUMENTS",
      "The arguments do not say which file this call would write.",
      words`Pass ${fromSetup(slots.join(" and "))}, with no . or .. in place of a name.`,
    );
  }
  files.flatMap((file) => pathOf(file) ?? []).forEach(refuseOddPath);
  const paths = files.flatMap(withLinksFollowed).flatMap((file) => pathOf(file) ?? []);
  if (paths.some((path) => preparer.isProtected(path, "change"))) {
    throw new Refusal("DENIED_BY_LABEL", "No tool may change the proxy's or a client's settings.", "Use another path.");
  }
  return files;
}

/** Throws a `Refusal` for a write that could not be marked. */
export function placeWrites(preparer: Preparer, { input }: WrittenLabel, call: Prepared): Placed[] {
  // The gate refuses a denied call, with its own reason.
  if (call.label.denied) return [];
  return (input?.writes ?? []).flatMap((written): Placed[] => {
    const write = typeof written === "string" ? { resource: written } : written;
    const resourcesOf = (item?: Json) =>
      write.resource.startsWith(FILE)
        ? filesNamed(preparer, write, call, item)
        : named(write.resource, call.marked, item);
    const { each } = write;
    const list = each === undefined ? undefined : own(call.args, each);
    if (each === undefined || !list || !isList(list.value)) {
      const resources = resourcesOf();
      return resources.length === 0 && write.optional ? [] : [{ write, resources, narrow: (args) => args }];
    }
    return list.value.map((item, at) => ({
      write,
      resources: resourcesOf(item),
      narrow(args) {
        const all = own(args, each) ?? list;
        return { ...args, [each]: listOf([partOf(all, at) ?? all], all.labels.label) };
      },
    }));
  });
}

/** The file on this machine that a URI names, spelt as a tool's write would mark it. */
export function fileAt(uri: string): string | undefined {
  const url = URL.parse(uri);
  if (url?.protocol !== "file:" || url.host !== "") return undefined;
  // An escaped slash is no path to Node, but most servers decode it.
  return comparable(realPath(fileURLToPath(url.href.replaceAll(/%2f/gi, "/"))));
}
