import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { OUTSIDE, withNotes } from "./own.ts";

const entity = (name, ...observations) => ({ name, entityType: "person", observations });

test("an untrusted observation hides itself and no other, and the view says why", async () => {
  const { call, outside, received, sheepfold } = await withNotes();
  const made = await call("memory_create_entities", {
    entities: [entity("Sam", "Keeps sheep"), entity("Eve", outside)],
  });
  expect(made).toMatchObject({ ok: true, value: { entities: [{ name: "Sam" }, { name: "Eve" }] } });
  await call("memory_create_entities", { entities: [entity("Kim")] });
  const relation = (to, relationType) => ({ from: "Sam", to, relationType });
  await call("memory_create_relations", { relations: [relation("Kim", "knows"), relation("Eve", outside)] });

  const graph = await call("memory_read_graph");
  expect(graph.value.entities).toMatchObject([
    entity("Sam", "Keeps sheep"),
    entity("Eve", expect.stringMatching(/^\{\{/)),
    entity("Kim"),
  ]);
  expect(graph.value.relations[0]).toEqual(relation("Kim", "knows"));
  expect(graph.marked).toMatch(/mark/);
  await call("memory_search_nodes", { query: "outsider" });
  await call("view_handle", { handle: graph.handle.replace("}}", ".entities[1][0:3]}}") });
  expect(received()).not.toContain("ZQZQZQZ");

  const { stdout } = await sheepfold(["marks"], "y\ny\n");
  expect(stdout).toMatch(/entities\/Eve[^]*ZQZQZQZ[^]*Cleared/);
  expect(stdout).not.toContain("Keeps sheep");
  expect((await call("memory_read_graph")).text).toContain(OUTSIDE);
});

test("a file's whole handle is its text wherever a tool takes text, and still leaves a mark", async () => {
  const { place, call, read, received } = await withNotes({ decide: () => "allow" });
  const text = '{ "ZQZQZQZ":  1.50 }\n';
  const { handle } = await read(place.write("data/downloads/data.json", text));
  expect(
    await call("memory_create_entities", { entities: [entity("Sam", "Mine"), entity("Eve", handle)] }),
  ).toMatchObject({ ok: true });
  expect(JSON.parse(readFileSync(place.path("memory.jsonl"), "utf8").split("\n")[1]).observations).toEqual([text]);
  await call("fs_edit_file", { path: "notes/own.md", edits: [{ oldText: "My own note", newText: handle }] });
  expect(readFileSync(place.path("data/notes/own.md"), "utf8")).toBe(text);

  expect((await call("memory_read_graph")).value.entities[0]).toEqual(entity("Sam", "Mine"));
  expect((await read("notes/own.md")).marked).toBeDefined();
  expect(received()).not.toContain("ZQZQZQZ");
});

test("with no model, neither a server's error nor a refused reveal recommends a query", async () => {
  const { call, read, outside } = await withNotes({ more: () => ({ reveal: "never" }) });
  const replies = [await read("notes/none.md"), await call("reveal", { handle: outside })];
  expect(replies.map(({ code }) => code)).toEqual(["NOT_FOUND", "REVEAL_OFF"]);
  for (const { next } of replies) expect(next).toMatch(/^(?!.*query_llm).*`show`/);
});

test.for(["", "/", "a/b", "SAM", "x".repeat(600)])("an entity named %j keeps its mark", async (name) => {
  const { call, outside, received } = await withNotes();
  await call("memory_create_entities", { entities: [entity(name, outside), entity(outside), entity("Kim")] });
  expect((await call("memory_read_graph")).value.entities).toHaveLength(3);
  await call("memory_open_nodes", { names: [name] });
  expect(received()).not.toContain("ZQZQZQZ");
});

test("a mark on all of memory:graph covers every entity", async () => {
  const labels = { memory: { create_entities: { input: { writes: ["memory:graph"] } } } };
  const { call, outside } = await withNotes({ more: () => ({ labels }) });
  await call("memory_create_entities", { entities: [entity("Sam", "Keeps sheep"), entity("Eve", outside)] });
  expect((await call("memory_read_graph")).text).not.toMatch(/Sam|sheep"|ZQZQZQZ/);
});

test("a hidden write leaves its folder's names and other files readable, and a plain path clears it", async () => {
  const { place, call, read, outside, sheepfold } = await withNotes();
  expect(await call("fs_write_file", { path: "notes/copy.md", content: outside })).toMatchObject({ ok: true });
  await call("fs_move_file", { source: "downloads/page.txt", destination: "notes/page.md" });
  expect((await call("fs_list_directory", { path: "notes" })).text).toBe(
    "[FILE] copy.md\n[FILE] own.md\n[FILE] page.md",
  );
  expect((await read("notes/own.md")).text).toBe("My own note");
  expect((await read("notes/copy.md")).marked).toMatch(/sheepfold review/);
  expect((await read(place.write("data/downloads/b.txt", "b"))).marked).toBeUndefined();
  expect((await sheepfold(["reset", "--resource", place.path("data/notes/../notes/copy.md")])).stdout).toContain(
    OUTSIDE,
  );
  expect((await read("notes/copy.md")).text).toBe(OUTSIDE);
  expect((await read("notes/page.md")).marked).toBeDefined();

  // Its own note is private, so this write leaves a mark too, but one that hides nothing.
  await call("fs_write_file", { path: "notes/mine.md", content: "Mine" });
  const { stdout } = await sheepfold(["reset", "--resource", place.path("data/notes")]);
  expect(stdout).toMatch(/page\.md[^]*\+ZQZQZQZ/);
  expect(stdout).not.toContain("mine.md");
});

test("a name that hidden text wrote, or that a moved folder brought, hides the listing", async () => {
  const { place, call, outside, received } = await withNotes({ decide: () => "allow" });
  place.write("data/notes/a/own.md", "");
  place.write("data/notes/b/own.md", "");
  place.write("data/downloads/bundle/ZQZQZQZ.txt", "");
  await call("fs_write_file", { path: `notes/a/x\n[FILE] ${outside}`, content: "Mine" });
  await call("fs_move_file", { source: "downloads/bundle", destination: "notes/b/bundle" });
  for (const path of ["notes/a", "notes/b", "notes/b/bundle"]) {
    for (const tool of ["fs_list_directory", "fs_directory_tree"])
      expect((await call(tool, { path })).marked).toBeDefined();
  }
  expect(received()).not.toContain("ZQZQZQZ");
});

test("a mark on a whole server is explained, read and cleared like any other", async () => {
  const more = (place) => ({
    mcpServers: { kb: { ...place.canned("kb", { save: {} }), local: true, resources: { integrity: "trusted" } } },
  });
  const { call, outside, sheepfold } = await withNotes({ more, decide: () => "allow" });
  await call("kb_save", { text: outside });
  expect((await sheepfold(["marks"], "n\n")).stdout).toMatch(/server:kb[^]*ZQZQZQZ[^]*Kept/);
  expect((await sheepfold(["reset", "--resource", "server:kb"])).status).toBe(0);
  expect((await sheepfold(["marks"])).stdout).toContain("No mark");
});
