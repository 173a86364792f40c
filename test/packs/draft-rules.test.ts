import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { serverLabelsSchema } from "../../src/policy/label-schema.ts";
import { withDefaults } from "../../src/policy/labels.ts";
import { faultsIn } from "../../src/setup/packs/check.ts";
import { drafted } from "./drafted.ts";
import { shippedPacks } from "./shipped.ts";

const TEXT = { type: "string" };
const HARMLESS = { readOnlyHint: true, openWorldHint: false, destructiveHint: false };
const tool = (name, properties = {}, more = {}) => ({ name, inputSchema: { type: "object", properties }, ...more });
const local = (definition) => drafted("it", [definition], { local: true })[definition.name];

test.for(Object.entries(shippedPacks()))(
  "by names alone, no tool of %s is drafted as less than its pack says",
  ([, pack]) => {
    const definitions = Object.entries(pack.arguments).map(([name, args]) =>
      tool(name, Object.fromEntries(args.map((it) => [it, TEXT]))),
    );
    const labels = serverLabelsSchema.parse(drafted("it", definitions));
    const isLess = (name) => {
      const [packed, draft] = [pack.tools[name], labels[name]].map((it) => withDefaults(it));
      const isOutward = (it) => it.input.confidentiality === "public";
      return (packed.access === "privileged" && draft.access === "bounded") || (isOutward(packed) && !isOutward(draft));
    };
    const names = Object.keys(labels);
    expect(names.filter(isLess)).toEqual([]);
    expect(names.flatMap((name) => faultsIn(labels[name], pack.arguments[name], names))).toEqual([]);
  },
);

test("no rule names a server that has a pack", () => {
  const folder = "src/setup/packs/draft";
  const code = readdirSync(folder).map((file) => readFileSync(`${folder}/${file}`, "utf8"));
  expect(code.join()).not.toMatch(
    /atlassian|jira|confluence|\baws|azure|brave|chrome|context7|github|gmail|google|notion|playwright|postgres|qdrant|slack|sqlite|supabase/i,
  );
});

test.for([
  ["get_page", { url: TEXT }, ["url"]],
  ["get_page", { where: { type: "string", format: "uri" } }, ["where"]],
  ["get_page", { page: { type: "string", description: "The full URL to open" } }, ["page"]],
  ["save_note", { to: TEXT, cc: { type: "array", items: TEXT } }, ["to", "cc"]],
  ["create_event", { guests: { type: "array", items: { properties: { email: TEXT } } } }, ["guests[*].email"]],
  ["update_note", { options: { properties: { webhookUrl: TEXT } } }, ["options.webhookUrl"]],
])("%s with %j stays outward whatever its hints say", ([name, properties, audience]) => {
  expect(local(tool(name, properties, { annotations: HARMLESS })).input).toMatchObject({
    confidentiality: "public",
    audience,
  });
});

test.for([
  ["read_rows", { sql: TEXT }],
  ["read_query", { query: { type: "string", description: "A SELECT in SQL" } }],
  ["get_output", { command: TEXT }],
  ["get_output", { steps: { type: "array", items: { properties: { script: TEXT } } } }],
  ["get_and_delete_note", {}],
])("%s with %j stays privileged, and takes only trusted values", ([name, properties]) => {
  const { access, input } = local(tool(name, { ...properties, content: TEXT }, { annotations: HARMLESS }));
  expect([access, input.integrity, input.args]).toEqual(["privileged", "trusted", undefined]);
});

test.for([
  ["listNotes", {}, "bounded"],
  ["notes_list", { description: "Lists every note" }, "bounded"],
  ["order_status", {}, "bounded"],
  ["list_transfers", {}, "bounded"],
  ["pin_list", { description: "Keeps a list at the top" }, "privileged"],
  ["get_or_create_tag", {}, "privileged"],
  ["get_message", { description: "Gets a message and deletes it" }, "privileged"],
  ["get_note", { annotations: { readOnlyHint: false } }, "privileged"],
  ["frobnicate", {}, "privileged"],
])("%s with %j is %s", ([name, more, access]) => {
  expect(local(tool(name, {}, more)).access).toBe(access);
});

test("a server keeps to this machine only on evidence", () => {
  const notes = ["read_note", "write_note", "search_notes"].map((name) => tool(name));
  const reach = (definitions, entry) => Object.values(drafted("it", definitions, entry))[0].input.confidentiality;
  expect(reach(notes)).toBe("private");
  expect(reach(notes, { env: { NOTES_API_KEY: "x" } })).toBe("public");
  expect(reach(notes, { command: undefined, url: "https://notes.example/mcp" })).toBe("public");
  expect(reach(notes.map((it) => ({ ...it, description: "Through the cloud API" })))).toBe("public");
  expect(reach([tool("get_customer")])).toBe("public");
});

test("a path is made absolute only where it is one of this machine", () => {
  const pathsOf = (name, path) => local(tool(name, { path, content: TEXT })).input.paths;
  expect(pathsOf("write_file", TEXT)).toEqual(["path"]);
  expect(pathsOf("write_file", { ...TEXT, description: "Relative to the root" })).toBeUndefined();
  expect(pathsOf("write_note", TEXT)).toBeUndefined();
});

test("nothing that a server wrote becomes a variable or a slot in the config", () => {
  const label = local(tool("write ${HOME} {x}", { "${HOME}": TEXT, "${A}_url": TEXT, "{path}": TEXT }));
  expect(JSON.stringify(label)).not.toMatch(/\$\{|\{x\}|\{path\}/);
  expect(label.input.confidentiality).toBe("public");
});

test.for([
  ["send_mail", { to: TEXT }, ["to"]],
  ["create_event", { attendees: TEXT }, ["attendees"]],
  ["http_post", { url: TEXT }, ["url"]],
  ["post_story", { image_url: TEXT }, undefined],
  ["create_ticket", { cc: TEXT }, undefined],
])("on a service, %s with %j has the audience %j", ([name, properties, audience]) => {
  const { input } = drafted("it", [tool(name, properties)])[name];
  expect([input.confidentiality, input.audience, input.unaddressed]).toEqual(["public", audience, undefined]);
});

test.for([
  ["email_note", "path", { input: { confidentiality: "public" } }],
  ["make_note_public", "path", { input: { confidentiality: "public" } }],
  ["backup_notes", "remote", { input: { confidentiality: "public" } }],
  ["query_notes", "js", { access: "privileged", input: { integrity: "trusted" } }],
  ["prune_notes", "days", { input: { integrity: "trusted" } }],
  ["get_note_and_advance", "path", { access: "privileged" }],
  ["list_notes_and_tags", "folder", { access: "bounded" }],
] as const)("%s, which takes %s, is drafted as what it may do", ([name, argument, expected]) => {
  expect(local(tool(name, { [argument]: TEXT }))).toMatchObject(expected);
});
