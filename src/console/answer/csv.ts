// Tables as comma-separated text, in both directions.
import Papa from "papaparse";

/**
 * Where a spreadsheet could start a formula. Pasted text is split at tabs and line breaks, and in some countries a file
 * is split at semicolons, with no regard for the quotation marks around a cell.
 */
const FORMULA = /(^|[\t\r\n;])(?=[^\S\t\r\n]*"*[=+\-@＝＋－＠])/g;
/** "Rent is 1,200" is a sentence. */
const splitsNumber = (before = "", after: string) => /\s\D?\d{1,3}$/.test(before) && /^\d{3}\b/.test(after);
/** A file may have a title or a total, and a window on a long one starts and ends in mid-row. */
const LEAST_REGULAR = 0.75;

/** INVARIANT: a spreadsheet reads each string as text, since an apostrophe stands before whatever could start a formula. */
export const writeCsv = (rows: readonly (readonly (string | number)[])[]): string =>
  Papa.unparse(
    rows.map((row) => row.map((cell) => (typeof cell === "string" ? cell.replace(FORMULA, "$1'") : cell))),
    { quotes: (cell) => typeof cell === "string" },
  );

/** The rows of a text that is a table. Prose is not one: its lines differ in commas, and a space follows each. */
export function readCsv(text: string): string[][] | undefined {
  const { data: rows } = Papa.parse<string[]>(text, { delimitersToGuess: [",", ";", "\t"], skipEmptyLines: true });
  const width = rows[Math.floor(rows.length / 2)]?.length;
  const isRecord = (row: string[]) =>
    row.length === width &&
    row.filter(Boolean).length > 1 &&
    !row.some((cell, at) => cell.startsWith(" ") || splitsNumber(row[at - 1], cell));
  return rows.filter(isRecord).length >= Math.max(2, rows.length * LEAST_REGULAR) ? rows : undefined;
}
