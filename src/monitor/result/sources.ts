// Where a result comes from, and what follows if the person answers for that place.
import { dirname } from "node:path";
import type { Config } from "../../policy/schema.ts";
import { faultInSource, kindOfSource } from "../../policy/trusted.ts";
import type { JsonObject } from "../../core/json/json.ts";
import { fillings, valuesAt } from "../../core/json/template.ts";
import { wholeServer } from "../../core/marks.ts";
import { isOutward, type OutputLabel, type ToolLabel } from "../../core/tool-label.ts";
import { isFolder } from "../../policy/paths.ts";
import { isTrustedSource } from "../../policy/trusted-sources.ts";

/** The real paths and typed ids that a call reads. None where the label, for these arguments, cannot name them all. */
export function sourcesOf({ sources = [] }: OutputLabel, real: JsonObject): string[] {
  const filled = sources.map((template) => fillings(template, (name) => valuesAt(name, real)));
  if (filled.includes(undefined)) return [];
  const all = filled.flatMap((it) => it ?? []).map((it) => it.replace(/^file:/, ""));
  // A server may have been redirected, so a URL counts only where the result gives it.
  return all.some((it) => kindOfSource(it) === "url") ? [] : all;
}

export const areTrusted = (config: Config, sources: readonly string[]): boolean =>
  sources.length > 0 && sources.every((source) => isTrustedSource(config, source));

/** Whether a call reads what a trusted server holds. A tool that opens an address returns what is there instead. */
export function readsTrustedServer(config: Config, server: string, label: ToolLabel): boolean {
  const opensAddress = isOutward(label) && label.input.audience.length > 0;
  if (label.access !== "bounded" || opensAddress || !label.output.sources) return false;
  return config.trustedNow().includes(wholeServer(server));
}

function entryFor(source: string): string | undefined {
  const kind = kindOfSource(source);
  if (kind === "url") return `${new URL(source).origin}/**`;
  // A name must not widen its entry, as a wildcard or as a variable.
  if (/[*$\p{Cc}]/u.test(source)) return undefined;
  return kind === "path" ? `${(isFolder(source) ? source : dirname(source)).replace(/\/$/, "")}/**` : source;
}

/** The one entry of `trusted` that would cover these, if there is one: their folder, site or repository. */
export function entryCovering(sources: readonly string[]): string | undefined {
  const [entry, ...others] = new Set(sources.map(entryFor));
  return entry !== undefined && others.length === 0 && !faultInSource(entry) ? entry : undefined;
}
