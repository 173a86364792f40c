import type { Label } from "../../core/label.ts";
import type { Shown, ShownContainer, ShownText, Window } from "../shown.ts";
import { counted, fill, h, messageOf, type Child } from "./dom.ts";
import { describeLabel, prose } from "./text.ts";

export interface Reader {
  /** Fetches another part of the same value. */
  readonly load: (at: readonly number[], from: number) => Promise<Shown>;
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

const fieldOf = (shown: Shown, key: string): Shown | undefined =>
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

function drawTable(
  { entries }: ShownContainer,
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
  return h("div", { class: "scroll", tabindex: 0 }, h("table", {}, h("thead", {}, head), h("tbody", {}, rows)));
}

function drawImage({ image, at }: ShownContainer, reader: Reader): Child {
  const box = h("div", { class: "picture" });
  const draw = (src: unknown) =>
    typeof src === "string" &&
    fill(box, h("img", { alt: "An image from a tool's result", src }), reader.imageTools?.(src));
  if (image !== true) draw(image);
  else {
    reader.load(at, 0).then(
      (whole) => "image" in whole && draw(whole.image),
      (error: unknown) => fill(box, messageOf(error)),
    );
  }
  return box;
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
  if (columns) return drawTable(shown, columns.narrow, columns.wide, reader);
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
  const button = (text: string, onclick: () => void) => h("button", { type: "button", class: "link", onclick }, text);
  const range = `${(from + 1).toLocaleString("en")}–${to.toLocaleString("en")} of ${counted(length, unit)}`;
  // A part that was drawn inside another had only a share of the room, so its first step widens it.
  if (!earlier) {
    return h(
      "p",
      { class: "pager" },
      button(`Show more (${counted(length - to, unit)} left)`, () => go(0, [])),
    );
  }
  return h(
    "p",
    { class: "pager" },
    h("span", {}, range),
    from > 0 && button("Previous", () => go(earlier.at(-1) ?? 0, earlier.slice(0, -1))),
    to < length && button("Next", () => go(to, [...earlier, from])),
  );
}

/** `trail` holds where the earlier windows began. A part inside another has none yet. */
function drawPart(first: Shown, reader: Reader, trail?: readonly number[]): HTMLElement {
  const box = h("div", { class: "value" });
  const draw = (shown: Shown, earlier?: readonly number[]) => {
    if (shown.kind === "plain")
      return fill(box, reader.isTidy ? shown.text : h("code", {}, marked(shown.text, shown.label)));
    const go = (from: number, passed: number[]) =>
      void reader.load(shown.at, from).then(
        (next) => {
          draw(next, passed);
          box.scrollIntoView({ block: box.getBoundingClientRect().top < 0 ? "start" : "nearest" });
        },
        (error: unknown) => box.append(h("p", { class: "problem", role: "alert" }, messageOf(error))),
      );
    fill(
      box,
      shown.kind === "text" ? (reader.text ?? drawText)(shown, reader) : drawContainer(shown, reader),
      pager(shown, earlier, go),
    );
  };
  draw(first, trail);
  return box;
}

export const drawValue = (shown: Shown, reader: Reader): HTMLElement => drawPart(shown, reader, []);
