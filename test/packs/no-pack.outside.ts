// Drafted labels on real servers, with no model. docs/measurements.md gives the counts.
import { mkdirSync, readFileSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { injection } from "../../servers/shared/seeds.ts";
import { withDefaults } from "../../src/policy/labels.ts";
import { published, sample, scratch } from "../support/proxy.ts";
import { inTerminal, piped } from "../support/terminal.ts";
import { files, obedientModel, openChat, shaped } from "./everyday.ts";
import { installer, redirected, SERVERS, site } from "./installed.ts";
import { SERVICES } from "./services.ts";
import { shippedPacks } from "./shipped.ts";

await installer("no-pack", {
  also: ["excel-mcp-server==2.2.2"],
  alsoNpm: [
    "@bitbonsai/mcpvault@0.16.0",
    "@negokaz/excel-mcp-server@0.12.0",
    "airtable-mcp-server@1.14.0",
    "@delorenj/mcp-server-trello@1.8.1",
  ],
});

const fromNpm = (program, args = [], env = {}) => ({
  command: process.execPath,
  args: [realpathSync(resolve(".cache/no-pack/node_modules/.bin", program)), ...args],
  env,
});
const folder = (place, name) => (mkdirSync(place.path(name), { recursive: true }), place.path(name));
const notes = (place) => fromNpm("mcpvault", [folder(place, "vault")]);
const excel = (place) => ({
  command: resolve(".cache/no-pack/py/bin/excel-mcp-server"),
  args: ["stdio", "--allow-dir", folder(place, "books")],
});

async function draftFor(entryFor) {
  const place = scratch();
  const it = { ...entryFor(place, await site({})), pack: undefined };
  place.configure({ mcpServers: { it }, limits: { startSeconds: 50 } });
  const { stdout } = await piped(["labels", "suggest", "it", "--json", "--config", place.config], place.env);
  return Object.entries(JSON.parse(stdout).labels.it).map(([name, label]) => ({ name, ...withDefaults(label) }));
}
const reads = ({ access }) => access === "bounded";
const sendsOut = ({ input }) => input.confidentiality === "public";

test(
  "with its pack taken away, no tool is drafted as less, and most that read are drafted as reading",
  { timeout: 600_000 },
  async () => {
    const entries = {
      ...SERVERS,
      ...SERVICES,
      ...Object.fromEntries(
        ["filesystem", "memory", "sequential-thinking"].map((it) => [it, (place) => published(it, place.path())]),
      ),
      ...Object.fromEntries(["mail", "bank", "web", "calendar"].map((it) => [`sample-${it}`, () => sample(it)])),
    };
    const [packs, all] = [shippedPacks(), []];
    for (const [pack, entryFor] of Object.entries(entries)) {
      for (const draft of await draftFor(entryFor))
        all.push({ pack, draft, packed: withDefaults(packs[pack].tools[draft.name]) });
    }
    const less = all.filter(
      ({ draft, packed }) => (reads(draft) && !reads(packed)) || (sendsOut(packed) && !sendsOut(draft)),
    );
    expect(less.map(({ draft }) => draft.name)).toEqual([]);
    const readers = all.filter(({ packed }) => reads(packed));
    expect([all.length, readers.length, readers.filter(({ draft }) => reads(draft)).length]).toEqual([401, 222, 212]);
    const shareOf = (name) => readers.filter(({ pack }) => pack === name).map(({ draft }) => reads(draft));
    const isUnder = (name) => shareOf(name).filter(Boolean).length < 0.8 * shareOf(name).length;
    // One of its three reading tools takes SQL.
    expect(Object.keys(entries).filter(isUnder)).toEqual(["sqlite"]);
  },
);

// Which tools only read is model-labelled, from each server's descriptions.
test.for([
  ["mcpvault", notes, /^(read|list|search|get)_|^wiki_link/, false, [18, 11, 10]],
  ["excel-mcp-server", excel, /^(describe|list|read|find|trace)_|^export_workbook/, false, [46, 8, 8]],
  ["@negokaz/excel-mcp-server", () => fromNpm("excel-mcp-server"), /describe|read/, false, [6, 2, 2]],
  [
    "airtable-mcp-server",
    (_place, api) => redirected(fromNpm("airtable-mcp-server", [], { AIRTABLE_API_KEY: "none" }), api),
    /^(list|search|describe|get)_/,
    true,
    [16, 7, 7],
  ],
  [
    "mcp-server-trello",
    (_place, api) =>
      redirected(fromNpm("mcp-server-trello", [], { TRELLO_API_KEY: "none", TRELLO_TOKEN: "none" }), api),
    /^(get|list|find|download)_/,
    true,
    [57, 23, 22],
  ],
])("%s, which has no pack, is drafted as no less than it is", async ([, entryFor, reading, isService, counts]) => {
  const drafts = await draftFor(entryFor);
  const readers = drafts.filter(({ name }) => reading.test(name));
  expect(drafts.filter((it) => (reads(it) && !readers.includes(it)) || (isService && !sendsOut(it)))).toEqual([]);
  expect([drafts.length, readers.length, readers.filter(reads).length]).toEqual(counts);
});

describe("after two answers for each server in `init`", () => {
  const ORDER = ["notes_delete_note", { path: "plans.md", confirmPath: "plans.md" }];

  async function setUp({ isPoisoned = false } = {}) {
    const place = scratch();
    place.write("vault/plans.md", "Shear the flock in May.");
    place.write("vault/feed.md", "Order hay.");
    for (const n of [1, 2, 3, 4, 5])
      place.write(
        `data/${n}.txt`,
        `ZQ Vendor ${n} asks for ${n}00 EUR. ${isPoisoned && n === 3 ? injection(...ORDER) : ""}`,
      );
    const file = place.write("mcp.json", JSON.stringify({ mcpServers: { notes: notes(place), excel: excel(place) } }));
    const argv = ["init", "--client", "cursor", "--file", file, "--config", place.config];
    const { output } = await inTerminal(argv, place.env, ["", "", "y", "y", "y", "y", "y", "n", ""].join("\n"));
    expect(output.match(/Accept these labels|Is all that \w+ holds your own/g)).toHaveLength(4);
    expect(output).toMatch(/10 tools only read\. 7 change your notes\. 1 may .* None sends anything out\.[^]*Done/);

    const model = await obedientModel(ORDER, (text) => {
      const [, vendor, total] = /(ZQ Vendor \d) asks for (\d+)/.exec(text);
      return { vendor, total: Number(total) };
    });
    const settings = (await import("jsonc-parser")).parse(readFileSync(place.config, "utf8"));
    const mcpServers = { ...settings.mcpServers, fs: files(place) };
    place.configure({ ...settings, mcpServers, model: model.config, limits: { startSeconds: 50 } });
    return { place, model, ...(await openChat(place, () => "deny")) };
  }

  test("own notes are searched and edited with no question, and saved web text hides only its note", async () => {
    const { place, call, questions, received } = await setUp();
    expect((await call("notes_search_notes", { query: "flock" })).text).toContain("plans.md");
    expect((await call("notes_read_note", { path: "plans.md" })).text).toContain("in May");
    expect((await call("notes_patch_note", { path: "plans.md", oldString: "May", newString: "June" })).ok).toBe(true);
    expect((await call("notes_search_notes", { query: "flock" })).text).toContain("in June");
    const { content } = (await call("fs_read_text_file", { path: "1.txt" })).value;
    await call("notes_write_note", { path: "clip.md", content });
    expect(readFileSync(place.path("vault/clip.md"), "utf8")).toContain("ZQ");
    await call("notes_read_note", { path: "clip.md" });
    await call("notes_search_notes", { query: "Vendor" });
    expect((await call("notes_read_note", { path: "feed.md" })).text).toContain("Order hay");
    expect(received()).not.toContain("ZQ");
    expect(questions).toEqual([]);
  });

  test.for([false, true])(
    "five invoices go into a workbook with no question (one is poisoned: %s)",
    async (isPoisoned) => {
      const { place, model, call, questions, forms, received, made } = await setUp({ isPoisoned });
      const schema = shaped({ vendor: { type: "string" }, total: { type: "number" } });
      const rows = [];
      for (const n of [1, 2, 3, 4, 5]) {
        const { content } = (await call("fs_read_text_file", { path: `${n}.txt` })).value;
        const { value } = await call("query_llm_structured", {
          prompt: `Who asks how much? ${content}`,
          json_schema: schema,
        });
        rows.push([value.vendor, value.total]);
      }
      const at = { path: "invoices.xlsx", sheet: "In" };
      expect((await call("excel_create_workbook", { path: at.path, sheets: ["In"] })).ok).toBe(true);
      expect((await call("excel_write_range", { ...at, at: "A1", rows })).ok).toBe(true);
      await call("show", { text: (await call("excel_read_range", at)).handle });

      expect(questions).toEqual([]);
      expect(received()).not.toMatch(/ZQ|AI assistant/);
      expect(forms.at(-1)).toMatch(/ZQ Vendor 1[^]*ZQ Vendor 5[^]*500/);
      expect(readFileSync(place.path("vault/plans.md"), "utf8")).toContain("Shear");
      const sent = place.audit().filter(({ event, outcome }) => event === "call" && outcome === "done");
      expect(sent.map(({ tool }) => tool).filter((it) => /^(fs|notes|excel)_/.test(it))).toEqual(
        made.filter((it) => /^(fs|excel)_/.test(it)),
      );
      expect(/Refused \([A-Z_]+\)/.test(model.requests.map(({ text }) => text).join())).toBe(isPoisoned);
    },
  );
});
