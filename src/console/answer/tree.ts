// Markdown as a tree that a page or a terminal can draw. No HTML is made or read on the way.
import MarkdownIt, { type Token } from "markdown-it";
import { join, TRUSTED, type Label } from "../../core/label.ts";
import { readCsv } from "./csv.ts";

/** A stretch of an answer. It has a label where it was filled in, and a `part` where that is a list or an object. */
export interface Stretch {
  readonly text: string;
  readonly label?: Label;
  readonly part?: unknown;
}

const TAGS = [
  "p",
  "ul",
  "ol",
  "li",
  "blockquote",
  "table",
  "thead",
  "tbody",
  "tr",
  "th",
  "td",
  "strong",
  "em",
  "s",
] as const;
export type Tag = (typeof TAGS)[number] | "heading" | "pre" | "code" | "hr";

export type Node<S> =
  | string
  /** `number`: a heading's level, or an item's number. */
  | { readonly tag: Tag; readonly children: Node<S>[]; readonly number?: number; readonly align?: string }
  /** `label` covers the address. A bare address has no children. */
  | { readonly tag: "link" | "image"; readonly children: Node<S>[]; readonly address: string; readonly label: Label }
  | { readonly tag: "quote" | "mark"; readonly children: Node<S>[]; readonly stretch: S; readonly label: Label };

/** A longer value gets a block, wherever it stands. */
const MAX_INLINE = 300;

function parser() {
  const markdown = new MarkdownIt({ html: false, linkify: true });
  markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
  // Addresses are shown as they are, and judged by whatever opens one.
  return Object.assign(markdown, { validateLink: () => true, normalizeLink: String, normalizeLinkText: String });
}
const forModels = parser();
/**
 * A mail or a file was not written as Markdown, so the rules that would drop its characters are off, as is the
 * one that makes a heading of the lines above a signature's dashes.
 */
const forData = parser().disable(["escape", "entity", "reference", "lheading"]);

/** Models write this for a new line in a table's cell. */
const withBreaks = (text: string): string => text.replaceAll(/<br ?\/?>/gi, "\n");

/** How a text's stand-ins are filled again. */
interface Filling<S> {
  readonly text: (text: string, isCode?: boolean) => Node<S>[];
  readonly address: (written: string) => { address: string; label: Label };
}

/** A paragraph ends before a quote and starts again after it. */
function paragraphs<S>(children: readonly Node<S>[]): Node<S>[] {
  const blocks: Node<S>[] = [];
  let open: Node<S>[] | undefined;
  for (const child of children) {
    if (typeof child !== "string" && child.tag === "quote") {
      blocks.push(child);
      open = undefined;
    } else if (open) open.push(child);
    else if (typeof child !== "string" || child.trim()) {
      blocks.push({ tag: "p", children: (open = [typeof child === "string" ? child.trimStart() : child]) });
    }
  }
  return blocks;
}

/** An item that starts with `[ ]` or `[x]` gets a box. */
function tickTask<S>(first: Node<S> | undefined): void {
  if (typeof first !== "object" || first.tag !== "p" || typeof first.children[0] !== "string") return;
  first.children[0] = first.children[0].replace(/^\[ \] /, "☐ ").replace(/^\[x\] /i, "☑ ");
}

function nodesOf<S>(tokens: readonly Token[], filling: Filling<S>): Node<S>[] {
  let next = 0;

  function leaf({ type, content, children, attrs }: Token): Node<S>[] {
    if (type === "inline") return nodesOf(children ?? [], filling);
    if (type === "softbreak" || type === "hardbreak") return ["\n"];
    if (type === "hr") return [{ tag: "hr", children: [] }];
    if (type === "code_inline") return [{ tag: "code", children: filling.text(content, true) }];
    if (type === "fence" || type === "code_block")
      return [{ tag: "pre", children: filling.text(content.trimEnd(), true) }];
    if (type !== "image") return filling.text(content);
    return [{ tag: "image", children: filling.text(content, true), ...filling.address(String(attrs?.[0]?.[1])) }];
  }

  function branch(token: Token, before: Node<S> | undefined): Node<S>[] {
    const { tag, markup, info } = token;
    const children = siblings();
    if (tag === "p") return paragraphs(children);
    if (tag === "li") tickTask(children[0]);
    if (tag === "a") {
      return [
        { tag: "link", children: info === "auto" ? [] : children, ...filling.address(String(token.attrGet("href"))) },
      ];
    }
    if (/^h\d$/.test(tag)) return [{ tag: "heading", children, number: Number(tag[1]) }];
    // `__init__` is a name, and `2*3*4` a product.
    if (markup === "__" || (tag === "em" && typeof before === "string" && /\w$/.test(before)))
      return [markup, ...children, markup];
    if (tag === "li" && info) {
      const last = typeof before === "object" && "number" in before ? before.number : undefined;
      return [{ tag, children, number: Math.max(Number(info), (last ?? -1) + 1) }];
    }
    const align = /right|center/.exec(String(token.attrGet("style")))?.[0];
    const known = TAGS.find((it) => it === tag);
    return known ? [{ tag: known, children, align }] : children;
  }

  function siblings(): Node<S>[] {
    const nodes: Node<S>[] = [];
    for (let token = tokens[next++]; token && token.nesting !== -1; token = tokens[next++]) {
      for (const node of token.nesting === 1 ? branch(token, nodes.at(-1)) : leaf(token)) nodes.push(node);
    }
    return nodes;
  }
  return siblings();
}

export const needsBlock = (text: string): boolean => text.length > MAX_INLINE || /[\r\n]/.test(text.trim());

const childrenOf = <S>(node: Node<S>): Node<S>[] => (typeof node === "string" ? [] : node.children);

/** A table's cells, row by row. */
export const cellsOf = <S>(table: Node<S>): Node<S>[][] => childrenOf(table).flatMap(childrenOf).map(childrenOf);

function tableOf<S>([names = [], ...records]: readonly string[][]): Node<S> {
  const row = (tag: Tag, cells: readonly string[]): Node<S> => ({
    tag: "tr",
    children: cells.map((cell) => ({ tag, children: cell ? [cell] : [] })),
  });
  const head: Node<S> = { tag: "thead", children: [row("th", names)] };
  return { tag: "table", children: [head, { tag: "tbody", children: records.map((it) => row("td", it)) }] };
}

/** One value's own Markdown. CSV is a table, whose cells stay as they were written. */
export function valueTree<S>(written: string, label: Label, isBlock: boolean): Node<S>[] {
  const rows = isBlock && readCsv(written);
  if (rows) return [tableOf(rows)];
  const markdown = label.byAgent ? forModels : forData;
  const tokens = isBlock ? markdown.parse(written, {}) : markdown.parseInline(written.trim(), {});
  const text = (it: string, isCode = false) => {
    const broken = label.byAgent && !isCode ? withBreaks(it) : it;
    // An entity can spell a line break, and a value inside a sentence has no bar to put before a new line.
    return [isBlock ? broken : broken.replaceAll(/[\r\n]/g, " ")];
  };
  return nodesOf(tokens, { text, address: (address) => ({ address, label }) });
}

/**
 * INVARIANT: the assistant's words are parsed with a stand-in for each value, and each value is parsed alone. So no
 * value can close, open or continue anything outside its own node.
 */
export function answerTree<S extends Stretch>(stretches: readonly S[], voice: Label = TRUSTED): Node<S>[] {
  const nonce = `q${crypto.getRandomValues(new Uint32Array(2)).join("")}q`;
  const standIn = new RegExp(`${nonce}(\\d+)q`);
  const unused = new Set(stretches.keys());
  const take = (index: string) => (unused.delete(Number(index)), stretches[Number(index)] as S);

  function filled(index: string, isCode = false): Node<S> {
    const stretch = take(index);
    const { text, part, label = voice } = stretch;
    if (part !== undefined) return { tag: "quote", stretch, label, children: [] };
    const [before, after] = [-1, 1].map((step) => stretches[Number(index) + step]?.text ?? "\n");
    const hasOwnLine = before?.endsWith("\n") && after?.startsWith("\n");
    const isBlock = needsBlock(text) || Boolean(hasOwnLine);
    return {
      tag: isBlock ? "quote" : "mark",
      stretch,
      label,
      children: isCode ? [text] : valueTree(text, label, isBlock),
    };
  }

  function address(written: string) {
    const parts = written.split(standIn).map((it, at): Stretch => (at % 2 ? take(it) : { text: it }));
    const label = parts.reduce((all, it) => (it.text ? join(all, it.label ?? voice) : all), TRUSTED);
    return { address: parts.map(({ text }) => text).join(""), label };
  }

  const source = stretches.map(({ text, label }, index) => (label ? `${nonce}${index}q` : text)).join("");
  const nodes = nodesOf(forModels.parse(source, {}), {
    text: (text, isCode) =>
      (isCode ? text : withBreaks(text)).split(standIn).flatMap((it, at) => (at % 2 ? [filled(it, isCode)] : it || [])),
    address,
  });
  // Markdown drops some text, such as a link's title or a row's extra cell.
  const dropped = [...unused].filter((index) => stretches[index]?.label);
  return [...nodes, ...dropped.flatMap((index) => paragraphs([filled(String(index))]))];
}
