import { expect, test } from "vitest";
import { checkExposure } from "../../src/setup/doctor/exposure.ts";
import { withDefaults } from "../../src/policy/labels.ts";
import { parseConfig } from "../../src/policy/load.ts";
import { scriptedModel } from "../support/model.ts";
import { sample, scratch } from "../support/proxy.ts";
import { piped } from "../support/terminal.ts";
import { newMachine, serversIn } from "./machine.ts";

test("it names what answers, what does not, what has changed and where the trifecta meets", async () => {
  const place = scratch();
  const model = await scriptedModel(() => "ready");
  place.write(
    "old.json",
    JSON.stringify({ server: "s", arguments: { find: [] }, tools: { find: { access: "bounded" } } }),
  );
  const tools = { find: { inputSchema: { type: "object", properties: { forward: {} } } }, extra: {} };
  place.configure({
    model: model.config,
    mcpServers: {
      mail: sample("mail"),
      changed: { ...place.canned("changed", tools), pack: "./old.json" },
      gone: { command: "no-such-program", args: ["hunter2"] },
      keyless: { command: "c", env: { KEY: "${NO_KEY}" } },
    },
  });
  const { status, output } = await piped(["doctor", "--config", place.config], place.env);
  expect(status).toBe(1);
  for (const line of [
    /ok +mail answers: \d+ tools, pack sample-mail/,
    /warn +changed has changed .* changed_find \(gained forward\)/,
    /warn +changed has no label .* changed_extra/,
    /fail +gone does not answer: .*not found/,
    /fail +keyless needs the variable NO_KEY/,
    /ok +the model scripted answers/,
    /outward tools: .*mail_send/,
    /all three meet: the lethal trifecta/,
    /2 failures, 2 warnings/,
  ]) {
    expect(output).toMatch(line);
  }
  expect(output).not.toContain("hunter2");
  expect(place.reached("changed")).toEqual([]);
});

test("it finds the configs by itself, and says what goes round the proxy", () => {
  const machine = newMachine();
  expect(machine.run(["doctor"])).toMatchObject({ status: 1, stdout: expect.stringContaining("sheepfold init") });
  const file = machine.write(".cursor/mcp.json", { mcpServers: { a: { command: "c", args: ["${workspaceFolder}"] } } });
  machine.write(".claude.json", {});
  machine.init();
  machine.write(file, {
    mcpServers: { ...serversIn(file), late: { command: "l" }, off: { command: "o", disabled: true } },
  });
  const { status, stdout } = machine.run(["doctor"]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/warn +a was not tried/);
  expect(stdout).toMatch(/warn +late in .* goes round the proxy. Run `sheepfold init/);
  expect(stdout).not.toContain("off in");
  expect(stdout).toMatch(/Claude Code\n.*\n +ok +its built-in .* pass the gate/);
  expect(stdout).toMatch(/Cursor\n.*\n.*\n +warn +its built-in tools go round the proxy/);

  machine.write("project/.claude/settings.json", { disableAllHooks: true });
  machine.write(file, "{\n[");
  const checks = JSON.parse(machine.run(["doctor", "--json"]).stdout).sections.flatMap((it) => it.checks);
  expect(checks).toContainEqual({ status: "warn", text: expect.stringContaining("disableAllHooks") });
  expect(checks).toContainEqual({ status: "fail", text: expect.stringContaining("mcp.json:2") });
});

const inward = { confidentiality: "private" };
const clean = { integrity: "trusted", confidentiality: "public" };
const read = { access: "bounded", input: inward };

test.each([
  [[{ output: clean }], {}, /no untrusted sources$/],
  [[read], {}, /no outward tools[^]*in my notes\. If no outsider .* `sheepfold trust 'server:my notes'`/],
  [[read], { trusted: ["server:my notes"] }, /no outward tools$/],
  [[read], { trusted: ["server:gone"] }, /no server gone to trust\. Run `sheepfold trust --remove server:gone`/],
  [[read, { input: { audience: ["to"] } }], {}, /all three meet[^]*add "insiders"/],
])("the labels %j with %j get the advice %s", (labels, settings, advice) => {
  const tools = labels.map((written, n) => ({
    name: `t${n}`,
    server: "my notes",
    written,
    label: withDefaults(written),
    labelSource: "config",
  }));
  const config = parseConfig({ mcpServers: { "my notes": { command: "c" } }, ...settings }, "config");
  const lines = checkExposure(tools, config).map(({ text }) => text);
  expect(lines.join("\n")).toMatch(advice);
});
