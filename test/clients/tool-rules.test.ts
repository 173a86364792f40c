// What becomes of a client's own rules about a server's tools.
import { expect, test } from "vitest";
import { readDocument } from "../../src/setup/files.ts";
import { clientRules } from "../../src/setup/init/client-rules.ts";
import { translate } from "../../src/setup/init/translate.ts";
import { connectInProcess } from "../support/in-process.ts";
import { scratch } from "../support/proxy.ts";
import { configOf, newMachine, serversIn } from "./machine.ts";

const CLAUDE = ".claude/settings.json";
const OPENCODE = ".config/opencode/opencode.json";
const POLICY = ".gemini/policies/mine.toml";
const deny = (...rules) => ({ permissions: { deny: rules } });
const policy = (...rules) => rules.map((it) => `[[rule]]\n${it.replaceAll("; ", "\n")}\n`).join("");
const inZed = (rule) => ({ agent: { tool_permissions: { tools: { "mcp:hub:drop": rule } } } });

test.for([
  ["claude-code", CLAUDE, deny("mcp__hub__drop", "mcp__hubs__other", "Bash(rm *)"), "without drop"],
  ["claude-code", CLAUDE, deny("mcp__hub"), "off"],
  ["claude-code", CLAUDE, deny("mcp__hub__*"), "off"],
  ["claude-code", CLAUDE, deny("mcp__hub__drop_*"), "stays"],
  ["claude-code", CLAUDE, deny("mcp__*__drop"), "stays"],
  ["claude-code", CLAUDE, deny("mcp__hub__query(sql:DROP*)"), "stays"],
  ["claude-code", CLAUDE, { permissions: { ask: ["mcp__hub__drop"] } }, "stays"],
  ["claude-code", CLAUDE, { permissions: { ask: ["mcp__hub"] } }, "stays"],
  ["claude-code", CLAUDE, { permissions: { ask: ["mcp__*", "mcp__other"], allow: ["mcp__hub__read"] } }, "moves"],
  ["claude-code", CLAUDE, { hooks: { PreToolUse: [{ matcher: "Bash|mcp__hub__.*" }] } }, "stays"],
  ["claude-code", CLAUDE, { hooks: { PreToolUse: [{ matcher: "mcp__.*" }] } }, "moves"],
  ["claude-code", "project/.claude/settings.local.json", deny("mcp__hub__drop"), "stays"],
  ["devin", ".config/devin/config.json", { permissions: { ask: ["mcp__hub__drop"] } }, "stays"],
  ["cursor", ".cursor/cli-config.json", deny("Mcp(hub:drop)", "Shell(rm)"), "without drop"],
  ["cursor", ".cursor/cli-config.json", deny("Mcp(*:drop*)"), "stays"],
  ["vscode", "project/.vscode/settings.json", { "chat.tools.eligibleForAutoApproval": { "hub/drop": false } }, "stays"],
  ["gemini", ".gemini/settings.json", { tools: { exclude: ["hub__drop", "mcp_hub_wipe"] } }, "without drop,wipe"],
  ["gemini", POLICY, policy('mcpName = "hub"; toolName = ["drop"]; decision = "deny"; priority = 9'), "without drop"],
  ["gemini", POLICY, policy('mcpName = "hub"; decision = "ask_user"'), "stays"],
  ["gemini", POLICY, policy('toolName = "mcp_hub_query"; argsPattern = "DROP"; decision = "deny"'), "stays"],
  ["gemini", POLICY, policy('mcpName = "*"; decision = "ask_user"'), "moves"],
  ["zed", ".config/zed/settings.json", inZed({ default: "deny" }), "without drop"],
  ["zed", ".config/zed/settings.json", inZed({ default: "confirm" }), "stays"],
  ["zed", ".config/zed/settings.json", inZed({ default: "allow" }), "moves"],
  ["opencode", OPENCODE, { tools: { "hub*": false } }, "off"],
  ["opencode", OPENCODE, { permission: { "*": "ask", bash: "deny", hub_drop: "deny" } }, "without drop"],
  ["opencode", OPENCODE, { permission: { "hub_*": "ask" } }, "stays"],
  ["opencode", OPENCODE, { permission: { "*": "deny", hub_read: "allow" } }, "stays"],
  ["opencode", OPENCODE, { tools: { "hub*": false }, agent: { one: { tools: { "hub*": true } } } }, "stays"],
  ["opencode", OPENCODE, { agent: { plan: { tools: { hub_drop: false } } } }, "stays"],
  ["opencode", OPENCODE, { permissions: [{ action: "hub_drop", resource: "*", effect: "deny" }] }, "without drop"],
  ["opencode", "project/opencode.json", { mcp: { hub: { enabled: false } } }, "stays"],
])("%s, with %s holding %j: %s", ([client, file, content, fate]) => {
  const { write, places, home, project, env } = newMachine();
  write(file, content);
  const site = { client, file: places[client].user[0], path: [] };
  const rule = clientRules(site, {}, { platform: "linux", home, cwd: project, env })("hub");
  const moved = rule.excludeTools.length > 0 ? `without ${rule.excludeTools.join()}` : "moves";
  expect(rule.stays ? "stays" : rule.isOff ? "off" : moved).toBe(fate);
});

test.for([
  [{ tools: { drop: { approval_mode: "prompt" } } }, true],
  [{ default_tools_approval_mode: "prompt" }, true],
  [{ default_tools_approval_mode: "approve" }, false],
])("Codex keeps a server with %j: %s", ([rule, stays]) => {
  expect("stays" in translate({ command: "hub", ...rule }, "codex", new Map())).toBe(stays);
});

test("init leaves a server whose rule it cannot keep, and adds a denial to a server that the config has", () => {
  const machine = newMachine();
  const [asked, known] = [{ command: "a" }, { command: "k" }];
  const file = machine.write(".claude.json", { mcpServers: { known } });
  machine.init();
  machine.write(file, { mcpServers: { ...serversIn(file), asked, known } });
  const permissions = { ask: ["mcp__asked__drop"], deny: ["mcp__known__drop"] };
  const settings = machine.write(CLAUDE, { ...readDocument(machine.places["claude-code"].settings[0]), permissions });
  expect(machine.init().stdout).toContain(`leave asked: your rule for mcp__asked__drop in ${settings} would stop`);
  expect(serversIn(file).asked).toEqual(asked);
  expect(configOf(serversIn(file).sheepfold).mcpServers).toMatchObject({ known: { excludeTools: ["drop"] } });
});

test("a denial in a client's spelling leaves out the tool that the client called so", async () => {
  const place = scratch();
  const hub = { ...place.canned("hub", { "db.drop": {}, "db.read": {} }), excludeTools: ["db_drop"] };
  place.configure({ mcpServers: { hub } });
  const { tools } = await (await connectInProcess(place)).client.listTools();
  expect(tools.map(({ name }) => name).filter((it) => it.startsWith("hub"))).toEqual(["hub_db_read"]);
});
