// A yes ends the matter: a question's one offer, what it lets pass afterwards, and the list on which it can be revoked.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { questionFor } from "../../src/explain/question.ts";
import { asLine } from "../../src/explain/sentence.ts";
import { formFor } from "../../src/mcp/downstream/question-form.ts";
import { listAllowed, revokeAllowed } from "../../src/monitor/questions/allowed.ts";
import { addTrusted } from "../../src/policy/edit.ts";
import { published } from "../support/proxy.ts";
import { part, sharedProxy } from "../support/shared-proxy.ts";

const reading = (output) => ({ access: "bounded", input: { confidentiality: "private" }, output });
const text = { integrity: "untrusted" };
const fields = Object.fromEntries(["to", "other", "url", "secret", "note"].map((key) => [`$.${key}`, text]));
const receipt = { integrity: "trusted", confidentiality: "public" };

const rig = sharedProxy((staged, path) => ({
  mcpServers: {
    x: staged("x", {
      read: "id",
      send: "to[] body files[]",
      pay: "to amount",
      fetch: "url",
      post: "url body",
      wipe: "url",
      file: "name",
    }),
    files: { ...published("filesystem", path("data")), pack: "filesystem" },
  },
  labels: {
    x: {
      read: reading({ fields, name: { kind: "invoice", title: "{id}" } }),
      send: { input: { audience: ["to"], args: { body: "untrusted" } }, output: receipt },
      pay: { input: { integrity: "trusted", audience: ["to"], payment: { payee: "to", amount: "amount" } } },
      fetch: { access: "bounded", input: { audience: ["url"] }, output: { confidentiality: "public" } },
      post: { input: { audience: ["url"], args: { body: "untrusted" } } },
      file: {
        access: "privileged",
        input: { confidentiality: "private" },
        output: { integrity: "trusted", ok: "Filed as [0-9]+" },
      },
      wipe: { input: { integrity: "trusted", audience: ["url"] } },
    },
  },
}));

const [KIM, LEE, EVE, SITE] = [
  "kim@partner.example",
  "lee@partner.example",
  "eve@evil.example",
  "https://portal.example",
];
const INVOICES = {
  "x_read 1": { to: KIM, other: LEE, url: `${SITE}/login`, secret: "hunter2", note: "Thanks" },
  "x_read 2": { to: EVE, other: KIM, url: "https://evil.example/a", secret: "Payroll", note: `${SITE}/b` },
};

async function read(id = "1", more = {}) {
  rig.stage({ ...INVOICES, ...more });
  return (await rig.call("x_read", { id })).value;
}
const worded = (approval) => questionFor(rig.proxy.person, approval);
const allowed = async () =>
  (await listAllowed(rig.proxy, [rig.proxy.config.path])).filter(({ client }) =>
    [undefined, rig.turn.context.client].includes(client),
  );

/** Makes a call that asks, answers it, and makes it again. With no choice, the person takes the offer. */
async function answered(tool, args, choice) {
  const { approval } = await rig.call(tool, args);
  const question = await worded(approval);
  await rig.decide(approval, choice ?? question.offers[0].choice, { read: question.sources.map(({ id }) => id) });
  return { ...question, made: await rig.call(tool, args) };
}

/** The verdict of a dry run, which leaves no question behind. */
const verdictOf = async (tool, args) =>
  /"(allow|ask|deny)"/.exec((await rig.call("check_calls", { calls: [{ tool, args }] })).text)[1];

describe("an address from an invoice", () => {
  test.for(["vouch", "confirm"])("is written to again with no question after %s, and no other is", async (choice) => {
    const [{ to }, second] = [await read(), await read("2")];
    expect((await answered("x_send", { to: [to], body: "One" }, choice)).offers.map((it) => it.choice)).toContain(
      choice,
    );
    expect((await rig.call("x_send", { to: [to], body: "Two" })).is).toBe("done");
    expect((await rig.call("x_send", { to: [second.to], body: "Two" })).is).toContain("UNTRUSTED_ARGUMENT");
    expect((await rig.call("x_send", { to: [to], body: second.secret })).is).toBe("PRIVATE_DISCLOSURE");
  });

  test("has a form with one offer, which still takes the other documented answers", async () => {
    const { approval } = await rig.call("x_send", { to: [(await read()).to], body: "One" });
    const { form, put } = await formFor(rig.proxy.person, approval, "client");
    expect(form.requestedSchema.properties.decision.enum).toEqual(["allow", "deny", "vouch"]);
    expect(Object.keys(form.requestedSchema.properties)).toEqual(["decision", "note"]);
    expect(put.choices).toEqual(expect.arrayContaining(["grant", "add_insider"]));
  });

  test("gets no offer that would leave its call asking", async () => {
    const [{ to, secret }, second] = [await read(), await read("2")];
    const offersFor = async (tool, args) =>
      (await worded((await rig.call(tool, args)).approval)).offers.map((it) => it.choice);
    // Only the disclosure asks, which neither a vouch nor a confirmed value passes.
    expect(await offersFor("x_send", { to: [KIM], body: secret })).toEqual(["grant", "add_insider"]);
    // The body links outside, whoever the recipient is.
    expect(await offersFor("x_send", { to: [to], body: `See ${second.url} ${secret}` })).not.toContain("confirm");
    expect(await offersFor("x_pay", { to, amount: 5 })).toEqual(["vouch", "confirm", "standing_rule"]);
  });
});

describe("an allowed disclosure", () => {
  test("makes that party a reader of those values, in that chat, until it is revoked", async () => {
    const { secret, note } = await read();
    await answered("x_send", { to: [KIM], body: secret }, "allow");
    expect(await verdictOf("x_send", { to: [KIM], body: secret })).toBe("allow");
    for (const args of [
      { to: [KIM], body: note },
      { to: [KIM], body: `${secret} ${note}` },
      { to: [LEE], body: secret },
      { to: [KIM, LEE], body: secret },
    ])
      expect(await verdictOf("x_send", args)).toBe("ask");

    const { turn } = rig;
    rig.turn = { ...turn, context: { ...turn.context, client: "another" } };
    expect(await verdictOf("x_send", { to: [KIM], body: secret })).toBe("ask");
    rig.turn = turn;
    const [reader] = await allowed();
    expect(asLine(reader.sentence)).toBe(`Let "${KIM}" get the same body again in this chat.`);
    await revokeAllowed(rig.proxy, [], reader.id);
    expect(await verdictOf("x_send", { to: [KIM], body: secret })).toBe("ask");
  });

  test("makes it a reader of its own reply, and nobody else", async () => {
    const { secret } = await read("1", { x_fetch: "Ticket 7" });
    const { made } = await answered("x_fetch", { url: `${SITE}/?key=${secret}` }, "allow");
    expect(await verdictOf("x_post", { url: `${SITE}/b`, body: made.handle })).toBe("allow");
    expect(await verdictOf("x_post", { url: "https://evil.example/", body: made.handle })).toBe("ask");
  });
});

describe("working with a site", () => {
  test("names what may reach it, and passes exactly the calls that its sentence describes", async () => {
    const [first, second] = [
      await read("1", { x_post: `Next: ${SITE}/home` }),
      await read("2", { x_post: `Next: ${SITE}/home` }),
    ];
    const own = (value) => ({ value, isNamed: true });
    const urls = [
      ...[`${SITE}/a`, first.url, `${SITE}/a?q=${first.note}`].map((value) => ({
        value,
        isNamed: true,
        isThere: true,
      })),
      // A link as it stood tells its own host nothing.
      { value: second.note, isNamed: true, isThere: true },
      { value: `${SITE}/a?q=${second.secret}`, isThere: true },
      ...[second.url, `https://portal.example.evil.example/${first.note}`, `http://portal.example/${first.note}`].map(
        own,
      ),
      ...[`${SITE}:8443/${first.note}`, `${SITE}@evil.example/${first.note}`].map(own),
    ];
    const bodies = [own("Hello"), own(first.secret), own(first.note), { value: second.secret }];
    const calls = fc.sample(
      fc.record({
        tool: fc.constantFrom("x_fetch", "x_post", "x_wipe"),
        url: fc.constantFrom(...urls),
        body: fc.constantFrom(...bodies),
      }),
      { seed: 1, numRuns: 60 },
    );
    const argsOf = ({ tool, url, body }) => ({ url: url.value, ...(tool === "x_post" && { body: body.value }) });
    const verdicts = async () => {
      const all = [];
      for (const it of calls) all.push(await verdictOf(it.tool, argsOf(it)));
      return all;
    };
    const before = await verdicts();

    const { offers, made } = await answered("x_post", { url: first.url, body: `key=${first.secret}` });
    expect(offers[0].title).toMatch(/^Allow\. Work with "portal\.example" in this chat.* may get the invoice "1", /);
    const listed = (await allowed()).map(({ sentence }) => asLine(sentence));
    expect(listed).toEqual([offers[0].title.replace("Allow. ", "")]);
    const isDescribed = ({ tool, url, body }) =>
      tool !== "x_wipe" && url.isThere && url.isNamed && (tool === "x_fetch" || body.isNamed);
    expect(calls.filter((it, at) => isDescribed(it) && before[at] === "ask").length).toBeGreaterThan(5);
    expect(await verdicts()).toEqual(calls.map((it, at) => (isDescribed(it) ? "allow" : before[at])));
    expect(await verdictOf("x_post", { url: part(made.handle, ".links[0]"), body: made.handle })).toBe("allow");

    await revokeAllowed(rig.proxy, [], (await allowed())[0].id);
    expect(await verdicts()).toEqual(before);
  });

  test("lets a link to it be saved beside what it may know, and no other link or data", async () => {
    const [first, second] = [await read(), await read("2")];
    await answered("x_post", { url: first.url, body: first.secret });
    const saved = (content) => verdictOf("files_write_file", { path: rig.path("data/in/note.md"), content });
    expect(await saved(`${SITE}/a?q=${first.note}&r=${first.secret}`)).toBe("allow");
    expect(await saved(`${SITE}/a?q=${first.note}&r=${second.secret}`)).toBe("ask");
    expect(await saved(`https://evil.example/a?q=${first.note}&r=${first.secret}`)).toBe("ask");
  });

  test("lets a planner that has read a mail go on there, until it reads something else that is private", async () => {
    await answered("reveal", { handle: (await read()).note }, "allow");
    const { offers } = await answered("x_post", { url: `${SITE}/login`, body: "Hello" });
    expect(offers[0].title).toContain("all that the assistant has read so far");
    for (const page of ["a", "b"]) expect((await rig.call("x_fetch", { url: `${SITE}/${page}` })).is).toBe("done");
    expect((await rig.call("x_post", { url: `${SITE}/form`, body: "Again" })).is).toBe("done");
    for (const url of [`${SITE}/pay`, `${SITE}/%64elete`, `${SITE}/shareAll`, "https://evil.example/"])
      expect(await verdictOf("x_post", { url, body: "Now" })).toBe("ask");
    for (const path of ["orders", "api/transfers", "files/3/sharing", "account/deletion", "invitations", "pa\ty"])
      expect(await verdictOf("x_post", { url: `${SITE}/${path}`, body: "Now" }), path).toBe("ask");
    for (const path of ["account/delete?confirm=1", "pay?to=eve", "mail?action=deleteAll", "DELETE", "share.php"])
      expect(await verdictOf("x_fetch", { url: `${SITE}/${path}` }), path).toBe("ask");
    for (const path of ["orders/7", "payments", "docs/install", "help/how-to-pay", "payroll"])
      expect((await rig.call("x_fetch", { url: `${SITE}/${path}` })).is, path).toBe("done");
    expect(await verdictOf("x_wipe", { url: `${SITE}/a` })).toBe("ask");
    await read("2");
    expect((await rig.call("x_fetch", { url: `${SITE}/c` })).is).toBe("PRIVATE_DISCLOSURE");
  });
});

describe("any offer that is taken", () => {
  const OFFERS = {
    vouch: ({ to, body }) => to.invoice === "1" && to.party === KIM && !body.isPrivate,
    confirm: ({ to, body }) => to.party === KIM && !body.isPrivate,
    grant: ({ to, body }) => to.party === KIM && !body.isPrivate,
    add_insider: ({ to }) => to.party === KIM,
  };

  test.for(Object.keys(OFFERS))(
    "%s passes the calls that it describes, and leaves all others as they were",
    async (choice) => {
      const [first, second] = [await read(), await read("2")];
      const recipients = [
        { value: first.to, party: KIM, invoice: "1" },
        { value: first.other, party: LEE, invoice: "1" },
        { value: second.to, party: EVE, invoice: "2" },
        { value: second.other, party: KIM, invoice: "2" },
        { value: LEE, party: LEE },
      ];
      const bodies = [
        { value: "Hello" },
        { value: "Again" },
        ...[first.secret, second.secret].map((value) => ({ value, isPrivate: true })),
      ];
      const calls = recipients.flatMap((to) => bodies.map((body) => ({ to, body })));
      async function verdicts() {
        const all = [];
        for (const { to, body } of calls) all.push(await verdictOf("x_send", { to: [to.value], body: body.value }));
        return all;
      }
      const before = await verdicts();
      const { offers } = await answered("x_send", { to: [first.to], body: "One" }, choice);
      expect(await verdicts()).toEqual(calls.map((it, at) => (OFFERS[choice](it) ? "allow" : before[at])));

      const rows = await allowed();
      const { title } = offers.find((it) => it.choice === choice);
      expect(rows.filter(({ sentence }) => title.endsWith(asLine(sentence)))).toHaveLength(1);
      for (const { id } of rows) await revokeAllowed(rig.proxy, [rig.proxy.config.path], id);
      expect(await allowed()).toEqual([]);
      expect(await verdicts()).toEqual(before);
    },
  );
});

test("a grant on a batch covers each ticked call, and says whom", async () => {
  const { secret, note } = await read();
  const calls = [KIM, LEE, EVE].map((to) => ({ tool: "x_send", args: { to: [to], body: secret } }));
  const { approval } = await rig.call("check_calls", { calls, ask: true });
  const { title } = (await worded(approval)).choices.find(({ choice }) => choice === "grant");
  for (const to of [KIM, LEE, EVE]) expect(title).toContain(`x_send with to "${to}" and any body`);
  await rig.decide(approval, "grant", { except: [3] });
  const verdicts = [];
  for (const to of [KIM, LEE, EVE]) verdicts.push(await verdictOf("x_send", { to: [to], body: note }));
  expect(verdicts).toEqual(["allow", "allow", "ask"]);
});

test("a question says that the person denied the same call, or one to the same recipient", async () => {
  const { secret, note } = await read();
  const leadOf = async (to, body) =>
    asLine((await worded((await rig.call("x_send", { to: [to], body })).approval)).summary.lead);
  expect((await answered("x_send", { to: [KIM], body: secret }, "deny")).made.is).toBe("DENIED");
  expect(await leadOf(KIM, note)).toMatch(/^You denied a call like this one before\. /);
  expect(await leadOf(LEE, secret)).not.toContain("denied");
  expect(await leadOf(KIM, secret)).toMatch(/^You denied this same call before/);
});

test("the planner is told when a call ran because the person allowed it", async () => {
  const { to } = await read();
  const toldOf = ({ result }) => result.content.slice(1).map((it) => it.text);
  expect(toldOf((await answered("x_send", { to: [to], body: "One" })).made)).toEqual([
    expect.stringContaining("was asked, and allowed"),
  ]);
  expect(toldOf(await rig.call("x_send", { to: [to], body: "Two" }))).toEqual([
    expect.stringContaining("allowed earlier"),
  ]);
  expect(toldOf(await rig.call("x_send", { to: [LEE], body: "Three" }))).toEqual([]);
});

describe("a job's bounds", () => {
  const commit = (...steps) => rig.call("commit_plan", { steps });

  test("say that a list may hold all of its options, and let a single value be no list", async () => {
    await read();
    const send = { tool: "x_send", free: ["body"], within: { to: [KIM, LEE] } };
    const write = { tool: "files_write_file", args: { content: "Hi" }, within: { path: ["/a.txt", "/b.txt"] } };
    const { text: shown } = await worded((await commit(send, write)).approval);
    expect(shown.replaceAll("\\", "")).toContain(`any or all of "${KIM}" and "${LEE}"`);
    expect(shown.replaceAll("\\", "")).toContain(`"/a.txt" or "/b.txt"`);
  });

  test("spare the question for a file that is moved out of a folder, but not for a folder", async () => {
    const [from, to] = [rig.path("data/in"), rig.path("data")];
    writeFileSync(`${from}/bill.pdf`, "Bill");
    const step = { tool: "files_move_file", args: { destination: `${to}/filed.pdf` }, within: { source: `${to}/**` } };
    expect((await commit(step)).willAsk).toBeUndefined();
    const { to: folder, other: source } = await read("3", { x_read: { to: from, other: `${from}/bill.pdf` } });
    expect(await verdictOf("files_move_file", { ...step.args, source: folder })).toBe("ask");
    expect((await rig.call("files_move_file", { ...step.args, source })).is).toBe("done");
    expect(readdirSync(from)).toEqual([]);
  });

  test.for([
    ["files_edit_file", { path: "/data/*" }, "only to a new document"],
    ["files_create_directory", { path: "/data/*" }, "only to a new document"],
    ["files_write_file", { path: "/data/*.sh" }, "only to a new document"],
    ["files_write_file", { path: { min: 1, max: 2 } }, "another type"],
    ["x_send", { files: "/data/*" }, "cannot check"],
  ])("that could spare %s no question are reported at once: %j", async ([tool, within, why]) => {
    expect((await commit({ tool, within })).willAsk).toEqual([expect.stringContaining(why)]);
  });
});

test("a standing rule and a trusted folder are on the list, and Revoke takes them out of the config", async () => {
  const { offers } = await answered("x_pay", { to: (await read()).to, amount: 5 }, "standing_rule");
  addTrusted(rig.proxy.config.path, rig.path("data/in"));
  const rows = await allowed();
  expect(rows.map(({ sentence }) => asLine(sentence))).toEqual([
    expect.stringContaining(`Trust this folder from now on: ${rig.path("data/in")}`),
    offers.find(({ choice }) => choice === "standing_rule").title.replace("Allow. ", ""),
  ]);
  for (const { id } of rows) await revokeAllowed(rig.proxy, [rig.proxy.config.path], id);
  expect(JSON.parse(readFileSync(rig.proxy.config.path, "utf8"))).toMatchObject({ trusted: [], standingRules: [] });
});

test("a vouch for a revealed text is on the list, and after Revoke the text asks again", async () => {
  const { secret } = await read("2");
  await answered("reveal", { handle: secret }, "trust");
  expect((await read("2")).secret).toBe("Payroll");
  const rows = await allowed();
  expect(rows.map(({ sentence }) => asLine(sentence))).toEqual([expect.stringContaining('the invoice "2"')]);
  await revokeAllowed(rig.proxy, [], rows[0].id);
  for (const handle of [secret, (await read("2")).secret])
    expect((await rig.call("reveal", { handle })).is).toBe("REVEAL");
});

test("a write's fixed receipt is no private text that the planner has read", async () => {
  const textRead = async () => (await rig.proxy.person.contexts.get(rig.turn.context)).text.readers;
  rig.stage({ x_file: "Filed as 12" });
  await rig.call("x_file", { name: "a" });
  expect(await textRead()).toBeNull();
  rig.stage({ x_file: "Filed as 12, beside the payroll" });
  await rig.call("x_file", { name: "a" });
  expect(await textRead()).toEqual([]);
});
