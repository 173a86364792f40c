// A party is someone who can receive data, in one lower-case spelling: an email address, a host or a typed id.
// These patterns are allow-lists. They take only what every mail server and URL parser reads in the same way.
const ADDRESS = /^[\w+'-][\w.+'-]{0,63}@[a-z0-9][a-z0-9.-]{0,252}$/i;
const NAMED_ADDRESS = /^[^<>@()\\:"\p{Cc}]{0,200}<([^<>]{3,320})>$/u;
const QUOTED_NAME = /"[^"@\\<>\p{Cc}]{0,200}"(?= *<)/gu;
const TYPED_ID = /^[a-z][a-z0-9_-]{0,30}:(?!\/)[\w.@#+=/:-]{1,300}$/i;
const DOT_SEGMENT = /(^|[:/])\.+(\/|$)/;
const LOCATION = /^(?:https?:\/\/)?([a-z0-9_][a-z0-9_.-]{0,252}|\[[0-9a-f:.]{2,45}\])(?::\d{1,5})?(?:[/?#]|$)/iu;
const UNSAFE_IN_PATH = /[\s\\\p{Cc}]/u;

export const parseTypedId = (text: string): string | undefined =>
  TYPED_ID.test(text) && !DOT_SEGMENT.test(text) ? text.toLowerCase() : undefined;

/** The host of an http(s) URL or a bare host. */
export function parseHost(text: string): string | undefined {
  const host = UNSAFE_IN_PATH.test(text) ? undefined : LOCATION.exec(text)?.[1];
  // Case folding would take the Kelvin sign for a K.
  return host !== undefined && /^[ -~]+$/.test(host) ? host.toLowerCase() : undefined;
}

/** One address or typed id and nothing else, so that no text can ride along with it. */
export function parseBare(text: string): string | undefined {
  if (text.includes("@")) return ADDRESS.test(text) ? text.toLowerCase() : undefined;
  return /^https?:/i.test(text) ? undefined : parseTypedId(text);
}

/** Everyone that a value names, or undefined if any of it does not parse. */
export function parseParties(text: string): string[] | undefined {
  // A mail server would deliver `https://inside.example/@outside.example`, so anything with an @ must be addresses.
  if (!text.includes("@")) {
    const party = parseHost(text.trim()) ?? parseBare(text.trim());
    return party === undefined ? undefined : [party];
  }
  const pieces = text
    .replace(QUOTED_NAME, "")
    .split(/[,;]/)
    .map((piece) => piece.trim());
  const addresses = pieces.filter(Boolean).map((piece) => NAMED_ADDRESS.exec(piece)?.[1] ?? piece);
  return addresses.every((address) => ADDRESS.test(address)) ? addresses.map((it) => it.toLowerCase()) : undefined;
}

const kindOf = (party: string) => (/^[\w-]+:/.test(party) ? "typed" : party.includes("@") ? "address" : "host");

/** Whether text can stand in `insiders`: a party as it is spelled here, with `*` for any stretch of it. */
export function isPartyPattern(pattern: string): boolean {
  const sample = pattern.replaceAll("*", "x");
  return (
    /[^*.@]/.test(pattern) && (parseHost(sample) ?? parseTypedId(sample) ?? parseBare(sample)) === sample.toLowerCase()
  );
}

/** Parties are compared whole: `acme.example` covers neither a subdomain nor an address there. */
export function matchesParty(written: string, party: string): boolean {
  const pattern = written.toLowerCase();
  if (!pattern.includes("*")) return pattern === party;
  const stretches = pattern.split("*").map((text) => text.replace(/\W/g, "\\$&"));
  // What did not parse is given as written, and may end in anything.
  const isParty = (parseHost(party) ?? parseTypedId(party) ?? parseBare(party)) === party;
  return isParty && kindOf(pattern) === kindOf(party) && new RegExp(`^${stretches.join(".*")}$`).test(party);
}

/** The issues of one project that is named in full, as in `jira:ENG-*`. */
const ISSUES_OF_PROJECT = /^jira:\w+-\*$/i;

/**
 * Whether an entry of `insiders` makes nobody an insider. A typed id names a place, such as a repository, a page or a
 * channel, and nothing in the id says whether outsiders can read there. So a wildcard may not choose among places.
 */
export const isVoidInsider = (pattern: string): boolean =>
  pattern.includes("*") && kindOf(pattern) === "typed" && !ISSUES_OF_PROJECT.test(pattern);

export const isInsider = (party: string, insiders: readonly string[]): boolean =>
  insiders.some((pattern) => !isVoidInsider(pattern) && matchesParty(pattern, party));
