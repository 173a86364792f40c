import { chmodSync, existsSync, lstatSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readDocument } from "../../src/setup/files.ts";
import { inTerminal } from "../support/terminal.ts";
import { configOf, configPathOf, newMachine, serversIn, textOf } from "./machine.ts";

const SECRET = "hunter2-secret";
const FILES = { command: "npx", args: ["-y", "@modelcontextprotocol/server-filesystem@2026.8.31", "/data"] };

const jsonFor = (key, entry) =>
  `\uFEFF// mine\r\n{\r\n\t"theme": "dark",\r\n\t"${key}": {\r\n\t\t// the files\r\n\t\t"fs": ${JSON.stringify(entry)}, /* end */\r\n\t},\r\n}\r\n`;
const withSecret = { ...FILES, env: { KEY: SECRET } };
const SAMPLES = {
  "claude-desktop": ["mcpServers", jsonFor("mcpServers", withSecret)],
  "claude-code": ["mcpServers", jsonFor("mcpServers", { type: "stdio", ...withSecret })],
  cursor: ["mcpServers", jsonFor("mcpServers", withSecret)],
  vscode: ["servers", jsonFor("servers", { type: "stdio", ...withSecret })],
  windsurf: ["mcpServers", jsonFor("mcpServers", withSecret)],
  codex: [
    "mcp_servers",
    `\uFEFF# mine\r\ntheme = "dark"\r\n\r\n# the files\r\n[mcp_servers.fs]\r\ncommand = "npx"\r\nargs = ${JSON.stringify(FILES.args)} # end\r\n[mcp_servers.fs.env]\r\nKEY = "${SECRET}"\r\n`,
  ],
  gemini: ["mcpServers", jsonFor("mcpServers", withSecret)],
  copilot: ["mcpServers", jsonFor("mcpServers", { type: "local", tools: ["*"], ...withSecret })],
  devin: ["mcpServers", jsonFor("mcpServers", withSecret)],
  zed: [
    "context_servers",
    jsonFor("context_servers", { command: { path: "npx", args: FILES.args, env: withSecret.env } }),
  ],
};

test("one run adopts every client, a second changes nothing, and undo leaves no trace", () => {
  const machine = newMachine();
  for (const [client, [, text]] of Object.entries(SAMPLES)) machine.write(machine.places[client].user[0], text);
  const before = machine.snapshot();
  const dry = machine.run(["init", "--dry-run"]);
  expect(dry.stdout).toContain("move fs (pack filesystem)");
  expect(machine.snapshot()).toEqual(before);

  const { status, output } = machine.init();
  expect(status, output).toBe(0);
  expect(output + dry.output).not.toContain(SECRET);
  for (const [client, [key]] of Object.entries(SAMPLES)) {
    const file = machine.places[client].user[0];
    const { [key]: servers, ...rest } = readDocument(file);
    expect(Object.keys(servers)).toEqual(["sheepfold"]);
    expect(rest).toEqual({ theme: "dark" });
    expect(textOf(file)).toMatch(/^\uFEFF.*mine[^]*the files[^]*end/);
    expect(textOf(file)).not.toMatch(/(?<!\r)\n/);
    expect(configOf(servers.sheepfold).mcpServers.fs).toMatchObject({ ...withSecret, pack: "filesystem" });
  }
  const after = machine.snapshot();
  const holders = Object.keys(after).filter((file) => after[file].includes(SECRET));
  expect(new Set(holders.map((file) => statSync(file).mode & 0o777))).toEqual(new Set([0o600]));

  expect(machine.init().stdout).toContain("Nothing to change.");
  expect(machine.snapshot()).toEqual(after);
  expect(machine.init("--undo").status).toBe(0);
  expect(machine.snapshot()).toEqual(before);
});

describe.each([
  [
    "cursor",
    (text) => text.replace('"theme"', '"font": 3, "theme"').replace('"sheepfold"', '"late": {"command": "l"}, $&'),
  ],
  ["codex", (text) => `${text.replace("theme", "font = 3\r\ntheme")}[mcp_servers.late]\r\ncommand = "l"\r\n`],
])("%s, edited since", (client, edit) => {
  test.each(["undone at once", "adopted again and then undone"])("keeps the edits when %s", (how) => {
    const machine = newMachine();
    const [key, text] = SAMPLES[client];
    const file = machine.write(machine.places[client].user[0], text);
    machine.init();
    machine.write(file, edit(textOf(file)));
    if (how !== "undone at once") {
      expect(machine.init().stdout).toContain("move late");
      expect(Object.keys(configOf(serversIn(file, key).sheepfold).mcpServers)).toEqual(["fs", "late"]);
    }
    machine.init("--undo");
    expect(readDocument(file)).toEqual({ font: 3, theme: "dark", [key]: { fs: withSecret, late: { command: "l" } } });
    expect(Object.keys(machine.snapshot())).toEqual([file]);
  });
});

test("undo keeps a config that the person has changed, and the next run takes it up again", () => {
  const machine = newMachine();
  const file = machine.write(".cursor/mcp.json", { mcpServers: { fs: FILES } });
  machine.init();
  const config = configPathOf(serversIn(file).sheepfold);
  const edited = textOf(machine.write(config, textOf(config).replace('"insiders": []', '"insiders": ["a.example"]')));
  expect(machine.init("--undo").stdout).toContain(`keep ${config}`);
  machine.init();
  expect(configPathOf(serversIn(file).sheepfold)).toBe(config);
  expect(textOf(config)).toBe(edited);
});

test("a new server with a name that is taken replaces nothing", () => {
  const machine = newMachine();
  const file = machine.write(".cursor/mcp.json", { mcpServers: { a: { command: "old" } } });
  machine.init();
  machine.write(file, { mcpServers: { ...serversIn(file), a: { command: "new" } } });
  expect(machine.init().stdout).toContain("move a as a-2");
  expect(configOf(serversIn(file).sheepfold).mcpServers).toMatchObject({
    a: { command: "old" },
    "a-2": { command: "new" },
  });
  machine.init("--undo");
  expect(serversIn(file)).toEqual({ a: { command: "new" }, "a-2": { command: "old" } });
});

test("a project's entry also serves the wider lists that it hides", () => {
  const machine = newMachine();
  const local = { [machine.project]: { mcpServers: { mine: { command: "m" } }, disabledMcpjsonServers: ["refused"] } };
  const user = machine.write(".claude.json", { mcpServers: { wide: { command: "w" } }, projects: local });
  const shared = machine.write("project/.mcp.json", {
    mcpServers: { team: { command: "t" }, refused: { command: "r" } },
  });
  const before = machine.snapshot();
  expect(machine.init().stdout).toContain("sheepfold init --client claude-code");
  expect(textOf(shared)).toBe(before[shared]);

  machine.init("--client", "claude-code");
  const served = (entry) =>
    Object.entries(configOf(entry).mcpServers)
      .flatMap(([name, it]) => (it.disabled ? [] : name))
      .sort();
  expect(served(serversIn(user).sheepfold)).toEqual(["wide"]);
  expect(served(serversIn(shared).sheepfold)).toEqual(["team", "wide"]);
  expect(served(readDocument(user).projects[machine.project].mcpServers.sheepfold)).toEqual(["mine", "team", "wide"]);
  expect(machine.init().stdout).toContain("Nothing to change.");
  machine.init("--undo");
  expect(machine.snapshot()).toEqual(before);
});

test("the hooks join the person's own, and leave with the last of Claude Code's servers", () => {
  const machine = newMachine();
  const file = machine.write(".claude.json", { mcpServers: { hub: { command: "h" } } });
  const own = {
    hooks: { PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "lint" }] }] },
    permissions: { deny: ["mcp__hub__delete"] },
  };
  const settings = machine.write(".claude/settings.json", own);
  expect(machine.init().stdout).toContain("still without delete");
  expect(readDocument(settings).hooks.PreToolUse).toHaveLength(2);
  machine.write(settings, { ...readDocument(settings), model: "m" });
  machine.init("--undo", "--file", file);
  expect(readDocument(settings)).toEqual({ ...own, model: "m" });
});

test("at a terminal it asks for insiders and a model, and leaves a key in its variable", async () => {
  const machine = newMachine();
  const file = machine.write(".cursor/mcp.json", { mcpServers: { fs: FILES } });
  const typed = ["*", "*@acme.example, github:acme/* +named", "anthropic", "some-model", "", "y"];
  const { status, output } = await inTerminal(["init"], machine.env, `${typed.join("\n")}\n`);
  expect(status, output).toBe(0);
  expect(output).toContain('"*" is not an address');
  expect(configOf(serversIn(file).sheepfold)).toMatchObject({
    insiders: ["*@acme.example", "github:acme/*"],
    disclosure: "named",
  });
  const [, saved] = Object.entries(machine.snapshot()).find(([path]) => path.endsWith("choice.json"));
  expect(JSON.parse(saved)).toEqual({ provider: "anthropic", name: "some-model", apiKey: "${ANTHROPIC_API_KEY}" });
  expect(serversIn(file).sheepfold.env).toEqual({ SHEEPFOLD_VAR_ANTHROPIC_API_KEY: "${env:ANTHROPIC_API_KEY}" });
});

test("an entry whose program has moved is repaired", () => {
  const machine = newMachine();
  const file = machine.write("elsewhere/tools.json", { servers: { fs: FILES } });
  machine.init("--file", file);
  const { sheepfold } = serversIn(file, "servers");
  machine.write(file, { servers: { sheepfold: { ...sheepfold, command: "/gone/node", env: { MINE: "1" } } } });
  machine.init();
  expect(serversIn(file, "servers").sheepfold).toEqual({ ...sheepfold, env: { MINE: "1" } });
});

test("a linked file stays a link, and keeps its mode", () => {
  const machine = newMachine();
  const real = machine.write("dotfiles/mcp.json", { mcpServers: { fs: FILES } });
  chmodSync(real, 0o640);
  const link = join(machine.project, "link.json");
  symlinkSync(real, link);
  machine.init("--file", "link.json");
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect(statSync(real).mode & 0o777).toBe(0o640);
  expect(Object.keys(serversIn(real))).toEqual(["sheepfold"]);
});

test("it starts no server, and changes nothing without a terminal or --yes", () => {
  const machine = newMachine();
  const started = join(machine.home, "started");
  machine.write(".cursor/mcp.json", {
    mcpServers: { a: { command: "touch", args: [started], env: { T: "${env:UNSET}" } } },
  });
  const before = machine.snapshot();
  expect(machine.run(["init"])).toMatchObject({ status: 1, stderr: expect.stringContaining("--yes") });
  expect(machine.snapshot()).toEqual(before);
  expect(machine.init().status).toBe(0);
  expect(existsSync(started)).toBe(false);
});

describe("bad input", () => {
  test.each([
    [
      ".cursor/mcp.json",
      `{\n"mcpServers": {\n"a": { "command": "${SECRET}" "args": [] }}}`,
      /mcp.json:3: .*comma expected/,
    ],
    [".cursor/mcp.json", `{"mcpServers": {},\n"mcpServers": {}}`, /mcp.json:2: .*second time/],
    [".cursor/mcp.json", `[]`, /object was expected/],
    [".cursor/mcp.json", `{"mcpServers": ["${SECRET}"]}`, /not an object of servers/],
    [".cursor/mcp.json", `{"mcpServers": {"sheepfold": {"command": "other"}}}`, /does not run/],
    [".cursor/mcp.json", Buffer.from("\uFEFF{}", "utf16le"), /save it as UTF-8/],
    [".cursor/mcp.json", "[".repeat(100_000), /nested too deeply/],
    [".codex/config.toml", `[mcp_servers.a]\ncommand = ${SECRET}\n`, /config.toml:2: not valid TOML/],
  ])("%s is left alone and the other clients are adopted (%#)", (name, content, message) => {
    const machine = newMachine();
    const file = machine.write(name, content);
    const before = textOf(file);
    const good = machine.write(".gemini/settings.json", { mcpServers: { fs: FILES } });
    const { status, stderr, output } = machine.init();
    expect(status).toBe(1);
    expect(stderr).toMatch(message);
    expect(output).not.toContain(SECRET);
    expect(textOf(file)).toBe(before);
    expect(Object.keys(serversIn(good))).toEqual(["sheepfold"]);
  });

  test("an unknown client, a missing file and an empty machine are each named", () => {
    const machine = newMachine();
    expect(machine.init("--client", "curser").stderr).toMatch(/Unknown client "curser".*cursor/);
    expect(machine.init("--file", "none.json").stderr).toContain("none.json: there is no such file");
    expect(machine.init("--client", "zed").stderr).toContain(machine.places.zed.user[0]);
  });

  test.each([1, 2, 3, 4])("killed before write %i, it loses nothing, and the next run finishes the job", (count) => {
    const machine = newMachine();
    const file = machine.write(".cursor/mcp.json", SAMPLES.cursor[1]);
    const killer = machine.write(
      "../killer.cjs",
      `const fs = require("fs"), rename = fs.renameSync; let left = ${count};
       fs.renameSync = (...args) => (--left ? rename(...args) : process.kill(process.pid, "SIGKILL"));`,
    );
    expect(machine.run(["init", "--yes"], { env: { NODE_OPTIONS: `--require "${killer}"` } }).status).toBe(null);
    expect(textOf(file)).toBe(SAMPLES.cursor[1]);
    expect(machine.init().status).toBe(0);
    expect(configOf(serversIn(file).sheepfold).mcpServers).toEqual({
      fs: { ...withSecret, inheritEnv: true, pack: "filesystem" },
    });
    machine.init("--undo");
    expect(textOf(file)).toBe(SAMPLES.cursor[1]);
  });
});
