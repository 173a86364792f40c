import { INVALID_PARAMS, UriTemplate } from "@modelcontextprotocol/server";
import { handlesIn } from "../../../core/handles.ts";
import type { Labelled } from "../../../core/value.ts";
import { filledTemplate, listedId, writtenUri } from "../../../monitor/channels/arguments.ts";
import { serversWith, type Entry, type Listings } from "../../../monitor/channels/listings.ts";
import type { Turn } from "../../../monitor/types.ts";
import type { Proxy } from "../../../monitor/proxy.ts";
import { fixed, words, type ForPlanner } from "../../../monitor/release/for-planner.ts";
import { RpcFailure } from "../exchange.ts";

const ALIAS = /^sheepfold:\/\/([0-9a-f]{16})(\/.*)?$/s;
const MAX_MATCHED = 256;
const MAX_VARIABLES = 3;
const MAX_TEMPLATES = 100;

/** Where a client's URI leads. */
export interface Target {
  readonly server: string;
  readonly uri: Labelled;
}

const notFound = (uri: ForPlanner<string>): RpcFailure =>
  new RpcFailure(INVALID_PARAMS, words`No server offers this resource.`, fixed({ uri }));

const schemeOf = (uri: string): string => uri.slice(0, uri.indexOf(":") + 1);
const stemOf = ({ id }: Entry): string => id.split("{", 1)[0] ?? "";

async function byAlias(listings: Listings, alias: string, path: string | undefined): Promise<Target | undefined> {
  const isIt = (entries: readonly Entry[]) => entries.find((entry) => entry.alias === alias);
  const resource = path === undefined ? await listings.find("resources", isIt) : undefined;
  if (resource) return { server: resource.server, uri: listedId(resource) };
  const template = await listings.find("resourceTemplates", isIt);
  if (!template) return undefined;
  try {
    const values = (path ?? "").split("/").slice(1).map(decodeURIComponent);
    return { server: template.server, uri: filledTemplate(template, values) };
  } catch {
    return undefined;
  }
}

function matches({ id }: Entry, uri: string): boolean {
  // The SDK matches by a pattern that backtracks over each variable, and a server wrote the template.
  if (uri.length > MAX_MATCHED || id.split(/[{,]/).length > MAX_VARIABLES + 1) return false;
  try {
    return new UriTemplate(id).match(uri) !== null;
  } catch {
    return false;
  }
}

/** The server that last linked to a URI, else the one that lists it, has a template for it, mentioned it or uses its scheme. */
async function ownerOf(proxy: Proxy, uri: string): Promise<string | undefined> {
  const { listings } = proxy.monitor;
  // A hidden entry must not draw away a URI that the planner took from a shown one.
  const rank = (entry: Entry) => Number(proxy.monitor.channels.isShown(entry));
  const shownFirst = (entries: readonly Entry[]) => entries.toSorted((a, b) => rank(b) - rank(a));
  const servers = serversWith(proxy.servers.states(), "resources");
  if (servers.length <= 1) return servers[0]?.name;
  const linker = listings.uriOwners.linker(uri);
  if (linker) return linker;
  const listed = await listings.find("resources", (entries) => shownFirst(entries).find(({ id }) => id === uri));
  if (listed) return listed.server;
  const templates = await listings.known("resourceTemplates");
  const fitting = templates.filter((entry) => uri.startsWith(stemOf(entry)));
  const byStem = fitting.sort((a, b) => stemOf(b).length - stemOf(a).length);
  const matching = byStem.slice(0, MAX_TEMPLATES).filter((entry) => matches(entry, uri));
  const [closest] = shownFirst([...matching, ...byStem]);
  const mentioner = listings.uriOwners.mentioner(uri);
  if (mentioner && !(closest && matching.includes(closest))) return mentioner;
  const all = [...(await listings.known("resources")), ...templates];
  return (closest ?? shownFirst(all).find(({ id }) => schemeOf(id) === schemeOf(uri)))?.server;
}

/** Resolves an alias, a handle such as that of a link in a hidden result, or a server's own URI. */
export async function locate(proxy: Proxy, turn: Turn, written: ForPlanner<string>): Promise<Target> {
  await proxy.servers.ready;
  const [, alias, path] = ALIAS.exec(written) ?? [];
  if (alias !== undefined)
    return (await byAlias(proxy.monitor.listings, alias, path)) ?? Promise.reject(notFound(written));
  const hasHandles = handlesIn(written).size > 0;
  const { uri = writtenUri(written) } = hasHandles ? await proxy.monitor.expand(turn, { uri: written }) : {};
  if (typeof uri.value !== "string") throw notFound(written);
  // A label's first source is the call, as `tool#id`, or the channel, as `server prompts`, that gave a whole value.
  const [first = ""] = uri.labels.spans ? [] : uri.labels.label.sources;
  const source = proxy.monitor.tools().get(first.replace(/#[^#]*$/, ""))?.server ?? first.replace(/ \w+$/, "");
  const linker = serversWith(proxy.servers.states(), "resources").find(({ name }) => name === source)?.name;
  const server = linker ?? (await ownerOf(proxy, uri.value));
  if (server === undefined) throw notFound(written);
  return { server, uri };
}
