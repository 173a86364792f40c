import { useState } from "preact/hooks";
import type { Label } from "../../core/label.ts";
import type { Shown, ShownContainer, ShownText, Window } from "../shown.ts";
import { button, counted, h, type Child } from "./dom.ts";
import { drawTable } from "./export.ts";
import { failure, later } from "./load.ts";
import { describeLabel, prose } from "./text.ts";

export interface Reader {
  /** Fetches another part of the same value. */
  readonly load: (at: readonly number[], from: number) => Promise<Shown>;
  /** Fetches all of a list of records as CSV. */
  readonly csv?: (at: readonly number[]) => Promise<string>;
  /** How to draw its strings. */
  readonly write: (text: string) => Child;
  /** Draws a whole string in place of `write`. */
  readonly text?: (shown: ShownText, reader: Reader) => Child;
  /** For reading, not for approving: a picture or a block of text is drawn without the fields that wrap it. */
  readonly isTidy?: boolean;
  readonly imageTools?: (url: string) => Child;
}

const MAX_COLUMNS = 12;
const MAX_CELL_LENGTH = 80;
const WRAPPING = ["type", "mimeType", "data", "blob"];

const marked = (content: Child, label?: Label): Child =>
  label && label.integrity !== "trusted"
    ? h("mark", { class: label.integrity, title: describeLabel(label) }, content)
    : content;

const drawText = ({ pieces, length }: ShownText, reader: Reader): Child =>
  length === 0
    ? h("span", { class: "faint" }, "empty")
    : h(
        "div",
        { class: "text", dir: "auto" },
        pieces.map(({ text, label }) => marked(reader.write(text), label)),
      );

export const fieldOf = (shown: Shown, key: string): Shown | undefined =>
  "entries" in shown ? shown.entries.find((it) => it.key === key)?.value : undefined;
const textOf = (shown?: Shown) => (shown?.kind === "text" ? shown.pieces.map(({ text }) => text).join("") : undefined);
const bytesOf = (shown: Shown) => fieldOf(shown, "mimeType") && (fieldOf(shown, "data") ?? fieldOf(shown, "blob"));
const isTextBlock = (shown: ShownContainer) => shown.length === 2 && textOf(fieldOf(shown, "type")) === "text";

function isCell(shown: Shown): boolean {
  if (shown.kind === "list") return shown.entries.every(({ value }) => !("entries" in value) && isCell(value));
  return shown.kind === "plain" || (shown.kind === "text" && shown.length <= MAX_CELL_LENGTH);
}

/** The keys of a list of records. Those that do not fit a cell get a line of their own, under each row. */
function columnsOf({ kind, entries }: ShownContainer): { narrow: string[]; wide: string[] } | undefined {
  const rows = entries.flatMap(({ value }) =>
    value.kind === "object" && value.to === value.length && !bytesOf(value) && !isTextBlock(value) ? [value] : [],
  );
  const fields = rows.flatMap((row) => row.entries);
  const wide = new Set(fields.filter(({ value }) => !isCell(value)).map(({ key }) => key));
  const narrow = [...new Set(fields.map(({ key }) => key))].filter((key) => !wide.has(key));
  // Keys that were cut short can collide, and a cell holds one value.
  const isPlain = rows.every((row) => new Set(row.entries.map(({ key }) => key)).size === row.length);
  const fits = kind === "list" && rows.length === entries.length && rows.length > 1 && isPlain;
  return fits && narrow.length > 0 && narrow.length <= MAX_COLUMNS ? { narrow, wide: [...wide] } : undefined;
}

const drawFields = (entries: ShownContainer["entries"], reader: Reader): Child =>
  entries.length > 0 &&
  h(
    "dl",
    { class: "object" },
    entries.map(({ key, value }) => [h("dt", {}, prose(key)), h("dd", {}, drawPart(value, reader))]),
  );

function drawRecords(
  { entries, at }: ShownContainer,
  narrow: readonly string[],
  wide: readonly string[],
  reader: Reader,
): Child {
  const cell = (shown?: Shown) => h("td", {}, shown && drawPart(shown, reader));
  const head = h(
    "tr",
    {},
    ["#", ...narrow].map((column) => h("th", { scope: "col" }, prose(column))),
  );
  const rows = entries.map(({ key, value }) => {
    const below =
      "entries" in value &&
      drawFields(
        value.entries.filter((it) => wide.includes(it.key)),
        reader,
      );
    return [
      h(
        "tr",
        {},
        h("th", { scope: "row" }, key),
        narrow.map((column) => cell(fieldOf(value, column))),
      ),
      below && h("tr", { class: "below" }, h("td"), h("td", { colspan: narrow.length }, below)),
    ];
  });
  const { csv } = reader;
  return drawTable([h("thead", {}, head), h("tbody", {}, rows)], csv && (() => csv(at)));
}

function drawImage({ image, at }: ShownContainer, reader: Reader): Child {
  const draw = (src: unknown): Child =>
    typeof src === "string" && [h("img", { alt: "An image from a tool's result", src }), reader.imageTools?.(src)];
  const drawWhole = (whole: Shown) => "image" in whole && draw(whole.image);
  return h(
    "div",
    { class: "picture" },
    image === true ? later("image", () => reader.load(at, 0), drawWhole) : draw(image),
  );
}

function drawObject(shown: ShownContainer, reader: Reader): Child {
  const picture = shown.image && drawImage(shown, reader);
  const [bytes, text] = [bytesOf(shown), isTextBlock(shown) && fieldOf(shown, "text")];
  if (reader.isTidy && text) return drawPart(text, reader);
  if (!reader.isTidy || bytes?.kind !== "text") return [picture, drawFields(shown.entries, reader)];
  const about = `${textOf(fieldOf(shown, "mimeType"))}, ${Math.ceil((bytes.length * 0.75) / 1024)} KB, not drawn`;
  return [
    picture || h("p", { class: "faint" }, prose(about)),
    drawFields(
      shown.entries.filter(({ key }) => !WRAPPING.includes(key)),
      reader,
    ),
  ];
}

function drawContainer(shown: ShownContainer, reader: Reader): Child {
  const { kind, length, entries } = shown;
  if (length === 0) return h("span", { class: "faint" }, reader.isTidy ? "none" : `empty ${kind}`);
  if (kind === "object") return drawObject(shown, reader);
  const only = length === 1 && entries[0]?.key === "1" && entries[0].value;
  if (only && (!("entries" in only) || only.image)) return drawPart(only, reader);
  const columns = columnsOf(shown);
  if (columns) return drawRecords(shown, columns.narrow, columns.wide, reader);
  return h(
    "ol",
    { class: "items" },
    entries.map(({ key, value }) => h("li", { value: key }, drawPart(value, reader))),
  );
}

/** Says how much is not on screen, and moves through it one window at a time, so that the page never grows heavy. */
function pager(
  shown: Shown & Window,
  earlier: readonly number[] | undefined,
  go: (from: number, earlier: number[]) => void,
) {
  const { from, to, length } = shown;
  if (from === 0 && to === length) return undefined;
  const unit = shown.kind === "text" ? "character" : shown.kind === "list" ? "item" : "field";
  const range = `${(from + 1).toLocaleString("en")}–${to.toLocaleString("en")} of ${counted(length, unit)}`;
  // A part that was drawn inside another had only a share of the room, so its first step widens it.
  if (!earlier) {
    return h(
      "p",
      { class: "pager" },
      button(`Show more (${counted(length - to, unit)} left)`, () => go(0, []), "link"),
    );
  }
  return h(
    "p",
    { class: "pager" },
    h("span", {}, range),
    from > 0 && button("Previous", () => go(earlier.at(-1) ?? 0, earlier.slice(0, -1)), "link"),
    to < length && button("Next", () => go(to, [...earlier, from]), "link"),
  );
}

/** `earlier` holds where the earlier windows began. A part inside another has none yet. */
interface Place {
  readonly shown: Shown;
  readonly earlier?: readonly number[] | undefined;
  readonly error?: unknown;
}

function Part({ first, reader }: { first: Place; reader: Reader }): Child {
  const [{ shown, earlier, error }, setPlace] = useState(first);
  const [box, setBox] = useState<Element | null>(null);
  if (shown.kind === "plain")
    return h("div", { class: "value" }, reader.isTidy ? shown.text : h("code", {}, marked(shown.text, shown.label)));
  const go = (from: number, passed: number[]) =>
    void reader.load(shown.at, from).then(
      (next) => {
        setPlace({ shown: next, earlier: passed });
        if (box && box.getBoundingClientRect().top < 0) box.scrollIntoView();
      },
      (reason: unknown) => setPlace({ shown, earlier, error: reason }),
    );
  const content = shown.kind === "text" ? (reader.text ?? drawText)(shown, reader) : drawContainer(shown, reader);
  const paging = pager(shown, earlier, go);
  return h("div", { class: "value", ref: paging && setBox }, content, paging, failure(error));
}

/** The key tells one part, and one window on it, from whatever was drawn in its place before. */
const drawPart = (shown: Shown, reader: Reader, earlier?: readonly number[]): Child =>
  h(Part, { key: [shown.at, "to" in shown && [shown.from, shown.to]].join(" "), first: { shown, earlier }, reader });

export const drawValue = (shown: Shown, reader: Reader): Child => drawPart(shown, reader, []);
