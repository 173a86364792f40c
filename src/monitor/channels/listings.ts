// What the servers list besides tools. Asking for a list sends nothing but the server's own cursor.
import type { Logger } from "pino";
import { createHmac, randomBytes } from "node:crypto";
import { channelLabel } from "../../policy/labels.ts";
import type { Config } from "../../policy/schema.ts";
import { isList, isObject, type Json, type JsonObject } from "../../core/json/json.ts";
import { join, type Label } from "../../core/label.ts";
import type { Records } from "../../store/backend.ts";
import { makePager } from "./pager.ts";
import type { Upstreams, UpstreamState } from "../upstream-types.ts";
import type { UriOwners } from "./uri-owners.ts";
import { mendedAs } from "../result/mend.ts";
import type { ServerLabels } from "./server-labels.ts";

const MAX_PAGES = 100;
const MAX_ENTRIES = 10_000;

const LISTS = {
  resources: { channel: "resources", method: "resources/list", key: "uri", type: "Resource" },
  resourceTemplates: {
    channel: "resources",
    method: "resources/templates/list",
    key: "uriTemplate",
    type: "ResourceTemplate",
  },
  prompts: { channel: "prompts", method: "prompts/list", key: "name", type: "Prompt" },
} as const;

export type ListName = keyof typeof LISTS;

/** One resource, template or prompt of one server. `label` covers `id` and `listed`. */
export interface Entry {
  readonly server: string;
  /** Its URI, template or name at that server. */
  readonly id: string;
  /** As the server listed it. */
  readonly listed: JsonObject;
  readonly label: Label;
  /** Stands for `id`: the same in every process, and of no use to someone who would guess `id` or write in it. */
  readonly alias: string;
}

export const serversWith = (states: readonly UpstreamState[], capability: string): UpstreamState[] =>
  states.filter(({ status, capabilities }) => status === "up" && capability in capabilities);

interface Parts {
  readonly config: Config;
  readonly upstreams: Upstreams;
  readonly serverLabels: ServerLabels;
  readonly uriOwners: UriOwners;
  readonly records: Records;
  readonly log: Logger;
}

export function makeListings({ config, upstreams, serverLabels, uriOwners, records, log }: Parts) {
  const latest = new Map<ListName, Promise<Entry[]>>();

  async function readPages(server: string, name: ListName): Promise<Json[]> {
    const { method } = LISTS[name];
    const signal = AbortSignal.timeout(config.limits.startSeconds * 1000);
    const items: Json[] = [];
    const after = makePager();
    let params: JsonObject | undefined = {};
    try {
      for (let page = 0; page < MAX_PAGES && items.length < MAX_ENTRIES; page++) {
        const reply: JsonObject = await upstreams.request(server, method, params, { signal });
        const found = reply[name];
        if (isList(found)) items.push(...found.slice(0, MAX_ENTRIES - items.length));
        params = after(reply);
        if (!params) return items;
      }
      log.warn({ server, method }, "a list is too long, and was cut");
    } catch {
      log.warn({ server, method }, "a list could not be read");
    }
    return items;
  }

  async function aliasSecret(): Promise<string> {
    const fresh = randomBytes(32).toString("hex");
    return (await records.update<string>("face/alias-secret", (old) => old ?? fresh)) ?? fresh;
  }

  async function entriesOf(server: string, name: ListName): Promise<Entry[]> {
    const { channel, key, type } = LISTS[name];
    const all = (await readPages(server, name)).map((item) => mendedAs(type, item)).filter(isObject);
    // A server that repeats its cursor repeats a page.
    const seen = new Set<Json | undefined>();
    const items = all.filter((item) => !seen.has(item[key]) && seen.add(item[key]));
    if (items.length === 0) return [];
    const [secret, marksAt] = await Promise.all([aliasSecret(), serverLabels.marksAt(server)]);
    const stated = channelLabel(config, server, channel);
    const entries = items.map(async (listed: JsonObject): Promise<Entry> => {
      const id = listed[key] as string;
      const alias = createHmac("sha256", secret).update(JSON.stringify([server, name, id]));
      const label = join(stated, await marksAt(name === "resources" ? id : undefined));
      return { server, id, listed, label, alias: alias.digest("hex").slice(0, 16) };
    });
    return Promise.all(entries);
  }

  async function read(name: ListName): Promise<Entry[]> {
    await upstreams.ready;
    const servers = serversWith(upstreams.servers(), LISTS[name].channel);
    return (await Promise.all(servers.map((server) => entriesOf(server.name, name)))).flat();
  }

  function refresh(name: ListName): Promise<Entry[]> {
    const entries = read(name);
    latest.set(name, entries);
    entries.catch(() => latest.delete(name));
    return entries;
  }

  return {
    uriOwners,

    /** A new list, for the client. */
    async refresh(name: ListName): Promise<Entry[]> {
      const entries = await refresh(name);
      if (name === "resources")
        uriOwners.forget(entries.flatMap(({ id, label }) => (label.integrity === "trusted" ? id : [])));
      return entries;
    },

    /** The list as it was last read. */
    known: (name: ListName): Promise<Entry[]> => latest.get(name) ?? refresh(name),

    /** Looks in the last list, and then in a new one. */
    async find<T>(name: ListName, pick: (entries: readonly Entry[]) => T | undefined): Promise<T | undefined> {
      return pick((await latest.get(name)) ?? []) ?? pick(await refresh(name));
    },

    forget: (): void => latest.clear(),
  };
}

export type Listings = ReturnType<typeof makeListings>;
