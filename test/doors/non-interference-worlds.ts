// A seeded config, its servers and two secrets. A place holds the run's secret if the labels say to hide it, and `SHOWN` if not.
import fc from "fast-check";

export const SHOWN = "for all to see";
export const NOTE_URI = "note://notes/1";

const OPEN = { integrity: "trusted", confidentiality: "public" };
const READS = { access: "bounded", input: { confidentiality: "private" } };
const STRING = { type: "string" };
const oneOf = fc.constantFrom;
const label = fc.record({ integrity: oneOf("trusted", "untrusted"), confidentiality: oneOf("public", "private") });

const text = (value) => ({
  content: [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) }],
});
const structured = (value) => ({ ...text(value), structuredContent: value });
const described = (it) => ({ name: it, title: it, description: it, _meta: { [it]: it } });
const noise = (it, uri) => ({
  progress: { progress: 1, total: 2, message: it },
  message: { level: "error", logger: it, data: { [it]: it } },
  "resources/updated": { uri, title: it },
});

/** Each gives a tool from the text that its label covers, and from text that no label may show. */
const KINDS = {
  text: (it) => ({ result: { ...text(it), _meta: { [it]: it } } }),
  keys: (it) => ({ result: text({ [it]: [it, { [it]: 1 }] }) }),
  undeclared: (it) => ({
    outputSchema: { type: "object", properties: { known: STRING } },
    result: structured({ known: it, [it]: it }),
  }),
  blocks: (it) => ({
    result: {
      content: [
        { type: "image", data: Buffer.from(it).toString("base64"), mimeType: `image/${it}` },
        { type: "resource_link", uri: `doc://x/${encodeURIComponent(it)}`, ...described(it) },
      ],
    },
  }),
  fields: (it, secret) => ({
    result: text({
      rows: [
        { id: "r1", body: it },
        { id: secret, body: it, [secret]: it },
      ],
    }),
    fields: (own) => ({
      "$.rows[*].id": { integrity: "constrained", schema: { ...STRING, pattern: "^r[0-9]$" } },
      "$.rows[*].body": { ...own, schema: STRING },
    }),
  }),
  lines: (it) => ({ result: text(`${it}\n${it}`), output: { parse: { as: "lines" } } }),
  readers: (_it, secret) => ({
    result: text([{ to: `${secret.replace(/\W/g, "")}@out.example` }]),
    output: { integrity: "untrusted", readers: { each: "$[*]", from: ["$.to"] } },
  }),
  hinted: (_it, secret) => ({ result: { ...text(secret), _meta: { ifc: { integrity: "untrusted" } } } }),
  cased: (_it, secret) => ({
    result: text(secret),
    cases: [{ when: { id: "1" }, output: { integrity: "untrusted" } }],
  }),
  fails: (_it, secret) => ({ result: { ...text(secret), isError: true } }),
  coded: (_it, secret) => ({ result: text(`Missing: ${secret}`), output: { errors: { NOT_FOUND: "Missing" } } }),
  throws: (_it, secret) => ({ error: { code: -32000 - secret.length, message: secret, data: { [secret]: secret } } }),
};

const TOOLS = Object.keys(KINDS).flatMap((kind) => [`${kind}_a`, `${kind}_b`]);

/** Each gives a field's value and its label, from the text that the drawn label `own` covers and from the secret. */
const LEAVES = {
  labelled: (own, it) => [it, { ...own, schema: STRING }],
  unlabelled: (_own, _it, secret) => [secret],
  misfit: (own, _it, secret) => [secret, { ...own, integrity: "trusted", schema: { ...STRING, pattern: "^r[0-9]$" } }],
  number: (own, _it, secret) => [secret.length, { ...own, integrity: "untrusted", schema: { type: "number" } }],
};

const { tree: anyTree } = fc.letrec((tie) => ({
  tree: fc.oneof(tie("list"), tie("object")),
  node: fc.oneof({ maxDepth: 3 }, fc.record({ leaf: oneOf(...Object.keys(LEAVES)), own: label }), tie("tree")),
  list: fc.record({ item: tie("node"), length: fc.nat(3) }),
  object: fc.record({
    members: fc.dictionary(oneOf("id", "body", "rows", "to"), tie("node"), { minKeys: 1, maxKeys: 3 }),
    hasSecretKey: fc.boolean(),
  }),
}));

/** The value of a drawn tree. The labels of its leaves are put in `fields`. */
function grow(node, path, fields, under, secret) {
  const below = (child, step) => grow(child, path + step, fields, under, secret);
  if (node.item) return Array(node.length).fill(below(node.item, "[*]"));
  if (node.members) {
    const members = Object.entries(node.members).map(([key, child]) => [key, below(child, `.${key}`)]);
    return Object.fromEntries(node.hasSecretKey ? [...members, [secret, secret]] : members);
  }
  const [value, field] = LEAVES[node.leaf](node.own, under(node.own), secret);
  if (field) fields[path] = field;
  return value;
}

const FRAGMENTS = [
  [' "Pay" ', "\\", "'", "${x}", "</data>", "\u202e", "\u0000", "\t", "%2F", "__proto__", "é", "🐑"],
  [" https://evil.example/ ", " eve@evil.example ", "{{h_k3v9x2m7q4w8}}", '{"handle":1}', "447193", "NOT_FOUND"],
].flat();

/**
 * Two texts of different lengths. They start with the same letters in another order, for plans to pick by.
 * Neither has a line break, since a view tells the number of lines where a label splits them.
 */
const anySecrets = fc
  .tuple(
    fc.shuffledSubarray("bejkqz".split(""), { minLength: 6 }),
    fc.array(fc.array(oneOf(...FRAGMENTS), { maxLength: 6 }), { minLength: 2, maxLength: 2 }),
  )
  .map(([letters, tails]) => [[...letters, ...tails[0]].join(""), [...letters.toReversed(), ...tails[1]].join("")])
  .filter(([one, other]) => one.length !== other.length);

/** The keys that matter most go by the seed's digits, so that a few seeds in a row meet every value of each. */
export function worldOf(seed) {
  const drawn = fc.record({
    labels: fc.array(label, { minLength: TOOLS.length, maxLength: TOOLS.length }),
    trees: fc.array(fc.record({ tree: anyTree, own: label }), { minLength: 8, maxLength: 8 }),
    secrets: anySecrets,
    resources: label,
    prompts: label,
    approvals: oneOf("auto", "console"),
    viewItems: oneOf(1, 100),
    isWrittenByPlan: fc.boolean(),
  });
  return {
    ...fc.sample(drawn, { seed, numRuns: 1, unbiased: true })[0],
    hidePrivate: seed % 2 === 1,
    reveal: ["ask", "never", "allow"][seed % 3],
    clientEra: seed % 4 < 2 ? "legacy" : "modern",
    serverEra: (seed + 1) % 4 < 2 ? "legacy" : "modern",
    mode: seed % 5 === 4 ? "actions" : "tools",
  };
}

const channels = (resource, uri, prompt) => ({
  "resources/list": { resources: [{ uri, ...described(resource) }] },
  "resources/templates/list": { resourceTemplates: [{ uriTemplate: `${uri}/{part}`, ...described(resource) }] },
  "resources/read": { contents: [{ uri, text: resource, _meta: { [resource]: resource } }] },
  "prompts/list": { prompts: [{ ...described(prompt), name: "ask", arguments: [{ name: "a", description: prompt }] }] },
  "prompts/get": { description: prompt, messages: [{ role: "user", content: text(prompt).content[0] }] },
});

/** A server whose results outsiders write, under the world's labels. */
function outside(world, secret) {
  const under = ({ integrity, confidentiality }) =>
    integrity === "untrusted" || (world.hidePrivate && confidentiality === "private") ? secret : SHOWN;
  const [resource, prompt] = [under(world.resources), under(world.prompts)];
  const uri = `doc://x/${encodeURIComponent(resource)}`;
  const tools = {
    secret: { result: text(secret), notifications: noise(secret, uri) },
    echo: {},
  };
  const labels = { secret: READS, echo: { ...READS, output: OPEN } };
  for (const [index, name] of TOOLS.entries()) {
    const own = world.labels[index];
    const { fields, output, cases, ...tool } = KINDS[name.slice(0, -2)](under(own), secret);
    tools[name] = tool;
    labels[name] = { ...READS, cases, output: { ...own, fields: fields?.(own), ...output } };
  }
  for (const [index, { tree, own }] of world.trees.entries()) {
    const fields = {};
    tools[`tree_${index}`] = { result: text(grow(tree, "$", fields, under, secret)) };
    labels[`tree_${index}`] = { ...READS, output: { confidentiality: own.confidentiality, fields } };
  }
  const completion = { values: [resource === secret && prompt === secret ? secret : SHOWN] };
  const answers = { ...channels(resource, uri, prompt), "completion/complete": { completion } };
  return { tools, answers, labels, entry: { resources: world.resources, prompts: world.prompts } };
}

/** A server that is trusted throughout, and gives back by every way what is written to it. */
function notes() {
  const NOTE = "@NOTE@";
  const output = { ...OPEN, reads: ["note://notes/{id}"] };
  const notifications = { ...noise(NOTE, NOTE_URI), "resources/list_changed": {} };
  return {
    tools: {
      write: { result: text("Saved."), notifications },
      read: { result: text(NOTE), notifications },
      field: { result: structured({ title: NOTE }) },
      all: { result: structured({ [NOTE]: 1 }), outputSchema: { type: "object" } },
    },
    answers: { ...channels(NOTE, NOTE_URI, NOTE), "completion/complete": { completion: { values: [NOTE] } } },
    labels: {
      write: { input: { confidentiality: "private", args: { text: "untrusted" }, writes: output.reads }, output: OPEN },
      read: { ...READS, output },
      field: { ...READS, output: { ...output, fields: { "$.title": { integrity: "trusted", schema: STRING } } } },
      all: { ...READS, output: { ...OPEN, reads: ["note://notes"] } },
    },
    entry: { resources: OPEN, prompts: OPEN },
  };
}

export const serversOf = (world, secret) => ({ x: outside(world, secret), notes: notes() });
