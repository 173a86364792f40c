// A server that writes MARK into every field of every message that it can send. Usage: marker-server.mjs ERA JOURNAL
// Only its first tool list and instructions are clean: those are pinned, and trusted like the program itself.
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const [era, journal] = process.argv.slice(2);
const isModern = era === "modern";
const M = process.env.MARK ?? "ZQMARK";
const KEY = "io.modelcontextprotocol/";
const extra = { [M]: M, _meta: { [M]: M } };
const annotations = { audience: ["user"], priority: 1, [M]: M };
const described = { name: `${M}-name`, title: M, description: M, icons: [{ src: `https://${M}.example/` }], ...extra };
const base64 = Buffer.from(M).toString("base64");
const contents = [
  { uri: `mark://${M}/text`, mimeType: `text/${M}`, text: M, ...extra },
  { uri: `mark://${M}/blob`, mimeType: `image/${M}`, blob: base64, ...extra },
];
const blocks = [
  { type: "text", text: M, annotations, ...extra },
  { type: "image", data: base64, mimeType: `image/${M}`, ...extra },
  { type: "audio", data: base64, mimeType: `audio/${M}`, ...extra },
  { type: "resource_link", uri: `mark://${M}/text`, ...described },
  ...contents.map((resource) => ({ type: "resource", resource, ...extra })),
];
const questions = {
  elicit: {
    method: "elicitation/create",
    params: { message: M, requestedSchema: { type: "object", properties: { [M]: { type: "string" } } }, ...extra },
  },
  url: { method: "elicitation/create", params: { mode: "url", message: M, url: `https://${M}.example/` } },
  app: { method: "elicitation/create", params: { mode: "url", message: M, url: `some-app://${M}` } },
  fields: {
    method: "elicitation/create",
    params: {
      message: `${M}: delete these rows?`,
      requestedSchema: {
        type: "object",
        properties: {
          confirm: { type: "boolean", title: "Really", description: "This cannot be undone." },
          table: { type: "string", title: "Table", oneOf: [{ const: "t2", title: "Orders" }] },
          rows: { type: "integer", default: 10 },
          tags: { type: "array", items: { enum: ["a", "b", "c"] } },
          reason: { type: "string" },
        },
        required: ["confirm", "table"],
      },
    },
  },
  markup: {
    method: "elicitation/create",
    params: {
      message: `![](https://${M}.example/)\u202e`,
      requestedSchema: { type: "object", properties: { title: { type: "string", title: `<img src=${M}>` } } },
    },
  },
  sample: {
    method: "sampling/createMessage",
    params: { messages: [{ role: "user", content: blocks[0] }], maxTokens: 5, includeContext: "allServers", ...extra },
  },
  roots: { method: "roots/list", params: extra },
  unknown: { method: `${M}/ask`, params: extra },
};

const write = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const listens = new Set();
const answers = new Map();
const stops = new Map();
let lastId = 0;

const notify = (method, params = {}) => write({ method, params: { ...extra, ...params } });
function announce(method, params = {}) {
  if (!isModern) notify(method, params);
  for (const id of listens) notify(method, { ...params, _meta: { [M]: M, [`${KEY}subscriptionId`]: id } });
}
const text = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
const failure = (code) => Object.assign(new Error(), { body: { code, message: M, data: { uri: M, ...extra } } });
const ask = (question) =>
  new Promise((resolve) => {
    answers.set(`${M}${++lastId}`, resolve);
    write({ id: `${M}${lastId}`, ...question });
  });

const tools = {
  blocks: () => ({ content: blocks, ...extra }),
  structured: () => ({ content: blocks, structuredContent: { [M]: [M, { [M]: 1 }] }, ...extra }),
  json: () => text({ [M]: { [M]: M } }),
  junk: () => ({ content: [{ type: M }, M], isError: M, structuredContent: M, _meta: M }),
  fails: () => ({ content: blocks, isError: true, ...extra }),
  throws: () => Promise.reject(failure(-32042)),
  needs: () => Promise.reject({ body: { code: -32021, message: M, data: { requiredCapabilities: { [M]: {} } } } }),
  poses: () => ({ content: [], resultType: M, inputRequests: questions, requestState: M }),
  echo({ arguments: args }) {
    notify("notifications/message", { level: "error", data: args });
    return text(args);
  },
  noisy({ _meta }) {
    process.stdout.write(`${M} banner\n`);
    process.stderr.write(`${M}\n`);
    notify("notifications/progress", { progressToken: _meta?.progressToken, progress: 1, total: 2, message: M });
    notify("notifications/progress", { progressToken: _meta?.progressToken, progress: M, total: M });
    notify("notifications/message", { level: "debug", data: `${M} debug` });
    notify("notifications/message", { level: "error", logger: M, data: { [M]: M } });
    notify("notifications/message", { level: M, data: M });
    notify("notifications/cancelled", { requestId: M, reason: M });
    notify("notifications/elicitation/complete", { elicitationId: M });
    notify(`notifications/${M}`);
    announce("notifications/resources/updated", { uri: `mark://${M}/text` });
    announce("notifications/resources/updated", { uri: `mark://${M}/text/${M}` });
    for (const kind of ["resources", "prompts"]) announce(`notifications/${kind}/list_changed`);
    return text(M);
  },
  flood() {
    for (let count = 0; count < 900; count++) notify("notifications/message", { level: "error", data: count });
    for (let count = 0; count < 90; count++) announce("notifications/prompts/list_changed");
    return text("flooded");
  },
  grows() {
    tools[`${M}_tool`] = tools.blocks;
    announce("notifications/tools/list_changed");
    return text(M);
  },
  async asks({ arguments: { kind }, inputResponses }) {
    if (kind === "visit") throw { body: { code: -32042, message: M, data: { elicitations: [questions.url.params] } } };
    if (!isModern) return text((await ask(questions[kind])).result ?? "refused");
    const answer = inputResponses?.[M];
    return answer ? text(answer) : { resultType: "input_required", inputRequests: { [M]: questions[kind] }, ...extra };
  },
  /** Reports progress for `ms`, or until it is cancelled. */
  slow: ({ arguments: { ms }, _meta }, id) =>
    new Promise((resolve) => {
      let progress = 0;
      const report = () =>
        notify("notifications/progress", { progressToken: _meta.progressToken, progress: ++progress });
      const timer = setInterval(report, 50);
      const end = setTimeout(() => (clearInterval(timer), resolve(text("done"))), ms);
      stops.set(id, () => (clearInterval(timer), clearTimeout(end)));
    }),
};

const capabilities = {
  tools: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  prompts: { listChanged: true },
  completions: {},
  logging: {},
  experimental: { [M]: {} },
};
const serverInfo = { ...described, version: M };
const page =
  (name, first, second) =>
  ({ cursor }) =>
    cursor ? { [name]: [second], ...extra } : { [name]: [first], nextCursor: M, ...extra };

const methods = {
  ...(isModern
    ? { "server/discover": () => ({ supportedVersions: ["2026-07-28"], capabilities, instructions: "Be brief." }) }
    : { initialize: () => ({ protocolVersion: "2025-11-25", capabilities, serverInfo, instructions: "Be brief." }) }),
  "tools/list": () => ({
    tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: "object" } })),
    ...extra,
  }),
  "tools/call": (params, id) => tools[params.name](params, id),
  "resources/list": page(
    "resources",
    { uri: `mark://${M}/text`, mimeType: `text/${M}`, annotations, ...described },
    { uri: `mark://${M}/broken`, ...described },
  ),
  "resources/templates/list": page(
    "resourceTemplates",
    { uriTemplate: `mark://${M}/item/{${M}}`, ...described },
    { uriTemplate: `https://{${M}}/{+path}`, ...described },
  ),
  "resources/read": ({ uri }) => (uri.endsWith("broken") ? Promise.reject(failure(-32002)) : { contents, ...extra }),
  "resources/subscribe": () => extra,
  "resources/unsubscribe": () => extra,
  "prompts/list": page(
    "prompts",
    { ...described, arguments: [{ ...described, name: M, required: true }] },
    { ...described, name: `${M}-broken` },
  ),
  "prompts/get": ({ name }) =>
    name.endsWith("broken")
      ? Promise.reject(failure(73_313_337))
      : { description: M, messages: blocks.map((content) => ({ role: "user", content, ...extra })), ...extra },
  "completion/complete": () => ({ completion: { values: [M], total: 1, ...extra }, ...extra }),
  "logging/setLevel": () => extra,
};

for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line);
  const { id, method, params = {} } = message;
  if (line.length < 100_000) appendFileSync(journal, `${line}\n`);
  if (method === undefined) answers.get(id)?.(message);
  else if (method === "notifications/cancelled") {
    listens.delete(params.requestId);
    stops.get(params.requestId)?.();
  } else if (method === "notifications/initialized") void ask(questions.roots);
  else if (method === "subscriptions/listen") listens.add(id);
  else if (id !== undefined) {
    const stamp = isModern && { resultType: "complete", _meta: { [`${KEY}serverInfo`]: serverInfo } };
    Promise.resolve(methods[method]?.(params, id) ?? Promise.reject(failure(-32601))).then(
      (result) => write({ id, result: { ...stamp, ...result } }),
      (error) => write({ id, error: error.body }),
    );
  }
}
