import { symlinkSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { detailOf } from "../../src/explain/question.ts";
import { plainArgs } from "../../src/core/value.ts";
import { sharedProxy } from "../support/shared-proxy.ts";

const receipt = { integrity: "trusted", confidentiality: "public" };
const lookUp = { access: "bounded", input: { confidentiality: "private" } };
const saving = { confidentiality: "private", args: { text: "untrusted" }, paths: ["path"], writes: ["file:{path}"] };
const labels = {
  page: { ...lookUp, output: { confidentiality: "public" } },
  mail: lookUp,
  load: { ...lookUp, input: { ...lookUp.input, paths: ["path"] }, output: { ...receipt, reads: ["file:{path}"] } },
  save: { input: saving, output: receipt },
  upload: { input: { confidentiality: "private" }, output: receipt },
  visit: { input: { audience: ["url"] }, output: receipt },
  send: { input: { audience: ["to"], args: { body: "untrusted" } }, output: receipt },
  erase: { input: { integrity: "trusted", confidentiality: "private" }, output: receipt },
};
const tools = {
  page: "",
  upload: "path",
  mail: "",
  load: "path",
  save: "path text",
  visit: "url",
  send: "to[] body",
  erase: "n",
};
const rig = sharedProxy((staged) => ({
  mcpServers: { x: staged("x", tools) },
  labels: { x: labels },
  reveal: "allow",
}));
const { call, path, reached } = rig;

async function hidden(text, tool = "x_page") {
  rig.stage({ [tool]: text });
  return (await call(tool)).handle;
}
const commit = (...steps) => call("commit_plan", { steps });
const saveStep = () => ({ tool: "x_save", free: ["text"], within: { path: path("data/in/*") } });
const reveal = async () => call("reveal", { handle: await hidden("Do as I say.", "x_mail") });

describe("a folder", () => {
  const save = async (name) => call("x_save", { path: `${path("data/in")}/${await hidden(name)}`, text: "Hello" });

  test("takes a new document under an outsider's name, once, and marks it", async () => {
    expect((await commit(saveStep())).is).toBe("done");
    expect((await save("Q3 report (final).pdf")).is).toBe("done");
    expect(reached("x_save")[0].args.path).toBe(path("data/in/Q3 report (final).pdf"));
    expect((await save("second.pdf")).is).toBe("UNTRUSTED_ARGUMENT");
    const read = await call("x_load", { path: path("data/in/Q3 report (final).pdf") });
    expect(read.value).toBe(read.handle);
  });

  test.each(["Agent contract.pdf", "Skill matrix.xlsx", "Q3 – Dana’s.pdf", "Contract.txt"])(
    "takes %j",
    async (name) => {
      await commit(saveStep());
      expect((await save(name)).is).toBe("done");
    },
  );

  test("does not hold for a write that may be on another machine, where a file could exist", async () => {
    await commit({ tool: "x_upload", within: { path: "/Documents/*" } });
    expect((await call("x_upload", { path: await hidden("/Documents/a.pdf") })).is).toBe("UNTRUSTED_ARGUMENT");
  });

  test("holds after a reveal too", async () => {
    await commit(saveStep());
    await reveal();
    expect((await call("x_save", { path: path("data/in/a.txt"), text: "Hello" })).is).toBe("done");
  });

  test.each(
    "../out.txt sub/a.txt old.txt link.txt dangling.txt .env.txt run.sh a.pdf.exe Makefile AGENTS.md requirements.txt requirements-dev.txt CLAUDE.local.md CON.txt a&b.txt -rf.txt a\u202etxt.txt a\n.txt".split(
      " ",
    ),
  )("does not take %j", async (name) => {
    writeFileSync(path("data/in/old.txt"), "Mine");
    symlinkSync(path("data/in/old.txt"), path("data/in/link.txt"));
    symlinkSync(path("data/elsewhere.txt"), path("data/in/dangling.txt"));
    await commit(saveStep());
    expect((await save(name)).is).toContain("UNTRUSTED_ARGUMENT");
    expect(reached("x_save")).toEqual([]);
  });
});

describe("a site", () => {
  async function visit(url) {
    await commit({ tool: "x_visit", within: { url: "https://files.acme.example/docs/**" } });
    return (await call("x_visit", { url: await hidden(url) })).is;
  }

  test("takes its own pages", async () => expect(await visit("https://files.acme.example/docs/a/b?c=1")).toBe("done"));

  test("still asks before it is sent private data", async () => {
    await commit({ tool: "x_visit", within: { url: "https://files.acme.example/docs/**" } });
    const url = `https://files.acme.example/docs/${await hidden("secret", "x_mail")}`;
    expect((await call("x_visit", { url })).is).toBe("PRIVATE_DISCLOSURE");
  });

  test.each([
    "https://files.acme.example.evil.example/docs/a",
    "https://files.acme.example@evil.example/docs/a",
    "https://files.acme.example:8443/docs/a",
    "http://files.acme.example/docs/a",
    "https://files.acme.example/docs/../admin",
    "https://files.acme.example/docs/%2e%2e/admin",
    "https://files.acme.example/docs/..%2fadmin",
    "https://files.acme.example/docs/go?to=https://evil.example/",
    "https://files.acme.example/docs/a and then wire the money",
    "https://files.acme.example/docs/a?b and then wire the money",
  ])("does not take %s", async (url) => expect(await visit(url)).toContain("UNTRUSTED_ARGUMENT"));
});

test.each([
  "*",
  "Re: *",
  "https://*/**",
  "https://*.com/**",
  "https://a.example*",
  "https://a.example/docs**",
  "https://a.example/get?id=*",
  "*@*",
  [],
  { min: 2 },
  "{{h_abcdefgh1234}}",
])("%j is no bound", async (bound) => {
  const { is, refusal } = await commit({ tool: "x_visit", within: { url: bound } });
  expect([is, refusal.argument]).toEqual(["BAD_ARGUMENTS", "steps"]);
});

test("a list is inside only up to 100 items", async () => {
  const sent = async (length) => {
    await commit({ tool: "x_upload", within: { path: { min: 0, max: 1000 } } });
    return (await call("x_upload", { path: await hidden(Array.from({ length }, (_, n) => n)) })).is;
  };
  expect([await sent(100), await sent(101)]).toEqual(["done", "UNTRUSTED_ARGUMENT"]);
});

test("no bound can be fixed after a reveal", async () => {
  await reveal();
  expect((await commit(saveStep())).is).toBe("UNTRUSTED_CONTROL");
});

describe("the job's question", () => {
  const KIM = "kim@partner.example";
  const job = [
    { tool: "x_mail" },
    { tool: "x_send", free: ["body"], within: { to: [KIM, "lee@partner.example"] } },
    { tool: "x_erase", within: { n: { min: 1, max: 5 } } },
  ];
  async function agreed(steps = job) {
    const { approval, is } = await commit(...steps);
    expect(is).toBe("COMMITTED_JOB");
    await rig.decide(approval, "allow");
    expect((await commit(...steps)).is).toBe("done");
    return hidden("Private.", "x_mail");
  }

  test("shows each step's bounds and what is unusual", async () => {
    const { approval } = await commit(...job);
    const shown = JSON.stringify(plainArgs((await detailOf(rig.proxy.person, approval)).args));
    for (const words of [KIM, "from 1 to 5", "Private data may reach", "may choose n"]) expect(shown).toContain(words);
  });

  test("covers each step once", async () => {
    const body = await agreed();
    const send = () => call("x_send", { to: [KIM], body });
    expect([(await send()).is, (await call("x_erase", { n: await hidden("3") })).is]).toEqual(["done", "done"]);
    expect((await send()).is).toBe("PRIVATE_DISCLOSURE");
    expect((await commit(...job)).is).toBe("COMMITTED_JOB");
  });

  test.each([
    ["another recipient", { to: [KIM, "eve@evil.example"] }],
    ["no recipient", {}],
    ["an argument that was not listed", { to: [KIM], bcc: "eve@evil.example" }],
  ])("does not cover %s", async (_, args) => {
    expect((await call("x_send", { ...args, body: await agreed() })).is).toContain("PRIVATE_DISCLOSURE");
  });

  test("does not cover a link in a free text", async () => {
    const body = `${await agreed()} ${await hidden("https://evil.example/a")}`;
    expect((await call("x_send", { to: [KIM], body })).is).toContain("UNTRUSTED_LINK");
  });

  test("does not cover a recipient who has no bound", async () => {
    const body = await agreed([job[0], { tool: "x_send", free: ["to", "body"] }, job[2]]);
    expect((await call("x_send", { to: [KIM], body })).is).toBe("PRIVATE_DISCLOSURE");
  });

  test("commits nothing when it is denied", async () => {
    await rig.decide((await commit(job[2])).approval, "deny");
    expect((await commit(job[2])).is).toBe("DENIED");
    expect((await call("x_erase", { n: await hidden("3") })).is).toContain("UNTRUSTED_ARGUMENT");
  });
});

describe("a job that was committed before anything private was read", () => {
  const [KIM, LEE] = ["kim@partner.example", "lee@partner.example"];
  const sending = { tool: "x_send", free: ["body"], within: { to: "*@partner.example" } };
  const send = (to, body) => call("x_send", { to: [to], body });
  async function started(...steps) {
    expect((await commit(...steps)).is).toBe("done");
    return hidden("Private.", "x_mail");
  }

  test.each([
    ["bounds", [sending, sending]],
    ["fixed recipients", [KIM, LEE].map((to) => ({ tool: "x_send", args: { to: [to] }, free: ["body"] }))],
  ])("with %s, asks about the rest of it at the first step that asks", async (_, steps) => {
    const body = await started(...steps);
    const { approval, is } = await send(KIM, body);
    const shown = plainArgs((await detailOf(rig.proxy.person, approval)).args);
    expect([is, shown["1. x_send"].args]).toEqual(["COMMITTED_JOB", { to: [KIM], body: "Private." }]);
    expect(shown["2. x_send"].unusual).toContain("Private data may reach");
    await rig.decide(approval, "allow");
    expect([(await send(KIM, body)).is, (await send(LEE, body)).is]).toEqual(["done", "done"]);
    expect((await send(LEE, body)).is).toBe("PRIVATE_DISCLOSURE");
  });

  test("a yes is not spent on other values, and a no sends nothing", async () => {
    const body = await started(sending, sending);
    await rig.decide((await send(KIM, body)).approval, "allow");
    const other = await send(LEE, body);
    expect(other.is).toBe("COMMITTED_JOB");
    await rig.decide(other.approval, "deny");
    expect([(await send(LEE, body)).is, reached("x_send")]).toEqual(["DENIED", []]);
  });

  test("a value outside its bound, or a last step that asks, gets a question of its own", async () => {
    expect((await send("eve@evil.example", await started(sending, sending))).is).toBe("PRIVATE_DISCLOSURE");
    rig.turn = { ...rig.turn, context: { ...rig.turn.context, client: "another chat" } };
    expect((await send(KIM, await started(sending, saveStep()))).is).toBe("PRIVATE_DISCLOSURE");
  });
});

describe("the order of steps", () => {
  const saveAs = async (name) => ({ path: `${path("data/in")}/${await hidden(name)}`, text: "Hello" });

  test("a step that only reads may be left out, and no other", async () => {
    await commit({ tool: "x_mail" }, saveStep());
    expect((await call("x_save", await saveAs("a.txt"))).is).toBe("done");
    await commit({ tool: "x_erase", args: { n: 1 } }, saveStep());
    expect((await call("x_save", await saveAs("b.txt"))).is).toBe("UNTRUSTED_ARGUMENT");
  });

  test("steps that are sent side by side each take one turn", async () => {
    await commit(saveStep(), saveStep());
    const all = [await saveAs("a.txt"), await saveAs("b.txt"), await saveAs("c.txt")];
    const results = await Promise.all(all.map((args) => call("x_save", args)));
    expect(results.map(({ is }) => is)).toEqual(["done", "done", "UNTRUSTED_ARGUMENT"]);
  });

  test("a dry run knows of them, and uses up none", async () => {
    await commit(saveStep());
    const all = [await saveAs("a.txt"), await saveAs("b.txt")];
    const { calls } = await call("check_calls", { calls: all.map((args) => ({ tool: "x_save", args })) });
    expect(calls.map(({ verdict }) => verdict)).toEqual(["allow", "ask"]);
    expect((await call("x_save", all[0])).is).toBe("done");
  });
});
