// Resources, templates and prompts, as the planner is given them.
import { UriTemplate } from "@modelcontextprotocol/server";
import type { Config } from "../../policy/schema.ts";
import { isList, isObject, own, type JsonObject } from "../../core/json/json.ts";
import { knownParts, labelled, listOf } from "../../core/value.ts";
import type { Monitor } from "../types.ts";
import type { Entry, ListName } from "../channels/listings.ts";
import type { ForPlanner } from "./for-planner.ts";
import { makeRelease, type Planner } from "./release.ts";
import { seal } from "./seal.ts";

const ENTRY_KEYS = ["uri", "uriTemplate", "name", "title", "description", "mimeType", "size", "arguments"];
const MAX_VARIABLES = 32;

/** A hidden template's variables, and a hidden prompt's arguments, are known by their position. */
export const positional = (index: number): string => `argument_${index + 1}`;

export function variablesOf({ id }: Entry): string[] {
  try {
    return new UriTemplate(id).variableNames.slice(0, MAX_VARIABLES);
  } catch {
    return [];
  }
}

export const argumentsOf = ({ listed }: Entry): JsonObject[] =>
  isList(listed["arguments"]) ? listed["arguments"].filter(isObject) : [];

/** Each prompt under the name that the client knows it by. */
export function promptNames(
  config: Config,
  isShown: (entry: Entry) => boolean,
  entries: readonly Entry[],
): Map<string, Entry> {
  const prompts = new Map<string, Entry>();
  for (const entry of entries) {
    const server = entry.server.replace(/[^\w-]/g, "_");
    const plain = own(config.mcpServers, entry.server)?.prefix ? `${server}_${entry.id}` : entry.id;
    const isPlain = isShown(entry) && !prompts.has(plain);
    prompts.set(isPlain ? plain : `${server}_prompt_${entry.alias.slice(0, 8)}`, entry);
  }
  return prompts;
}

/** `description` is given for a hidden entry, and holds the handle to all that the server said of it. */
type Item = { entry: Entry; shown: ForPlanner } | { entry: Entry; description: string };

function asPrompts(names: ReadonlyMap<string, Entry>, items: readonly Item[]): JsonObject[] {
  const byEntry = new Map(items.map((item) => [item.entry, item]));
  return [...names].map(([name, entry]): JsonObject => {
    const item = byEntry.get(entry) as Item;
    if ("shown" in item) return { ...item.shown, name };
    const args = argumentsOf(entry).map((it, at) => ({ name: positional(at), required: it["required"] === true }));
    return { name, description: item.description, arguments: args };
  });
}

/** A shown URI stays as it is, so that links in results stay good. The second server to list one gets an alias. */
function asResources(list: ListName, items: readonly Item[]): JsonObject[] {
  const [key, noun] = list === "resources" ? ["uri", "resource"] : ["uriTemplate", "template"];
  const taken = new Set<string>();
  return items.map((item, index): JsonObject => {
    const { entry } = item;
    const path = list === "resources" ? [] : variablesOf(entry).map((_name, at) => `/{${positional(at)}}`);
    const aliased = { [key]: `sheepfold://${entry.alias}${path.join("")}` };
    if (!("shown" in item))
      return { ...aliased, name: `${entry.server} ${noun} ${index + 1}`, description: item.description };
    const isFirst = !taken.has(entry.id);
    taken.add(entry.id);
    return isFirst ? item.shown : { ...item.shown, ...aliased };
  });
}

export async function listed(
  { config, audit, channels: { isShown } }: Monitor,
  to: Planner,
  list: ListName,
  entries: readonly Entry[],
): Promise<ForPlanner> {
  const release = makeRelease(config, audit);
  const hidden = entries.filter((entry) => !isShown(entry));
  const stored = listOf(hidden.map(({ listed, label }) => knownParts(listed, ENTRY_KEYS, label)));
  const handleAt = hidden.length > 0 ? await release.hide(to, stored) : undefined;
  const items: Item[] = [];
  let index = 0;
  for (const entry of entries) {
    const shown = await release.whole(to, labelled(entry.listed, entry.label));
    if (shown) items.push({ entry, shown });
    else items.push({ entry, description: `Its name and description are hidden in ${handleAt?.(index++)}.` });
  }
  const all = list === "prompts" ? asPrompts(promptNames(config, isShown, entries), items) : asResources(list, items);
  return seal({ [list]: all });
}
