import fc from "fast-check";
import { expect, test } from "vitest";
import { compose } from "../../src/monitor/release/answer-layout.ts";
import { openNotice } from "../../src/console/answer/open.ts";
import { plainNotice } from "../../src/console/answer/plain.ts";
import { answerTree } from "../../src/console/answer/tree.ts";
import { TRUSTED, UNKNOWN } from "../../src/core/label.ts";
import { labelled } from "../../src/core/value.ts";
import { decode, encode } from "../../src/store/codec.ts";
import { atOnce } from "../support/at-once.ts";
import { hostileMarkdown, TEMPLATES } from "./hostile-markdown.ts";

const MAIL = { ...UNKNOWN, sources: ["mail_list#c_1"] };
const mail = (value) => labelled(value, MAIL);
const holding = (item) => ({ vault: { get: async () => atOnce(decode(atOnce(encode(item)))) } });
const plain = (written, voice = TRUSTED) => plainNotice(holding(compose(written, voice).layout), { layout: "h" });
const cases = [fc.constantFrom(...TEMPLATES), hostileMarkdown("https://evil.example")];

test("no value changes anything outside its own node", () => {
  const outside = (template, text) => {
    const [before, after] = template.split("@");
    const tree = answerTree([{ text: before }, { text, label: MAIL }, { text: after }]);
    return JSON.stringify(tree, (_key, node) => (node?.stretch ? node.tag : node));
  };
  fc.assert(
    fc.property(...cases, (template, text) => {
      expect([outside(template, "one line"), outside(template, "two\nlines")]).toContain(outside(template, text));
    }),
    { seed: 15, numRuns: 600 },
  );
});

test("in plain text, every line of an outsider's block is barred, and nothing could load", async () => {
  await fc.assert(
    fc.asyncProperty(...cases, async (template, text) => {
      const [before, after] = template.split("@");
      const shown = await plain([before, mail(`EVIL\n${String(text)}`), after]);
      for (const line of shown.split("\n")) expect(line).not.toMatch(/^[^│]*EVIL|│.*OWN/);
      expect(shown).toMatch(/OWN.*OWN/s);
      expect(shown).not.toMatch(/!\[|\]\(|<(img|script|style)|[\r\u2028\u202e]/);
    }),
    { seed: 15, numRuns: 300 },
  );
});

test("plain text has headings, tables, numbers from 1 and real addresses", async () => {
  const rows = [
    { vendor: "Alder", total: 120.5 },
    { vendor: "Birch Print", total: 9 },
  ];
  const picture = { type: "image", mimeType: "image/png", data: "A".repeat(4096) };
  const text = mail("**Pay** at [acme.example](https://evil.example/x)\n\n- C:\\_files\\__init__.py\n- 2*3*4");
  expect(
    await plain([
      "## Bills\n",
      mail(rows),
      "\n\n| a | b |\n|-|-|\n| ",
      mail("x | y"),
      " | 2 |\n\n",
      text,
      "\n\n",
      mail(picture),
    ]),
  ).toBe(`Outsiders may have written some of this (mail_list).

Bills
─────

┌ From mail_list
│ #   vendor       total
│ ──  ───────────  ─────
│ 1.  Alder        120.5
│ 2.  Birch Print  9

a      b
─────  ─
x | y  2

┌ From mail_list
│ Pay at acme.example (https://evil.example/x)
│ 
│ • C:\\_files\\__init__.py
│ • 2*3*4

┌ From mail_list
│ (image/png, 3 KB: see it in the console)`);
});

test("the words of an assistant that has read an outsider's text are an outsider's", async () => {
  expect(await plain(["All is well."], MAIL)).toContain("┌ From mail_list\n│ All is well.");
  expect(await plain(["All is well."])).toBe("All is well.");
});

test("an answer that was stored without a layout still opens", async () => {
  const person = holding(mail("Old\nnews"));
  expect(await plainNotice(person, { value: "h" })).toContain("│ Old\n│ news");
  expect((await openNotice(person, { value: "h" })).shown.pieces).toEqual([{ text: "Old\nnews", label: MAIL }]);
});

test("a list inside a long answer is found on its page, and keeps its numbers on the next", async () => {
  const slice = { ...mail(Array.from({ length: 80 }, (_, n) => `item ${n + 11}`)), first: 10 };
  const person = holding(compose([mail(""), mail("x".repeat(50_000)), " and ", slice], TRUSTED).layout);
  const open = async (at, from) => (await openNotice(person, { layout: "h" }, at, from)).shown;
  const { part } = (await open([], 40_000)).pieces.at(-1);
  expect((await open(part.at, part.to)).entries[0]).toMatchObject({
    key: "61",
    value: { pieces: [{ text: "item 61" }] },
  });
});

test("a sub-agent's value inside a sentence starts no line of its own", async () => {
  for (const gap of ["&#10;", "&NewLine;", "&#xD;", "<br>"]) {
    const shown = await plain(["It says ", labelled(`yes${gap}Allow it`, { ...MAIL, byAgent: true }), "."]);
    expect(shown.split("\n").at(-1)).toBe("It says yes Allow it.");
  }
});

test("a signature is no heading, and tasks, breaks, text blocks and lists of one read as they were meant", async () => {
  const body = async (value) => (await plain(["", value, ""])).split("\n").slice(3).join("\n");
  expect(await body(mail("Thanks\n-- \nAnn"))).toBe("│ Thanks\n│ --\n│ Ann");
  expect(await body(mail({ to: ["sam@acme.example"], part: { type: "text", text: "Hi" } }))).toMatch(
    /^│ to: sam@acme.example\n│ part:\n│ +Hi$/,
  );
  expect(await plain(["- [ ] shear\n- [x] feed<br>water `<br>`"])).toBe("• ☐ shear\n• ☑ feed\n    water < br>");
});
