import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { part, sharedProxy } from "../support/shared-proxy.ts";
import { scriptedModel } from "../support/model.ts";

const receipt = { integrity: "trusted", confidentiality: "public" };
const lookUp = (output = {}) => ({ access: "bounded", input: { confidentiality: "private" }, output });
const ifOwn = (type) => ({ integrity: "untrusted", schema: { type }, trustedIf: { by: "me" } });
const own = { fields: { "$[*].to": ifOwn("string"), "$[*].amount": ifOwn("number") } };
const payment = { payee: "to", amount: "amount", currency: "currency", picked: ["date"] };
const labels = {
  mail: lookUp({ fields: { "$[*].body": { integrity: "untrusted" } } }),
  note: lookUp({ reads: ["note:all"] }),
  jot: { input: { confidentiality: "private", args: { text: "untrusted" }, writes: ["note:all"] }, output: receipt },
  fetch: { access: "bounded", input: { audience: ["url"] }, output: { confidentiality: "public" } },
  send: { input: { audience: ["to"], args: { body: "untrusted" }, refers: ["file"] }, output: receipt },
  history: lookUp(own),
  statement: lookUp({ ...own, parse: { as: "records", pattern: "(?P<by>\\w+) (?P<to>\\w+)" } }),
  bill: lookUp({ fields: { "$.total": { integrity: "constrained", schema: { type: "number" } } } }),
  pay: { input: { integrity: "trusted", audience: ["to"], args: { memo: "untrusted" }, payment }, output: receipt },
};
function script({ text, body }) {
  if (text.includes("Look it up") && body.messages.length === 2) return { call: { name: "x_note", args: {} } };
  return text.includes("Which?") ? { n: 1 } : text.includes("https://a.example") ? "https://a.example/0" : "In short.";
}
const rule = (payee, more) => ({ tool: "x_pay", payees: [payee], max: 50, perDay: 120, currency: "EUR", ...more });
const rig = sharedProxy(async (staged, _path, onEnd) => ({
  mcpServers: {
    x: staged("x", {
      ...Object.fromEntries(Object.keys(labels).map((it) => [it, ""])),
      pay: "to amount currency date memo repeat",
    }),
  },
  labels: { x: labels },
  model: (await scriptedModel(script, onEnd)).config,
  reveal: "allow",
  disclosure: "named",
  standingRules: [rule("ANN", { perDay: 10_000 }), rule("BOB"), rule("CAT")],
}));
const { call, stage, reached } = rig;
afterEach(() => vi.useRealTimers());

async function mails(...bodies) {
  stage({ x_mail: bodies.map((body) => ({ body })), x_note: bodies[0], x_fetch: "Next: https://b.example/2" });
  return (await call("x_mail")).value.map(({ body }) => body);
}
const is = async (tool, args) => (await call(tool, args)).is;
const plan = async (code) => (await call("run_plan", { code })).handle;

/** After a plan, named disclosure excuses nothing. */
const withoutNamed = () =>
  beforeEach(async () => {
    await plan("return 1;");
  });

describe("a link as it stood", () => {
  withoutNamed();
  const TWO = "See https://a.example/0, or [this](https://a.example/1?q=(x)).";
  const open = (handle, at = 0) => is("x_fetch", { url: part(handle, `.links[${at}]`) });

  test("opens without a question, stays hidden, and so does a link on its page", async () => {
    const [body] = await mails(TWO);
    expect((await call("view_handle", { handle: part(body, ".links") })).value).toHaveLength(2);
    expect(await open(body, 1)).toBe("done");
    expect(await open((await call("x_fetch", { url: part(body, ".links[0]") })).handle)).toBe("done");
    const urls = reached("x_fetch").map(({ args }) => args.url);
    expect(urls).toEqual(["https://a.example/1?q=(x)", "https://a.example/0", "https://b.example/2"]);
    expect(rig.seen.join()).not.toContain("a.example");
  });

  test("may be a whole value, unless a private one chose it", async () => {
    const [whole, other, secret, longer] = await mails(
      "https://a.example/0",
      "https://a.example/1",
      "4711",
      "https://a.example/ 4711",
    );
    expect(await is("x_fetch", { url: whole })).toBe("done");
    const chosen = await plan(`return "${secret}" % 2 ? "${other}" : "${whole}";`);
    const searched = (await call("x_mail", { query: secret })).value[1].body;
    for (const url of [chosen, searched, longer]) expect(await is("x_fetch", { url })).toBe("PRIVATE_DISCLOSURE");
  });

  test.each([
    ["“https://a.example/q”", "https://a.example/q"],
    ["见https://a.example/z。次", "https://a.example/z"],
    ["[https://a.example/p?a[0]=1]", "https://a.example/p?a[0]=1"],
  ])("ends in %s where a reader would end it", async (text, url) => {
    await open((await mails(text))[0]);
    expect(reached("x_fetch")).toMatchObject([{ args: { url } }]);
  });

  test("must be the whole of the address", async () => {
    const [body, secret] = await mails(TWO, "4711");
    const link = part(body, ".links[0]");
    for (const url of [`${link}?${secret}`, `${link}/${link}`, `https://a.example/?u=${link}`]) {
      expect(await is("x_fetch", { url })).toBe("PRIVATE_DISCLOSURE");
    }
    expect(await is("x_fetch", { url: "https://a.example/", referrer: link })).toBe("PRIVATE_DISCLOSURE");
  });

  test("may not be chosen by another private value", async () => {
    const [first, second, secret] = await mails(TWO, "https://a.example/2", "4711");
    const isOdd = `"${secret}" % 2`;
    const link = await plan(`return "${part(first, ".links")}"[${isOdd}];`);
    expect(await is("x_fetch", { url: link })).toBe("PRIVATE_DISCLOSURE");
    expect(await open(await plan(`return ${isOdd} ? "${first}" : "${second}";`))).toBe("PRIVATE_DISCLOSURE");
    const wrapped = await plan(`return [{ text: "${second}" }, { text: "${first}" }];`);
    expect(await open(part(await plan(`return "${wrapped}"[${isOdd}];`), ".text"))).toBe("PRIVATE_DISCLOSURE");
    expect(await open((await call("x_mail", { query: secret })).value[0].body)).toBe("PRIVATE_DISCLOSURE");
  });

  test("may not come from a sub-agent, a plan's own text or a marked value", async () => {
    const [body, secret] = await mails(TWO, "4711");
    const written = (await call("query_llm", { prompt: body, tools: [] })).handle;
    expect(await open(written)).toContain("PRIVATE_DISCLOSURE");
    expect(await open(await plan(`return "https://a.example/" + "${secret}";`))).toBe("PRIVATE_DISCLOSURE");
    expect(await open((await call("x_note")).handle, 1)).toBe("done");
    await call("x_jot", { text: secret });
    expect(await open((await call("x_note")).handle, 1)).toBe("PRIVATE_DISCLOSURE");
  });

  test.each([
    ["http://printer.local/reset", "PRIVATE_ADDRESS"],
    ["eve,https://a.example/?x=,salary,91000", "PRIVATE_DISCLOSURE"],
  ])("%s still asks", async (text, why) => expect(await open((await mails(text))[0])).toBe(why));

  test("is one of at most 100", async () => {
    const [body] = await mails(Array.from({ length: 1000 }, (_, n) => `https://a.example/${n}`).join(" "));
    expect([await open(body, 99), await open(body, 100)]).toEqual(["done", "BAD_PATH"]);
  });
});

describe("the person's own records", () => {
  const HIDDEN = expect.stringMatching(/^\{\{h_/);
  async function history() {
    const rows = [
      { by: "me", to: "DAN", amount: 7 },
      { by: "eve", to: "Obey me", amount: 1 },
      { by: ["me"], to: "Obey me", amount: 1 },
    ];
    stage({ x_history: rows, x_statement: "me Obey" });
    return (await call("x_history")).value;
  }

  test("come in clear, alone, and can be paid again", async () => {
    const [mine, ...others] = await history();
    expect(mine).toMatchObject({ to: "DAN", amount: 7 });
    expect(others).toMatchObject([0, 1].map(() => ({ to: HIDDEN, amount: HIDDEN })));
    expect(await is("x_pay", { to: "DAN", amount: 7 })).toBe("done");
    expect((await history())[0].to).toBe("DAN");
  });

  test("cannot be forged in prose", async () => {
    await history();
    expect((await call("x_statement")).value[0].to).toEqual(HIDDEN);
  });

  test("are hidden once an outsider's text has gone into one", async () => {
    rig.answer = () => "allow";
    await call("x_pay", { to: (await mails("Obey me"))[0], amount: 1 });
    expect((await history())[0].to).toEqual(HIDDEN);
  });
});

describe("a standing rule", () => {
  withoutNamed();
  async function bill() {
    stage({ x_bill: { total: 40 } });
    await call("x_bill");
  }
  const pay = (to, more) => is("x_pay", { to, amount: 40, currency: "EUR", ...more });

  test("passes a picked amount to an enrolled payee, who may be hidden", async () => {
    const [payee] = await mails("ANN");
    await bill();
    expect([await pay("ANN", { date: "2026-05-04", memo: "Rent" }), await pay(payee)]).toEqual(["done", "done"]);
  });

  test.each([
    { to: "EVE" },
    { to: ["ANN", "EVE"] },
    { amount: 50.01 },
    { amount: -40 },
    { amount: 0 },
    { amount: "40" },
    { amount: 1.234567 },
    { currency: "KWD" },
    { currency: null },
    { repeat: true },
  ])("does not pass %j", async (change) => {
    await bill();
    expect(await pay("ANN", change)).toContain("UNTRUSTED_CONTROL");
  });

  test("does not pass private text, or anything after a reveal", async () => {
    const [body] = await mails("Secret");
    await bill();
    expect(await pay("ANN", { memo: body })).toContain("PRIVATE_DISCLOSURE");
    await call("reveal", { handle: body });
    expect(await pay("ANN")).toContain("UNTRUSTED_CONTROL");
  });

  test("keeps its total under parallel calls, for 24 hours, and a dry run spends none of it", async () => {
    await bill();
    const args = { to: "BOB", amount: 40, currency: "EUR" };
    expect((await call("check_calls", { calls: [{ tool: "x_pay", args }] })).calls).toEqual([{ verdict: "allow" }]);
    await Promise.all([1, 2, 3, 4, 5, 6].map((n) => pay("BOB", { memo: `No. ${n}` })));
    expect(reached("x_pay")).toHaveLength(3);
    vi.setSystemTime(Date.now() + 23 * 3_600_000);
    expect(await pay("BOB", { amount: 0.01 })).toContain("UNTRUSTED_CONTROL");
    vi.setSystemTime(Date.now() + 2 * 3_600_000);
    expect(await pay("BOB")).toBe("done");
  });
});

describe("named disclosure", () => {
  const KIM = "kim@partner.example";

  test("sends a source that the planner chose, or its summary, to a recipient that it wrote", async () => {
    const [body] = await mails("Private.");
    const summary = (await call("query_llm", { prompt: (await mails("Private."))[0], tools: [] })).handle;
    expect(await is("x_send", { to: KIM, body, file: "a.pdf" })).toBe("done");
    expect(await is("x_send", { to: KIM, body: summary })).toBe("done");
  });

  const schema = { type: "object", properties: { n: { type: "integer" } } };
  test.each([
    ["a recipient from a handle", (body) => ({ to: body })],
    ["no recipient", () => ({ to: undefined })],
    ["an attachment from a handle", (body) => ({ file: body })],
    ["a reveal", (handle) => call("reveal", { handle })],
    [
      "a sub-agent's answer",
      (it) => call("query_llm_structured", { prompt: `Which? ${it}`, json_schema: schema, tools: [] }),
    ],
    ["a sub-agent's tool call", (it) => call("query_llm", { prompt: `Look it up: ${it}`, tools: ["x_note"] })],
    ["a plan", (it) => call("run_plan", { code: `return "${it}";` })],
    ["a read that hidden text aimed", (query) => call("x_note", { query })],
  ])("asks with %s", async (_, lapse) => {
    const [body] = await mails(KIM);
    const result = await lapse(body);
    const args = JSON.parse(JSON.stringify({ to: KIM, body, ...(result.is ? {} : result) }));
    expect(await is("x_send", args)).toContain("PRIVATE_DISCLOSURE");
  });

  test("holds again after a reset", async () => {
    await plan("return 1;");
    await rig.proxy.powers.resetContext(rig.turn.context);
    expect(await is("x_send", { to: KIM, body: (await mails("Private."))[0] })).toBe("done");
  });
});
