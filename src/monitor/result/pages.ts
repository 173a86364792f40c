// Which page a browser's reply is a copy of. A site may repeat any part of its address, as a 404 page does, and an
// outsider's redirect or link can choose that address. So a page counts only at an address that trusted text spelled.
import { own, stringsIn, type JsonObject } from "../../core/json/json.ts";
import { textIn } from "../../core/result/decode.ts";
import { patternOf } from "../../core/text/patterns.ts";
import type { WrittenLabel } from "../../policy/label-schema.ts";
import { kindOfSource } from "../../policy/trusted.ts";

/** How many addresses are remembered for a server. */
const MAX_SPELLED = 500;
const MAX_ADDRESS = 4096;

export interface Page {
  readonly address: string;
  /** The reply, with the site in place of the address, and without any copy of its text. */
  readonly reply: JsonObject;
}

/** Sites add or drop a final slash. */
const comparable = (url: URL): string => url.href.replace(/\/$/, "");

function pageIn({ output }: WrittenLabel, result: JsonObject): Page | undefined {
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
  return { address, reply: { ...others, content: [{ type: "text", text: rest }] } };
}

/** The addresses that one server's browser may be trusted at. */
export function makePages() {
  const spelled = new Set<string>();
  let lastTrusted: Page | undefined;

  function remember(url: URL | null): void {
    if (url) spelled.add(comparable(url));
    for (const oldest of spelled) if (spelled.size <= MAX_SPELLED || !spelled.delete(oldest)) break;
  }

  function isSpelled(url: URL): boolean {
    const wanted = comparable(url);
    if (wanted === url.origin || spelled.has(wanted)) return true;
    const words = lastTrusted ? textIn(lastTrusted.reply).split(/[\s"']+/) : [];
    return [...new Set(words)].some((word) => {
      const link = URL.parse(word, lastTrusted?.address);
      return link !== null && comparable(link) === wanted;
    });
  }

  return {
    /** Notes where a call sends the browser. */
    noteSent(audience: readonly string[], args: JsonObject): void {
      for (const text of stringsIn(audience.map((name) => own(args, name) ?? null))) {
        if (text.length <= MAX_ADDRESS) remember(URL.parse(text) ?? URL.parse(`https://${text}`));
      }
    },

    /** Notes a page of a trusted site, whose links are trusted text. */
    noteTrusted(page: Page): void {
      remember(new URL(page.address));
      lastTrusted = page;
    },

    /** The page in a reply, if a call or a link on the last trusted page spelled its address. */
    pageIn(written: WrittenLabel, reply: JsonObject): Page | undefined {
      const page = pageIn(written, reply);
      return page && isSpelled(new URL(page.address)) ? page : undefined;
    },
  };
}
