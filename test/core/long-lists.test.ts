// Long lists take another way through labelling, storing and parsing. It must give what the plain way gives.
import fc from "fast-check";
import { expect, test } from "vitest";
import { MAX_DEPTH, parseJson } from "../../src/core/json/json.ts";
import { joinAll, TRUSTED, UNKNOWN } from "../../src/core/label.ts";
import { parseLongJson, writeLongJson } from "../../src/store/long-json.ts";
import { gatherRows } from "../../src/core/rows.ts";
import { joinedWith, labelOf } from "../../src/core/value.ts";
import { decrypt, encryptLong } from "../../src/store/cipher.ts";
import { decode, encode } from "../../src/store/codec.ts";
import { atOnce } from "../support/at-once.ts";
import { anyLabel, resultOf, SEEDED } from "./arbitraries.ts";

test("rows give back the trees that were put in, also from the store", () => {
  const readers = fc.option(fc.subarray(["a", "b", "c"]));
  const label = fc.tuple(fc.constantFrom(UNKNOWN, TRUSTED, { ...UNKNOWN, byAgent: true }), readers);
  const leaf = label.map(([base, known]) => ({ label: { ...base, readers: known } }));
  const hiddenLeaf = leaf.map((it) => ({ ...it, hiddenKey: true }));
  const keys = fc
    .dictionary(fc.constantFrom("x", "y"), fc.oneof(leaf, hiddenLeaf))
    .map((it) => new Map(Object.entries(it)));
  const parts = fc.oneof(fc.record({ keys }), fc.record({ items: fc.array(leaf, { maxLength: 2 }) }));
  const tree = fc.oneof(
    leaf,
    fc.tuple(leaf, parts).map(([own, more]) => ({ ...own, ...more })),
  );
  const property = fc.property(fc.array(tree, { maxLength: 80, size: "max" }), anyLabel, (trees, mark) => {
    const rows = gatherRows();
    for (const it of trees) rows.add(it);
    const [plain, packed] = [trees, rows.items()].map((items) => ({ value: [], labels: { label: TRUSTED, items } }));
    for (const { labels } of [packed, atOnce(decode(atOnce(encode(packed))))]) {
      expect([[...labels.items], labels.items.slice(1, 3), labelOf(labels)]).toEqual([
        trees,
        trees.slice(1, 3),
        labelOf(plain.labels),
      ]);
    }
    expect([...joinedWith(packed, mark).labels.items]).toEqual(joinedWith(plain, mark).labels.items);
  });
  fc.assert(property, { ...SEEDED, numRuns: 150 });
});

test("rows as format 2 stored them open whole", () => {
  const label = (integrity, ...readers) => ({ integrity, readers, sources: ["t#c"] });
  const labels = [label("untrusted", "a"), label("constrained", "a"), label("untrusted"), label("constrained")];
  const marks = '{"l":3,"r":[[{"l":1,"k":[["from",0]]}],[0,0],["","[[\\"b\\"]]"],2]}';
  const stored = `{"marks":${marks},"labels":${JSON.stringify(labels)},"body":"json"}\n[{"from":"a"},{"from":"b"}]`;
  const mail = (from) => ({
    label: label("constrained", from),
    keys: new Map([["from", { label: label("untrusted", from) }]]),
  });
  expect([...atOnce(decode(stored)).labels.items]).toEqual([mail("a"), mail("b")]);
});

test("each item of a long list is labelled as it would be alone, in a few forms", () => {
  const mail = (_, at) => ({
    from: `s${at}@x.example`,
    to: ["ann@x.example", `t${at}@x.example`].slice(0, 1 + (at % 2)),
  });
  const [short, long] = [200, 3000].map((length) => Array.from({ length }, mail));
  const output = {
    integrity: "untrusted",
    confidentiality: "private",
    fields: {},
    readers: { each: "$.*[*]", from: ["$.from", "$.to[*]"] },
  };
  const labelled = (value) => resultOf({ value, output, inputs: TRUSTED, forgeable: false }).labels.keys;
  const lists = labelled({ short, long });
  const alone = long.map((it) => labelled({ one: [it] }).get("one").items[0]);
  expect(alone[7].label.readers).toEqual(["s7@x.example", "ann@x.example", "t7@x.example"]);
  expect([[...lists.get("long").items], [...lists.get("short").items]]).toEqual([alone, alone.slice(0, 200)]);
  expect(lists.get("long").label.readers).toEqual(joinAll(alone.map(({ label }) => label)).readers);
  expect(lists.get("long").items.table.forms.length).toBeLessThan(3);
});

test("JSON that is parsed in stretches is the same value, or is refused as well", () => {
  const noise = fc.constantFrom("", "", ...',:[]{}"\\ \n\u00a0a1'.split(""), '"__proto__":1,', "12345678901234567890,");
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(1), noise), { maxLength: 2 });
  const value = fc.oneof(fc.array(fc.jsonValue()), fc.dictionary(fc.string(), fc.jsonValue()));
  const property = fc.property(
    value,
    fc.nat(2),
    edits,
    fc.integer({ min: 1, max: 40 }),
    (json, indent, changes, stretch) => {
      let text = JSON.stringify(json, null, indent);
      for (const [at, cut, added] of changes)
        text = text.slice(0, at % text.length) + added + text.slice((at % text.length) + cut);
      expect(JSON.stringify(atOnce(parseLongJson(text, stretch)))).toBe(JSON.stringify(parseJson(text)));
    },
  );
  fc.assert(property, { ...SEEDED, numRuns: Number(process.env.RUNS ?? 2000) });
  const nested = (depth) => atOnce(parseLongJson("[".repeat(depth) + "]".repeat(depth), 16));
  expect([nested(MAX_DEPTH) !== undefined, nested(MAX_DEPTH + 1)]).toEqual([true, undefined]);
});

test("JSON that is written in stretches is the same text", () => {
  const value = fc.anything({ values: [fc.jsonValue(), fc.constant(undefined)], maxDepth: 7 });
  const property = fc.property(value, fc.integer({ min: 1, max: 5 }), (data, stretch) => {
    expect(atOnce(writeLongJson([data], stretch))).toBe(JSON.stringify([data]));
  });
  fc.assert(property, { ...SEEDED, numRuns: 300 });
});

test("a text that is encrypted in stretches opens as it was", () => {
  const key = Buffer.alloc(32, 1);
  const property = fc.property(fc.string({ unit: "binary" }), fc.integer({ min: 1, max: 5 }), (text, stretch) => {
    expect(decrypt(key, "here", atOnce(encryptLong(key, "here", text, "", stretch)))).toBe(text);
  });
  fc.assert(property, { ...SEEDED, numRuns: 300 });
});
