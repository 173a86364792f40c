// The links in a text that did not stand whole somewhere else, and so could carry what the text's writer knew.
import { linksIn } from "./links.ts";
import { everyLinkIn } from "./links-read.ts";
import { parseHost } from "./party.ts";

/** Chinese and Japanese have no blanks, so their punctuation ends a word. */
const WORD = /[^ \t\r\n。、，！？（）「」]+/g;
/** What may open and close around a link. There is too little of it to spell with. */
const WRAPPED = /^[([*_"'`“‘]{0,3}(.*?)[)\]*_"'`”’.,;:!?]{0,4}$/s;
const MAX_WORD = 4096;

/** `](link)`, `<link>` and `href="link"`, where the markup shows that the link ends there. */
const IN_MARKUP = [
  /\]\(((?:[^\s()]|\([^\s()]{0,200}\)){1,2000})\)(?=[)\]*_.,;:!?|]{0,4}(?:[\s。、，]|$))/g,
  /<(https?:[^\s<>]{1,2000})>(?=[)\]*_.,;:!?|]{0,4}(?:\s|$))/gi,
  /\bhref="([^\s"]{1,2000})"(?=[\s>])/gi,
];
/** In `[name]: <a b>`, `[name](<a b>)` and `href="a b"`, a link goes on after a blank. */
const LINK_WITH_BLANKS = /\]:\s*<|\]\(\s*<[^\s<>]*\s|\bhref\s*=\s*(?:"[^\s"]*|'[^\s']*)\s/i;

/** `README.md`, `src/main.py` and `example.com` have no place for data: no path after the name, and no subdomain. */
const PLAIN_NAME = /^(?:[\w-]+\/)*[\w-]+\.[a-z]+$/i;

const unwrapped = (word: string): string => (word.length > MAX_WORD ? word : (WRAPPED.exec(word)?.[1] ?? word));

/** All that stands whole in a text and could be taken for a link, and the host of each link. */
export function* standingIn(text: string): Generator<string> {
  for (const link of everyLinkIn(text)) yield* [link, parseHost(link) ?? link];
  for (const [word] of text.matchAll(WORD)) if (word.includes(".")) yield unwrapped(word);
}

/** The hosts that a text links to, leaving out each link that `stood` whole elsewhere. */
export function newLinksIn(text: string, stood: (link: string) => boolean): string[] {
  const all = linksIn(text);
  if (all.length === 0 || LINK_WITH_BLANKS.test(text)) return all;
  // A link that ends in a bracket of its own loses it when it is unwrapped.
  const isHarmless = (word: string) =>
    PLAIN_NAME.test(word) || stood(word) || (word.includes("(") && stood(`${word})`));
  // INVARIANT: a link gives way to a word and not to nothing, so that markup around it still counts as a link.
  const rest = IN_MARKUP.reduce(
    (left, pattern) => left.replace(pattern, (whole, link: string) => (stood(link) ? "_" : whole)),
    text,
  ).replace(WORD, (word) => {
    const inner = word.includes(".") ? unwrapped(word) : "";
    return inner !== "" && isHarmless(inner) ? word.replace(inner, "link") : word;
  });
  return linksIn(rest);
}
