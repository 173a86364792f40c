import { expect, test } from "vitest";
import { readDocument } from "../../src/setup/files.ts";
import { newMachine, serversIn } from "./machine.ts";

const USER = ".config/opencode/opencode.jsonc";
const servedBy = (entry) => readDocument(entry.command.at(-1)).mcpServers;

test("OpenCode's servers move with their variables and files, and come back as they were", () => {
  const machine = newMachine();
  const mcp = {
    notes: { type: "local", command: ["notes", "--key={file:./key}"], environment: { TOKEN: "{env:my_token}" } },
    wiki: { type: "remote", url: "https://wiki.example/mcp", headers: { K: "k {env:KEY}" }, oauth: false },
    open: { type: "remote", url: "https://open.example/mcp", oauth: {}, enabled: false, timeout: 60_000 },
    registered: { type: "remote", url: "https://registered.example/mcp", oauth: { clientId: "a" } },
  };
  const file = machine.write(USER, `// Mine\n${JSON.stringify({ mcp }, null, 2)}`);
  const shared = machine.write("project/opencode.json", { mcp: { team: { type: "local", command: ["team"] } } });
  const before = machine.snapshot();
  expect(machine.init("--client", "opencode").status).toBe(0);

  const { sheepfold, ...left } = serversIn(file, "mcp");
  expect(left).toEqual({ registered: mcp.registered });
  expect(Object.keys(sheepfold).sort()).toEqual(["command", "environment", "timeout", "type"]);
  expect(Object.values(sheepfold.environment)).toEqual(["{file:./key}", "{env:my_token}", "{env:KEY}"]);
  const [keyFile] = Object.keys(sheepfold.environment);
  expect(servedBy(sheepfold)).toEqual({
    notes: { command: "notes", args: [`--key=\${${keyFile}}`], env: { TOKEN: "${my_token}" }, inheritEnv: true },
    wiki: { url: mcp.wiki.url, headers: { K: "k ${KEY}" } },
    open: { url: mcp.open.url, disabled: true, startSeconds: 60, callSeconds: 60 },
  });
  const ofProject = serversIn(shared, "mcp").sheepfold;
  expect(Object.keys(servedBy(ofProject))).toEqual(["team", "notes", "wiki", "open"]);
  expect(ofProject.environment[keyFile]).toBe(`{file:${machine.home}/.config/opencode/key}`);

  expect(machine.init().stdout).toContain("Nothing to change.");
  machine.init("--undo");
  expect(machine.snapshot()).toEqual(before);
});

test("the nested list of version 2 moves, and a second file that is merged with it keeps its servers", () => {
  const machine = newMachine();
  const local = (name) => ({ [name]: { type: "local", command: [name] } });
  const first = machine.write(".config/opencode/opencode.json", { mcp: { servers: local("a") } });
  const second = machine.write(USER, { mcp: local("b") });
  expect(machine.init().stdout).toContain(`leave b: the client merges this file with ${first}`);
  expect(Object.keys(servedBy(serversIn(first, "mcp").servers.sheepfold))).toEqual(["a"]);
  expect(serversIn(second, "mcp")).toEqual(local("b"));
});
