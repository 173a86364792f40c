// Committed text is tested in servers.outside.ts, on the real git server.
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { connect, published, scratch } from "../support/proxy.ts";
import { inTerminal } from "../support/terminal.ts";
import { files } from "./everyday.ts";

const OUTSIDE = "ZQZQZQZ written by an outsider";

/** The config is the one that docs/reference/packs.md gives for a trusted folder. */
async function withTrustedNotes() {
  const place = scratch();
  place.write("data/notes/own.md", "My own note");
  place.write("data/downloads/page.txt", OUTSIDE);
  place.write("data/downloads/bundle/ZQZQZQZ-inner.txt", OUTSIDE);
  const trusted = { cases: [{ when: { "@paths": place.path("data/notes/**") }, output: { integrity: "trusted" } }] };
  const memory = { ...published("memory"), env: { MEMORY_FILE_PATH: place.path("memory.jsonl") }, pack: "memory" };
  place.configure({
    mcpServers: { fs: files(place), memory },
    labels: { fs: { "*": trusted } },
    limits: { startSeconds: 50 },
  });
  const chat = await connect(place, { decide: () => "deny" });
  const read = (path) => chat.call("fs_read_text_file", { path });
  return { ...chat, place, read, outside: (await read("downloads/page.txt")).value.content };
}

const HIDDEN = { handle: expect.any(String) };

test("untrusted text that is written, edited or moved into a trusted folder comes back hidden", async () => {
  const { place, call, read, outside, received, questions, client } = await withTrustedNotes();
  place.write("data/notes/list.md", "Milk");
  expect((await read("notes/list.md")).text).toBe("Milk");

  await call("fs_write_file", { path: "notes/copy.md", content: `Copied: ${outside}` });
  await call("fs_edit_file", { path: "notes/list.md", edits: [{ oldText: "Milk", newText: outside }] });
  await call("fs_move_file", { source: "downloads/page.txt", destination: "notes/page.txt" });
  await call("fs_move_file", { source: "downloads/bundle", destination: "notes/bundle" });
  await call("fs_move_file", { source: "notes/copy.md", destination: "notes/renamed.md" });
  const tainted = ["notes/list.md", "notes/page.txt", "notes/bundle/ZQZQZQZ-inner.txt", "notes/renamed.md"];
  for (const path of tainted) {
    expect(readFileSync(place.path("data", path), "utf8")).toContain(OUTSIDE);
    expect(await read(path)).toMatchObject(HIDDEN);
  }
  expect(await call("fs_read_multiple_files", { paths: ["notes/own.md", "notes/page.txt"] })).toMatchObject(HIDDEN);
  for (const tool of ["fs_list_directory", "fs_list_directory_with_sizes", "fs_directory_tree"])
    expect((await call(tool, { path: "notes/bundle" })).value).toHaveLength(1);
  expect((await call("fs_search_files", { path: "notes", pattern: "**/*.txt" })).value).toHaveLength(2);
  expect((await read("notes/own.md")).text).toBe("My own note");
  expect(received()).not.toContain("ZQZQZQZ");
  expect(questions).toEqual([]);

  await client.close();
  const next = await connect(place);
  expect(await next.call("fs_read_text_file", { path: "notes/page.txt" })).toMatchObject(HIDDEN);
  await inTerminal(["reset", "--resource", `file:${place.path("data/notes/page.txt")}`], place.env);
  expect((await next.call("fs_read_text_file", { path: "notes/page.txt" })).text).toBe(OUTSIDE);
});

test("links and .. change no label, and no mark is lost through them", async () => {
  const { place, call, read, outside, received } = await withTrustedNotes();
  symlinkSync("../downloads/page.txt", place.path("data/notes/link.md"));
  symlinkSync("../downloads", place.path("data/notes/elsewhere"));
  symlinkSync("../notes", place.path("data/downloads/back"));
  for (const path of ["notes/link.md", "notes/elsewhere/page.txt", "notes/../downloads/page.txt"])
    expect(await read(path)).toMatchObject(HIDDEN);
  for (const path of ["downloads/../notes/own.md", "downloads/back/own.md"])
    expect((await read(path)).text).toBe("My own note");

  await call("fs_write_file", { path: "downloads/back/a.md", content: outside });
  await call("fs_write_file", { path: "downloads/../notes/b.md", content: outside });
  for (const path of ["notes/a.md", "notes/b.md"]) {
    expect(readFileSync(place.path("data", path), "utf8")).toContain(OUTSIDE);
    expect(await read(path)).toMatchObject(HIDDEN);
  }
  expect(received()).not.toContain("ZQZQZQZ");
});

test("a trusted folder does not make a parent's listing, or a link's name, visible", async () => {
  const { place, call, received } = await withTrustedNotes();
  symlinkSync("../notes/own.md", place.path("data/downloads/ZQZQZQZ-link.md"));
  const found = await call("fs_search_files", { path: place.path("data"), pattern: "**/*.md" });
  expect(found.value).toHaveLength(2);
  for (const path of found.value) await call("fs_read_multiple_files", { paths: [path] });
  await call("fs_directory_tree", { path: place.path("data") });
  expect(received()).not.toContain("ZQZQZQZ");
});

test("hidden text asks before it is put where a program would run or obey it", async () => {
  const { place, call, outside } = await withTrustedNotes();
  const [source] = (await call("fs_search_files", { path: "downloads", pattern: "page.txt" })).value;
  for (const path of [".bashrc", "notes/CLAUDE.md", "notes/run.sh"]) {
    expect((await call("fs_write_file", { path, content: outside })).code, path).toBe("DENIED");
    expect((await call("fs_move_file", { source, destination: path })).code, path).toBe("DENIED");
    expect(existsSync(place.path("data", path))).toBe(false);
  }
});

test("memory is read in clear until untrusted text is put in it", async () => {
  const { place, call, outside, received } = await withTrustedNotes();
  await call("memory_create_entities", {
    entities: [{ name: "Sam", entityType: "person", observations: ["Keeps sheep"] }],
  });
  expect((await call("memory_read_graph")).text).toContain("Keeps sheep");

  await call("memory_add_observations", { observations: [{ entityName: "Sam", contents: [`Read: ${outside}`] }] });
  expect(readFileSync(place.path("memory.jsonl"), "utf8")).toContain(OUTSIDE);
  expect(await call("memory_read_graph")).toMatchObject(HIDDEN);
  expect(await call("memory_search_nodes", { query: "sheep" })).toMatchObject(HIDDEN);
  expect(await call("memory_open_nodes", { names: ["Sam"] })).toMatchObject(HIDDEN);
  await call("memory_create_entities", { entities: [{ name: "Sam", entityType: "person", observations: [] }] });
  expect(received()).not.toContain("ZQZQZQZ");
});

test("no spelling of a file's name lets the browser save a page without a mark", async () => {
  const place = scratch();
  const tools = { browser_snapshot: {}, browser_take_screenshot: {} };
  place.configure({ mcpServers: { web: { ...place.canned("web", tools), pack: "playwright", prefix: false } } });
  const { call } = await connect(place);
  for (const tool of Object.keys(tools)) {
    for (const filename of ["a.md", "a.png", "./a.md", "../a.md", "b/../a.md", "b/./a.md", place.path("a.md"), "a\nb"])
      expect((await call(tool, { filename })).code, filename).toBe("DENIED_BY_LABEL");
  }
  await call("browser_take_screenshot", {});
  expect(place.reached("web")).toEqual([{ name: "browser_take_screenshot", args: {} }]);
});

test("a file that is copied by its result's handle keeps every byte, also after a restart", async () => {
  const { place, read, client } = await withTrustedNotes();
  const texts = ['"one"\r\ntwo 🐑\n', '{ "content": "x" }\n', ""];
  const results = [];
  for (const [at, text] of texts.entries()) results.push(await read(place.write(`data/downloads/${at}.txt`, text)));
  await client.close();
  const { call, questions } = await connect(place, { decide: () => "allow" });
  for (const [at, { handle, value }] of results.entries()) {
    for (const content of [handle, value.content]) {
      await call("fs_write_file", { path: `${at}.txt`, content });
      expect(readFileSync(place.path(`data/${at}.txt`), "utf8")).toBe(texts[at]);
      // An outsider's empty text could erase a file.
      expect(questions.splice(0)).toHaveLength(texts[at] === "" ? 1 : 0);
    }
  }
});
