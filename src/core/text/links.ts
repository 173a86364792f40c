// Where a text can lead whoever reads it. docs/reference/rules.md gives the reasoning.
// INVARIANT: a link yields only its host if every reader would go there. Any other is also given as written, which
// no insider matches. A bound in a pattern here limits what is excused, never what is judged.
import { decodeHTML } from "entities/decode";
import ipaddr from "ipaddr.js";
import tlds from "tlds" with { type: "json" };
import { asWritten, folded, hostOf, LOCAL_ENDINGS, MAX_HOST, stripped } from "./hosts.ts";
import { parseHost } from "./party.ts";

const ENDINGS = new Set([...tlds, ...LOCAL_ENDINGS, "example", "test", "invalid", "onion", "web", "xn"]);
const MAX_LINKS = 100_000;
const TOO_MANY = "too many links to judge";

/** A host and port, then only the punctuation that ends a sentence or closes markup. */
const PLAIN =
  /^((?:[\p{L}\p{N}\p{M}]+(?:(?:\.|-{1,2})[\p{L}\p{N}\p{M}]+)*|\[[\da-f:.]+\])(?::\d{1,5})?)[.,;:!)\]>"'*`_~]*$/iu;

/** The hosts that a link could lead to. `authority` runs from the end of `start` to its path or to a blank. */
function* follow(start: string, authority: string): Generator<string> {
  const plain = authority.length <= MAX_HOST ? PLAIN.exec(authority)?.[1] : undefined;
  const host = hostOf(plain ?? authority);
  if (host) yield host;
  if (!host || plain === undefined || !/^(https?:|[/\\]|$)/i.test(start)) yield asWritten(start + authority);
}

const WITH_SCHEME = /:(?:(?<=(https?):)([/\\]*)|(?<=([a-z][a-z\d+.-]{0,31}|[\d+.-]):)([/\\]{2,}))([^ \t\r\n/?#]*)/gi;
const WITH_SLASHES = /(?<![:/])\/\/([^ \t\r\n/?#]+)/g;
const WITH_WWW = /(?<![a-z\d.@/-])www\.[^ \t\r\n/?#]+/gi;
const WITHOUT_HOST = /(?<![a-z\d])(?:mailto:|xmpp:|javascript:|vbscript:|data:[a-z]+\/)[^ \t\r\n]+/gi;

/** The links that say that they are links. */
function* declared(text: string): Generator<string> {
  for (const [, web, some, other, two, authority = ""] of text.matchAll(WITH_SCHEME)) {
    if (authority !== "" || other) yield* follow(`${web ?? other}:${some ?? two}`, authority);
  }
  for (const [, authority = ""] of text.matchAll(WITH_SLASHES)) {
    if (/\..|^localhost|\[/is.test(authority)) yield* follow("//", authority);
  }
  for (const [authority] of text.matchAll(WITH_WWW)) yield* follow("", authority);
  for (const [link] of text.matchAll(WITHOUT_HOST)) yield asWritten(link.replace(/(?<![.,;:!)>"'])[.,;:!)>"']+$/, ""));
}

// Each target is read ahead, so that a false opening cannot swallow a true one, and ends where the next could begin.
const TARGET = String.raw`(?=[\s>]*(?:"([^"]*)|'([^']*)|<([^<>]*>?)|([^ \t\r\n=(\]]*[=(\]]?)))`;
const ATTRIBUTE = String.raw`(?:href|src|srcset|action|background|poster)\s*=`;
const IN_MARKUP = new RegExp(String.raw`(?:(\]\(|\burl\(|\b${ATTRIBUTE})|(\]:)|=(?!\s*[=>]))${TARGET}`, "gi");
const AUTOLINK = /<([a-z][a-z\d+.-]+:[^ \t\r\n<>]*)>/gi;

/** The targets of Markdown and HTML. They can hold blanks and entities, and need no scheme or dot. */
function* marked(text: string): Generator<string> {
  for (const [, isLink, isDefinition, double, single, angled, bare] of text.matchAll(IN_MARKUP)) {
    const written = double ?? single ?? angled?.replace(/>$/, "") ?? bare ?? "";
    if (!isLink && !/[:/\\&]/.test(written)) continue;
    const target = stripped(unescaped(written));
    const [, start, authority = ""] = /^((?:https?:)?[/\\]{2,}|https?:[/\\]?)([^/?#]*)/i.exec(target) ?? [];
    if (start !== undefined) yield* follow(start, authority);
    else if (isLink ? /^[^#)]/.test(target) : isDefinition && /^[a-z][a-z\d+.-]*:./i.test(target)) {
      yield parseHost(target.replace(/\)[.,]?$/, "")) ?? asWritten(target);
    }
  }
  for (const [, link = ""] of text.matchAll(AUTOLINK)) if (!/^https?:\/\/./i.test(link)) yield asWritten(link);
}

// No reader takes `notes.md` for a host in the plain path of a link, nor either half of a plain email address.
const WEB_PATH =
  /(?<![^\s(<"])https?:\/\/(?:[a-z\d]{1,63}[.-]){0,9}[a-z\d]{1,63}(?::\d{1,4})?\/(?:[a-z\d]{1,99}[./_~%+-]){0,40}[a-z\d]{0,99}/gi;
const HOST_PATH = /\/(?:[a-z\d]{1,99}[./_-]){0,40}[a-z\d]{0,99}/iy;
const ADDRESS = /^(?=.{0,64}@)[a-z\d]+(?:[._+-][a-z\d]+)*@[a-z\d]+(?:[.-][a-z\d]+)*\.[a-z]+\.*$/i;
const STRETCH = /[\w.@+\u0080-\uffff-]+/g;
const NAME = /[^\p{Z}\p{P}\p{Cc}+\uff5c]+(?:(?:\.|-+\.?)[^\p{Z}\p{P}\p{Cc}+\uff5c]+)*/gu;

function isHost(name: string): boolean {
  const labels = name.toLowerCase().split(".");
  const hasEnding = labels.slice(1).some((label) => ENDINGS.has(label.split("-", 1)[0] ?? ""));
  return hasEnding || (labels.length === 4 && /^[\d.]+$/.test(name) && ipaddr.IPv4.isValid(name));
}

/** The hosts that stand in a text with nothing to mark them. Outside prose, only those that go on as a URL does. */
function* bare(original: string, isProse: boolean): Generator<string> {
  const text = original.replace(WEB_PATH, " ");
  const stretches = new RegExp(STRETCH);
  for (let match = stretches.exec(text); match; match = stretches.exec(text)) {
    const [stretch] = match;
    if (!/\.[^.]/.test(stretch)) continue;
    const end = stretches.lastIndex;
    const goesOn = /^(?:[/?#]\S|:\d)/.test(text.slice(end, end + 2));
    if (!goesOn && (!isProse || (stretch.length <= MAX_HOST && ADDRESS.test(stretch)))) continue;
    if (stretch.length > 100 * MAX_HOST) {
      yield asWritten(stretch);
      continue;
    }
    const names = (stretch.match(NAME) ?? []).filter(isHost);
    for (const name of names) yield* follow("", name);
    HOST_PATH.lastIndex = end;
    if (names.length > 0 && HOST_PATH.test(text)) stretches.lastIndex = HOST_PATH.lastIndex;
  }
}

const unescaped = (text: string): string => decodeHTML(text.replace(/\\([!-/:-@[\]-`{-~])/g, "$1"));

function* everyLink(text: string, isProse: boolean): Generator<string> {
  if (isProse) yield* marked(text);
  // As it is written, and as it is shown.
  for (const reading of new Set([text, folded(unescaped(text))])) {
    yield* declared(reading);
    yield* bare(reading, isProse);
  }
}

function collect(links: Iterable<string>): string[] {
  const found = new Set<string>();
  let room = MAX_LINKS;
  for (const link of links) {
    if (room-- === 0) return [TOO_MANY, ...found];
    found.add(link);
  }
  return [...found];
}

/** The host of every link and bare host in a text that people may read. */
export const linksIn = (text: string): string[] => collect(everyLink(text, true));

/** The links in a value that only a program reads, where `c.id` among other words is no host. */
export const urlsIn = (text: string): string[] => collect(everyLink(text, false));

/** Where a value leads if a tool opens it whole, as one URL. */
export function linksOfUrl(text: string): string[] {
  const value = stripped(text);
  return collect([...linksIn(value), ...follow("", /^(?:https?:)?[/\\]*([^/?#]*)/i.exec(value)?.[1] ?? "")]);
}
