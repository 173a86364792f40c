import fc from "fast-check";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { readCsv, writeCsv } from "../../src/console/answer/csv.ts";

test("no cell starts a formula, however a spreadsheet splits the text", () => {
  const cell = fc.string({ unit: fc.constantFrom(...'=+-@＝ \t\r\n;,"a1'.split("")) });
  fc.assert(
    fc.property(fc.array(fc.tuple(cell, cell), { minLength: 1 }), (rows) => {
      const text = writeCsv(rows);
      const read = Papa.parse(text, { delimiter: ",", newline: "\r\n" }).data;
      for (const it of [...read.flat(), ...text.split(/[\t\r\n;]/)]) expect(it).not.toMatch(/^\s*[=+\-@＝]/);
      expect(read.map((row) => row.map((it) => it.replaceAll("'", "")))).toEqual(rows);
    }),
    { seed: 3 },
  );
  expect(writeCsv([["=1+1", -5, "a-b", 'say "hi"']])).toBe(`"'=1+1",-5,"a-b","say ""hi"""`);
});

test.each([
  ["# of items,name\n2,*wool*\n", "*wool*"],
  ['\uFEFFid,note\r\n1,"two\r\nlines, quoted"\r\n', "two\r\nlines, quoted"],
  ["Name;Betrag\nAnn;1,50\nBob;2,00", "1,50"],
  ["a\tb\n1\t__2__", "__2__"],
  ["id,count\n1,250\n2,300", "250"],
])("CSV is read as a table: %j", (text, cell) => expect(readCsv(text)[1][1]).toBe(cell));

test.each([
  "Hi Sam,\n\nThanks,\nDana",
  "Hello, Sam.\nGoodbye, Sam.",
  "- Rent 1,200\n- Food 2,300",
  "| a | b |\n|-|-|\n| x | 1,200 |\n| y | 3,400 |",
  "let a = 1;\nlet b = 2;",
  "one,line",
])("prose is not: %j", (text) => expect(readCsv(text)).toBeUndefined());
