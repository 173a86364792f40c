// Hosts as a URL parser reads them, and values that are one URL. docs/reference/rules.md gives the reasoning.
import ipaddr from "ipaddr.js";

export const LOCAL_ENDINGS = ["localhost", "local", "internal", "lan", "localdomain", "home.arpa"];
/** No name this long resolves, and a parser can take quadratic time over one. */
export const MAX_HOST = 1000;
const MAX_SHOWN = 400;
const VISIBLE = /[^\s\p{Cc}]/u;

/** What could not be read as a host, for the person. It is shortened only after it has been judged. */
export const asWritten = (text: string): string =>
  text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN / 2)}…${text.slice(-MAX_SHOWN / 2)}` : text;

/** Text with its look-alike and invisible characters resolved. Normalising a long run at once is quadratic. */
export const folded = (text: string): string =>
  text.replace(/\P{ASCII}{1,64}/gu, (run) =>
    run
      .normalize("NFKC")
      .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
      .replaceAll("\u3002", "."),
  );

/** Without what URL parsers drop: blanks and controls at the ends, tabs and line breaks anywhere. */
export function stripped(text: string): string {
  let end = text.length;
  // A pattern would run out of stack on millions of blanks.
  while (end > 0 && !VISIBLE.test(text.charAt(end - 1))) end--;
  return text.slice(Math.max(text.search(VISIBLE), 0), end).replace(/[\t\r\n]+/g, "");
}

const afterUser = (authority: string): string => authority.slice(authority.lastIndexOf("@") + 1);

/** Where `user@host:port` leads. Only http's parser reads `0x7f.1` as an address, so every scheme gets that one. */
export function hostOf(authority: string): string | undefined {
  const place = afterUser(authority);
  try {
    return place.length > MAX_HOST ? undefined : new URL(`http://${place}`).hostname.replace(/\.$/, "");
  } catch {
    return undefined;
  }
}

function isLocal(host: string, isWeb: boolean): boolean {
  const name = host.replace(/^\[|\]$|\.+$/g, "");
  if (!ipaddr.isValid(name)) {
    return (isWeb && !name.includes(".")) || LOCAL_ENDINGS.some((it) => name === it || name.endsWith(`.${it}`));
  }
  const address = ipaddr.process(name);
  // Public IPv6 is 2000::/3.
  return address.range() !== "unicast" || (address.kind() === "ipv6" && !/^[23]\w{3}:/.test(name));
}

const START = /^(?:view-source:|blob:|jar:)?(?:(https?|wss?|ftp):[/\\]*|([a-z][a-z0-9+.-]*):[/\\]{2,}|[/\\]{2,})?/i;

/** A value that may be one URL. Parsers disagree on whether a backslash ends the host, so both readings are kept. */
function split(text: string) {
  const value = stripped(text);
  const [start = "", web, other] = START.exec(value) ?? [];
  const rest = value.slice(start.length);
  const places = [/^[^/\\?#]*/, /^[^/?#]*/].map((pattern) => afterUser(pattern.exec(rest)?.[0] ?? ""));
  return { value, rest, isWeb: web !== undefined, hasScheme: (web ?? other) !== undefined, places: new Set(places) };
}

/** Whether a value is nothing but a web address, with its scheme. */
export const isWebUrl = (text: string): boolean => /^https?:[^ ]+$/i.test(stripped(text));

/**
 * The hosts on this machine or its network that a value names, if it is one URL, and any that cannot be told apart
 * from one. Without a scheme it needs the look of a URL, unless the tool `opens` it. Names are not looked up.
 */
export function localHostsOf(text: string, opens: boolean): string[] {
  const { value, rest, isWeb, hasScheme, places } = split(text);
  if (/^(?:view-source:|blob:|jar:)?file:/i.test(value)) return ["file:"];
  const isUrl = hasScheme || opens;
  // In a scheme of a server's own, such as `note://inbox/1`, one word is a name and not a host.
  const goesOnline = isWeb || (opens && !hasScheme);
  if (!isUrl && value.includes(" ")) return [];
  return [...places].flatMap((written) => {
    if (written === "" || written.includes(" ")) return [];
    const place = folded(written);
    if (!isUrl && written === rest && !/:\d|^\[|^localhost\.?$/i.test(place) && place.split(".", 4).length < 4)
      return [];
    const host = hostOf(written);
    if (host === undefined) {
      // Padding can make a host too long to parse here, and still leave an address.
      const isPadded =
        written.length > MAX_HOST / 2 && !/[^\w.:%[\]-]/.test(place) && (place !== written || /^0|[.:%]/.test(place));
      return isPadded || (goesOnline && !value.includes(" ")) ? [asWritten(written)] : [];
    }
    // Without a scheme, `3/4` is a fraction and `10:30` a time.
    if (!isUrl && host.startsWith("0.") && host !== "0.0.0.0") return [];
    return isLocal(host, goesOnline) ? [host + (/:\d{1,5}$/.exec(written)?.[0] ?? "")] : [];
  });
}
