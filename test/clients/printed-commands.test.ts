import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { PROGRAM } from "../support/terminal.ts";
import { newMachine } from "./machine.ts";

const URL = "http://127.0.0.1:1/mcp";

/** Runs a command in a shell, as the person would paste it. */
function paste({ env, project }, command) {
  const script = `sheepfold() { "$NODE" "$PROGRAM" "$@"; }; ${command}`;
  const more = { NODE: process.execPath, PROGRAM };
  return spawnSync("sh", ["-c", script], { cwd: project, env: { ...env, ...more }, encoding: "utf8" });
}

test("each login that init prints finds its server, whatever its name and client", () => {
  const machine = newMachine();
  const names = ["first", "Ann's $HOME notes", "-x"];
  const remote = (...some) => ({ mcpServers: Object.fromEntries(some.map((name) => [name, { url: URL }])) });
  machine.write(".cursor/mcp.json", remote(names[0]));
  machine.write(".gemini/settings.json", remote(...names.slice(1)));
  const commands = machine.init().stdout.match(/sheepfold login [^`]+/g);
  // With `--forget` it looks the server up, and connects to nothing.
  const outputs = commands.map((it) => paste(machine, it.replace("login", "login --forget")).stdout);
  expect(outputs).toEqual(names.map((name) => expect.stringContaining(`Deleted the tokens for ${name}.`)));
});

test("the init that doctor prints finds its file", () => {
  const machine = newMachine();
  const env = { ...machine.env, GEMINI_CLI_HOME: `${machine.home}/$a "b"` };
  machine.write('$a "b"/.gemini/settings.json', { mcpServers: { notes: { command: "notes" } } });
  const [command] = machine.run(["doctor"], { env }).stdout.match(/sheepfold init --client[^`]+/);
  expect(paste({ ...machine, env }, `${command} --dry-run`).stdout).toContain("move notes");
});
