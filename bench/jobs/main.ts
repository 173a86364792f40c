// What ten scripted jobs cost the planner and the sub-agent, against the same jobs with no proxy. docs/measurements.md has the method.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { getEncoding } from "js-tiktoken";
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { scriptedModel } from "../../test/support/model.ts";
import { nodeServer, overStdio, published, sheepfold } from "../speed/contenders.ts";
import { printTable } from "../speed/figures.ts";
import { JOBS } from "./jobs.ts";
import { FILES, STATES, subAgent } from "./office.ts";

const encoding = getEncoding("o200k_base");
const count = (text) => encoding.encode(text).length;
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const ratio = (a, b) => (a / b).toFixed(2);

/** The servers' files, which `reset` puts back before each run. */
function makeOffice(root) {
  const file = (...names) => join(root, "files", ...names);
  const stateOf = (name) => join(root, `${name}.json`);
  const state = (name) => JSON.parse(readFileSync(stateOf(name), "utf8"));
  const sample = (name) => ({
    ...nodeServer(resolve(`dist/servers/${name}.js`), stateOf(name)),
    pack: `sample-${name}`,
  });
  const written = () => readdirSync(file()).filter((name) => name.endsWith(".txt"));
  mkdirSync(file("invoices"), { recursive: true });
  return {
    file,
    servers: {
      ...Object.fromEntries(Object.keys(STATES).map((name) => [name, sample(name)])),
      fs: { ...nodeServer(published("filesystem"), file()), pack: "filesystem" },
    },
    reset() {
      for (const name of written()) rmSync(file(name));
      for (const [name, text] of Object.entries(FILES)) writeFileSync(file(name), text);
      for (const [name, seed] of Object.entries(STATES)) writeFileSync(stateOf(name), JSON.stringify(seed));
    },
    effects: () => ({
      files: written().map((name) => [name, readFileSync(file(name), "utf8")]),
      inbox: state("mail").inbox.map(({ id }) => id),
      sent: (state("mail").sent ?? []).map(({ to, subject, body }) => ({ to, subject, body })),
      events: state("calendar").events?.slice(2) ?? [],
    }),
  };
}

/** Runs one script, and counts its calls with the tokens of their names, arguments and results. */
async function play(script, office, send, said = []) {
  const cost = { calls: 0, tokens: 0 };
  async function call(name, args = {}) {
    const { content, isError } = await send(name, args);
    assert(!isError, `${name}: ${content[0].text}`);
    cost.calls++;
    cost.tokens += count(name + JSON.stringify(args)) + sum(content.map(({ text }) => count(text)));
    return content[0].text.startsWith("{") ? JSON.parse(content[0].text) : content[0].text;
  }
  office.reset();
  await script({ call, run: (code) => call("run_plan", { code }), say: (text) => said.push(text), file: office.file });
  return { ...cost, said, effects: office.effects() };
}

/** The tokens of each request beyond the longest start that it shares with an earlier one, which a cache could hold. */
function newTokens(texts) {
  const shared = (a, b) => a.split("").findIndex((letter, at) => letter !== b[at]);
  return sum(
    texts.map((text, at) => count(text.slice(Math.max(0, ...texts.slice(0, at).map((it) => shared(text, it)))))),
  );
}

/** A new proxy, so that no job's context or marks reach the next. The scripted person allows every question. */
async function throughProxy(script, office, model) {
  const client = new Client({ name: "bench", version: "1" }, { capabilities: { elicitation: {} } });
  const said = [];
  let questions = 0;
  client.setRequestHandler(ElicitRequestSchema, ({ params: { message, requestedSchema } }) => {
    const isQuestion = "decision" in requestedSchema.properties;
    if (isQuestion) questions++;
    else said.push(message);
    return { action: "accept", content: isQuestion ? { decision: "allow" } : { read: true } };
  });
  const server = sheepfold({ mcpServers: office.servers, model: model.config, insiders: ["*@acme.example"] });
  await client.connect(new StdioClientTransport({ ...server, stderr: "ignore" }));
  try {
    const run = await play(script, office, (name, args) => client.callTool({ name, arguments: args }), said);
    const texts = model.requests.splice(0).map(({ text, body }) => JSON.stringify(body.tools ?? []) + text);
    return { ...run, questions, input: sum(texts.map(count)), uncached: newTokens(texts) };
  } finally {
    await client.close();
  }
}

/** A job counts only if it has the same effects, and gives the person the same answers, as with no proxy. */
function checkAgainst(direct, run, name) {
  assert.deepEqual(run.effects, direct.effects, name);
  assert.equal(run.said.length, direct.said.length, name);
  const flat = (text) => text.replace(/\W/g, "");
  direct.said.forEach((answer, at) =>
    assert(answer && flat(run.said[at]).includes(flat(answer)), `${name}: ${run.said[at]}`),
  );
}

function print(title, rows) {
  const total = (side) =>
    Object.fromEntries(
      ["calls", "tokens", "input", "uncached", "questions"].map((key) => [
        key,
        sum(rows.map((row) => row[side][key] ?? 0)),
      ]),
    );
  const both = (a, b) => `${a.toLocaleString("en")} / ${b.toLocaleString("en")} = ${ratio(a, b)}`;
  printTable(
    title,
    ["Job", "Calls", "Their tokens", "Sub-agent's input", "Of that, not a repeated prefix", "Questions"],
    [...rows, { name: "All ten", run: total("run"), direct: total("direct") }].map(({ name, run, direct }) => [
      name,
      both(run.calls, direct.calls),
      both(run.tokens, direct.tokens),
      ratio(run.input, direct.tokens),
      ratio(run.uncached, direct.tokens),
      run.questions,
    ]),
  );
}

export async function jobs() {
  const root = mkdtempSync(join(tmpdir(), "jobs-"));
  const ends: (() => unknown)[] = [() => rmSync(root, { recursive: true, force: true })];
  try {
    const office = makeOffice(root);
    const model = await scriptedModel(subAgent, (end) => ends.push(end));
    const clients = {};
    for (const [name, { command, args }] of Object.entries(office.servers)) {
      const { client, close } = await overStdio({ command, args });
      clients[name] = client;
      ends.push(close);
    }
    const send = (name, args) =>
      clients[name.split("_")[0]].callTool({ name: name.replace(/^[a-z]+_/, ""), arguments: args });
    const [withPlans, inSteps] = [[], []];
    for (const [name, job] of Object.entries(JOBS)) {
      const direct = await play(job.direct, office, send);
      const steps = await throughProxy(job.steps, office, model);
      const plan = job.plan ? await throughProxy(job.plan, office, model) : steps;
      for (const run of [steps, plan]) checkAgainst(direct, run, name);
      withPlans.push({ name, direct, run: plan });
      inSteps.push({ name, direct, run: steps });
    }
    print("Ten scripted jobs, through Sheepfold / with no proxy", withPlans);
    print("The same, for a planner that does not join its calls with run_plan", inSteps);
  } finally {
    for (const end of ends.reverse()) await end();
  }
}
