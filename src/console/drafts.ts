// Labels for a server that has no pack, drafted from its pinned tools for the person to accept.
import { Hono } from "hono";
import * as z from "zod";
import { localLabel, seemsToRead, summaryOf } from "../policy/drafts.ts";
import { setInConfig } from "../policy/edit.ts";
import { readJsonc } from "../policy/jsonc.ts";
import { isObject, type Json } from "../core/json/json.ts";
import type { Audit } from "../monitor/types.ts";
import type { Person } from "../store/types.ts";
import type { PinRecord } from "../store/servers/pins.ts";
import type { ToolDefinition } from "../monitor/upstream-types.ts";
import { bodyOf, gone, type Signed } from "./guard.ts";
import { auditChange } from "../monitor/audit.ts";
import { valueAt } from "../setup/formats/format.ts";

export interface Draft {
  readonly config: string;
  readonly server: string;
  readonly tools: readonly { readonly name: string; readonly about: string; readonly onlyReads: boolean }[];
}

/** The file is read as written: the console may lack the variables that its client has. */
function unlabelled({ config, server, pinned }: PinRecord): ToolDefinition[] {
  let settings: Json;
  try {
    settings = readJsonc(config).value;
  } catch {
    return [];
  }
  const entry = valueAt(settings, ["mcpServers", server]);
  const hasLabel = (tool: string) => valueAt(settings, ["labels", server, tool]) !== undefined;
  if (!isObject(entry) || entry["pack"] !== undefined || entry["local"] === false || hasLabel("*")) return [];
  const tools = Object.values(pinned).filter((item) => typeof item !== "string");
  return tools.filter(({ name }) => name !== "*" && !hasLabel(name));
}

/** A gateway's config is its operator's. */
const pinsOf = async (person: Person): Promise<PinRecord[]> =>
  person.id === "local" ? (await person.records.list<PinRecord>("pins/")).map(({ value }) => value) : [];

function draftOf(pins: PinRecord): Draft {
  const tools = unlabelled(pins).map((it) => ({ name: it.name, about: summaryOf(it), onlyReads: seemsToRead(it) }));
  return { config: pins.config, server: pins.server, tools };
}

const accepted = z.object({ config: z.string(), server: z.string(), reads: z.array(z.string()) });

export const draftRoutes = (audit: Audit) =>
  new Hono<Signed>()
    .get("/drafts", async (c) => c.json((await pinsOf(c.var.person)).map(draftOf).filter((it) => it.tools.length > 0)))
    .post("/drafts/accept", async (c) => {
      const [{ person }, { config, server, reads }] = [c.var, await bodyOf(c, accepted)];
      const pins = (await pinsOf(person)).find((it) => it.config === config && it.server === server);
      const tools = pins ? unlabelled(pins) : [];
      if (tools.length === 0) return gone("That server has no tool without a label.");
      setInConfig(config, [
        [["mcpServers", server, "local"], true],
        ...tools.map((it) => [["labels", server, it.name], localLabel(it, reads.includes(it.name))] as const),
      ]);
      return c.json({ id: auditChange(audit, person, { tool: "accept_labels", config }) });
    });
