import Database from "libsql";
import { copyFileSync, existsSync, mkdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { appsFolder } from "../../src/policy/client-files.ts";
import { readDocument } from "../../src/setup/files.ts";
import { inTerminal } from "../support/terminal.ts";
import { configOf, newMachine, serversIn } from "./machine.ts";

const named = (...names) => Object.fromEntries(names.map((name) => [name, { command: name }]));

/** An editor's state as a running editor has it: the latest writes are only in the log beside the file. */
function writeState(machine, folder, items) {
  const source = join(machine.root, `${Math.random()}.db`);
  const database = new Database(source);
  database.exec("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; CREATE TABLE ItemTable (key, value BLOB)");
  for (const [key, value] of Object.entries(items))
    database.prepare("INSERT INTO ItemTable VALUES (?, ?)").run(key, Buffer.from(JSON.stringify(value)));
  mkdirSync(folder, { recursive: true });
  for (const ending of ["", "-wal"]) copyFileSync(source + ending, join(folder, `state.vscdb${ending}`));
  database.close();
}

function writeWorkspace(machine, user, id, folder, items) {
  machine.write(join(user, "workspaceStorage", id, "workspace.json"), { folder: pathToFileURL(folder).href });
  writeState(machine, join(user, "workspaceStorage", id), items);
}

/** What became of each server in a file. */
function fates(file, key) {
  const { sheepfold, ...left } = serversIn(file, key);
  const moved = Object.entries(configOf(sheepfold).mcpServers);
  const names = (isOff) => moved.filter(([, it]) => !!it.disabled === isOff).map(([name]) => name);
  return { on: names(false), off: names(true), left: Object.keys(left) };
}

describe("a server that was switched off is not switched on", () => {
  test("Gemini CLI", () => {
    const machine = newMachine();
    const mcpServers = named("on", "Off", "Excluded", "here");
    const file = machine.write(".gemini/settings.json", { mcpServers, mcp: { excluded: ["excluded"] } });
    machine.write(".gemini/mcp-server-enablement.json", { off: { enabled: false }, on: { enabled: true } });
    machine.write("project/.gemini/settings.json", { mcp: { excluded: ["here"] } });
    machine.init();
    expect(fates(file)).toEqual({ on: ["on"], off: ["Off", "Excluded"], left: ["here"] });
  });

  test("Gemini CLI keeps its servers where it would not start the proxy", () => {
    const machine = newMachine();
    const file = machine.write(".gemini/settings.json", { mcpServers: named("a"), mcp: { allowed: ["a"] } });
    expect(machine.init().stdout).toContain("leave a: the client would not start the proxy");
    expect(serversIn(file)).toEqual(named("a"));
  });

  test("Copilot CLI", () => {
    const machine = newMachine();
    const file = machine.write(".copilot/mcp-config.json", { mcpServers: named("on", "off") });
    machine.write(".copilot/settings.json", { disabledMcpServers: ["off"] });
    machine.init();
    expect(fates(file)).toEqual({ on: ["on"], off: ["off"], left: [] });
  });

  test("Claude Code, with the tools that it denies", () => {
    const machine = newMachine();
    const projects = { "/work/one": { disabledMcpServers: ["some"] } };
    const file = machine.write(".claude.json", { mcpServers: named("on", "denied", "some"), projects });
    machine.write(".claude/settings.json", { permissions: { deny: ["mcp__denied", "mcp__on__drop"] } });
    expect(machine.init().stdout).toContain("leave some: it is switched off for /work/one");
    expect(fates(file)).toEqual({ on: ["on"], off: ["denied"], left: ["some"] });
    expect(configOf(serversIn(file).sheepfold).mcpServers.on.excludeTools).toEqual(["drop"]);
  });

  test("VS Code, whose state is left as it is", () => {
    const machine = newMachine();
    const file = machine.write(machine.places.vscode.user[0], { servers: named("on", "off", "offHere", "onHere") });
    const shared = machine.write("project/.vscode/mcp.json", { servers: named("team", "refused") });
    const state = (items) => ({ "mcp.enablement": Object.entries(items).map(([id, on]) => [`mcp.config.${id}`, on]) });
    const user = dirname(file);
    writeState(machine, join(user, "globalStorage"), state({ "usrlocal.off": false, "usrlocal.onHere": false }));
    const here = { "usrlocal.offHere": false, "usrlocal.onHere": true, "ws0.refused": false };
    writeWorkspace(machine, user, "1", machine.project, state(here));
    writeWorkspace(machine, user, "2", machine.home, state({ "ws0.team": false }));
    writeWorkspace(machine, user, "3", join(machine.home, "gone"), state({ "usrlocal.on": false }));
    const before = machine.snapshot();
    machine.init("--client", "vscode");
    expect(fates(file, "servers")).toEqual({ on: ["on"], off: ["off"], left: ["offHere", "onHere"] });
    expect(fates(shared, "servers")).toEqual({ on: ["team", "on"], off: ["refused", "off"], left: [] });
    machine.init("--undo");
    expect(machine.snapshot()).toEqual(before);
  });

  test("Cursor, with the tools that are switched off", () => {
    const machine = newMachine();
    const file = machine.write(".cursor/mcp.json", { mcpServers: named("on", "off", "here", "cli") });
    const user = join(appsFolder({ platform: process.platform, home: machine.home, env: {} }), "Cursor", "User");
    writeState(machine, join(user, "globalStorage"), {
      "cursor/disabledGlobalMcpServers": ["user-off"],
      "persistentStorage.applicationUser": { mcpDisabledTools: ["user-on|drop", "user-off|other"] },
    });
    writeWorkspace(machine, user, "1", machine.project, { "cursor/disabledMcpServers": ["user-here", "user-off"] });
    machine.write(".cursor/projects/work-one/mcp-disabled.json", ["cli"]);
    machine.init();
    expect(fates(file)).toEqual({ on: ["on"], off: ["off"], left: ["here", "cli"] });
    expect(configOf(serversIn(file).sheepfold).mcpServers.on.excludeTools).toEqual(["drop"]);
  });

  test.each([
    ["vscode", "servers", "globalStorage/state.vscdb"],
    ["gemini", "mcpServers", "mcp-server-enablement.json"],
  ])("%s keeps its servers while its switches cannot be read", (client, key, switches) => {
    const machine = newMachine();
    const file = machine.write(machine.places[client].user[0], { [key]: named("a") });
    const broken = machine.write(join(dirname(file), switches), "neither JSON nor a database");
    expect(machine.init()).toMatchObject({ status: 1, stderr: expect.stringContaining(broken) });
    expect(serversIn(file, key)).toEqual(named("a"));
  });
});

describe("at its end, init starts what it has moved", () => {
  function withServers() {
    const machine = newMachine();
    const started = (name) => join(machine.root, name);
    const reporter = (name, more = []) => ({
      command: process.execPath,
      args: [resolve("test/clients/reporter.mjs"), ...more],
      env: { REPORT_TO: started(name) },
    });
    const mcpServers = {
      good: reporter("good"),
      broken: { command: "no-such-program", args: ["hunter2"] },
      off: { ...reporter("off"), disabled: true },
      typed: reporter("typed", ["${input:key}"]),
    };
    const file = machine.write(".cursor/mcp.json", { mcpServers });
    const ran = () => Object.keys(mcpServers).filter((name) => existsSync(started(name)));
    return { machine, file, mcpServers, ran };
  }

  test.each([
    ["n", [], []],
    ["y\nn", ["good"], []],
    ["y\ny", ["good"], ["broken"]],
  ])("with the answers %j it starts %j and puts back %j", async (answers, started, back) => {
    const { machine, file, ran } = withServers();
    machine.write(".local/share/sheepfold/model/choice.json", { provider: "anthropic", name: "m" });
    const typed = ["", "y", answers, "n"].join("\n");
    const { status, output } = await inTerminal(["init"], machine.env, `${typed}\n`);
    expect(status, output).toBe(0);
    expect([ran(), fates(file).left], output).toEqual([started, back]);
  });

  test("a server that goes back leaves every config, and undo still leaves no trace", () => {
    const { machine, file, mcpServers } = withServers();
    const shared = machine.write("project/.cursor/mcp.json", { mcpServers: { team: mcpServers.good } });
    const before = machine.snapshot();
    const { status, output } = machine.init("--check", "--client", "cursor");
    expect(status, output).toBe(0);
    expect(output).toMatch(/good answers: 2 tools[^]*broken does not answer: .*not found[^]*typed was not tried/);
    expect(output).not.toContain("hunter2");
    expect(readDocument(file).mcpServers.broken).toEqual(mcpServers.broken);
    expect(fates(file)).toEqual({ on: ["good", "typed"], off: ["off"], left: ["broken"] });
    expect(fates(shared).on).toEqual(["team", "good", "typed"]);
    machine.init("--undo");
    const files = Object.entries(machine.snapshot()).filter(
      ([path]) => !/sheepfold\/(?!init\/|\w[\w-]*\.json$)/.test(path),
    );
    expect(Object.fromEntries(files)).toEqual(before);
  });
});
