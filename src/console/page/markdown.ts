// Draws an answer, in the console and in the chat's frame. INVARIANT: no address from a value becomes a link or a source.
import { isUntrusted, type Label } from "../../core/label.ts";
import type { Opened } from "../answer/open.ts";
import { writeCsv } from "../answer/csv.ts";
import { answerTree, cellsOf, needsBlock, valueTree, type Node } from "../answer/tree.ts";
import type { Piece, ShownText } from "../shown.ts";
import { h, type Child } from "./dom.ts";
import { copyButton, drawTable } from "./export.ts";
import { address, describeLabel, prose } from "./text.ts";
import { drawValue, type Reader } from "./value.ts";

/** What the console can do and the frame cannot. */
export interface Surface extends Pick<Reader, "load" | "csv" | "imageTools"> {
  readonly sources: (label: Label, handle?: string) => Child;
  readonly linkTools?: (url: URL, label: Label) => Child;
}

/** The page's own headings come first. */
const TOP_LEVEL = 3;
const INLINE_IMAGE = /^data:image\/(png|jpeg|gif|webp);base64,[\w+/=]+$/;

function textOf(node: Node<Piece>): string {
  if (typeof node === "string") return node;
  if ("stretch" in node) return node.stretch.text;
  const text = node.children.map(textOf).join("");
  return "address" in node ? (text ? `${text} (${node.address})` : node.address) : text;
}

export function drawAnswer({ shown, voice }: Opened, surface: Surface): Child {
  let level = TOP_LEVEL - 1;
  const drawAll = (nodes: readonly Node<Piece>[]): Child => nodes.map(draw);

  function link(isImage: boolean, written: string, label: Label, text: Child): Child {
    if (isImage && INLINE_IMAGE.test(written)) return h("img", { src: written, alt: "An image in the text" });
    const url = URL.canParse(written) ? new URL(written) : undefined;
    const real = url?.href ?? written;
    const tools = [copyButton(() => real, "Copy the address"), url && surface.linkTools?.(url, label)];
    const where = h(
      "span",
      { class: "address" },
      isImage && "Image, not loaded: ",
      h("code", {}, address(real)),
      h("span", { class: "together" }, tools),
    );
    return [text, where];
  }

  function quote({ part, handle }: Piece, label: Label, children: Child): Child {
    const body = part ? drawValue(part, inValue) : children;
    if (label.integrity === "trusted") return h("div", { class: "filled" }, body);
    // A mail that a sub-agent picked has `byAgent` too, but names its own call first.
    const whose = label.sources[0]?.startsWith("query_llm")
      ? "A sub-agent's words"
      : isUntrusted(label)
        ? "Outside text"
        : "Picked by an outsider";
    return h(
      "figure",
      { class: `quote ${label.integrity}` },
      h("figcaption", { title: describeLabel(label) }, h("b", {}, whose), " ", surface.sources(label, handle)),
      h("div", { class: "quoted" }, body),
    );
  }

  function draw(node: Node<Piece>): Child {
    if (typeof node === "string") return prose(node);
    if (node.tag === "heading") {
      level = Math.min(level + 1, TOP_LEVEL - 1 + (node.number ?? 1), 6);
      return h(`h${level}`, { class: `size-${node.number}` }, drawAll(node.children));
    }
    const children = drawAll(node.children);
    switch (node.tag) {
      case "link":
      case "image":
        return link(node.tag === "image", node.address, node.label, node.children.length > 0 && [children, " "]);
      case "quote":
        return quote(node.stretch, node.label, children);
      case "mark": {
        const { integrity } = node.label;
        return integrity === "trusted"
          ? children
          : h("mark", { class: integrity, title: describeLabel(node.label) }, children);
      }
      case "table":
        return drawTable(children, () => writeCsv(cellsOf(node).map((row) => row.map(textOf))));
      case "pre":
        return h("pre", {}, h("code", {}, children));
      default:
        // An empty corner cell heads nothing.
        if (node.tag === "th" && node.children.length === 0) return h("td");
        return h(
          node.tag,
          { value: node.number, class: node.align, dir: node.tag === "p" ? "auto" : undefined },
          children,
        );
    }
  }

  function field({ pieces, label }: ShownText): Child {
    const text = pieces.map((piece) => piece.text).join("");
    return h("div", { class: "prose text" }, drawAll(valueTree(text, label, needsBlock(text))));
  }

  const inValue: Reader = { ...surface, write: prose, isTidy: true, text: field };
  // A notice with no layout may hold any value.
  if (shown.kind !== "text") return h("div", { class: "prose" }, quote({ text: "", part: shown }, shown.label, []));
  const text = ({ pieces }: ShownText) => h("div", { class: "prose" }, drawAll(answerTree(pieces, voice)));
  return [
    voice &&
      isUntrusted(voice) &&
      h(
        "p",
        { class: "caution" },
        "The assistant wrote this after reading an outsider's text ",
        // Its doubts also name the results of which it saw only a date or a number.
        surface.sources({ ...voice, doubts: undefined }),
      ),
    drawValue(shown, { ...inValue, text }),
  ];
}
