// Where a result comes from, and what follows if the person answers for that place.
import { dirname } from "node:path";
import type { WrittenLabel } from "../../policy/label-schema.ts";
import type { Config } from "../../policy/schema.ts";
import { faultInSource, kindOfSource } from "../../policy/trusted.ts";
import type { JsonObject } from "../../core/json/json.ts";
import { fillings, valuesAt } from "../../core/json/template.ts";
import type { OutputLabel } from "../../core/tool-label.ts";
import { patternOf } from "../../policy/patterns.ts";
import { textIn } from "./decode.ts";
import { isFolder } from "../../policy/paths.ts";
import { isTrustedSource } from "../../policy/trusted-sources.ts";
import type { ServedTool } from "../types.ts";

/** The real paths and typed ids that a call reads. None where the label, for these arguments, cannot name them all. */
export function sourcesOf({ sources = [] }: OutputLabel, real: JsonObject): string[] {
  const filled = sources.map((template) => fillings(template, (name) => valuesAt(name, real)));
  if (filled.includes(undefined)) return [];
  const all = filled.flatMap((it) => it ?? []).map((it) => it.replace(/^file:/, ""));
  // A server may have been redirected, so a URL counts only where the result gives it.
  return all.some((it) => kindOfSource(it) === "url") ? [] : all;
}

/** A page's final address, and the page without it: an outsider who redirects to a site writes the rest of the URL. */
export function pageIn(
  { output }: WrittenLabel,
  result: JsonObject,
): { address: string; page: JsonObject } | undefined {
  if (!output?.address || result["isError"]) return undefined;
  const { pattern, unless } = output.address;
  const text = textIn(result);
  const matcher = patternOf(pattern).matcher(text);
  if (!matcher.matches() || matcher.groupCount() === 0) return undefined;
  if (unless !== undefined && patternOf(unless).matcher(text).find()) return undefined;
  const address = matcher.group(1) ?? "";
  const url = URL.parse(address);
  // Sites echo a query, as a search page does.
  if (!url || kindOfSource(address) !== "url" || url.search !== "") return undefined;
  const rest = text.slice(0, matcher.start(1)) + url.origin + text.slice(matcher.end(1));
  const { structuredContent: _copy, ...others } = result;
  return { address, page: { ...others, content: [{ type: "text", text: rest }] } };
}

export const areTrusted = (config: Config, sources: readonly string[]): boolean =>
  sources.length > 0 && sources.every((source) => isTrustedSource(config, source));

/** Fields tell an outsider's parts from the server's, and a trusted source has no outsider. */
export const asTrusted = (output: OutputLabel): OutputLabel => ({ ...output, integrity: "trusted", fields: {} });

/** A tool's compiled shapes are kept by identity. */
const trustedTools = new WeakMap<ServedTool, ServedTool>();

export function withoutFields(tool: ServedTool): ServedTool {
  const bare = trustedTools.get(tool) ?? { ...tool, label: { ...tool.label, output: asTrusted(tool.label.output) } };
  trustedTools.set(tool, bare);
  return bare;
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
