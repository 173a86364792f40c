import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson, writeJson } from "../../src/core/json/json.ts";
import { labelled, labelOf } from "../../src/core/value.ts";
import { FOREIGN, run } from "./rig.ts";

const ID = "1234567890123456789";

async function valueOf(expression) {
  const { result, code } = await run(`let id = ${ID}; return ${expression}`);
  return code ?? writeJson(result);
}

test.for([
  ["[id + 1, id - 1, -id, +id, id * 2]", `[1234567890123456790,1234567890123456788,-${ID},${ID},2469135780246913578]`],
  ["[id % 1000, id / 3, id - 1234567890123456700]", "[789,411522630041152263,89]"],
  ["[id++, ++id, id -= 2]", `[${ID},1234567890123456791,${ID}]`],
  ["`/items/${id + 1}`", '"/items/1234567890123456790"'],
  ["[Math.floor((id + 210) / 1000), Math.ceil((id - 788) / 1000)]", "[1234567890123456,1234567890123457]"],
  ["new Date(id / 1e6).toISOString()", '"2009-02-13T23:31:30.123Z"'],
  ["[Math.max(id - 1, id, 7), Math.min(id + 1, id), Math.abs(-id), Math.round(id)]", `[${ID},${ID},${ID},${ID}]`],
  [`[Number(id), Number("${ID}"), parseInt(" ${ID}x"), parseFloat(id), "${ID}" * 1]`, `[${Array(5).fill(ID).join()}]`],
  ["[id + 1, id, id - 1].sort((a, b) => a - b).map((it) => it % 10)", "[8,9,0]"],
  [`[id == "${ID}", id < "1234567890123456790", id > 1.5, Number.isInteger(id)]`, "[true,true,true,true]"],
  ["[id.toString(), id.toString(16), id.toFixed(1)]", `["${ID}","112210f47de98115","${ID}.0"]`],
  ["id.toLocaleString()", '"1,234,567,890,123,456,789"'],
  ["[id.length, id[0], Object.keys(id), id / 0, id + undefined]", "[null,null,[],null,null]"],
  ["[...id]", "PLAN_TYPE_ERROR"],
])("%s", async ([expression, expected]) => {
  expect(await valueOf(expression)).toBe(expected);
});

test.for([
  "id >> 22",
  "id & 1",
  "~id",
  "id ** 2",
  "Math.pow(id, 1)",
  "id * 0.5",
  "id + 0.5",
  "id / 2",
  "id.toPrecision(19)",
  "parseInt('112210f47de98115', 16)",
  "id * id * id * id * id * id",
  "(() => { try { return id | 0 } catch { return 0 } })()",
])("%s would round, and stops the plan", async (expression) => {
  expect(await valueOf(expression)).toBe("PLAN_NUMBER_LIMIT");
});

test("whole results are those of BigInt", async () => {
  const long = fc.bigInt({ min: 2n ** 53n, max: 2n ** 70n });
  const other = fc.oneof(long, fc.bigInt({ min: 2n ** 20n, max: 2n ** 52n }));
  const property = fc.asyncProperty(long, other, fc.constantFrom(1n, -1n), async (size, b, sign) => {
    const a = size * sign;
    const sums = `[${a} + ${b}, ${b} - (${a}), ${a} * ${b}, ${a} % ${b}, Math.trunc(${a} / ${b}), ${a} < ${b}]`;
    expect(await valueOf(sums)).toBe(`[${[a + b, b - a, a * b, a % b, a / b, a < b].join()}]`);
  });
  await fc.assert(property, { seed: 17, numRuns: 200 });
});

test.for(["id + 1", "-id", "Number(`${id}`)", "parseInt(id)", "Math.max(id, 1)", "id.toFixed()", "id.toString(36)"])(
  "%s of a hidden number is hidden",
  async (expression) => {
    const data = labelled(parseJson(ID), FOREIGN);
    const { value } = await run(`const id = await tools.read({}); return ${expression}`, { data });
    expect(labelOf(value.labels).integrity).toBe("untrusted");
  },
);
