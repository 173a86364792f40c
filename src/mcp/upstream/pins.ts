import { isListed, type ServerConfig } from "../../policy/server-schema.ts";
import { canonical, own, withoutLongs } from "../../core/json/json.ts";
import type { Records } from "../../store/backend.ts";
import { pinKey, type Item, type Items, type PinRecord } from "../../store/servers/pins.ts";
import { repaired } from "./repair.ts";
import type { LeftOut, ToolDefinition } from "../../monitor/upstream-types.ts";

/** The text that a server puts before the model without being called. */
export interface Catalogue {
  readonly tools: readonly ToolDefinition[];
  readonly leftOut?: readonly LeftOut[];
  readonly instructions?: string | undefined;
}

const keyOf = (tool: ToolDefinition): string => `tool:${tool.name}`;

/** Stored pins hold long numbers as doubles. */
const itemsOf = ({ tools, instructions }: Catalogue): Items => ({
  ...(instructions && { instructions }),
  ...Object.fromEntries(tools.map((tool) => [keyOf(tool), withoutLongs(tool, "double")])),
});

// The order of keys is nearly always the same, and the first comparison is several times faster.
const same = (a: unknown, b: unknown): boolean =>
  JSON.stringify(a) === JSON.stringify(b) || canonical(a) === canonical(b);

/** One server's pins. A tool that the config leaves out is pinned too, but its changes are not worth the person's time. */
export function makePins(records: Records, config: string, server: string, settings: ServerConfig) {
  const isServed = ({ name }: { name: string }) => isListed(settings, name);
  const key = pinKey(config, server);

  const differing = (items: Items, pinned: Items): Items =>
    Object.fromEntries(Object.entries(items).filter(([name, item]) => !same(item, own(pinned, name))));

  function wanted(items: Items, { leftOut = [] }: Catalogue): Items {
    const unfit = new Set(leftOut.map(({ name }) => name));
    const isWanted = (item: Item) => typeof item === "string" || (isServed(item) && !unfit.has(item.name));
    return Object.fromEntries(Object.entries(items).filter(([, item]) => isWanted(item)));
  }

  function sift(offer: Catalogue, pinned: Items) {
    const items = wanted(itemsOf(offer), offer);
    const differences = differing(items, pinned);
    const tools = offer.tools.filter((tool) => own(items, keyOf(tool)) && !own(differences, keyOf(tool)));
    const served = new Set(tools.map(({ name }) => name));
    const known = [...offer.tools, ...Object.values(pinned).filter((item) => typeof item !== "string")];
    return {
      tools: tools.map(repaired),
      leftOut: offer.leftOut?.filter(isServed),
      unserved: known.filter(({ name }) => !served.has(name)),
      instructions: own(differences, "instructions") ? undefined : offer.instructions,
      withheld: Object.keys(differences).length,
    };
  }

  return {
    /** Pins a first offer, notes how a later one differs, and returns the part that may be served. */
    async record(offer: Catalogue) {
      const items = itemsOf(offer);
      const change = (old: PinRecord | undefined): PinRecord => {
        if (!old) return { config, server, pinned: items, offered: {} };
        const offered = wanted(differing(items, old.pinned), offer);
        return same(offered, old.offered) ? old : { ...old, offered };
      };
      const old = await records.get<PinRecord>(key);
      const now = change(old) === old ? old : await records.update(key, change);
      return sift(offer, now?.pinned ?? {});
    },

    /** The part that may be served now. It writes nothing, so two proxies with different offers do not take turns. */
    async review(offer: Catalogue) {
      return sift(offer, (await records.get<PinRecord>(key))?.pinned ?? {});
    },
  };
}
