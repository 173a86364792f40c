import { domainToASCII, domainToUnicode } from "node:url";
import { decodeHTML } from "entities/decode";
import fc from "fast-check";
import { LinkifyIt } from "linkify-it";
import MarkdownIt from "markdown-it";
import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";
import tlds from "tlds" with { type: "json" };
import { describe, expect, test } from "vitest";
import { localHostsOf } from "../../src/core/text/hosts.ts";
import { linksIn } from "../../src/core/text/links.ts";
import { isInsider, parseHost, parseParties } from "../../src/core/text/party.ts";
import { SEEDED } from "./arbitraries.ts";

const RUNS = Number(process.env["LINK_RUNS"] ?? 600);
const linkifiers = [false, true].map((urlAuth) => new LinkifyIt({ fuzzyLink: true, fuzzyIP: true, urlAuth, tlds }));
const markdown = new MarkdownIt({ linkify: true, html: true });
markdown.linkify.set({ fuzzyLink: true });
const GFM = { extensions: [gfm()], htmlExtensions: [gfmHtml()], allowDangerousHtml: true };

const targetsIn = (html) => [...html.matchAll(/<(?:a href|img src)="([^"]*)"/g)].map(([, it]) => decodeHTML(it));

/** The hosts that a browser would go to from the links that these libraries make of a text. */
function hostsLinkedIn(text) {
  const targets = [
    ...linkifiers.flatMap((it) => it.match(text) ?? []).map(({ url }) => url),
    ...targetsIn(markdown.render(text)),
    ...targetsIn(micromark(text, GFM)),
  ];
  return targets.flatMap((target) => {
    try {
      return new URL(target.replace(/^\/\//, "http://")).hostname.replace(/\.+$/, "");
    } catch {
      return [];
    }
  });
}

const one = (...texts) => fc.constantFrom(...texts);
const start = one(
  "",
  "",
  "https://",
  "https://",
  "HTTP://",
  "http:",
  "ftp://",
  "//",
  "www.",
  "https:\\\\",
  "&#104;ttps://",
  "https\\://",
  "ann@",
);
const host = one(
  "acme.com",
  "acme.com",
  "wiki.acme.com",
  "wiki.acme.com",
  "evil.com",
  "evil.zzz",
  "bücher.de",
  "пример.рф",
  "xn--e1afmkfd.xn--p1ai",
  "😀.ws",
  "203.0.113.9",
  "0xcb007109",
  "[2001:db8::1]",
  "evil",
);
const noise = one(
  ..."!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~".split(""),
  " ",
  "\n",
  "\t",
  "\u00a0",
  "\u200b",
  "\u00ad",
  "。",
  "／",
  "｜",
  "\u0001",
  "..",
  "---",
  "&#46;",
  "&commat;",
  "%2e",
  ":80",
  "/a",
  "/a.md",
  "/a_",
  "/a%20",
  "a",
  "](",
);
const noises = fc.array(noise, { maxLength: 2 }).map((it) => it.join(""));
const wrap = one(
  "§",
  "§",
  "§",
  "see § now",
  "(§)",
  "<§>",
  "*§*",
  "_§_",
  "~~§~~",
  "[a](§)",
  "![a](<§>)",
  "[a]\n\n[a]: §",
  "[a]\n\n> [a]:\n> <§>",
  '<a href="§">a</a>',
  "|a|\n|-|\n|§|",
);
const anyText = fc
  .tuple(wrap, fc.array(fc.tuple(noises, start, host, noises), { minLength: 1, maxLength: 2 }))
  .map(([around, parts]) => around.replace("§", () => parts.flat().join("")));

describe("beside linkify-it, markdown-it and micromark with GFM", () => {
  const INSIDERS = ["acme.com", "*.acme.com"];
  // Only the end of a name decides who gets the visit, and nobody can register a name with a symbol in it.
  const ownerOf = (name) => {
    const end = (domainToUnicode(name) || name)
      .split(/[^a-z\d.:[\]\u0080-\uffff-]/)
      .at(-1)
      .replace(/^[.-]+/, "");
    return domainToASCII(end) || end;
  };
  const samples = fc.sample(anyText, { ...SEEDED, numRuns: RUNS }).map((text) => ({
    text,
    linked: hostsLinkedIn(text)
      .map(ownerOf)
      .filter((name) => name !== ""),
    found: linksIn(text),
  }));

  test("every host that they link to is found, or its link is given as written", () => {
    const isMissed = ({ linked, found }) =>
      found.every((it) => parseHost(it) === it && !it.includes("_")) &&
      linked.some((name) => name.includes(".") && !found.map(ownerOf).includes(name));
    expect(
      samples
        .filter(isMissed)
        .slice(0, 12)
        .map((it) => JSON.stringify(it)),
    ).toEqual([]);
  });

  test("no text that they link outside passes for one that stays inside", () => {
    const passing = samples.filter(({ found }) => found.every((it) => isInsider(it, INSIDERS)));
    expect(
      passing
        .filter(({ linked }) => linked.some((name) => !isInsider(name, INSIDERS)))
        .slice(0, 12)
        .map((it) => JSON.stringify(it)),
    ).toEqual([]);
    expect(passing.filter(({ linked }) => linked.length > 0).length).toBeGreaterThan(RUNS / 100);
  });

  test("most hosts are found by name", () => {
    const named = samples.flatMap(({ linked, found }) => linked.map((name) => found.includes(name)));
    expect(named.filter(Boolean).length / named.length).toBeGreaterThan(0.8);
  });
});

test.each([
  ["See https://wiki.acme.com/My%20Notes.md.", ["wiki.acme.com"]],
  ["[a](https://wiki.acme.com), **https://wiki.acme.com/a**", ["wiki.acme.com"]],
  ['<a href="https://wiki.acme.com/a">a</a> <a href="#top">b</a>', ["wiki.acme.com"]],
  ["wiki.acme.com/docs/a.md", ["wiki.acme.com"]],
  ["Bücher.de", ["xn--bcher-kva.de"]],
  ["http://0xcb007109/", ["203.0.113.9"]],
  ["Ann <ann.black@acme.com>, bo@acme.com.", []],
  ["a = b; // note\n[10:30]: Ann: v1.2 costs 3.50", []],
])("%j links to %j", (text, hosts) => expect(linksIn(text)).toEqual(hosts));

// A quadratic pattern would take many seconds at this size.
const SIZE = Number(process.env["LINK_SIZE"] ?? 60_000);
test.each([
  "a",
  "a.",
  ".",
  "!",
  " ",
  "\u0001",
  "](",
  "]: ",
  "= ",
  '="',
  "=>",
  "<a",
  "src ",
  "a@",
  "//",
  ":",
  "\\",
  "&a",
  "www.",
  "a-",
  "0",
  "é",
  "\u0301\u0316",
  "😀",
  "a.com/",
  "some words. ",
])("a long run of %j is judged in linear time", (unit) => {
  const run = unit.repeat(SIZE / unit.length);
  for (const text of [`x${run}x`, `https://a${run}x/`]) {
    expect(linksIn(`${text} evil.com`).some((it) => /^evil\.com$|^too many/.test(it))).toBe(true);
    localHostsOf(text, false);
    parseParties(text);
  }
});

test("a local address is found behind 20 MB of control characters", () =>
  expect(localHostsOf(`${"\u0001".repeat(20_000_000)}http://localhost/я`, false)).toEqual(["localhost"]));
