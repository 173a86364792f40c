// Links from a value to the mail, file or page that it came from.
import type { Label } from "../../core/label.ts";
import type { Origin } from "../origins.ts";
import { post } from "./api.ts";
import { h, type Child } from "./dom.ts";
import { later } from "./load.ts";
import { link } from "./parts.ts";
import { labelChips, prose, worded } from "./text.ts";

type Sourced = Pick<Label, "sources" | "doubts" | "byAgent"> & { readonly wasSent?: boolean };

export function originLinks(origins: readonly Origin[], lead = "from "): Child {
  const links = origins.map(({ id, name }, at) => [
    at > 0 && ", ",
    id ? link("source", id, worded(name)) : worded(name),
  ]);
  return links.length > 0 && h("span", { class: "sources" }, lead, links);
}

/** A server's own value names its call first, and `handle`, where it is known, leads to the one record. */
export function sourceLinks({ sources, doubts, byAgent, wasSent }: Sourced, handle?: string): Child {
  const [tool] = sources[0]?.split("#") ?? [];
  if (!tool) return undefined;
  if (handle && !byAgent) return h("span", { class: "sources" }, "from ", link("value", handle, prose(tool)));
  const label = { sources, doubts, wasSent };
  return later(JSON.stringify(label), () => post<Origin[]>("origins", label), originLinks);
}

export const provenance = (label: Label & Sourced): Child =>
  h("span", { class: "chips" }, labelChips(label), sourceLinks(label));
