// An answer as plain text, for a form or a terminal. It holds hidden text.
import { isUntrusted, type Label } from "../../core/label.ts";
import { Refusal } from "../../core/refusal.ts";
import { labelOf, type Labelled } from "../../core/value.ts";
import { inert, visibleAddress } from "../../core/text/visible.ts";
import { outsiderWarning, toolsIn } from "../../explain/sources.ts";
import type { Person } from "../../store/types.ts";
import { readLayout, takenApart, type Content } from "../../monitor/release/answer-layout.ts";
import { aligned, outline } from "../../explain/outline.ts";
import { answerTree, cellsOf, type Node, type Stretch } from "./tree.ts";

interface Part extends Stretch {
  /** Its text is laid out already. */
  readonly part?: true | undefined;
}

/** A longer value is not read as Markdown. */
const MAX_PARSED = 200_000;

const hanging = (first: string, rest: string, text: string): string =>
  first + text.replaceAll(/\r\n?|\n/g, `\n${rest}`);

/** INVARIANT: every line of an outsider's block has the bar before it, so none can pass for anyone else's words. */
const barred = (text: string, label: Label): string =>
  isUntrusted(label) ? `┌ From ${toolsIn(label) || "an outsider"}\n${hanging("│ ", "│ ", text)}` : text;

const hasQuote = (node?: Node<Part>): boolean =>
  typeof node === "object" && (node.tag === "quote" || node.children.some(hasQuote));
const blocks = (nodes: readonly Node<Part>[], gap = "\n\n"): string => nodes.map((it) => write(it).trimEnd()).join(gap);
const line = (nodes: readonly Node<Part>[]): string =>
  nodes.map((it, at) => (at > 0 && (hasQuote(it) || hasQuote(nodes[at - 1])) ? "\n" : "") + write(it)).join("");

function table(node: Node<Part>): string {
  const rows = cellsOf(node);
  const [names = [], ...records] = rows;
  const record = (cells: Node<Part>[]) =>
    cells.map((cell, at) => hanging("", "    ", line([names[at] ?? "", ": ", cell]))).join("\n");
  return aligned(rows.map((cells) => cells.map(write))) ?? (records.map(record).join("\n\n") || blocks(names, "\n"));
}

function write(node: Node<Part>): string {
  if (typeof node === "string") return node;
  const { children } = node;
  switch (node.tag) {
    case "quote": {
      const isCode = typeof children[0] === "string";
      return barred(node.stretch.part || isCode ? node.stretch.text : blocks(children), node.label);
    }
    case "link":
    case "image": {
      const address = `${node.tag === "image" ? "image, not loaded: " : ""}${visibleAddress(node.address)}`;
      return children.length > 0 || node.tag === "image" ? line([...children, ` (${address})`]).trimStart() : address;
    }
    case "heading": {
      const title = line(children);
      return `${title}\n${(node.number === 1 ? "═" : "─").repeat(Math.min(title.length, 60))}`;
    }
    case "ul":
    case "ol":
      return blocks(children, "\n");
    case "li":
      return hanging(node.number === undefined ? "• " : `${node.number}. `, "    ", blocks(children, "\n"));
    case "blockquote":
      return hanging("> ", "> ", blocks(children));
    case "pre":
      return hanging("    ", "    ", line(children));
    case "s":
      return line(["~~", ...children, "~~"]);
    case "table":
      return table(node);
    case "hr":
      return "───";
    default:
      return line(children);
  }
}

const partOfValue = ({ value, labels, first }: Labelled): Part => {
  const text = outline(value, first);
  const isLaidOut = (typeof value === "object" && value !== null) || text.length > MAX_PARSED;
  return { text, label: labelOf(labels), part: isLaidOut || undefined };
};

function partsOfLayout(layout: Labelled): Part[] {
  const { text, partAt } = readLayout(layout);
  if (!text.labels.spans) return [{ text: text.value }];
  return takenApart(text).map((piece, at) =>
    typeof piece === "string" ? { text: piece } : partOfValue(partAt((at - 1) / 2).item ?? piece),
  );
}

/** Any value, exactly as it is. */
export const plainValue = ({ value, labels, first }: Labelled): string =>
  barred(outline(value, first), labelOf(labels));

export async function plainNotice({ vault }: Person, { value, layout }: Content): Promise<string> {
  const item = await vault.get(layout ?? value);
  if (!item)
    throw new Refusal("VALUE_GONE", "This text is no longer stored.", "Have the assistant make the call again.");
  const label = labelOf(item.labels);
  const warning = outsiderWarning(label);
  if (!layout) return inert(warning + plainValue(item));
  const { voice } = readLayout(item);
  const body = blocks(
    answerTree(
      partsOfLayout(item).filter(({ text }) => text),
      voice,
    ),
  );
  return inert(warning + (isUntrusted(voice) ? barred(body, voice) : body));
}
