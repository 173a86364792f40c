// Where outsiders can write a listing's delimiter, they can add an item that is not among the things listed.
import { mapValues, own, type Json, type JsonObject } from "../../core/json/json.ts";
import { valuesAt } from "../../core/json/template.ts";
import { isForgeable } from "../../core/result/rules.ts";
import type { ToolLabel } from "../../core/tool-label.ts";
import { partsOf, type Labelled, type Origin } from "../../core/value.ts";
import { isWithin } from "../../policy/paths.ts";
import type { Prepared } from "./prepare.ts";
import type { ServedTool } from "../types.ts";

/** What a forgeable listing was a listing of. `real` holds the call's arguments, with real paths. */
export function listedFolders({ written }: ServedTool, real: JsonObject): Pick<Origin, "folders"> {
  if (!isForgeable(written.output?.parse)) return {};
  const folders = (written.input?.paths ?? []).flatMap((name) => valuesAt(name, real)) as string[];
  return folders.length > 0 ? { folders } : {};
}

/** Whether all that an argument took from this listing is a path strictly inside what was listed. */
function staysInside(listing: string, arg: Labelled, real: Json | undefined): boolean {
  if (Array.isArray(real)) return partsOf(arg).every((part, at) => staysInside(listing, part, real[at] as Json));
  const { origin } = arg.labels;
  if (origin?.tool !== listing) return true;
  return typeof real === "string" && (origin.folders ?? []).some((it) => isWithin(real, it) && !isWithin(it, real));
}

/** The call's label, without the picks that a forged item could satisfy. */
export function withSoundPicks(tool: ServedTool, all: ReadonlyMap<string, ServedTool>, call: Prepared): ToolLabel {
  const { label, args, real } = call;
  if (Object.keys(label.input.picks).length === 0) return label;
  const picks = mapValues(label.input.picks, (listings, name) =>
    listings.filter((listing) => {
      const rule = all.get(listing.tool)?.written.output?.parse;
      if (!isForgeable(rule) || rule?.openPicks) return all.has(listing.tool);
      const arg = own(args, name);
      return arg && tool.written.input?.paths?.includes(name) && staysInside(listing.tool, arg, own(real, name));
    }),
  );
  return { ...label, input: { ...label.input, picks } };
}
