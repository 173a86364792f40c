// The config's "trusted": how an entry is written.
import * as z from "zod";
import { isPartyPattern } from "../core/text/party.ts";

export type SourceKind = "path" | "url" | "id";

export function kindOfSource(source: string): SourceKind | undefined {
  if (/^(~([/\\]|$)|\/|[a-z]:[/\\])/i.test(source)) return "path";
  if (/^https?:\/\//i.test(source)) return "url";
  return /^[a-z][\w-]+:[^/]/i.test(source) ? "id" : undefined;
}

/** The address that a URL entry starts with. Only its end may be a wildcard, so that it cannot run into a host's name. */
export function urlPrefix(entry: string): URL | undefined {
  const url = URL.parse(entry.replace(/\/\*\*$/, "/"));
  return url && url.href === url.origin + url.pathname && !url.href.includes("*") ? url : undefined;
}

/** The server that an entry such as `server:notes` names. */
export const serverIn = (entry: string): string | undefined => /^server:(.+)$/s.exec(entry)?.[1];

/** What is wrong with an entry, if anything. */
export function faultInSource(entry: string): string | undefined {
  if (serverIn(entry)) return entry.includes("*") ? "must name one server in full" : undefined;
  const kind = kindOfSource(entry);
  if (kind === "path") return undefined;
  if (kind === "url") {
    return urlPrefix(entry) ? undefined : "must be a URL with no user, query or wildcard, except for a final /**";
  }
  if (kind === "id" && !/^file:/i.test(entry) && isPartyPattern(entry)) return undefined;
  return "must be a full path (~/notes/**), a URL (https://docs.python.org/**), a typed id (github:acme/handbook) or a server (server:notes)";
}

export const trustedSchema = z
  .array(
    z.string().superRefine((entry, context) => {
      const message = faultInSource(entry);
      if (message) context.addIssue({ code: "custom", message });
    }),
  )
  .default([]);
