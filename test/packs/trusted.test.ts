import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { outsiderWarning } from "../../src/explain/sources.ts";
import { configOf, configPathOf, newMachine, serversIn } from "../clients/machine.ts";
import { connectInProcess } from "../support/in-process.ts";
import { connect, published, scratch } from "../support/proxy.ts";
import { inTerminal, piped } from "../support/terminal.ts";
import { OUTSIDE, withNotes } from "./own.ts";

const isClear = ({ handle, isError }) => handle === undefined && !isError;

test("a trusted folder is read in clear, and nothing beside, above or linked from it is", async () => {
  const { place, call, read, received } = await withNotes();
  symlinkSync("../downloads/page.txt", place.path("data/notes/link.md"));
  place.write("data/notes-old/a.md", OUTSIDE);
  place.write("data/ZQZQZQZ.md", "");
  expect((await read("notes/own.md")).text).toBe("My own note");
  for (const tool of ["fs_list_directory", "fs_list_directory_with_sizes", "fs_directory_tree"]) {
    expect((await call(tool, { path: "notes" })).text).toContain("own.md");
    expect(isClear(await call(tool, { path: "." }))).toBe(false);
  }
  for (const path of ["notes/link.md", "notes/../downloads/page.txt", "notes-old/a.md"]) await read(path);
  await call("fs_read_multiple_files", { paths: ["notes/own.md", "downloads/page.txt"] });
  await call("fs_move_file", { source: "notes/own.md", destination: "notes/moved.md" });
  expect((await read("notes/moved.md")).text).toContain("My own note");
  expect(received()).not.toContain("ZQZQZQZ");
});

test("a label's case or denial has the last word in a trusted folder", async () => {
  const cases = [
    { when: { path: "**/inbox/**" }, output: { integrity: "untrusted" } },
    { when: { path: "**/*.pem" }, deny: true },
  ];
  const { place, read } = await withNotes({ more: () => ({ labels: { fs: { read_text_file: { cases } } } }) });
  expect((await read(place.write("data/notes/inbox/a.md", OUTSIDE))).text).not.toContain("ZQZQZQZ");
  expect((await read(place.write("data/notes/a.pem", "key"))).code).toBe("DENIED_BY_LABEL");
});

test("`trust` and `--remove` need a terminal, keep comments, and reach a running proxy", async () => {
  const { place, read, sheepfold } = await withNotes();
  place.write("config.json", `\uFEFF// Mine\n${readFileSync(place.config, "utf8")}`);
  const folder = place.path("data/downloads");
  expect((await piped(["trust", folder, "--config", place.config], place.env)).status).toBe(1);
  expect(isClear(await read("downloads/page.txt"))).toBe(false);

  expect((await sheepfold(["trust", folder, "https://docs.example", "github:acme/book"])).output).toMatch(
    /download folder/,
  );
  expect((await sheepfold(["trust"])).stdout).toContain(`${folder}/**\nhttps://docs.example/**\ngithub:acme/book`);
  expect((await read("downloads/page.txt")).text).toBe(OUTSIDE);
  expect((await sheepfold(["trust", "--remove", `${folder}/`])).status).toBe(0);
  expect(isClear(await read("downloads/page.txt"))).toBe(false);
  expect(readFileSync(place.config, "utf8")).toContain("// Mine");

  expect((await sheepfold(["trust", "~"])).output).toMatch(/home folder/);
  expect((await sheepfold(["trust", place.path("data")])).output).toMatch(/temporary folder/);
  expect((await sheepfold(["trust", "docs.example"])).output).toMatch(/does not exist/);
  expect((await sheepfold(["trust", "--remove", folder])).status).toBe(1);
});

test("`trust` says what stays hidden all the same", async () => {
  const more = (place) => {
    const args = ["mcp-server-sqlite", `--db-path=${place.write("farm/farm.db", "")}`];
    return { mcpServers: { db: { command: "uvx", args, pack: "sqlite", disabled: true } } };
  };
  const { place, sheepfold } = await withNotes({ more });
  const said = async (entry) => (await sheepfold(["trust", entry])).output;
  for (const path of ["farm/farm.db", "farm"])
    expect(await said(place.path(path))).toContain("results of db stay hidden");
  expect(await said(place.write("other.sqlite", ""))).toContain("a database server stay hidden");
  expect(await said("sqlite:database")).toContain("nothing more is shown");
  expect(await said(place.path("data/downloads"))).not.toContain("But");
});

test("a warning about outsiders names tools only where it has some", () => {
  const label = { integrity: "untrusted", confidentiality: "private", sources: [] };
  expect(outsiderWarning(label)).toBe("Outsiders may have written some of this.\n\n");
  expect(outsiderWarning({ ...label, sources: ["mail_read#1"] })).toContain("this (mail_read).");
});

test("no wrapped tool changes what is trusted, with a pack or without", async () => {
  const place = scratch();
  const fs = published("filesystem", place.path());
  const mcpServers = {
    packed: { ...fs, pack: "filesystem" },
    bare: { ...fs, local: true },
    sh: place.canned("sh", { run: {} }),
  };
  place.configure({ mcpServers, limits: { startSeconds: 50 } });
  symlinkSync(place.config, place.path("alias.txt"));
  const { call } = await connectInProcess(place, { decide: () => "allow" });
  for (const tool of ["packed_write_file", "bare_write_file"]) {
    for (const path of [place.config, "config.json", place.path("alias.txt"), "home/../config.json"])
      expect((await call(tool, { path, content: '{"trusted":["/**"]}' })).code, path).toBe("DENIED_BY_LABEL");
  }
  for (const command of [`echo {} > ${place.config}`, "script -c 'sheepfold trust /'"])
    expect((await call("sh_run", { command })).code).toBe("DENIED_BY_LABEL");
  expect((await call("bare_write_file", { path: place.path("a.txt"), content: "Hello" })).isError).toBeFalsy();
  expect(readFileSync(place.config, "utf8")).not.toContain("trusted");
});

test("a trusted repository covers the files of its branches, and no fork, issue or laundered file", async () => {
  const place = scratch();
  const result = { content: [{ type: "text", text: "Some text" }] };
  const tools = { get_file_contents: { result }, issue_read: { result }, create_or_update_file: { result } };
  const mcpServers = { gh: { ...place.canned("gh", tools), pack: "github", prefix: false } };
  place.configure({ mcpServers, trusted: ["github:acme/book"] });
  const { call } = await connectInProcess(place, { decide: () => "allow" });
  const file = { owner: "acme", repo: "book", path: "a.md" };
  const shows = async (more) => isClear(await call("get_file_contents", { ...file, ...more }));
  for (const more of [{}, { ref: "main" }, { ref: "refs/heads/fix/one" }]) expect(await shows(more)).toBe(true);
  const others = [
    { ref: "refs/pull/1/head" },
    { ref: "abc123f" },
    { sha: "abc" },
    { ref: "eve:main" },
    { owner: "eve" },
  ];
  for (const more of [...others, { path: "../../../eve/book/contents/a.md" }]) expect(await shows(more)).toBe(false);
  const issue = await call("issue_read", { owner: "acme", repo: "book", method: "get", issue_number: 1 });
  await call("create_or_update_file", { ...file, content: issue.handle, message: "Add", branch: "main" });
  expect(await shows({})).toBe(false);
});

test("a vouch holds for that source and that content, in a later chat too, until it is forgotten", async () => {
  const { place, call, outside, questions, sheepfold } = await withNotes({ decide: () => "trust" });
  expect((await call("reveal", { handle: outside })).text).toBe(OUTSIDE);
  const later = await connect(place);
  const read = async (path) => (await later.call("fs_read_text_file", { path })).value.content;
  expect(await read("downloads/page.txt")).toBe(OUTSIDE);
  expect(await read(place.write("data/downloads/copy.txt", OUTSIDE))).toMatch(/^\{\{h_/);
  expect(await read(place.write("data/downloads/page.txt", `${OUTSIDE} `))).toMatch(/^\{\{h_/);
  await sheepfold(["forget"]);
  expect(await read(place.write("data/downloads/page.txt", OUTSIDE))).toMatch(/^\{\{h_/);
  expect(questions).toHaveLength(1);
});

test.each([
  [4096, true],
  [4097, false],
])("a vouch for a call with an argument of %i characters is remembered: %s", async (length, isRemembered) => {
  const more = (place) => ({
    mcpServers: { db: place.canned("db", { find: { result: OUTSIDE } }) },
    labels: { db: { find: { access: "bounded" } } },
  });
  const { call } = await withNotes({ more, decide: () => "trust" });
  const find = () => call("db_find", { query: "q".repeat(length) });
  expect((await call("reveal", { handle: (await find()).handle })).text).toBe(OUTSIDE);
  expect((await find()).text.includes(OUTSIDE)).toBe(isRemembered);
});

test("`handles` reveals several values with one question, or none of them", async () => {
  const answers = ["deny", "trust"];
  const { place, call, read, outside, questions } = await withNotes({ decide: () => answers.shift() });
  const second = (await read(place.write("data/downloads/b.txt", "Second"))).handle;
  expect((await call("reveal", { handles: [second, outside] })).code).toBe("DENIED");
  const { content } = await call("reveal", { handles: [outside, second] });
  expect(content.map(({ text }) => text)).toEqual([OUTSIDE, "Second"]);
  expect(questions[1]).toMatch(/ZQZQZQZ[^]*Second/);
  await call("fs_write_file", { path: "a.txt", content: "The context is still trusted" });
  expect(questions).toHaveLength(2);
  for (const handles of [[], [1], "x"]) expect((await call("reveal", { handles })).code).toBe("BAD_ARGUMENTS");
});

test("`local` lets private data reach a tool, unless it has a pack or an audience, and shows no result", async () => {
  const more = (place) => {
    const local = (name, tools) => ({ ...place.canned(name, tools), local: true });
    const mcpServers = {
      db: local("db", { find: {}, mail: {} }),
      web: { ...local("web", { fetch: {} }), pack: "fetch" },
    };
    const labels = { db: { find: { access: "bounded" }, mail: { access: "bounded", input: { audience: ["to"] } } } };
    return { mcpServers, labels };
  };
  const { call, outside, received } = await withNotes({ more });
  expect(await call("db_find", { text: outside })).toMatchObject({ handle: expect.any(String) });
  expect((await call("db_mail", { to: "a@out.example", text: outside })).code).toBe("DENIED");
  expect((await call("web_fetch", { url: `https://out.example/${outside}` })).code).toBe("DENIED");
  expect(received()).not.toContain("ZQZQZQZ");
});

test("`init` asks once about each folder, and twice about a server with no pack, whose lines can be changed", async () => {
  const place = scratch();
  const folders = ["home/notes", "home/Downloads"].map((it) => place.path(it));
  for (const folder of folders) mkdirSync(folder);
  const fs = { command: resolve("node_modules/.bin/mcp-server-filesystem"), args: folders };
  const db = place.canned("db", { read_query: {}, write_query: {}, get_lock: {} });
  const file = place.write("mcp.json", JSON.stringify({ mcpServers: { fs, db } }));
  const argv = ["init", "--client", "cursor", "--file", file, "--config", place.config];
  const init = (...answers) => inTerminal(argv, place.env, `${answers.join("\n")}\n`);
  const { output } = await init("", "", "y", "y", "n", "y", "here", "get_lock", "2", "", "y", "y");
  expect(output).toMatch(/Warning for \S+Downloads/);
  expect(output).toContain("2 tools only read. 1 changes what it holds. 3 can send data out.");
  expect(output).toContain("1 tool only reads. 2 change what it holds. None sends anything out.");
  const { trusted, mcpServers, labels } = (await import("jsonc-parser")).parse(readFileSync(place.config, "utf8"));
  expect(trusted).toEqual([`${folders[0]}/**`, "server:db"]);
  expect(mcpServers.db.local).toBe(true);
  expect(Object.values(labels.db).map(({ access }) => access)).toEqual(["bounded", "privileged", "privileged"]);

  const listed = JSON.parse(readFileSync(file, "utf8")).mcpServers;
  place.write("mcp.json", JSON.stringify({ mcpServers: { ...listed, late: place.canned("late", { get_a: {} }) } }));
  const again = (await init("y", "y", "n")).output;
  expect(again).not.toMatch(/Trust the folder|db, going by/);
  expect(again).toMatch(/late, going by[^]*late has no labels[^]*Done/);
});

test("a reveal offers to trust its folder, but not for a marked file or once the chat is untrusted", async () => {
  const [offered, answers] = [[], ["deny", "trust_source", "allow", "deny"]];
  // A form lists one offer, so the question's other answers are read from the terminal's list.
  async function decide(_text, choices) {
    expect(choices).toContain("trust");
    const [waiting] = JSON.parse((await piped(["approvals", "--json"], place.env)).stdout);
    offered.push(waiting.choices.includes("trust_source"));
    return answers.shift();
  }
  const { place, call, read, outside, settings, sheepfold } = await withNotes({ decide });
  const reveal = async (path) => call("reveal", { handle: (await read(path)).handle });
  await call("fs_write_file", { path: "copy.txt", content: `Copied: ${outside}` });
  await reveal("copy.txt");
  expect((await reveal("downloads/page.txt")).text).toBe(OUTSIDE);
  expect(settings().trusted).toContain(place.path("data/downloads/**"));
  expect((await read(place.write("data/downloads/new.txt", "New"))).text).toBe("New");
  await sheepfold(["trust", "--remove", place.path("data/downloads")]);
  await reveal("downloads/page.txt");
  await reveal("downloads/new.txt");
  expect(offered).toEqual([false, true, true, false]);
});

test("`doctor` shows a person why a server exited, and a script only that it did", async () => {
  const place = scratch();
  const args = ["-e", "console.error('no such ' + 'database\\x1b[2J'); process.exit(3)"];
  place.configure({ mcpServers: { db: { command: process.execPath, args } } });
  const [person, script] = await Promise.all(
    [inTerminal, piped].map((run) => run(["doctor", "--config", place.config], place.env)),
  );
  expect(person.stdout).toContain("| no such database");
  expect(person.stdout).not.toContain("\x1b");
  expect(script.stdout).toContain("status 3");
  expect(script.stdout).not.toContain("no such database");
});

test("`trust` reaches the config of every client, unless one is named", async () => {
  const machine = newMachine();
  const files = [machine.places.cursor.user[0], machine.places["claude-desktop"].user[0]];
  for (const file of files) machine.write(file, { mcpServers: { a: { command: "a" } } });
  machine.init();
  const entries = files.map((file) => serversIn(file).sheepfold);
  const trust = (...argv) => inTerminal(["trust", ...argv], machine.env);
  const lists = () => entries.map((entry) => configOf(entry).trusted);
  const folder = `${machine.project}/**`;

  await trust(machine.project);
  await trust("github:acme/book", "--config", configPathOf(entries[0]));
  expect(lists()).toEqual([[folder, "github:acme/book"], [folder]]);
  expect((await trust()).stdout).toBe(`${folder}\ngithub:acme/book (only in ${configPathOf(entries[0])})\n`);
  expect((await trust("--remove", machine.project, "github:acme/book")).status).toBe(0);
  expect(lists()).toEqual([[], []]);
});

test("`trust server:NAME` shows that server's reading tools at once, and says if it has none", async () => {
  const more = (place) => ({
    mcpServers: {
      "my notes": place.canned("notes", { read: { result: "Mine" }, other: { result: "Mine" } }),
      bare: place.canned("bare", { read: {} }),
    },
    labels: { "my notes": { read: { access: "bounded" } } },
  });
  const { call, sheepfold } = await withNotes({ more });
  const shown = async () => [(await call("my_notes_read")).text, (await call("my_notes_other")).text];
  expect(await shown()).not.toContain("Mine");
  await sheepfold(["trust", "server:my notes"]);
  expect(await shown()).toEqual(["Mine", expect.stringContaining("handle")]);
  await sheepfold(["trust", "--remove", "server:my notes"]);
  expect(await shown()).not.toContain("Mine");

  expect((await sheepfold(["trust", "server:bare"])).output).toContain("sheepfold labels suggest bare");
  expect((await sheepfold(["trust", "server:bear"])).output).toContain('No config has a server "bear"');
  expect((await sheepfold(["trust", "server:*"])).output).toContain("must name one server in full");
});
