// Two runs that differ only in hidden text send the planner the same bytes. The texts differ in length, but sit in lists of
// the same length and in calls that fail alike, since the threat model does not hide those. Both are too short to be
// given a size. told.test.ts covers what a view tells of hidden data.
import { ResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { fileURLToPath } from "node:url";
import * as wire from "../server/wire.ts";
import { scriptedModel } from "../support/model.ts";
import { connect, scratch } from "../support/proxy.ts";
import { NOTE_URI, serversOf } from "./non-interference-worlds.ts";

const SERVER = fileURLToPath(new URL("non-interference-server.mjs", import.meta.url));
const RANDOM = /\b[a-z]_[a-z0-9]{12}\b|(?<=sheepfold:\/\/|_prompt_)[\w-]+/g;

async function configure(world, secret) {
  const place = scratch();
  const model = await scriptedModel(({ text }) => text);
  const config = { mcpServers: {}, labels: {}, actions: {} };
  for (const [name, { tools, answers, labels, entry }] of Object.entries(serversOf(world, secret))) {
    const file = place.write(`${name}.json`, JSON.stringify({ era: world.serverEra, tools, answers }));
    config.mcpServers[name] = { command: process.execPath, args: [SERVER, file], ...entry };
    config.labels[name] = labels;
  }
  if (world.mode === "actions") {
    for (const tool of Object.keys(config.labels.x)) {
      config.actions[`x_do_${tool}`] = { description: tool, tool: `x_${tool}`, args: { id: "1" } };
    }
  }
  const { hidePrivate, reveal, mode, approvals, viewItems } = world;
  place.configure({ ...config, model: model.config, hidePrivate, reveal, mode, approvals, limits: { viewItems } });
  return place;
}

/** A client without forms, so that all that it receives is the planner's. Another build gets a legacy client. */
async function open(place, era, program) {
  if (era === "modern" && !program) {
    const client = await wire.connect(place, era, { logLevel: "debug" });
    return { ...client, messages: () => client.lines.map((line) => JSON.parse(line)), log: client.stderr };
  }
  const { client, received, log } = await connect(place, { program });
  const request = (method, params) =>
    client.request({ method, params }, ResultSchema).then(
      (result) => ({ result }),
      (error) => ({ error }),
    );
  await request("logging/setLevel", { level: "debug" });
  const watch = (...uris) => Promise.all(uris.map((uri) => request("resources/subscribe", { uri })));
  return { request, watch, messages: () => JSON.parse(received()), log };
}

async function useChannels(ask) {
  const { resources = [] } = await ask("resources/list");
  const { resourceTemplates = [] } = await ask("resources/templates/list");
  const { prompts = [] } = await ask("prompts/list");
  const templates = resourceTemplates.map(({ uriTemplate }) => uriTemplate);
  for (const uri of [...resources.map((it) => it.uri), ...templates.map((it) => it.replace(/\{.*\}/, "7")), NOTE_URI]) {
    await ask("resources/read", { uri });
  }
  for (const { name } of prompts) await ask("prompts/get", { name });
  const refs = [
    ...prompts.map(({ name }) => ({ type: "ref/prompt", name })),
    ...templates.map((uri) => ({ type: "ref/resource", uri })),
  ];
  for (const ref of refs) await ask("completion/complete", { ref, argument: { name: "a", value: "" } });
  return resources.map(({ uri }) => uri);
}

async function useHandle(call, world, handle) {
  const plan = (code) => call("run_plan", { code });
  await call("x_echo", { text: `Re: ${handle}` });
  await call("show", { text: handle });
  await call("query_llm", { prompt: `Repeat ${handle}` });
  if (world.reveal !== "allow") await call("reveal", { handle });
  await plan(`return { [${handle}]: 1, size: String(${handle}.length), upper: ${handle}.toUpperCase() };`);
  await plan(`throw new Error(${handle});`);
  await plan(`try { await tools.x_throws_a({}); } catch (error) { return error.message; }`);
  const letters = await plan(`return [...${handle}.slice(0, 6)].map((c) => [..."bejkqz"].find((k) => k === c));`);
  await plan(`return ${letters}.join("");`);
  await plan(`return (await tools.x_echo({ list: ${letters} })).list.join("");`);

  const note = { id: "1", text: handle };
  await (world.isWrittenByPlan ? plan(`await tools.notes_write(${JSON.stringify(note)});`) : call("notes_write", note));
  for (const tool of ["notes_read", "notes_field", "notes_all"]) {
    await call(tool, { id: "1" });
    await plan(`return tools.${tool}({ id: "1" });`);
  }
}

/** All that one run sends the planner, as lines: each reply after its request, then the kinds of notification. */
export async function transcript(world, secret, program) {
  const client = await open(await configure(world, secret), world.clientEra, program);
  const asked = [];
  async function ask(method, params = {}) {
    const { result, error } = await client.request(method, params);
    asked.push(
      `${method} ${JSON.stringify(params)} → ${JSON.stringify(result ?? { ...error, message: error.message })}`,
    );
    return result ?? {};
  }
  /** Gives the result's handle, if it has one. */
  async function call(name, args) {
    const result = await ask("tools/call", { name, arguments: args, _meta: { progressToken: name } });
    return /\{\{h_\w+\}\}/.exec(JSON.stringify(result))?.[0];
  }

  const { tools } = await ask("tools/list");
  const uris = await useChannels(ask);
  if (world.mode === "tools") await client.watch(...uris);
  const handles = {};
  for (const { name } of tools.filter((tool) => tool.name.startsWith("x_"))) {
    handles[name] = await call(name, world.mode === "tools" ? { id: "1" } : {});
    if (handles[name]) await call("view_handle", { handle: handles[name] });
    await call("run_plan", { code: `return tools.${name}({ id: "1" });` });
  }
  if (world.mode === "tools") {
    await useHandle(call, world, handles.x_secret);
    const isUpdate = ({ method, params }) => method === "notifications/resources/updated" && params.uri === NOTE_URI;
    await wire.until(() => client.messages().some(isUpdate));
    await useChannels(ask);
  }

  // The clock decides how notifications are merged and where they fall among the replies.
  const [greeting, ...messages] = client.messages().map((it) => JSON.stringify(it).replace(RANDOM, "ID"));
  const notified = new Set(messages.filter((line) => JSON.parse(line).method?.endsWith("list_changed") === false));
  const logged = world.secrets.filter((it) => client.log().includes(it.slice(0, 6))).map((it) => `logged ${it}`);
  return [
    greeting,
    ...asked.map((line) => line.replace(RANDOM, "ID")),
    ...[...notified].toSorted((a, b) => (a < b ? -1 : 1)),
    ...logged,
  ];
}

/** The lines that only one of two runs has, or that stand elsewhere in the other. `program` is another build to run. */
export async function interference(world, program) {
  const [one, other] = await Promise.all(world.secrets.map((secret) => transcript(world, secret, program)));
  const differences = [...one.filter((line, at) => line !== other[at]), ...other.slice(one.length)];
  return { differences, lines: one };
}
