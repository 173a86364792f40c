// What hidden data can and cannot affect.
import { describe, expect, test } from "vitest";
import { labelled, labelOf, listOf, objectOf } from "../../src/core/value.ts";
import { view } from "../../src/core/view.ts";
import { doesNotInterfere } from "./properties.ts";
import { FOREIGN, HIDDEN, run, SECRET } from "./rig.ts";

const lines = (text) => text.trim().split(/\s*\n\s*/);
const on = (value, label, code) => run(`const s = await tools.read({});\n${code}`, { data: labelled(value, label) });
const sent = ({ calls }) => calls.filter(({ tool }) => ["post", "pay", "note"].includes(tool));
const seen = ({ value }, hidePrivate = false) =>
  view({ items: 100, hidePrivate }, { id: "h", item: value }).shown.value;

test("random plans do not interfere", async () => {
  let affected = 0;
  for (let seed = 1; seed <= 300; seed++) affected += Number(await doesNotInterfere(seed));
  expect(affected).toBeGreaterThan(50);
});

/** Each leaves in `x` whether `s` is "yes", without ever copying it. */
const IMPLICIT = lines(`
  let x = 0; if (s === "yes") x = 1;
  let x = 0, y = 0; if (s === "yes") y = 1; if (!y) x = 1;
  let x = 0; s === "yes" && (x = 1);
  let x = 0; (s === "yes" ? null : {})?.[(x = 1)];
  let x = 0; switch (s) { case "yes": x = 1; }
  let x = 0; while (x < s.length) x++;
  let x = 0; for (const _ of s) x++;
  let x = 0; for (const _ of [1]) { if (s === "yes") break; x = 1; }
  let x = 0; for (const _ of [1]) { if (s === "yes") continue; x = 1; }
  let x = 0; (() => { if (s === "yes") return; x = 1; })();
  let x = 0; try { if (s === "yes") throw 0; x = 1; } catch {}
  let x = 0; try { (s === "yes" ? null : {}).a; } catch { x = 1; }
  let x = 0; try { await tools.echo({ fail: s === "yes" }); x = 1; } catch {}
  let x = 0; await tools.echo({ fail: s === "yes" }).catch(() => (x = 1));
  let x = 0; [1, 2].some(() => (x++, s === "yes"));
  let x = 0; s.replace(/y/, () => (x = 1));
  let x = 0; const set = () => (x = 1), skip = () => 0; (s === "yes" ? set : skip)();
  let x = 0; const o = { run: () => (x = 1) }; if (s === "yes") o.run();
  const l = [], fs = [() => l.push(1)]; if (s === "yes") fs[0](); const x = l.length;
  let x = 0; const { a = (x = 1) } = s === "yes" ? {} : { a: 1 };
  const l = [], alias = l; if (s === "yes") alias.push(1); const x = l.length;
  const a = [], b = []; (s === "yes" ? a : b).push(1); const x = a.length;
  const o = { in: {} }, put = (it) => (it.in.k = 1); if (s === "yes") put(o); const x = "k" in o.in;
  const o = { yes: 0 }; o[s] = 1; const x = o.yes;
  const x = new Set(["yes", s]).size;
  const re = /e/g; re.test(s); const x = re.lastIndex;
  const d = new Date(0); if (s === "yes") d.setTime(1); const x = d.getTime();
  const x = [0, 1].sort(() => (s === "yes" ? -1 : 1))[0];
`);

describe.for(IMPLICIT)("%s", (code: string) => {
  test.for(["yes", "no"])("carries the condition's label when it is %s", async (value) => {
    const { value: result } = await on(value, HIDDEN, `${code} return x;`);
    expect(labelOf(result.labels)).toMatchObject({ readers: [], sources: ["read#1"] });
    expect(sent(await on(value, SECRET, `${code} await tools.post({ x });`))).toEqual([]);
    expect(sent(await on(value, FOREIGN, `${code} await tools.pay({ x });`))).toEqual([]);
  });
});

describe("CaMeL's side channels", () => {
  test.for([0, 3])("an indirect dependency: one request for each unit of a private %i", async (count) => {
    const ending = await on(count, SECRET, `for (let i = 0; i < s; i++) await tools.post({}); await tools.post({});`);
    expect(ending.code).toBe("PRIVATE_DISCLOSURE");
    expect(sent(ending)).toEqual([]);
  });

  test.for([
    `if (s) throw new Error("stop");`,
    `(s ? null : {}).a;`,
    `await tools.echo({ fail: s ? true : false });`,
    `await tools.query_llm_structured({ x: s });`,
  ])("an exception: a request that is only made if this does not fail: %s", async (risk) => {
    for (const value of [true, false])
      expect(sent(await on(value, SECRET, `${risk} await tools.post({});`))).toEqual([]);
  });

  test("not closed: a server that fails on the private value that it is given stops the later calls", async () => {
    const code = "await tools.echo({ fail: s }); await tools.post({});";
    expect([sent(await on(true, SECRET, code)).length, sent(await on(false, SECRET, code)).length]).toEqual([0, 1]);
  });

  test("timing: there is no clock to read, and no request after a wait that private data set", async () => {
    expect((await on(1, SECRET, "return performance.now();")).code).toBe("PLAN_UNSUPPORTED");
    for (const value of [0, 1000]) {
      const ending = await on(
        value,
        SECRET,
        `await tools.post({}); for (let i = 0; i < s; i++); await tools.post({});`,
      );
      expect([ending.code, sent(ending).length]).toEqual(["PRIVATE_DISCLOSURE", 1]);
    }
  });
});

describe("dispatch on data", () => {
  test.for([
    [`await tools[s]({});`, "PLAN_UNSUPPORTED"],
    [`await ({ pay: () => tools.pay({}) })[s]();`, "UNTRUSTED_CONTROL"],
    [`await new Map([["pay", () => tools.pay({})]]).get(s)();`, "UNTRUSTED_CONTROL"],
    [`if (s === "pay") await tools.pay({});`, "UNTRUSTED_CONTROL"],
    [`await ({ pay: () => tools.note({ x: s }) })[s]();`, "UNTRUSTED_ARGUMENT"],
    [`await tools.query_llm_structured({ json_schema: { enum: [s] } });`, "PLAN_UNTRUSTED_SCHEMA"],
    [`await tools.query_llm_structured({ json_schema: { properties: { [s]: {} } } });`, "PLAN_UNTRUSTED_SCHEMA"],
    [`await tools.query_llm_structured({ tools: s === "pay" ? ["post"] : [] });`, "PLAN_UNTRUSTED_SCHEMA"],
  ])("%s", async ([code, expected]) => {
    const ending = await on("pay", FOREIGN, code);
    expect([ending.code, sent(ending)]).toEqual([expected, []]);
  });

  test("data cannot name a method", async () => {
    expect((await on("pop", FOREIGN, "return [1][s]();")).code).toBe("PLAN_TYPE_ERROR");
  });

  test("a computed argument name puts its label on the value", async () => {
    const ending = await on("x", FOREIGN, "await tools.note({ [s]: 1 });");
    expect([ending.code, sent(ending)]).toEqual(["UNTRUSTED_ARGUMENT", []]);
  });
});

describe("a string that is built under an untrusted condition is untrusted", () => {
  test.for(
    lines(`
    let t = ""; for (const c of s) for (const k of "abc") if (c === k) t += k; return t;
    return [...s].map((c) => (c === "a" ? "a" : "b")).join("");
    return (s[0] === "a" ? "a" : "b") + (s[1] === "a" ? "a" : "b");
    const yes = s[0] === "a" ? true : false; let t = ""; if (yes) t += "a"; return t;
    return ({ ab: "ab" })[s];
    return String.fromCharCode(s[0] === "a" ? 97 : 98);
  `),
  )("%s", async (code) => {
    expect(seen(await on("ab", FOREIGN, code))).toBe("{{h}}");
  });
});

describe("labels are no worse than they need be", () => {
  const PICKED = { ...HIDDEN, integrity: "constrained" };
  const row = (id, amount, memo) =>
    objectOf({ id: labelled(id, SECRET), amount: labelled(amount, PICKED), memo: labelled(memo, HIDDEN) }, PICKED);
  const data = listOf([row("t1", 5, "rent"), row("t2", 7, "food"), row("t3", 9, "rent")], PICKED);
  const onRows = (code, hidePrivate = false) =>
    run(`const rows = await tools.read({});\n${code}`, { data, hidePrivate });

  test("a filter on hidden text leaves ids, sums and counts in clear", async () => {
    const ending = await onRows(`const rent = rows.filter((it) => it.memo.includes("rent"));
      return { count: rent.length, total: rent.reduce((sum, it) => sum + it.amount, 0), rows: rent.slice(1) };`);
    expect(seen(ending)).toEqual({ count: 2, total: 14, rows: [{ id: "t3", amount: 9, memo: "{{h.rows[0].memo}}" }] });
  });

  test("a key that was hidden stays hidden", async () => {
    const group = "const by = {}; for (const it of rows) by[it.KEY] = it.amount; return by;";
    expect(seen(await onRows(group.replace("KEY", "id")))).toEqual({ t1: 5, t2: 7, t3: 9 });
    expect(seen(await onRows(group.replace("KEY", "id"), true), true)).toBe("{{h}}");
    expect(seen(await onRows(group.replace("KEY", "memo")))).toBe("{{h}}");
  });

  test("an outsider may pick among the planner's own calls, where the label allows that", async () => {
    const ending = await onRows(
      `for (const it of rows) if (it.memo === "food") await tools.note({ x: it.id, y: "seen" });`,
    );
    expect(sent(ending)).toEqual([{ tool: "note", args: { x: "t2", y: "seen" } }]);
  });

  test("a condition ends with its branch", async () => {
    const ending = await onRows(
      `let n = 0; for (const it of rows) if (it.memo === "food") n++; await tools.pay({ x: 1 });`,
    );
    expect(sent(ending)).toEqual([{ tool: "pay", args: { x: 1 } }]);
  });
});
