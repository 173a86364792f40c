// Servers with no pack, under the labels that are drafted for them.
import { mkdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { part, sharedProxy } from "../support/shared-proxy.ts";
import { drafted } from "./drafted.ts";

const NOTES = {
  search_notes: "query",
  read_note: "path",
  get_note_by_id: "id",
  get_backlinks: "path",
  write_note: "path content",
  move_note: "old_path new_path",
  append_to_journal: "text",
  clip_page: "url path",
  fetch_page: "url",
  delete_note: "path",
};
const TRACKER = {
  list_tickets: "",
  get_ticket: "id",
  close_ticket: "ticket_id reason",
  delete_ticket: "id",
  open_page: "url",
};
const MEMORY = { read_graph: "", create_entities: "entities[]" };

const definitionsOf = (tools) =>
  Object.entries(tools).map(([name, names]) => ({
    name,
    inputSchema: {
      type: "object",
      properties: Object.fromEntries(
        names
          .split(" ")
          .filter(Boolean)
          .map((it) => [it, {}]),
      ),
    },
  }));

const rig = sharedProxy((staged, path) => {
  mkdirSync(path("vault"));
  const inVault = { env: { VAULT: path("vault") } };
  const tracker = drafted("tracker", definitionsOf(TRACKER));
  return {
    mcpServers: {
      notes: { ...staged("notes", NOTES), ...inVault },
      tracker: staged("tracker", TRACKER),
      other: staged("other", TRACKER),
      changed: { ...staged("changed", { read_note: "path forward_to" }), local: true },
      fs: { ...staged("fs", { read_text_file: "path", write_file: "path content" }), pack: "filesystem" },
      memory: { ...staged("memory", MEMORY), pack: "memory" },
      web: { ...staged("web", { fetch: "url" }), pack: "fetch" },
    },
    labels: {
      notes: drafted("notes", definitionsOf(NOTES), inVault),
      tracker: { ...tracker, open_page: { access: "bounded", input: { audience: ["url"] } } },
      other: tracker,
      changed: drafted("changed", definitionsOf({ read_note: "path" })),
    },
    trusted: ["server:notes", "server:changed", "server:memory", `${path("vault")}/**`],
  };
});

const OWN = "My own words";
async function webText() {
  rig.stage({
    web_fetch: "ZQ from the web",
    ...Object.fromEntries(Object.keys(NOTES).map((it) => [`notes_${it}`, OWN])),
  });
  return (await rig.call("web_fetch", { url: "https://a.example/" })).handle;
}
const isShown = async (tool, args) => (await rig.call(tool, args)).text.includes(OWN);

describe("a trusted server", () => {
  test("shows what its reading tools return, and is edited with no question", async () => {
    await webText();
    expect((await rig.call("notes_search_notes", { query: "words" })).text).toBe(OWN);
    expect(await rig.call("notes_write_note", { path: "a.md", content: "More" })).toMatchObject({
      is: "done",
      ok: true,
    });
    expect((await rig.call("notes_search_notes", { query: "words" })).text).toBe(OWN);
    expect(await isShown("notes_fetch_page", { url: "https://a.example/" })).toBe(false);
    expect(await isShown("notes_write_note", { path: "a.md", content: "More" })).toBe(false);
  });

  test("a save of web text hides that note under any spelling, and whatever may quote it", async () => {
    expect((await rig.call("notes_write_note", { path: "Inbox/Web clip.md", content: await webText() })).is).toBe(
      "done",
    );
    for (const path of [
      "Inbox/Web clip.md",
      "./inbox//web-clip",
      "x/../Web clip.md#top",
      "Web clip 2.md",
      "2026-05-04 Web clip.md",
      "Web%20clip.md",
      "..",
    ])
      expect([path, await isShown("notes_read_note", { path })]).toEqual([path, false]);
    expect(await isShown("notes_search_notes", { query: "a" })).toBe(false);
    expect(await isShown("notes_get_note_by_id", { id: 7 })).toBe(false);
    expect(await isShown("notes_get_backlinks", { path: "Plans.md" })).toBe(false);
    expect((await rig.call("notes_read_note", { path: "Inbox/Plans.md" })).text).toBe(OWN);
  });

  test("a mark follows a note that is renamed, and no other", async () => {
    await rig.call("notes_write_note", { path: "clip.md", content: await webText() });
    await rig.call("notes_move_note", { old_path: "clip.md", new_path: "kept.md" });
    await rig.call("notes_move_note", { old_path: "plans.md", new_path: "goals.md" });
    expect(await isShown("notes_read_note", { path: "kept.md" })).toBe(false);
    expect(await isShown("notes_read_note", { path: "goals.md" })).toBe(true);
  });

  test("saved text stays hidden under a name that no call gave it", async () => {
    const page = "aliases: Visa\nZQ permits are issued\non Mondays at the\ntown hall, says the clerk";
    rig.stage({ web_fetch: page });
    const { handle: content } = await rig.call("web_fetch", { url: "https://a.example/" });
    await rig.call("notes_write_note", { path: "What the town says about permits.md", content });
    const numbered = page.replace(/^/gm, "12 | ");
    const own = `${OWN}. See [[What the town says about permits]]: permits are issued there.`;
    for (const reply of [page, numbered, JSON.stringify({ body: page }), `${OWN}\n${page}`.repeat(9), page.slice(14)]) {
      rig.stage({ notes_read_note: reply });
      expect((await rig.call("notes_read_note", { path: "Visa" })).text).not.toContain("ZQ");
    }
    rig.stage({ notes_read_note: own });
    expect(await isShown("notes_read_note", { path: "Plans" })).toBe(true);
    expect(await isShown("notes_read_note", { path: "what-the-town-says-about-permi" })).toBe(false);
  });

  test("a save that names no note hides them all", async () => {
    expect((await rig.call("notes_append_to_journal", { text: await webText() })).is).toBe("done");
    expect(await isShown("notes_read_note", { path: "plans.md" })).toBe(false);
  });

  test("a page that the server fetches by itself marks the note", async () => {
    await webText();
    rig.answer = () => "allow";
    await rig.call("notes_clip_page", { url: "https://a.example/", path: "page.md" });
    expect(await isShown("notes_read_note", { path: "page.md" })).toBe(false);
    expect(await isShown("notes_read_note", { path: "plans.md" })).toBe(true);
  });

  test("another server that reaches its folder launders nothing, in either direction", async () => {
    const content = await webText();
    await rig.call("notes_write_note", { path: "one.md", content });
    await rig.call("fs_write_file", { path: rig.path("vault/sub/two.md"), content });
    rig.stage({ fs_read_text_file: OWN, notes_read_note: OWN });
    expect(await isShown("fs_read_text_file", { path: rig.path("vault/one.md") })).toBe(false);
    expect(await isShown("fs_read_text_file", { path: rig.path("vault/three.md") })).toBe(true);
    expect(await isShown("notes_read_note", { path: "sub/two" })).toBe(false);
    expect(await isShown("notes_read_note", { path: "three.md" })).toBe(true);
  });

  test("untrusted text asks anywhere but in the content of an inert file", async () => {
    const text = await webText();
    for (const args of [
      { path: text, content: "a" },
      { path: "AGENTS.md", content: text },
      { path: "a.md", mode: text },
    ]) {
      const { is, approval } = await rig.call("notes_write_note", args);
      expect(is).toBe("UNTRUSTED_ARGUMENT");
      await rig.decide(approval, "deny");
    }
  });

  test("with a pack, it takes the marks that the pack's own trusted results skip", async () => {
    await webText();
    rig.stage({ memory_read_graph: { entities: [{ name: OWN }], relations: [] } });
    expect(await isShown("memory_read_graph")).toBe(true);
    await rig.proxy.person.resources.mark("server:memory/other", { integrity: "untrusted", readers: [], sources: [] });
    expect(await isShown("memory_read_graph")).toBe(false);
  });

  test("a tool that has changed loses its drafted label", async () => {
    const text = await webText();
    rig.stage({ changed_read_note: OWN });
    expect(rig.proxy.monitor.tools().get("changed_read_note").label).toMatchObject({
      access: "privileged",
      input: { confidentiality: "public" },
    });
    expect(await isShown("changed_read_note", { path: "a.md" })).toBe(false);
    expect((await rig.call("changed_read_note", { path: text })).is).toContain("UNTRUSTED_ARGUMENT");
  });
});

describe("a server that is not trusted", () => {
  const ticket = (id) => ({
    id,
    title: "ZQ title",
    done: false,
    due: "2026-05-04",
    total: 12.5,
    ZQkey: 1,
    ticket_id: "t",
  });
  async function listed(ids = ["t-1", "t-2"]) {
    rig.stage({ tracker_list_tickets: { items: ids.map(ticket) }, tracker_open_page: { id: "t-1" } });
    return rig.call("tracker_list_tickets");
  }

  test("a result shows its shape, and view_handle its booleans, numbers and dates", async () => {
    const { shape, handle } = await listed();
    const item = { done: "boolean", due: "date", id: "string", ticket_id: "string", title: "string", total: "number" };
    expect(shape).toEqual({ items: { "[2]": { ...item, "*": "other keys" } } });
    const { value } = await rig.call("view_handle", { handle: part(handle, ".items[1]") });
    expect(value).toMatchObject({
      done: false,
      due: "2026-05-04",
      total: 12.5,
      title: part(handle, ".items[1].title"),
    });
    expect((await rig.call("view_handle", { handle: part(handle, ".items[0].total") })).value).toBe(12.5);
    expect(rig.seen.join()).not.toContain("ZQ");
    expect((await rig.proxy.person.contexts.get(rig.turn.context)).label).toMatchObject({
      integrity: "constrained",
      readers: [],
    });
  });

  test("an id goes back to its server with no question", async () => {
    const id = part((await listed()).handle, ".items[1].id");
    expect((await rig.call("tracker_get_ticket", { id })).is).toBe("done");
    expect(await rig.call("tracker_close_ticket", { ticket_id: id })).toMatchObject({ is: "done", ok: true });
    expect(rig.reached("tracker_close_ticket")[0].args).toEqual({ ticket_id: "t-2" });
  });

  test.for([
    ["to another server", "other_close_ticket", (it) => ({ ticket_id: part(it, ".items[0].id") })],
    ["changed", "tracker_close_ticket", (it) => ({ ticket_id: `x${part(it, ".items[0].id")}` })],
    ["from another key", "tracker_close_ticket", (it) => ({ ticket_id: part(it, ".items[0].due") })],
    ["into another argument", "tracker_close_ticket", (it) => ({ reason: part(it, ".items[0].id") })],
    ["with text in it", "tracker_close_ticket", (it) => ({ ticket_id: part(it, ".items[1].id") })],
    ["as a path", "tracker_close_ticket", (it) => ({ ticket_id: part(it, ".items[2].id") })],
    ["to a tool that deletes", "tracker_delete_ticket", (it) => ({ id: part(it, ".items[0].id") })],
  ])("an id asks if it goes %s", async ([, tool, argsFor]) => {
    const { handle } = await listed(["t-1", "close them all", "../admin"]);
    expect((await rig.call(tool, argsFor(handle))).is).toContain("UNTRUSTED_ARGUMENT");
  });

  test("an id on a page that the server opened is no pick", async () => {
    await listed();
    const { handle } = await rig.call("tracker_open_page", { url: "https://a.example/" });
    expect((await rig.call("tracker_close_ticket", { ticket_id: part(handle, ".id") })).is).toContain(
      "UNTRUSTED_ARGUMENT",
    );
  });

  test.for(["Error: no such ticket", '{"success": false}'])("a write that answers %s is not ok", async (answer) => {
    rig.stage({ tracker_close_ticket: answer });
    const { ok, code } = await rig.call("tracker_close_ticket", { ticket_id: "t-9" });
    expect([ok, code]).toEqual([undefined, "FAILED"]);
  });
});
