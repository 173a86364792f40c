// The links that untrusted control may follow: those that code finds in what it has read. It wrote no part of them.
import { stringsIn, type Json } from "../json/json.ts";
import { linksInText } from "./own-links.ts";

const MAX_LINKS = 1000;
const LINK =
  /(?<![\w.@/-])(?:https?:\/\/|[a-z\d][a-z\d-]{0,62}\.[a-z])[^\s\p{Cc}\p{Pi}\p{Pf}<>"'`\\。、，！？（）「」]+/giu;

export const everyLinkIn = (text: string): Set<string> => linksInText(text, LINK, Infinity);

const withoutScheme = (link: string): string => link.replace(/^https?:\/\//i, "");

/** A bare site is the same link with or without its slash. */
const keyOf = (link: string): string => link.replace(/^((?:https?:\/\/)?[^/?#]+)\/$/i, "$1");

/** A URL follows a link if one of these is among `linksRead`. It may add a scheme only where the link had none. */
export const keysOfUrl = (url: string): string[] => [keyOf(url), keyOf(withoutScheme(url))];

/** Letters and digits alone, since a server may escape or fold what it repeats. */
const skeleton = (text: string): string =>
  text
    .replace(/%(25)*[\da-f]{2}|&#?\w+;/gi, "")
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

/** Whether a link's host, and the start of what follows it, both stand in what the caller wrote. */
function isEcho(link: string, written: string): boolean {
  const [, host = "", rest = ""] = /^([^/?#]*)(.*)/s.exec(withoutScheme(link)) ?? [];
  const next = rest.split(/[/?#=&]/).find((it) => skeleton(it) !== "") ?? "";
  return written.includes(skeleton(host.replace(/^www\./i, ""))) && written.includes(skeleton(next));
}

/** The keys of the links in a value. `written` is what the caller wrote in the call that gave it, which may be echoed. */
export function linksRead(value: Json, written: readonly string[] = []): string[] {
  const own = skeleton(written.join(" "));
  const keys = new Set<string>();
  for (const text of stringsIn(value)) {
    if (keys.size >= MAX_LINKS) break;
    for (const link of linksInText(text, LINK, MAX_LINKS)) {
      if (own === "" || !isEcho(link, own)) keys.add(keyOf(link)).add(keyOf(link.replaceAll("&amp;", "&")));
    }
  }
  return [...keys];
}
