import { createHash } from "node:crypto";
import { canonical, isObject, mapValues, own, type JsonObject } from "../core/json/json.ts";
import type { Label } from "../core/label.ts";
import type { ToolLabel } from "../core/tool-label.ts";
import type { WrittenLabel } from "./label-schema.ts";
import type { Config } from "./schema.ts";
import { standing } from "./versions.ts";

export interface FoundLabel {
  readonly written: WrittenLabel;
  /** Where it came from, for the person. */
  readonly labelSource: string;
  readonly gained: readonly string[];
}

export const digestOfTool = (definition: object): string =>
  createHash("sha256").update(canonical(definition)).digest("hex").slice(0, 32);

/** Whether a label was drafted for a definition that has since changed. */
export const isVoid = ({ drafted }: WrittenLabel, definition: object): boolean =>
  drafted !== undefined && drafted !== digestOfTool(definition);

/** The keys that can only restrict a call. They outlive a pack that no longer fits its tool. */
const guardsOf = ({ input, output, cases }: WrittenLabel): WrittenLabel => ({
  input: { paths: input?.paths ?? [], writes: input?.writes ?? [], refers: input?.refers ?? [], files: input?.files },
  output: { reads: [...(output?.reads ?? []), ...(output?.lists ?? [])] },
  cases: cases?.filter((it) => it.deny).map(({ when }) => ({ when, deny: true })) ?? [],
});

function overlay(under: WrittenLabel, over: WrittenLabel): WrittenLabel {
  // Other `reads` name other resources than those that the pack has divided.
  const undivided = over.output?.reads && { parts: undefined, sections: undefined };
  return {
    ...under,
    ...over,
    input: { ...under.input, ...over.input, args: { ...under.input?.args, ...over.input?.args } },
    output: {
      ...under.output,
      ...undivided,
      ...over.output,
      fields: { ...under.output?.fields, ...over.output?.fields },
    },
    cases: [...(over.cases ?? []), ...(under.cases ?? [])],
  };
}

/** A tool's label: the config's, key by key over its pack's. In each, the tool's name comes before `*`. */
export function findLabel(
  config: Config,
  server: string,
  tool: { name: string; inputSchema: JsonObject },
  version?: string,
): FoundLabel {
  const pack = own(config.packs, server);
  const isCurrent = pack && ["same", "newer"].includes(standing(pack, version));
  const [current, older, configured] = [
    pack?.tools,
    isCurrent ? undefined : pack?.older,
    own(config.labels, server),
  ].map((all) => own(all, tool.name) ?? own(all, "*"));
  const packed = current && older ? overlay(current, older) : current;
  if (configured && isVoid(configured, tool)) {
    return { written: guardsOf(overlay(packed ?? {}, configured)), labelSource: "default", gained: [] };
  }
  const known = own(pack?.arguments, tool.name);
  const { properties } = tool.inputSchema;
  const gained = known && isObject(properties) ? Object.keys(properties).filter((name) => !known.includes(name)) : [];
  const fromPack = `pack ${config.mcpServers[server]?.pack}${gained.length > 0 ? " (out of date, so strict)" : ""}`;
  const staysHere = !pack && own(config.mcpServers, server)?.local && !configured?.input?.audience?.length;
  const usual: WrittenLabel = staysHere ? { input: { confidentiality: "private" } } : {};
  return {
    written: overlay(packed && gained.length > 0 ? guardsOf(packed) : (packed ?? usual), configured ?? {}),
    labelSource: [configured && "config", packed && fromPack].filter(Boolean).join(" over ") || "default",
    gained,
  };
}

/** Fills in what a label leaves out, each key with its strictest value. `nameOf` gives a sibling tool's served name. */
export function withDefaults(written: WrittenLabel, nameOf = (tool: string) => tool): ToolLabel {
  const { access = "privileged", input = {}, output = {} } = written;
  const listing = (entry: string) => ({
    tool: nameOf(entry.slice(0, entry.indexOf(":"))),
    path: entry.slice(entry.indexOf(":") + 1),
  });
  return {
    access,
    input: {
      integrity: input.integrity ?? (access === "bounded" ? "untrusted" : "constrained"),
      args: input.args ?? {},
      confidentiality: input.confidentiality ?? "public",
      audience: input.audience ?? [],
      unaddressed: input.unaddressed ?? "public",
      refers: input.refers ?? [],
      picks: mapValues(input.picks ?? {}, (entries) => entries.map(listing)),
      ...(input.payment && { payment: input.payment }),
    },
    output: {
      integrity: output.integrity ?? "untrusted",
      confidentiality: output.confidentiality ?? "private",
      fields: output.fields ?? {},
      ...(output.readers && { readers: output.readers }),
      // A label that states an integrity has the last word.
      ...(output.integrity === undefined && { sources: output.sources ?? [] }),
    },
  };
}

export type Channel = "resources" | "prompts";

/** The label of a server's resources or prompts. No schema bounds them, so anything short of trusted is untrusted. */
export function channelLabel(config: Config, server: string, channel: Channel): Label {
  const written = { ...own(config.packs, server)?.[channel], ...own(config.mcpServers, server)?.[channel] };
  return {
    integrity: written.integrity === "trusted" ? "trusted" : "untrusted",
    readers: written.confidentiality === "public" ? null : [],
    sources: [`${server} ${channel}`],
  };
}
