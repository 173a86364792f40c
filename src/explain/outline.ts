import { asText, isList, isObject, type Json, type JsonObject } from "../core/json/json.ts";

/** Wider than this, a table wraps in a form or a terminal, and its records are listed instead. */
const MAX_WIDTH = 100;
const MAX_ROWS = 1000;

const indented = (text: string): string => text.replaceAll(/\r\n?|\n/g, "\n    ");

/** Rows in columns, the first of them a header. Undefined where they do not fit. */
export function aligned(rows: readonly (readonly string[])[]): string | undefined {
  if (rows.length > MAX_ROWS || rows.some((row) => row.some((cell) => /[\r\n]/.test(cell)))) return undefined;
  const widths = (rows[0] ?? []).map((_name, at) => Math.max(...rows.map((row) => row[at]?.length ?? 0)));
  if (widths.reduce((all, width) => all + width + 2, 0) > MAX_WIDTH) return undefined;
  const line = (row: readonly string[]) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join("  ")
      .trimEnd();
  return rows
    .toSpliced(
      1,
      0,
      widths.map((width) => "─".repeat(width)),
    )
    .map(line)
    .join("\n");
}

function mediaIn({ mimeType, data, blob = data }: JsonObject): string | undefined {
  if (typeof mimeType !== "string" || typeof blob !== "string") return undefined;
  return `(${indented(mimeType)}, ${Math.ceil((blob.length * 0.75) / 1024)} KB: see it in the console)`;
}

/** A field that lists one word or figure needs no number. */
const unwrapped = (value: Json): Json =>
  isList(value) && value.length === 1 && typeof value[0] !== "object" && !/[\r\n]|^\d+\. /.test(String(value[0]))
    ? (value[0] as Json)
    : value;

export function tableOf(items: readonly Json[], first: number): string | undefined {
  if (items.length < 2 || items.length > MAX_ROWS || !items.every(isObject) || items.some(mediaIn)) return undefined;
  const columns = [...new Set(items.flatMap((item) => Object.keys(item)))];
  if (columns.length === 0 || columns.length > MAX_WIDTH) return undefined;
  const cells = (item: JsonObject) =>
    columns.map((key) => (Object.hasOwn(item, key) ? outline(unwrapped(item[key] ?? null)) : ""));
  return aligned([["#", ...columns], ...items.map((item, at) => [`${first + at + 1}.`, ...cells(item)])]);
}

/**
 * A value as plain text. `first` is where a slice starts in its list, so number n is always item [n-1] of that list.
 * INVARIANT: an item's later lines are indented, so its text cannot pose as another item with another number.
 */
export function outline(value: Json, first = 0): string {
  if (isList(value) && value.length > 0) {
    return tableOf(value, first) ?? value.map((item, at) => `${first + at + 1}. ${indented(outline(item))}`).join("\n");
  }
  if (!isObject(value) || Object.keys(value).length === 0) return asText(value);
  if (value["type"] === "text" && typeof value["text"] === "string" && Object.keys(value).length === 2) {
    return value["text"];
  }
  const field = ([key, whole]: [string, Json]) => {
    const part = unwrapped(whole);
    const isNested = typeof part === "object" && part !== null && Object.keys(part).length > 0;
    return indented(`${key}:${isNested ? "\n" : " "}${outline(part)}`);
  };
  return mediaIn(value) ?? Object.entries(value).map(field).join("\n");
}
