// Which server handed out a URI that it may not list, so that the URI can be read back from there.
import { LRUCache } from "lru-cache";
import { leavesIn, type Json } from "../../core/json/json.ts";
import type { Label } from "../../core/label.ts";
import { mayShow } from "../../core/view.ts";
import type { Upstreams } from "../upstream-types.ts";

const MAX_URIS = 10_000;
const MAX_SEARCHED = 65_536;
const URI = /\b[a-z][a-z\d+.-]{0,30}:\/\/[^\s"'`<>()\\]{0,2000}[^\s"'`<>()\\.,;:]/gi;

function linksIn(value: Json): string[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, part]) =>
    key === "uri" && typeof part === "string" ? part : linksIn(part),
  );
}

export function makeUriOwners(upstreams: Upstreams, hidePrivate: boolean) {
  const linked = new LRUCache<string, string>({ max: MAX_URIS });
  const mentioned = new LRUCache<string, string>({ max: MAX_URIS });
  return {
    /** INVARIANT: only what the planner is shown counts, so hidden text cannot draw a read away. `asked` is not news. */
    note(server: string, result: Json, label: Label, asked?: string): void {
      const servers = upstreams.servers().filter(({ capabilities }) => "resources" in capabilities);
      const isShown = label.integrity === "trusted" && mayShow(label, hidePrivate);
      if (servers.length < 2 || !isShown || !servers.some(({ name }) => name === server)) return;
      for (const uri of linksIn(result)) if (uri !== asked && uri.length < MAX_SEARCHED) linked.set(uri, server);
      const text = leavesIn(result)
        .filter((it) => typeof it === "string")
        .map((it) => it.slice(0, MAX_SEARCHED));
      for (const [uri] of text.join("\n").matchAll(URI)) if (uri !== asked) mentioned.set(uri, server);
    },
    /** The server whose result last had this as a link or an embedded resource. */
    linker: (uri: string) => linked.get(uri),
    /** The server whose result last had this in its text. */
    mentioner: (uri: string) => mentioned.get(uri),
    /** A list has handed these out anew. */
    forget: (uris: readonly string[]): void => uris.forEach((uri) => linked.delete(uri)),
  };
}

export type UriOwners = ReturnType<typeof makeUriOwners>;
