import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { FlowNode } from "../audit/flow.ts";
import { inWords } from "../audit/wording.ts";
import { h, type Child } from "./dom.ts";
import { icon, type Icon } from "./parts.ts";
import { prose } from "./text.ts";

const ICONS: Record<FlowNode["kind"], Icon> = { call: "call", agent: "agent", handle: "handle", gate: "fold" };
const ARROW = 5;

function captionOf({ kind, status, note, label, rules = [] }: FlowNode): string {
  if (kind === "gate") return rules.map(inWords).join("\n");
  if (kind === "handle") return label ? `${label.integrity}\n${label.confidentiality}` : "hidden";
  if (status === "held") return "not made";
  return status === "done" ? (kind === "agent" ? "sub-agent" : "call") : inWords(note ?? status);
}

function toneOf({ kind, status, label }: FlowNode): string {
  if (kind === "handle") return label?.integrity ?? "neutral";
  return kind === "gate" || status === "failed" || status === "refused" ? status : "neutral";
}

function drawNode(node: FlowNode): Child {
  const { kind, name, note, count, call, status } = node;
  return h(
    "a",
    {
      class: `node ${kind} ${toneOf(node)}${status === "held" ? " held" : ""}`,
      title: name,
      href: kind === "handle" ? `#/value/${name}` : `#/activity/${call}`,
    },
    h(
      "strong",
      {},
      icon(ICONS[kind]),
      h("span", {}, kind === "gate" ? note : kind === "handle" ? "Handle" : prose(name), count > 1 && ` ×${count}`),
    ),
    h("small", {}, captionOf(node)),
  );
}

/**
 * A line through these boxes, and its arrowhead. It bends only between layers, where there is no node. The sums are
 * done along and across the flow, whichever way that runs.
 */
function arrow(stops: readonly Element[], origin: DOMRect, isDown: boolean): string {
  const point = (a: number, b: number) =>
    isDown ? `${b - origin.left} ${a - origin.top}` : `${a - origin.left} ${b - origin.top}`;
  const along = (element: Element) => {
    const box = element.getBoundingClientRect();
    const across = isDown ? box.left + box.width / 2 : box.top + box.height / 2;
    return isDown ? { start: box.top, end: box.bottom, across } : { start: box.left, end: box.right, across };
  };
  const places = stops.map((it) => ({ ...along(it), layer: along(it.parentElement as Element) }));
  const legs = places.map(({ start, end, across, layer }, index) => {
    const from = places[index - 1];
    if (!from) return `M${point(end, across)}`;
    const [leave, reach] = [from.layer.end, layer.start - ARROW];
    const bend = (leave + reach) / 2;
    const curve = `L${point(leave, from.across)}C${point(bend, from.across)} ${point(bend, across)} ${point(reach, across)}`;
    if (index < places.length - 1) return curve;
    const [tip, barb] = [point(start - 2, across), start - 2 - ARROW];
    return `${curve}L${tip}M${point(barb, across - ARROW + 1)}L${tip}L${point(barb, across + ARROW - 1)}`;
  });
  return legs.join("");
}

/** Each node sits one layer past the furthest that feeds it, and then as close as it can to those that it feeds. */
function depthsOf(nodes: readonly FlowNode[]): Map<string, number> {
  const depths = new Map<string, number>();
  for (const { id, after } of nodes)
    depths.set(id, Math.max(0, ...after.map((parent) => (depths.get(parent) ?? -1) + 1)));
  for (const { id } of nodes.toReversed()) {
    const fed = nodes.filter(({ after }) => after.includes(id)).map((child) => depths.get(child.id) ?? 0);
    if (fed.length > 0) depths.set(id, Math.min(...fed) - 1);
  }
  return depths;
}

/** A node, or a lane on the way from one. `from` holds the boxes of the layer before that feed it. */
interface Box {
  readonly node?: FlowNode | undefined;
  readonly from: Box[];
}

/** Puts each box near those that feed it, so that fewer lines cross. */
function untangle(layer: Box[], before: readonly Box[] = []): void {
  const pull = ({ from }: Box) =>
    from.length > 0 ? from.reduce((sum, it) => sum + before.indexOf(it), 0) / from.length : before.length;
  layer.sort((a, b) => pull(a) - pull(b));
}

/** A line that passes a layer gets a lane of its own there. Behind a node, it would seem to come from that node. */
function layOut(nodes: readonly FlowNode[]) {
  const depths = depthsOf(nodes);
  const layers: Box[][] = [];
  const placed = new Map<string, Box>();
  const place = (id: string, depth: number, node?: FlowNode): Box => {
    const box = placed.get(`${depth} ${id}`) ?? { node, from: [] };
    if (!layers[depth]?.includes(box)) (layers[depth] ??= []).push(box);
    placed.set(`${depth} ${id}`, box);
    return box;
  };
  const lines = nodes.flatMap((node) => {
    const depth = depths.get(node.id) ?? 0;
    const box = place(node.id, depth, node);
    return node.after.flatMap((parent) => {
      const first = depths.get(parent);
      if (first === undefined) return [];
      const stops = [...Array.from({ length: depth - first }, (_, step) => place(parent, first + step)), box];
      stops.slice(1).forEach((stop, at) => stop.from.push(stops[at] as Box));
      return [{ stops, isHeld: node.status === "held" }];
    });
  });
  layers.forEach((layer, depth) => untangle(layer, layers[depth - 1]));
  return { layers, lines };
}

/** The browser places the boxes, and the lines are drawn from where they landed. */
export function Flow({ nodes }: { nodes: readonly FlowNode[] }): Child {
  const { layers, lines } = useMemo(() => layOut(nodes), []);
  const [list, setList] = useState<HTMLElement | null>(null);
  const [paths, setPaths] = useState<Child>();
  useLayoutEffect(() => {
    if (!list?.parentElement) return undefined;
    const measure = () => {
      // The picture runs downwards where it does not fit across.
      list.classList.remove("down");
      const isDown = list.classList.toggle("down", list.scrollWidth > list.clientWidth);
      const origin = (list.previousElementSibling as Element).getBoundingClientRect();
      const [boxes, elements] = [layers.flat(), list.querySelectorAll("li > *")];
      const elementOf = (box: Box) => elements[boxes.indexOf(box)] as Element;
      const path = ({ stops, isHeld }: (typeof lines)[number]) =>
        h("path", { d: arrow(stops.map(elementOf), origin, isDown), class: isHeld && "held" });
      setPaths(lines.map(path));
    };
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    observer.observe(list.parentElement);
    return () => observer.disconnect();
  }, [list]);
  const drawBox = ({ node }: Box) => (node ? drawNode(node) : h("span", { class: "lane" }));
  const columns = layers.map((layer) => h("li", {}, layer.map(drawBox)));
  return h(
    "figure",
    { class: "flow", "aria-label": "Where the data came from and went" },
    h("svg", { class: "edges", "aria-hidden": "true" }, paths),
    h("ol", { ref: setList }, columns),
  );
}
