// The labels of each server that has no pack: drafted from its pinned tools, or saved, for the person to accept or correct.
import { Hono } from "hono";
import * as z from "zod";
import { canonical, isObject, own, type Json } from "../core/json/json.ts";
import { wholeServer } from "../core/marks.ts";
import { auditChange } from "../monitor/audit.ts";
import type { Audit } from "../monitor/types.ts";
import { fileOfConfig } from "../policy/config-names.ts";
import { addTrusted, escapedVariables, removeFromList, setInConfig, writtenTrust } from "../policy/edit.ts";
import { readJsonc } from "../policy/jsonc.ts";
import { serverLabelsSchema, type WrittenLabel } from "../policy/label-schema.ts";
import { digestOfTool, isVoid } from "../policy/labels.ts";
import { serverSchema } from "../policy/server-schema.ts";
import { expandVariables } from "../policy/variables.ts";
import { valueAt } from "../setup/formats/format.ts";
import { judge, type Judgement } from "../setup/packs/draft/judge.ts";
import { correctedLabel, judgementIn, labelFor } from "../setup/packs/draft/label.ts";
import { groupsOf, lineOf, ownQuestion, type Line } from "../setup/packs/draft/screen.ts";
import { serverOf } from "../setup/packs/draft/server.ts";
import type { PinRecord } from "../store/servers/pins.ts";
import type { Person } from "../store/types.ts";
import { bodyOf, gone, type Signed } from "./guard.ts";

export interface Draft {
  readonly config: string;
  readonly server: string;
  /** The digest of the pinned tools. An answer must give it back. */
  readonly seen: string;
  readonly summary: string;
  readonly tools: readonly (Line & { readonly isSaved: boolean })[];
  readonly isLocal: boolean;
  /** The server is in `trusted`. */
  readonly isOwn: boolean;
  readonly ownQuestion: string;
}

/** The file is read as written: the console may lack the variables that its client has. */
function settingsOf({ config, server }: PinRecord) {
  let settings: Json;
  try {
    settings = readJsonc(fileOfConfig(config)).value;
  } catch {
    return undefined;
  }
  const written = valueAt(settings, ["mcpServers", server]);
  if (!isObject(written)) return undefined;
  // Only whether it has a URL matters, and a variable could make that one invalid.
  const stated = "url" in written ? { ...written, url: "https://unset.invalid" } : written;
  const entry = serverSchema.safeParse(expandVariables(stated, process.env).value).data;
  const labels = serverLabelsSchema.safeParse(valueAt(settings, ["labels", server]) ?? {}).data;
  return entry && labels && entry.pack === undefined && !own(labels, "*") ? { entry, labels } : undefined;
}

function stateOf(pins: PinRecord, makesLocal = false) {
  const { entry, labels } = settingsOf(pins) ?? {};
  if (!entry) return undefined;
  const server = serverOf(
    pins.server,
    makesLocal ? { ...entry, local: true } : entry,
    Object.values(pins.pinned).filter((it) => typeof it !== "string"),
  );
  const tools = server.tools.map((tool) => {
    const written = own(labels, tool.definition.name);
    const saved = written && !isVoid(written, tool.definition) ? written : undefined;
    return { tool, saved, judged: saved ? judgementIn(saved, entry.local) : judge(server, tool) };
  });
  return { server, tools, seen: digestOfTool(pins.pinned) };
}

function draftsOf(pins: PinRecord): Draft[] {
  const [{ config, server }, state] = [pins, stateOf(pins)];
  if (!state || state.tools.length === 0) return [];
  const tools = state.tools.map(({ tool, judged, saved }) => ({
    ...lineOf(tool, judged),
    isSaved: saved !== undefined,
  }));
  const summary = groupsOf(tools, state.server.things)
    .map(({ sentence }) => sentence)
    .join(" ");
  const isOwn = writtenTrust(fileOfConfig(config)).includes(escapedVariables(wholeServer(server)));
  return [
    {
      config,
      server,
      seen: state.seen,
      summary,
      tools,
      isLocal: state.server.isLocal,
      isOwn,
      ownQuestion: ownQuestion(server),
    },
  ];
}

/** A gateway's config is its operator's. */
const pinsOf = async (person: Person): Promise<PinRecord[]> =>
  person.id === "local" ? (await person.records.list<PinRecord>("pins/")).map(({ value }) => value) : [];

const line = z.object({
  tool: z.string(),
  effect: z.enum(["reads", "changes", "grave"]),
  sendsOut: z.boolean(),
  content: z.array(z.string()),
});
const answer = z.object({
  config: z.string(),
  server: z.string(),
  seen: z.string(),
  tools: z.array(line),
  isOwn: z.boolean(),
  /** The person says that the server keeps all on this machine. */
  makesLocal: z.boolean().default(false),
});

const isSame = (a: Judgement, b: Judgement): boolean =>
  a.effect === b.effect &&
  a.sendsOut === b.sendsOut &&
  canonical(a.content.toSorted()) === canonical(b.content.toSorted());

function setOwn(config: string, server: string, isOwn: boolean): void {
  const entry = escapedVariables(wholeServer(server));
  if (isOwn && !server.includes("*")) addTrusted(config, wholeServer(server));
  else removeFromList(config, "trusted", entry);
}

export const draftRoutes = (audit: Audit) =>
  new Hono<Signed>()
    .get("/drafts", async (c) => c.json((await pinsOf(c.var.person)).flatMap(draftsOf)))
    .post("/drafts/accept", async (c) => {
      const [{ person }, { config, server, seen, tools, isOwn, makesLocal }] = [c.var, await bodyOf(c, answer)];
      const pins = (await pinsOf(person)).find((it) => it.config === config && it.server === server);
      const state = pins && stateOf(pins, makesLocal);
      if (state?.seen !== seen) return gone("That server or its tools have changed. Look at them again.");
      const settings = state.tools.flatMap(({ tool, saved, judged }) => {
        const found = tools.find((it) => it.tool === tool.definition.name);
        const given = found && makesLocal ? { ...found, sendsOut: judge(state.server, tool).sendsOut } : found;
        if (!given || (saved && isSame(given, judged))) return [];
        const isByHand = saved && saved.drafted === undefined;
        const label: WrittenLabel = isByHand ? correctedLabel(saved, tool, given) : labelFor(state.server, tool, given);
        return [[["labels", server, given.tool], label as Json] as const];
      });
      setInConfig(fileOfConfig(config), makesLocal ? [[["mcpServers", server, "local"], true], ...settings] : settings);
      setOwn(fileOfConfig(config), server, isOwn);
      return c.json({ id: auditChange(audit, person, { tool: "accept_labels", config }) });
    });
