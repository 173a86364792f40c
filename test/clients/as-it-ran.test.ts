// Each server is started twice: by a model of its client, and by the proxy, which that model starts from its new entry.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { mkdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { stringify } from "smol-toml";
import { expect, onTestFinished, test } from "vitest";
import { setInConfig } from "../../src/policy/edit.ts";
import { parseConfig } from "../../src/policy/load.ts";
import { mapValues } from "../../src/core/json/json.ts";
import { CLIENTS } from "../../src/setup/known-clients.ts";
import { configPathOf, newMachine, serversIn } from "./machine.ts";

const REPORTER = resolve("test/clients/reporter.mjs");
const NODE = process.execPath;

const everywhere = (entry, change) => ({
  ...entry,
  ...JSON.parse(JSON.stringify(entry), (_key, it) => (typeof it === "string" ? change(it) : it)),
});
const only = (env, isKept) => Object.fromEntries(Object.entries(env).filter(([name]) => isKept(name)));
const over = (env, entry) => ({ ...entry, env: only({ ...env, ...entry.env }, (name) => entry.env?.[name] !== null) });
const shellLike = (env) => (text) =>
  text.replace(/\$(\w+)|\$\{(\w+)(?::-([^}]*))?\}/g, (all, a, b, fallback) => env[a ?? b] ?? fallback ?? all);
const inEditor = (env, folder) => (text) =>
  text.replace(/\$\{(?:env:(\w+)|workspaceFolder|input:(.*?))\}/g, (_all, name, input) =>
    name ? (env[name] ?? "") : input ? `typed ${input}` : folder,
  );
const withTilde = (env, entry) => {
  const home = (text) => text?.replace(/^~(?=$|\/)/, env.HOME);
  return { ...entry, command: home(entry.command), args: entry.args?.map(home), cwd: home(entry.cwd) };
};
const asWindsurf = (entry, env, folder) => over(env, everywhere(entry, inEditor(env, folder)));

/** From an entry and the client's environment to the process. Each is from the client's source or from running it, except as docs/reference/clients.md says. */
const STARTS = {
  "claude-desktop": (entry, env) =>
    over(
      only(env, (name) => /^(HOME|PATH)$/.test(name)),
      entry,
    ),
  "claude-code": (entry, env) => {
    const fill = (text) => text.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (all, name, other) => env[name] ?? other ?? all);
    return { ...over(env, everywhere(entry, fill)), cwd: undefined };
  },
  cursor(entry, env, folder) {
    const [command, ...first] = entry.command.match(/"[^"]*"|\S+/g).map((it) => it.replaceAll('"', ""));
    return withTilde(env, asWindsurf({ ...entry, command, args: [...first, ...(entry.args ?? [])] }, env, folder));
  },
  vscode(entry, env, folder) {
    const started = withTilde(env, asWindsurf(entry, env, folder));
    return entry.env?.PATH ? { ...started, env: { ...started.env, PATH: `${env.PATH}:${entry.env.PATH}` } } : started;
  },
  windsurf: asWindsurf,
  devin: asWindsurf,
  opencode(entry, env) {
    const filled = everywhere(entry, (text) => text.replace(/\{env:([^}]+)\}/g, (_all, name) => env[name] ?? ""));
    const [command, ...args] = filled.command;
    return over(env, { command, args, env: filled.environment, cwd: filled.cwd });
  },
  codex: (entry, env) =>
    over(
      only(env, (name) => ["HOME", "PATH", "LANG", ...(entry.env_vars ?? [])].includes(name)),
      entry,
    ),
  gemini: (entry, env) =>
    over(
      only(env, (name) => !/TOKEN|KEY/.test(name)),
      everywhere(entry, shellLike(env)),
    ),
  zed: (entry, env) => over(env, entry.args.length ? entry : { command: "/bin/sh", args: ["-c", entry.command] }),
  copilot(entry, env) {
    const own = mapValues(entry.env ?? {}, (value) => env[value] ?? shellLike(env)(value));
    const filled = everywhere(entry, shellLike({ ...env, ...own }));
    return over(
      only(env, (name) => name !== "GITHUB_TOKEN"),
      { ...filled, env: own, cwd: withTilde(env, filled).cwd },
    );
  },
};

const reporter = (args = [], more = {}) => ({ command: NODE, args: [REPORTER, ...args], ...more });
const COMMON = {
  plain: reporter(["a b", "", "$", "$$", "${", "${f%.txt}", "%FOO%", 'say "hi"', "x~"], { cwd: "sub" }),
  shell: {
    command: "sh",
    args: ["-c", `word=w; exec "${NODE}" "${REPORTER}" "\${OWN}" "$OWN" "\${word}s" "\${FOO}"`],
    env: { OWN: "own" },
  },
  notations: reporter(["$FOO", "${FOO}", "$${FOO}", "${NONE:-d}", "${EMPTY:-d}", "${env:FOO}", "~", "~/x"], {
    env: { A: "$FOO", B: "${FOO}", C: "${env:NONE}", D: "~/x" },
  }),
};
const PARTICULAR = {
  opencode: { named: reporter(["{env:FOO}", "${env:FOO}", "a{env:NONE}"], { env: { T: "{env:GITHUB_TOKEN}" } }) },
  "claude-code": { unset: reporter(["${NONE}"], { env: { T: "${GITHUB_TOKEN}" } }) },
  cursor: {
    line: { command: `${NODE} "${REPORTER}" "a b" \${workspaceFolder}`, args: ["c d"] },
    home: { command: "~/bin/node", args: [REPORTER] },
  },
  vscode: {
    home: { command: "~/bin/node", args: [REPORTER, "${input:a-b}", "${input:a_b}"], cwd: "~" },
    path: reporter(["${workspaceFolder}"], { env: { PATH: "/more", FOO: null } }),
  },
  codex: { passed: reporter([], { env_vars: ["GITHUB_TOKEN", "NONE"] }) },
  gemini: { secret: reporter([], { env: { T: "$GITHUB_TOKEN" } }) },
  zed: { line: { command: `"${NODE}" "${REPORTER}" ~/x "\${FOO}"`, args: [] } },
  copilot: { secret: reporter(["${T}"], { env: { T: "GITHUB_TOKEN", U: "NOT_SET" }, cwd: "~" }) },
};

async function start({ command, args, env, cwd }, folder) {
  const client = new Client({ name: "test", version: "1" });
  onTestFinished(() => client.close());
  // The SDK would add some of this process's variables.
  const bare = { LOGNAME: undefined, SHELL: undefined, TERM: undefined, USER: undefined, ...env };
  await client.connect(
    new StdioClientTransport({ command, args, env: bare, cwd: resolve(folder, cwd ?? "."), stderr: "ignore" }),
  );
  return (name, given = {}) => client.callTool({ name, arguments: given }).then(({ content }) => content[0].text);
}

function adopted(client, servers) {
  const machine = newMachine();
  const { key } = CLIENTS[client];
  const env = { ...machine.env, FOO: "foo $1", EMPTY: "", LANG: "C", GITHUB_TOKEN: "secret" };
  mkdirSync(join(machine.project, "sub"));
  mkdirSync(join(machine.home, "bin"));
  symlinkSync(NODE, join(machine.home, "bin", "node"));
  const file = machine.places[client].user[0];
  machine.write(file, client === "codex" ? stringify({ [key]: servers }) : { [key]: servers });
  expect(machine.run(["init", "--yes"], { env })).toMatchObject({ status: 0 });
  const { sheepfold, ...left } = serversIn(file, key);
  expect(left).toEqual({});
  const label = { "*": { access: "bounded", output: { integrity: "trusted" } } };
  setInConfig([sheepfold.command, sheepfold.args ?? []].flat().at(-1), [[["labels"], mapValues(servers, () => label)]]);
  const run = (entry) => start(STARTS[client](entry, env, machine.project), machine.project);
  return { run, sheepfold };
}

const forOpenCode = ({ command, args, env, cwd }) => ({
  type: "local",
  command: [command, ...args],
  environment: env,
  cwd,
});

test.each(Object.keys(CLIENTS))("%s's servers get the same arguments, variables and folder", async (client) => {
  const servers = mapValues({ ...COMMON, ...PARTICULAR[client] }, (it) =>
    client === "opencode" ? forOpenCode(it) : it,
  );
  const { run, sheepfold } = adopted(client, servers);
  const proxy = await run(sheepfold);
  for (const [name, entry] of Object.entries(servers)) {
    const before = JSON.parse(await (await run(entry))("report"));
    expect(JSON.parse(await proxy(`${name}_report`)), name).toEqual(before);
  }
});

test("a server keeps its own time-out and its list of tools", async () => {
  const slowToStart = { command: "sh", args: ["-c", `sleep 0.4; exec "${NODE}" "${REPORTER}"`] };
  const servers = { quick: { ...slowToStart, timeout: 200 }, patient: reporter([], { includeTools: ["report"] }) };
  const { run, sheepfold } = adopted("gemini", servers);
  const proxy = await run(sheepfold);
  expect(await proxy("quick_report", { waitMs: 600 })).toContain("UPSTREAM_TIMEOUT");
  expect(JSON.parse(await proxy("patient_report", { waitMs: 600 })).given).toEqual({ waitMs: 600 });
  expect(await proxy("patient_other").catch(String)).toMatch(/unknown|no such/i);
});

test("a server that was not moved by init still gets only the usual variables", async () => {
  const { run, sheepfold } = adopted("claude-code", { mine: reporter() });
  setInConfig(configPathOf(sheepfold), [[["mcpServers", "mine"], reporter(["${FOO}"])]]);
  const { args, env } = JSON.parse(await (await run(sheepfold))("mine_report"));
  expect([args, Object.keys(env).sort()]).toEqual([["foo $1"], ["HOME", "PATH"]]);
});

test("a variable that the client could not fill in costs only its own server", () => {
  const mcpServers = { a: { url: "${BASE}/mcp" }, b: { command: "${BIN}" }, c: { command: "c" } };
  const env = { SHEEPFOLD_VAR_BASE: "${BASE}", SHEEPFOLD_VAR_BIN: "" };
  expect(parseConfig({ mcpServers }, "/c.json", env).unset).toEqual({ a: ["BASE"], b: ["BIN"] });
});
