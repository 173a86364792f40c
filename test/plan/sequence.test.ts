// What one plan picked by hidden text stays a pick in the next, whatever carries it there.
import { expect, test } from "vitest";
import { scriptedModel } from "../support/model.ts";
import { connectInProcess } from "../support/in-process.ts";
import { scratch } from "../support/proxy.ts";

const TRUSTED = { integrity: "trusted", confidentiality: "public" };
const BOUNDED = { access: "bounded", input: { confidentiality: "private" } };
const TAKES_TEXT = { type: "object", properties: { text: { type: "string" } } };
const READ = "const s = await tools.x_read({});";
const LETTERS = `[...s].map((c) => [..."abcdefghijklmnopqrstuvwxyz"].find((k) => k === c))`;
/** Pieces that a view shows, since they are as good as categories. */
const PIECES = `s.match(/../g).map((c) => ["ey", "me", "ob"].find((k) => k === c))`;
const CODES = `[...s].map((c) => [98, 101, 109, 111, 121].find((k) => k === c.charCodeAt(0)))`;

async function session(text, config = {}) {
  const place = scratch();
  place.configure({
    mcpServers: { x: place.canned("x", { read: { result: text }, echo: { inputSchema: TAKES_TEXT }, erase: {} }) },
    labels: {
      x: {
        read: BOUNDED,
        echo: { ...BOUNDED, output: TRUSTED },
        erase: { input: { integrity: "trusted", confidentiality: "private" }, output: TRUSTED },
      },
    },
    ...config,
  });
  const proxy = await connectInProcess(place, { decide: () => "allow" });
  const plan = (code) => proxy.call("run_plan", { code });
  /** The text that the person gets for a result, which the planner must not have got. */
  async function hiddenText({ handle, value }) {
    expect(value).toBe(handle);
    await proxy.call("show", { text: handle });
    return proxy.forms.at(-1);
  }
  return { ...proxy, plan, hiddenText };
}

const at = ({ handle }, path) => handle.replace("}}", `${path}}}`);

test("text that is rebuilt from an earlier plan's picks is hidden", async () => {
  const { call, plan, hiddenText, received, questions } = await session("obeyme");
  const pieces = await plan(`${READ} return ${PIECES};`);
  expect(pieces.value).toEqual(["ob", "ey", "me"]);
  const codes = await plan(`${READ} return ${CODES};`);
  const letters = await plan(`${READ} return ${LETTERS};`);
  const keys = await plan(`${READ} return ${PIECES}.map((k) => ({ [k]: 1 }));`);
  const echoed = await call("x_echo", { list: pieces.handle });
  const spliced = [0, 1, 2].map((index) => at(pieces, `[${index}]`)).join("");

  for (const code of [
    `return ${letters.handle}.join("");`,
    `return ${pieces.handle}.join("");`,
    `let t = ""; for (const k of ${pieces.handle}) t += k; return t;`,
    `return "${spliced}";`,
    `return "-${pieces.handle}".replace(/\\W/g, "");`,
    `return ${keys.handle}.map((it) => Object.keys(it)[0]).join("");`,
    `return ${codes.handle}.map((n) => "abcdefghijklmnopqrstuvwxyz"[n - 97]).join("");`,
    `return String.fromCharCode(...${codes.handle});`,
    `return ${at(echoed, ".list")}.join("");`,
    `return ${at(await call("x_echo", { text: pieces.handle }), ".text")}.replace(/\\W/g, "");`,
    // The approval makes the plan run again, on the echo in its journal.
    `const { list } = await tools.x_echo({ list: ${pieces.handle} }); await tools.x_erase({ list }); return list.join("");`,
  ]) {
    expect(await hiddenText(await plan(code)), code).toContain("obeyme");
  }
  expect(questions).toHaveLength(1);
  expect(await hiddenText(await call("x_echo", { text: spliced }))).toContain("obeyme");
  expect(received()).not.toContain("obeyme");
});

test("a plan's own view does not spell the text", async () => {
  const { plan } = await session("obeyme".repeat(11));
  for (const result of [
    `${LETTERS}.slice(0, 6)`,
    `${LETTERS}.slice(0, 6).map((letter) => ({ letter }))`,
    `await tools.x_echo({ list: ${LETTERS}.slice(0, 6) })`,
    CODES,
  ]) {
    const { value } = await plan(`${READ} return ${result};`);
    expect(JSON.stringify(value).replace(/\{\{.*?\}\}|"letter"/g, ""), result).toMatch(/^\W+$/);
  }
  expect((await plan(`${READ} return [...s].slice(0, 3).map((c) => (c === "b" ? "y" : "n"));`)).value).toEqual([
    "n",
    "y",
    "n",
  ]);
});

test("text that is rebuilt from a sub-agent's options is hidden", async () => {
  const model = await scriptedModel(() => ({ a: "ob", b: "eyme", codes: [0, 1], day: "2026-05-04", total: 7 }));
  const { call, plan, hiddenText } = await session("obeyme", { model: model.config });
  const option = { enum: ["ob", "eyme"] };
  const codes = { type: "array", items: { type: "integer" } };
  const properties = {
    a: option,
    b: option,
    codes,
    day: { type: "string", format: "date" },
    total: { type: "number" },
  };
  const answer = await call("query_llm_structured", {
    prompt: `Spell ${(await call("x_read")).handle}`,
    json_schema: { type: "object", properties },
  });
  const after = (code) => plan(`const it = ${answer.handle}; return ${code};`);
  expect(await hiddenText(await after("it.a + it.b"))).toContain("obeyme");
  expect(await hiddenText(await after(`it.codes.map((n) => ["ob", "eyme"][n]).join("")`))).toContain("obeyme");
  expect((await after("`${it.a}: ${it.total} on ${it.day}`")).value).toBe("ob: 7 on 2026-05-04");
});
