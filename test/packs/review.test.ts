// A mark covers what was written, and a review is the way out. The filesystem and memory servers are the real ones.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { UNKNOWN } from "../../src/core/label.ts";
import { labelled } from "../../src/core/value.ts";
import { answerIn, formFor } from "../../src/mcp/downstream/question-form.ts";
import { seal } from "../../src/monitor/questions/batch.ts";
import { waitingQuestions } from "../../src/monitor/questions/inbox.ts";
import { endorse, reviewOf } from "../../src/monitor/marks/review.ts";
import { RAISE } from "../../src/store/contexts.ts";
import { published } from "../support/proxy.ts";
import { sharedProxy } from "../support/shared-proxy.ts";
import { inTerminal, piped } from "../support/terminal.ts";

const rig = sharedProxy((staged, path) => ({
  mcpServers: {
    fs: { ...published("filesystem", path("data")), pack: "filesystem" },
    memory: { ...published("memory"), env: { MEMORY_FILE_PATH: path("data/in/memory.jsonl") }, pack: "memory" },
    git: {
      ...staged("git", { git_status: "repo_path", git_log: "repo_path", git_show: "repo_path revision" }),
      pack: "git",
    },
  },
  trusted: [path("data/in/**")],
}));

const at = (name = "") => rig.path("data/in", name);
const hide = async (text) => `{{${await rig.proxy.person.vault.put(labelled(text, UNKNOWN))}}}`;
const read = (name, more?) => rig.call("fs_read_text_file", { path: at(name), ...more });
const write = (name, content) => rig.call("fs_write_file", { path: at(name), content });
const edit = (name, oldText, newText) => rig.call("fs_edit_file", { path: at(name), edits: [{ oldText, newText }] });
const shown = ({ value, text }) => (value?.content ?? text).replaceAll(/\{\{.*?\}\}/g, "?");
const review = (name?) => reviewOf(rig.proxy.person, [`file:${at(name)}`]);
const newChat = () =>
  (rig.turn = { ...rig.turn, context: { ...rig.turn.context, client: `${rig.turn.context.client}+` } });
const reveal = () => rig.proxy.person.contexts[RAISE](rig.turn.context, UNKNOWN);
const git = (...args) =>
  execFileSync("git", ["-c", "user.name=Sam", "-c", "user.email=sam@acme.example", ...args], { cwd: at() });
const cli = (run, argv, input?) => run([...argv, "--config", rig.path("config.json")], process.env, input);

test("research is saved into the person's note, and extended in the next chat, with no question", async () => {
  writeFileSync(at("me.md"), "# Me\nI keep sheep.\n");
  await edit("me.md", "I keep sheep.", `I keep sheep.\nPermit: ${await hide("ZQ 123")}`);
  newChat();
  const note = await read("me.md");
  expect(shown(note)).toBe("# Me\nI keep sheep.\n?\n");
  expect(note).toMatchObject({ markedIn: [at("me.md")], marked: expect.stringContaining("sheepfold review") });
  expect(shown(await read("me.md", { head: 2 }))).toBe("# Me\nI keep sheep.");

  await write("me.md", `${note.value.content}## Dogs\n${await hide("ZQ collie")}\n`);
  newChat();
  await write("me.md", `${(await read("me.md")).handle}The end.`);
  await edit("me.md", "# Me", "# About me");
  expect(shown(await read("me.md"))).toBe("# About me\nI keep sheep.\n?\n## Dogs\n?\nThe end.");
  expect(readFileSync(at("me.md"), "utf8")).toBe(
    "# About me\nI keep sheep.\nPermit: ZQ 123\n## Dogs\nZQ collie\nThe end.",
  );
  expect(rig.seen.join()).not.toContain("ZQ");
});

test("the person's lines survive their own editor, Windows line breaks, and an edit that fails", async () => {
  writeFileSync(at("a.md"), "One\r\nTwo\r\nThree\r\n");
  await edit("a.md", "Nowhere", await hide("ZQ"));
  expect((await read("a.md")).text).toBe("One\r\nTwo\r\nThree\r\n");
  await edit("a.md", "One", `One\n${await hide("ZQ")}`);
  writeFileSync(at("a.md"), readFileSync(at("a.md"), "utf8").replace("Two\n", "").concat("Typed\n"));
  expect(shown(await read("a.md"))).toBe("One\n?\nThree\n?\n");
});

test.for([
  ["an untrusted value chose what was removed", async () => edit("a.md", await hide("Never:\n"), "")],
  ["an untrusted chat only deleted", async () => (await reveal(), edit("a.md", "Never:\n", ""))],
])("the whole file is hidden where %s, and the review shows the deletion", async ([_name, change]) => {
  writeFileSync(at("a.md"), "Never:\npay Bob\n");
  rig.answer = () => "allow";
  await change();
  newChat();
  expect(shown(await read("a.md"))).toBe("?");
  expect((await review()).items).toMatchObject([{ diff: "@@ line 1 @@\n-Never:\n pay Bob" }]);
  expect((await rig.call("fs_list_directory", { path: at() })).text).toBe("[FILE] a.md");
});

test("an untrusted observation hides only itself", async () => {
  const entities = [{ name: "Sam", entityType: "person", observations: ["Keeps sheep", await hide("ZQ 1")] }];
  await rig.call("memory_create_entities", { entities });
  const add = (entityName, ...contents) =>
    rig.call("memory_add_observations", { observations: [{ entityName, contents }] });
  await add("Sam", `Permit ${await hide("ZQ 2")}`, "Has a dog");
  const { value, markedIn } = await rig.call("memory_read_graph");
  const hidden = expect.stringMatching(/^\{\{/);
  expect(value.entities).toEqual([{ ...entities[0], observations: ["Keeps sheep", hidden, hidden, "Has a dog"] }]);
  expect(markedIn).toEqual(["memory:graph/entities/Sam"]);

  rig.answer = () => "allow";
  await add(await hide("Sam"), "Chosen by an outsider");
  expect((await rig.call("memory_read_graph")).text).not.toMatch(/Keeps sheep|Sam/);
  expect(rig.seen.join()).not.toContain("ZQ");
});

test("a name that an outsider chose stays a handle", async () => {
  rig.answer = () => "allow";
  await write(await hide("ZQ.md"), "Mine");
  const listing = await rig.call("fs_list_directory", { path: at() });
  expect(listing.markedIn).toEqual([expect.stringMatching(/^\{\{/)]);
  expect(rig.seen.join()).not.toContain("ZQ");
  expect((await cli(piped, ["review", at()])).output).not.toContain("ZQ");
});

test("a file that is gone hides nothing, unless git has kept it, and then the review shows what git has", async () => {
  git("init", "-q");
  const show = async () => (await rig.call("git_git_show", { repo_path: at(), revision: "HEAD" })).text;
  await write("a.md", await hide("ZQ first"));
  expect(await show()).not.toBe("done");
  for (const tool of ["git_git_status", "git_git_log"])
    expect((await rig.call(tool, { repo_path: at() })).text).toBe("done");
  rmSync(at("a.md"));
  expect(await show()).toBe("done");

  await write("a.md", await hide("++ ZQ second"));
  git("add", ".");
  git("commit", "-qm", "Add");
  await write("a.md", "Harmless");
  expect((await read("a.md")).text).toBe("Harmless");
  expect(await show()).not.toBe("done");
  git("rm", "-qf", "a.md");
  expect(await show()).not.toBe("done");
  const { items } = await review();
  expect(items[0].diff).toContain("+++ ZQ second");
  expect(await endorse(rig.proxy, items)).toEqual([]);
  expect(await show()).toBe("done");
});

test("a review shows all of twelve writes, and one answer endorses it all", async () => {
  writeFileSync(at("a.md"), "Mine\n");
  await rig.call("memory_create_entities", { entities: [{ name: "Sam", entityType: "person", observations: [] }] });
  for (let count = 0; count < 12; count++) {
    await edit("a.md", "Mine", `Mine\n${await hide(`ZQ line ${count}.`)}`);
    const observations = [{ entityName: "Sam", contents: [await hide(`ZQ fact ${count}.`)] }];
    await rig.call("memory_add_observations", { observations });
  }
  expect((await cli(piped, ["review", at()], "y\n")).output).not.toMatch(/ZQ|Cleared/);
  expect(JSON.parse((await cli(piped, ["review", at(), "--json"])).stdout).marks).toMatchObject([
    { path: at("a.md"), diff: expect.stringContaining("+ZQ line 0.") },
  ]);
  expect((await cli(inTerminal, ["review", at()], "y\n")).stdout).toMatch(
    / Mine\n\+ZQ line 11\.[^]*line 0\.[^]*Cleared/,
  );
  expect((await cli(inTerminal, ["marks"], "y\n")).stdout).toMatch(/fact 0\.[^]*fact 11\.[^]*Cleared/);
  expect((await read("a.md")).text).toContain("ZQ line 0.");
  expect((await rig.call("memory_read_graph")).text).toContain("ZQ fact 0.");
});

test.for([
  ["by a tool", async () => edit("a.md", "Mine", `Mine\n${await hide("ZQ later")}`)],
  ["behind the proxy's back", () => writeFileSync(at("a.md"), "Mine\nZQ later")],
])("a file that changes %s between showing and answering stays marked", async ([_name, change]) => {
  await write("a.md", `Mine\n${await hide("Harmless")}`);
  const { items } = await review();
  await change();
  expect(await endorse(rig.proxy, items)).toEqual([`file:${at("a.md")}`]);
  expect((await read("a.md")).text).not.toContain("ZQ");
});

test("what cannot be shown in full is not endorsed", async () => {
  await write("tags.md", await hide("Fine\u{e0041}"));
  await write("twin.md", await hide("ZQ"));
  await write("TWIN.md", await hide("Harmless"));
  await write("bytes.md", await hide("ZQ\0"));
  await write("emoji.md", await hide("Fine ❤️ 👩‍🌾"));
  const { items } = await review();
  expect(items.map(({ unshown }) => unshown ?? "").toSorted()).toEqual(["", "invisible", "notText", "twins"]);
  expect(await endorse(rig.proxy, items)).toHaveLength(3);

  await rig.call("memory_create_entities", {
    entities: [{ name: "Sam", entityType: await hide("ZQ"), observations: [] }],
  });
  await rig.proxy.person.vault.forget();
  expect(await endorse(rig.proxy, (await reviewOf(rig.proxy.person, ["memory:graph"])).items)).toHaveLength(1);
});

test("a file inside a marked folder is said to be still covered, and the folder's review shows every file", async () => {
  mkdirSync(rig.path("data/bundle"));
  writeFileSync(rig.path("data/bundle/other.txt"), "ZQ other");
  rig.answer = () => "allow";
  await rig.call("fs_move_file", { source: rig.path("data/bundle"), destination: at("bundle") });
  await write("bundle/a.md", await hide("ZQ"));
  expect((await cli(inTerminal, ["review", at("bundle/a.md")], "y\n")).stdout).toContain(`${at("bundle")} still hides`);
  const { items } = await review("bundle");
  expect(items[0].diff).toMatch(/"a.md" @@\n\+ZQ\n@@ "other.txt" @@\n\+ZQ other/);
  await endorse(rig.proxy, items);
  expect((await read("bundle/a.md")).text).toBe("ZQ");
  expect((await rig.proxy.person.resources.labelOf(`file:${at("bundle")}`)).readers).toEqual([]);
});

/** Answers as a form in this client does. */
async function inForm(approval, decision, client = "other") {
  const { form, put } = await formFor(rig.proxy.person, approval, client);
  const { choice, terms } = answerIn(put, { action: "accept", content: { decision } });
  rig.seen.push(form.message);
  return [choice, terms];
}

test("code that the person allows, having seen all of it, is endorsed and stays private", async () => {
  rig.answer = (approval) => inForm(approval, "allow");
  await write("a.js", await hide("let a;\n"));
  expect(rig.seen.join()).toContain("your assistant will trust this text");
  await reveal();
  await edit("a.js", "a;", "a = 1;");
  newChat();
  expect((await read("a.js")).text).toBe("let a = 1;\n");
  expect((await review()).items).toEqual([]);
  expect((await rig.proxy.person.resources.labelOf(`file:${at("a.js")}`)).readers).toEqual([]);
});

test.for([
  ["an answer from a program", "a.js", "ZQ", () => "allow"],
  ["a grant", "a.js", "ZQ", (it) => ["grant", { read: [it.id] }]],
  ["a form that the client cuts", "a.js", "ZQ\n".repeat(30), (it) => inForm(it, "allow", "claude-code")],
  ["an invisible character", "a.js", "ZQ\u200b", (it) => ["allow", { read: [it.id] }]],
  ["a note, which does not run", "a.md", "ZQ", (it) => ["allow", { read: [it.id] }]],
])("nothing is endorsed by %s", async ([_name, name, text, answer]) => {
  await reveal();
  rig.answer = answer;
  await write(name, text);
  newChat();
  expect(readFileSync(at(name), "utf8")).toBe(text);
  expect((await read(name)).text).not.toContain("ZQ");
});

test("nothing is endorsed by a batch", async () => {
  const calls = [await hide("ZQ 1"), await hide("ZQ 2")].map((text, number) => () => write(`${number}.js`, text));
  for (const call of calls) await call();
  const numbers = new Map((await waitingQuestions(rig.proxy.person)).map(({ id }, index) => [id, index + 1]));
  await seal(rig.proxy.person, rig.turn.context, numbers);
  const [batch] = await waitingQuestions(rig.proxy.person);
  expect((await formFor(rig.proxy.person, batch, "other")).form.message).not.toContain("will trust");
  await rig.decide(batch, "allow", { read: [batch.id, ...batch.calls.map(({ id }) => id)] });
  for (const call of calls) expect((await call()).is).toBe("done");
  expect((await review()).items).toHaveLength(2);
});
