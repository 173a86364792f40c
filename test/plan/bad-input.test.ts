import { describe, expect, test } from "vitest";
import { labelled } from "../../src/core/value.ts";
import { TRUSTED } from "../../src/core/label.ts";
import { HIDDEN, run } from "./rig.ts";

describe("what is not in the subset is refused before any call, with its line and what to write", () => {
  test.for([
    ["class A {}", /plain functions/],
    ["function* g() {}", /Build a list/],
    ["this.x", /as an argument/],
    ["await import('node:fs')", /tools\.name/],
    ["require('node:fs')", /Declare it/],
    ["performance.now()", /Write new Date/],
    ["Date()", /Write new Date/],
    ["performance.now()", /Write new Date/],
    ["Math.random()", /no randomness/],
    ["const { random } = Math", /Declare it/],
    ["Math['ran' + 'dom']()", /Declare it/],
    ["setTimeout(() => {}, 1)", /cannot wait/],
    ["new Promise(() => {})", /Await each call/],
    ["globalThis.process", /Declare it/],
    ["eval('1')", /Declare it/],
    ["new Function('return 1')", /Declare it/],
    ["Object.getPrototypeOf([])", /Declare it/],
    ["Array.prototype.map", /Declare it/],
    ["''.constructor.constructor('return process')()", /standard string/],
    ["/(a)\\1/.test('aa')", /backreferences/],
    ["/a(?=b)/.test('ab')", /lookahead/],
    ["const name = 'post'; tools[name]({})", /choose between calls with if/],
    ["const { post } = tools", /tools\.name/],
    ["const x = 1; x = 2", /with let/],
    ["y = 1", /with let/],
    ["({ get a() { return 1; } })", /plain functions/],
    ["10n", /Use a number/],
    ["const x: number = 1", /without types/],
    ["tools.missing({})", /tool list/],
  ])("%s", async ([code, advice]) => {
    const { refusal, calls } = await run(`await tools.post({});\n\n${code};`);
    expect(calls).toEqual([]);
    expect(refusal.message).toContain("did not start: line 3");
    expect(refusal.next).toMatch(advice);
  });

  test.for([
    ["long", `return "${"a".repeat(200_000)}"`, "PLAN_TOO_LARGE"],
    ["nested", `return ${"[".repeat(400)}${"]".repeat(400)}`, "PLAN_UNSUPPORTED"],
    ["nested past the parser's stack", `return ${"[".repeat(90_000)}${"]".repeat(90_000)}`, "PLAN_SYNTAX"],
    ["a long chain", `return 1${"+1".repeat(50_000)}`, expect.stringMatching(/PLAN_(SYNTAX|UNSUPPORTED)/)],
  ])("code that is %s", async ([, code, expected]) => {
    expect((await run(code)).code).toEqual(expected);
  });
});

test("no value has a prototype or a constructor", async () => {
  const { result } = await run(
    `
    const values = ["a", 1, true, [], {}, () => 1, Math.abs, new Map(), new Date(0), /a/, new Error("e"), await tools.read({})];
    const names = ["constructor", "__proto__", "prototype", "call", "valueOf", "raw", "stack"];
    return values.flatMap((value) => names.filter((name) => value[name] !== undefined));`,
    { data: labelled({ a: 1 }, TRUSTED) },
  );
  expect(result).toEqual([]);
});

test("__proto__ is a key like any other", async () => {
  const { result } = await run(`
    const o = {}; o["__proto__"] = { polluted: 1 };
    Object.assign({}, JSON.parse('{"__proto__": {"polluted": 1}}'));
    return [o.polluted, ({}).polluted, Object.keys(o), o];`);
  expect(JSON.stringify(result)).toBe('[null,null,["__proto__"],{"__proto__":{"polluted":1}}]');
  expect({}.polluted).toBeUndefined();
});

describe("limits", () => {
  const limits = { planSteps: 200_000, planSeconds: 30 };
  test.for([
    ["while (true) {}", "PLAN_STEP_LIMIT"],
    ["for (;;) try { null.x; } catch {}", "PLAN_STEP_LIMIT"],
    ["try { for (;;); } catch { return 1; } finally { return 2; }", "PLAN_STEP_LIMIT"],
    ["const l = [1]; for (const x of l) l.push(x);", "PLAN_STEP_LIMIT"],
    ["const m = new Map([[0, 0]]); m.forEach((_, k) => m.set(k + 1, 0));", "PLAN_STEP_LIMIT"],
    ["const f = () => f(); return f();", "PLAN_DEPTH_LIMIT"],
    ["const l = []; l.push(l); return l;", "PLAN_DEPTH_LIMIT"],
    ["const l = []; l.push(l); return l.flat(Infinity);", "PLAN_DEPTH_LIMIT"],
    ["const o = {}; o.o = o; return structuredClone(o);", "PLAN_DEPTH_LIMIT"],
    ["return JSON.parse('['.repeat(1e4) + ']'.repeat(1e4));", "PLAN_DEPTH_LIMIT"],
    ["let s = 'a'; for (;;) s += s;", "PLAN_MEMORY_LIMIT"],
    ["return 'a'.repeat(1e9);", "PLAN_MEMORY_LIMIT"],
    ["return 'a'.padEnd(1e9);", "PLAN_MEMORY_LIMIT"],
    ["return new Array(1e9);", "PLAN_MEMORY_LIMIT"],
    ["return Array.from({ length: 1e9 });", "PLAN_MEMORY_LIMIT"],
    ["const l = []; l[1e9] = 1;", "PLAN_MEMORY_LIMIT"],
    ["return Array(1000).fill('a'.repeat(1e6)).join();", "PLAN_MEMORY_LIMIT"],
    ["return Array(1000).fill('a'.repeat(1e6));", "PLAN_MEMORY_LIMIT"],
    ["let l = [1]; for (let i = 0; i < 60; i++) l = [l, l]; return l;", "PLAN_STEP_LIMIT"],
    ["return JSON.parse('[' + '{},'.repeat(1e5) + '1]');", "PLAN_STEP_LIMIT"],
    ["return /(a{1,30}){1,30}b/.test('a'.repeat(1e6));", "PLAN_STEP_LIMIT"],
  ])("%s", async ([code, expected]) => {
    expect((await run(code, { limits })).code).toBe(expected);
  });

  test("a pattern that would backtrack for years answers", async () => {
    expect((await run("return /^(a+)+$/.test('a'.repeat(5000) + 'b');", { limits })).result).toBe(false);
  });

  test("one operation cannot use the whole allowance", async () => {
    const { refusal } = await run("return JSON.parse('[' + '{},'.repeat(2e6) + '1]');");
    expect(refusal.message).toContain("in one operation");
  });

  test("a loop of searches pays for the text once", async () => {
    const code = "const s = '12 abc '.repeat(2000), re = /\\d+/g; let n = 0; while (re.exec(s)) n++; return n;";
    expect((await run(code, { limits })).result).toBe(2000);
  });

  test("time", async () => {
    const { code } = await run("for (;;);", { limits: { planSeconds: 0.05, planSteps: 1e12 } });
    expect(code).toBe("PLAN_TIME_LIMIT");
  });

  test("memory", async () => {
    const hoard = "const all = []; for (;;) all.push(Array(1e5).fill(0));";
    const { refusal } = await run(hoard, { limits: { planBytes: 20e6 } });
    expect(refusal.message).toContain("limits.planBytes");
  });

  test("other work goes on beside an endless loop, and can cancel it", async () => {
    const cancel = new AbortController();
    setTimeout(() => cancel.abort(), 30);
    const { code } = await run("for (;;);", { limits: { planSteps: 1e12 }, signal: cancel.signal });
    expect(code).toBe("CANCELLED");
  });
});

test.for([
  ["JSON.parse(s)", "PLAN_PARSE_ERROR"],
  ["new RegExp(s)", "PLAN_PARSE_ERROR"],
  ["null[s]", "PLAN_TYPE_ERROR"],
  ["({})[s]()", "PLAN_TYPE_ERROR"],
  ["(1).toLocaleString(s)", "PLAN_RANGE_ERROR"],
  ["throw new Error(s)", "PLAN_THROWN"],
  ["await tools.echo({ x: s, fail: true })", "UPSTREAM_ERROR"],
  ["await tools.echo({ [s]: 1 })", "PLAN_HIDDEN_ARGUMENT"],
])("%s gives a code and a line, and no value", async ([failing, expected]) => {
  const { code, line, refusal } = await run(`const s = await tools.read({});\n${failing};`, {
    data: labelled("(canary", HIDDEN),
  });
  expect({ code, line }).toEqual({ code: expected, line: 2 });
  expect(`${refusal.message} ${refusal.next} ${refusal.argument}`).not.toContain("canary");
});
