import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { shippedPacks } from "./shipped.ts";
import { faultsIn } from "../../src/setup/packs/check.ts";
import { scriptedModel } from "../support/model.ts";
import { connectInProcess } from "../support/in-process.ts";
import { published, sample, scratch } from "../support/proxy.ts";
import { inTerminal, piped } from "../support/terminal.ts";

const labels = (place, ...argv) => piped(["labels", ...argv, "--config", place.config], place.env);
const takes = (...names) => ({
  inputSchema: { type: "object", properties: Object.fromEntries(names.map((name) => [name, { type: "string" }])) },
});

test.for(Object.entries(shippedPacks()).map(([name, pack]) => ({ name, pack })))(
  "pack $name names only its own arguments and tools, and its schemas compile strictly",
  ({ pack }) => {
    const tools = Object.keys(pack.tools);
    expect(Object.keys(pack.arguments).sort()).toEqual(tools.toSorted());
    expect(tools.flatMap((tool) => faultsIn(pack.tools[tool], pack.arguments[tool], tools))).toEqual([]);
  },
);

test("the packs fit the published and the sample servers", async () => {
  const place = scratch();
  const real = ["filesystem", "memory", "sequential-thinking"].map((pack) => [
    pack,
    { ...published(pack, place.path()), pack },
  ]);
  const samples = ["mail", "bank", "web", "calendar"].map((name) => [name, sample(name)]);
  place.configure({ mcpServers: Object.fromEntries([...real, ...samples]), limits: { startSeconds: 50 } });
  const { status, stdout } = await labels(place, "check", "--json");
  expect(JSON.parse(stdout).sections.flatMap(({ checks }) => checks.map((it) => it.status))).toEqual(
    Array(7).fill("ok"),
  );
  expect(status).toBe(0);
});

test("list gives each tool's label and where it came from", async () => {
  const place = scratch();
  place.configure({
    mcpServers: { mail: sample("mail"), odd: place.canned("odd", { poke: {} }) },
    labels: { mail: { read: { output: { confidentiality: "public" } } } },
  });
  const { stdout } = await labels(place, "list");
  expect(stdout).toMatch(
    /^mail_send +privileged +constrained; subject untrusted; body untrusted +to, cc .* pack sample-mail$/m,
  );
  expect(stdout).toMatch(/^mail_read +bounded .* untrusted, public; 2 fields shown +config over pack sample-mail$/m);
  expect(stdout).toMatch(/^odd_poke +privileged +constrained +anyone +untrusted, private +default$/m);
  const [only, ...others] = JSON.parse((await labels(place, "list", "odd", "--json")).stdout);
  expect(only).toMatchObject({ tool: "poke", source: "default", label: { output: { integrity: "untrusted" } } });
  expect(others).toEqual([]);
});

test("check names each way in which labels and tools have drifted apart", async () => {
  const place = scratch();
  const fields = { "$.id": { integrity: "trusted", schema: { type: "string", patern: "^a$" } } };
  place.configure({
    mcpServers: {
      web: {
        ...place.canned("web", { fetch: takes("url", "method"), post: takes("url", "body"), extra: {} }),
        pack: "sample-web",
      },
      gone: { command: place.path("missing") },
    },
    labels: {
      web: { pots: {}, post: { input: { audience: ["uri"], picks: { url: ["serch:$[*]"] } }, output: { fields } } },
    },
  });
  const { status, stdout } = await labels(place, "check");
  for (const fault of [
    /web_fetch has gained method/,
    /web_extra has no label/,
    /labels "pots", which is not offered.*"post"/,
    /input.audience names "uri", which is not an argument.*"url"/,
    /no tool "serch".*"search"/,
    /schema of \$.id accepts nothing.*patern/,
    /gone does not answer/,
  ])
    expect(stdout).toMatch(fault);
  expect(status).toBe(1);
});

test("a draft takes effect only when a person accepts it, and the config keeps its comments", async () => {
  const place = scratch();
  const none = { isGrave: false, recipients: [], prose: [], attachments: [], paths: [] };
  const model = await scriptedModel(({ text }) => {
    if (text.includes('"name":"find"')) return { ...none, changesNothing: true, reachesOthers: false };
    const recipients = text.includes('"name":"send"') ? ["to"] : ["${HOME}"];
    return { ...none, changesNothing: false, reachesOthers: true, recipients, prose: ["to", "body"] };
  });
  const crm = place.canned("crm", {
    find: takes("query"),
    send: takes("to", "body"),
    odd: takes("to", "body", "${HOME}"),
  });
  const before = `// Mine.\n${JSON.stringify({ mcpServers: { crm }, model: model.config }, null, 2)}\n`;
  place.write("config.json", before);
  const argv = ["labels", "suggest", "crm", "--config", place.config];

  const draft = await piped(argv, place.env, "y\n");
  expect(JSON.parse(draft.stdout).labels.crm).toMatchObject({
    find: { access: "bounded", input: { confidentiality: "private" } },
    send: { access: "privileged", input: { confidentiality: "public", audience: ["to"], args: { body: "untrusted" } } },
  });
  expect(JSON.parse(draft.stdout).labels.crm.odd).toBeUndefined();
  expect(draft.stderr).toContain("crm_odd gets no label");
  await inTerminal(argv, place.env, "\n");
  expect(readFileSync(place.config, "utf8")).toBe(before);

  await inTerminal(argv, place.env, "y\n");
  expect(readFileSync(place.config, "utf8")).toMatch(/^\/\/ Mine\./);
  const { call } = await connectInProcess(place);
  const { handle } = await call("crm_find", { query: "a" });
  expect((await call("crm_find", { query: handle })).isError).toBeFalsy();
  expect((await call("crm_odd", { body: handle })).code).toBe("APPROVAL_PENDING");
});

test("with no model, a draft follows the server's hints and shows no result", async () => {
  const place = scratch();
  place.configure({ mcpServers: { fs: published("filesystem", place.path()) }, limits: { startSeconds: 50 } });
  const { fs } = JSON.parse((await labels(place, "suggest", "fs")).stdout).labels;
  expect(fs.read_text_file.access).toBe("bounded");
  expect(fs.read_text_file.output).toEqual({ reads: ["file:{path}"] });
  expect(fs.write_file).toMatchObject({
    access: "privileged",
    input: { args: { content: "untrusted" }, paths: ["path"], writes: [{ resource: "file:{path}" }] },
  });
  expect(fs.move_file.input).toMatchObject({ integrity: "trusted", writes: [{ resource: "file:{destination}" }] });
  expect(Object.values(fs).filter(({ output }) => output?.integrity ?? output?.fields ?? output?.sources)).toEqual([]);
  expect(await labels(place, "suggest", "sf")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no server "sf"'),
  });
});

test("`suggest --local` makes a server's read tools bounded and its arguments private, once that is accepted", async () => {
  const place = scratch();
  const db = place.canned("db", { read_query: takes("query"), write_query: takes("query") });
  place.configure({ mcpServers: { db, packed: { ...db, pack: "sqlite" } } });
  const suggest = (input, ...rest) =>
    inTerminal(["labels", "suggest", ...rest, "--config", place.config], place.env, input);
  const settings = () => JSON.parse(readFileSync(place.config, "utf8"));

  expect((await suggest("n\n", "db")).stderr).toContain("--local");
  await suggest("n\n", "db", "--local");
  expect(settings().mcpServers.db.local).toBeUndefined();
  await suggest("y\n", "db", "--local");
  expect(settings().mcpServers.db.local).toBe(true);
  expect(settings().labels.db).toMatchObject({
    read_query: { access: "bounded", input: { confidentiality: "private" } },
    write_query: { access: "privileged", input: { confidentiality: "private" } },
  });
  expect((await suggest("y\n", "packed", "--local")).stderr).toContain("has a pack");
});

test("every pack that can change something has words for its questions", () => {
  const silent = Object.entries(shippedPacks()).filter(([, { tools }]) => {
    const writes = Object.values(tools).filter(({ access }) => access !== "bounded");
    return writes.length > 0 && !writes.some(({ input }) => input?.says ?? input?.payment);
  });
  expect(silent.map(([name]) => name)).toEqual([]);
});
