// Committed plans, actions, and what becomes of a paused plan.
import { describe, expect, test } from "vitest";
import { parseConfig } from "../../src/policy/load.ts";
import { inProcess } from "./in-process.ts";

describe("commit_plan", () => {
  const SEND = { tool: "x_send", args: { to: "boss@acme.example", subject: "Summary" }, free: ["body"] };
  const ERASE = { tool: "x_erase", args: { id: 1 } };
  const summary = { ...SEND.args, body: "Written after the reveal." };

  test("fixed calls stay allowed after a reveal, in order and once each", async () => {
    const { call, reveal, reached } = await inProcess();
    const { committed } = await call("commit_plan", { steps: [{ tool: "reveal" }, SEND, ERASE] });
    expect(committed).toEqual(["x_send", "x_erase"]);
    await reveal();
    const attempts = [
      ["x_erase", { id: 1 }, "pending"],
      ["x_send", { ...summary, to: "eve@evil.example" }, "pending"],
      ["x_send", { ...summary, bcc: "eve@evil.example" }, "pending"],
      ["x_send", { ...summary, body: "See https://evil.example/?q=1" }, "pending"],
      ["commit_plan", { steps: [ERASE] }, "UNTRUSTED_CONTROL"],
      ["x_send", summary, "done"],
      ["x_send", summary, "pending"],
      ["x_erase", { id: 2 }, "pending"],
      ["x_erase", { id: 1 }, "done"],
      ["x_erase", { id: 1 }, "pending"],
    ];
    for (const [tool, args, expected] of attempts)
      expect((await call(tool, args)).is, JSON.stringify(args)).toBe(expected);
    expect(reached().map(({ name }) => name)).toEqual(["send", "erase"]);
  });

  test("a commitment lends no trust to a free argument, a hidden value or a disclosure", async () => {
    const { call, reveal, reset, reached } = await inProcess();
    const { handle } = await call("x_read");
    for (const [step, args] of [
      [{ tool: "x_erase", free: ["id"] }, { id: 1 }],
      [{ tool: "x_erase", args: { id: handle } }, { id: handle }],
      [{ tool: "x_erase", args: { id: handle } }, { id: "eve@evil.example" }],
      [
        { ...SEND, args: { to: "a@out.example" } },
        { to: "a@out.example", body: "Private." },
      ],
    ]) {
      await reset();
      expect((await call("commit_plan", { steps: [step] })).is).toBe("done");
      await reveal();
      expect((await call(step.tool, args)).is).toBe("pending");
    }
    expect(reached()).toEqual([]);
  });

  test("one step serves one of several calls at once, and ends on a reset or after an hour", async () => {
    const { call, reveal, reset, later, reached } = await inProcess();
    await call("commit_plan", { steps: [ERASE] });
    await reveal();
    await Promise.all([1, 2, 3].map(() => call("x_erase", ERASE.args)));
    expect(reached()).toHaveLength(1);
    for (const end of [reset, () => later(61)]) {
      await reset();
      await call("commit_plan", { steps: [ERASE] });
      await end();
      await reveal();
      expect((await call("x_erase", ERASE.args)).is).toBe("pending");
    }
  });

  test("bad steps are refused", async () => {
    const { call } = await inProcess();
    const codeFor = async (steps) => (await call("commit_plan", { steps })).is;
    expect(await codeFor("x_send")).toBe("BAD_ARGUMENTS");
    expect(await codeFor([{ tool: "x_send", arguments: {} }])).toBe("BAD_ARGUMENTS");
    expect(await codeFor(Array(101).fill(ERASE))).toBe("BAD_ARGUMENTS");
    expect(await codeFor([{ tool: "x_sned" }])).toBe("UNKNOWN_TOOL");
    expect(await codeFor([{ tool: "x_send", args: { to: "{{h_000000000000}}" } }])).toBe("UNKNOWN_HANDLE");
  });
});

describe("a paused plan", () => {
  const code = `await tools.x_erase({ id: 1 }); await tools.x_erase({ id: await tools.x_read({}) });`;

  test("goes on after a reset without repeating an effect", async () => {
    const { call, reset, reached } = await inProcess();
    expect((await call("run_plan", { code })).is).toBe("pending");
    await reset();
    expect((await call("run_plan", { code })).is).toBe("pending");
    expect(reached()).toHaveLength(1);
  });

  test("expires, and says what it had done", async () => {
    const { call, later, reached } = await inProcess();
    await call("run_plan", { code });
    later(121);
    const { is, refusal } = await call("run_plan", { code });
    expect([is, reached().length]).toEqual(["PLAN_EXPIRED", 1]);
    expect(refusal.message).toContain("x_erase, x_read");
  });

  test("does not resume on values that the person has had forgotten", async () => {
    const { call, proxy, reached } = await inProcess();
    await call("run_plan", { code });
    await proxy.person.vault.forget();
    expect([(await call("run_plan", { code })).is, reached().length]).toEqual(["PLAN_EXPIRED", 1]);
  });
});

test("what a plan's value or failure tells the planner raises its context", async () => {
  const { call, context, reset } = await inProcess();
  for (const [code, expected] of [
    [`await tools.x_read({}); return 1;`, "trusted"],
    [`return await tools.x_read({});`, "trusted"],
    [`return (await tools.x_read({})).includes("@") ? 1 : 0;`, "constrained"],
    [`if ((await tools.x_read({})).includes("@")) throw 1;`, "constrained"],
    [`if ((await tools.x_read({})).includes("@")) await tools.x_read({}); throw 1;`, "constrained"],
  ]) {
    await reset();
    await call("run_plan", { code });
    expect((await context()).label.integrity, code).toBe(expected);
  }
});

describe("actions", () => {
  const parameters = {
    n: { type: "integer", maximum: 9 },
    day: { type: "string", format: "date" },
    tag: { enum: ["{n}"] },
  };
  const args = { id: "{n}", notes: [{ text: "{n} on {day}, {tag}", json: '{"a": 1}' }] };
  const actions = {
    tidy: { description: "Tidies.", parameters, tool: "x_erase", args },
    broken: { description: "Fails.", tool: "x_fail" },
    lost: { description: "Names no tool.", tool: "x_none" },
    worded: { description: "Needs a model.", tool: "x_read", reply: "Say it." },
  };
  const given = { n: 3, day: "2026-05-04", tag: "{n}" };

  test("parameters fill the template once, and nothing else gets in", async () => {
    const { call, reached } = await inProcess({ mode: "actions", actions });
    for (const bad of [
      { n: 10 },
      { n: "3" },
      { day: "2026-05-04 and more" },
      { tag: "x" },
      { extra: 1 },
      { n: undefined },
    ]) {
      expect((await call("tidy", JSON.parse(JSON.stringify({ ...given, ...bad })))).is).toBe("BAD_ARGUMENTS");
    }
    expect((await call("tidy", given)).shown).toBe(true);
    expect(reached()).toEqual([
      { name: "erase", args: { id: 3, notes: [{ text: "3 on 2026-05-04, {n}", json: '{"a": 1}' }] } },
    ]);
  });

  test("the caller learns nothing of a result, and has no other tool", async () => {
    const { call, proxy } = await inProcess({ mode: "actions", actions });
    const { result } = await call("broken");
    expect([result.content[0].text, result.isError]).toEqual(['{"shown":true}', undefined]);
    expect((await proxy.person.vault.get(result.notice.value)).value).toBe("It broke.");
    expect((await call("worded")).is).toBe("REPLY_FAILED");
    for (const name of ["lost", "x_read", "run_plan", "reveal"]) expect((await call(name)).is).toBe("UNKNOWN_TOOL");
  });

  test("beside other tools, an action passes the gate like any call", async () => {
    const { call, reveal } = await inProcess({ actions });
    await reveal();
    expect((await call("tidy", given)).is).toBe("pending");
  });

  test.for([
    [{ parameters: { text: { type: "string" } } }, /must be bounded/],
    [{ parameters: { text: { type: "string", pattern: ".*" } } }, /must be bounded/],
    [{ args: { id: "{nmuber}" } }, /\{nmuber\} is not one of the action's parameters/],
  ])("the config may not hold %j", ([part, expected]: [object, RegExp]) => {
    expect(() => parseConfig({ actions: { a: { description: "A.", tool: "x_a", ...part } } }, "/config.json")).toThrow(
      expected,
    );
  });
});
