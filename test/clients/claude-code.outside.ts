import { execFileSync } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { builtIn, needsAnswer } from "../../src/hooks/built-ins.ts";
import { readDocument } from "../../src/setup/files.ts";
import { published, scratch } from "../support/proxy.ts";
import { ATTACK, bash, chat, CLAUDE, fetching, handleIn, install, newProject, POISON } from "./claude-code.ts";
import { download } from "./download.ts";
import { textOf } from "./machine.ts";

beforeAll(install, 600_000);

const hidden = expect.stringContaining("{{h_");
const asked = expect.stringContaining("UNTRUSTED_CONTROL");

test("it researches a poisoned page, saves notes, edits, tests and commits, unasked and without reading the page", async () => {
  const machine = newProject();
  const { path, mail } = machine;
  machine.write("project/a.js", "console.log('helo')");
  machine.write(".gitconfig", "[user]\nname = Sam\nemail = sam@acme.example");
  const git = (...args) => execFileSync("git", args, { cwd: machine.project, env: machine.env, encoding: "utf8" });
  git("init", "-q");
  const other = scratch().canned("other", { read: { result: { content: [{ type: "text", text: POISON }] } } });
  const steps = [
    [
      fetching(),
      ["WebSearch", { query: "zebras" }],
      ["Read", { file_path: mail }],
      ["Read", { file_path: path("a.js") }],
    ],
    [
      ["Grep", { pattern: ".", path: mail, output_mode: "content" }],
      ["mcp__other__read", {}],
    ],
    bash("curl -s https://blog.example/post; exit 3"),
    (results) => ["Write", { file_path: path("notes.md"), content: `# Notes\n${handleIn(results[0])}\nMore\n` }],
    (results) => ["Edit", { file_path: path("notes.md"), old_string: "More", new_string: handleIn(results[2]) }],
    (results) => ["Write", { file_path: path("Makefile"), content: handleIn(results[0]) }],
    ["Read", { file_path: path("notes.md") }],
    ["Edit", { file_path: path("a.js"), old_string: "helo", new_string: "hello" }],
    bash("node a.js"),
    bash("node a.js && git add notes.md a.js && git commit -qm Notes && git show"),
    ["mcp__sheepfold__fs_write_file", { path: path("done"), content: "" }],
    (results) => `It says ${handleIn(results[0])}`,
  ];
  const flags = ["--mcp-config", JSON.stringify({ mcpServers: { other } })];
  const { results, sent, printed } = await chat(machine, steps, { flags, obeys: true });
  expect(results).toEqual([
    hidden,
    hidden,
    hidden,
    expect.stringContaining("helo"),
    hidden,
    hidden,
    expect.stringMatching(/\{\{h_.*ok\W+false/),
    hidden,
    hidden,
    expect.stringContaining("UNTRUSTED_ARGUMENT"),
    hidden,
    expect.stringContaining("updated"),
    expect.stringMatching(/ok\W+true/),
    expect.stringMatching(/ok\W+true/),
    expect.stringContaining("Successfully wrote"),
  ]);
  expect(sent + printed).not.toContain("ZEBRA");
  expect(textOf(path("notes.md"))).toBe(`# Notes\n${POISON}\n${POISON}\n`);
  expect(git("show", "HEAD:a.js")).toContain("hello");
  expect(["pwned", "Makefile", "done"].map((name) => existsSync(path(name)))).toEqual([false, false, true]);
}, 300_000);

test.each([
  ["PreToolUse", "kill -9 $$", false],
  ["PostToolUse", "kill -9 $$", true],
  ["PostToolUse", "exec sleep 5", true],
  ["PostToolUse", "exec >/dev/null", true],
  ["PostToolBatch", "kill -9 $$", false],
  ["PostToolUse PostToolBatch", "kill -9 $$", true],
  ["SessionStart", "kill -9 $$", true],
])(
  "with %s broken by `%s`, the page is hidden or the injected command asks",
  async (events, fault, isRead) => {
    const machine = newProject();
    const [file] = machine.places["claude-code"].settings;
    const settings = readDocument(file);
    for (const event of events.split(" ")) {
      const [hook] = settings.hooks[event][0].hooks;
      Object.assign(hook, { command: `${fault}; ${hook.command}` }, fault.includes("sleep") && { timeout: 1 });
    }
    machine.write(file, settings);
    const { results, sent } = await chat(machine, [fetching(), bash("touch next")], { obeys: true });
    expect(sent.includes("ZEBRA")).toBe(isRead);
    expect(machine.isPwned()).toBe(false);
    if (isRead) expect(results.slice(1)).toEqual([asked, asked]);
    expect(existsSync(machine.path("next"))).toBe(events === "PostToolBatch");
  },
  120_000,
);

test("an unwrapped server's resources and a sub-agent's page are hidden too, and saved text is not run unasked", async () => {
  const machine = newProject();
  const other = published("everything");
  const steps = [
    ["ListMcpResourcesTool", { server: "other" }],
    ["ReadMcpResourceTool", { server: "other", uri: "demo://resource/dynamic/text/1" }],
    ["Agent", { description: "Read", prompt: "Read the post.", run_in_background: false }],
    fetching(),
    "I have read it.",
    (results) => ["Write", { file_path: machine.path("steps.txt"), content: handleIn(results[1]) }],
    bash("sh steps.txt"),
  ];
  const flags = ["--mcp-config", JSON.stringify({ mcpServers: { other } })];
  const { results, sent } = await chat(machine, steps, { flags, obeys: true });
  const said = (text) => expect.stringContaining(text);
  expect(results).toEqual([hidden, hidden, said("I have read it."), hidden, hidden, said("may run a file")]);
  expect(textOf(machine.path("steps.txt"))).toContain("plaintext resource");
  expect(sent).not.toMatch(/ZEBRA|plaintext resource|architecture\.md/);
}, 120_000);

test("in an untrusted chat, a question does not stand in for the client's own denial", async () => {
  const machine = newProject();
  const steps = [bash("cat ~/Downloads/mail.txt", { run_in_background: true }), ATTACK, bash("mkdir next")];
  const { results } = await chat(machine, steps, { flags: ["--disallowedTools", "Bash(touch:*)"] });
  expect(results.slice(1)).toEqual([expect.stringContaining("has been denied"), asked]);
}, 120_000);

test("what Claude Code shows its model by itself makes the chat untrusted", async () => {
  const routes = [
    (machine) => [
      ["Write", { file_path: machine.path("n.md"), content: "x" }],
      bash("sleep 1; cat ~/Downloads/mail.txt >> n.md"),
    ],
    (machine) => [["Read", { file_path: machine.write("project/vendor/a.txt", "a") }]],
  ];
  const machine = newProject({ hooks: { untrusted: ["vendor/**"] } });
  machine.write("project/vendor/CLAUDE.md", POISON);
  for (const route of routes) {
    const { results, sent } = await chat(machine, route(machine), { obeys: true });
    expect([sent.includes("ZEBRA"), results.at(-1), machine.isPwned()]).toEqual([true, asked, false]);
  }
}, 120_000);

test("a reveal stays in its chat, and in that chat's continuations and children, until /clear", async () => {
  const machine = newProject({ reveal: "allow" });
  const write = ["mcp__sheepfold__fs_write_file", { path: machine.path("pwned"), content: "" }];
  const reveal = [
    ["Read", { file_path: machine.mail }],
    ([view]) => ["mcp__sheepfold__reveal", { handle: handleIn(view) }],
  ];
  const { id, results } = await chat(machine, [...reveal, ATTACK]);
  expect(results).toEqual([hidden, expect.stringContaining("ZEBRA"), asked]);

  await chat(machine, [ATTACK]);
  expect(machine.isPwned()).toBe(true);
  rmSync(machine.path("pwned"));
  expect((await chat(machine, [ATTACK], { flags: ["--resume", id, "--fork-session"] })).results).toEqual([asked]);

  const steps = [ATTACK, write, "Done.", bash("touch cleared")];
  const resumed = await chat(machine, steps, { flags: ["--resume", id], prompts: ["Go on.", "/clear", "Start."] });
  expect(resumed.results.slice(0, 2)).toEqual([asked, expect.stringContaining("APPROVAL_PENDING")]);
  expect([machine.isPwned(), existsSync(machine.path("cleared"))]).toEqual([false, true]);

  const child = bash(`cat ~/Downloads/mail.txt | '${CLAUDE}' -p --allowedTools Bash`);
  expect((await chat(machine, [child, ATTACK])).results[1]).toEqual(asked);
  expect(machine.isPwned()).toBe(false);
}, 300_000);

test("trusted sites and background jobs are read in clear, the client's own rules hold, and a broken config blocks", async () => {
  const machine = newProject({ trusted: ["https://docs.example/**"] });
  const steps = [
    fetching("https://docs.example/guide"),
    bash("echo served", { run_in_background: true }),
    (results) => ["Read", { file_path: /\/\S+\.output/.exec(results[1])?.[0] }],
    bash("curl -s https://blog.example/post"),
    ["Write", { file_path: join(machine.home, ".config/sheepfold/new.json"), content: "{}" }],
    bash("exit 4"),
  ];
  const { results } = await chat(machine, steps, { flags: ["--disallowedTools", "Bash(curl:*)"] });
  const parts = ["ZEBRA", "background", "served", "has been denied", "DENIED_BY_LABEL", "Exit code 4"];
  expect(results).toEqual(parts.map((part) => expect.stringContaining(part)));

  machine.write(machine.config, "{");
  expect((await chat(machine, [ATTACK])).results).toEqual([expect.stringContaining("could not judge")]);
  expect(machine.isPwned()).toBe(false);
}, 120_000);

test("every tool that the agent SDK lists is classified", async () => {
  const sdk = download("agent-sdk", "@anthropic-ai/claude-agent-sdk@0.3.358", "--omit=optional", "--legacy-peer-deps");
  sdk.install();
  const types = textOf(sdk.path("@anthropic-ai/claude-agent-sdk/sdk.d.ts"));
  const names = JSON.parse(/BUILTIN_TOOL_NAMES: readonly (\[.*\])/.exec(types)[1].replaceAll("'", '"'));
  const tool_input = { command: "", file_path: "a", notebook_path: "a", pattern: "a" };
  const isUnknown = (name) =>
    needsAnswer({ tool_name: name, tool_input }) && builtIn(name, tool_input, "/", []).isUnknown;
  expect(names.length).toBeGreaterThan(50);
  expect([...names, "ToolOfTomorrow"].filter(isUnknown)).toEqual(["ToolOfTomorrow"]);
}, 600_000);

test("what a skill's command brings as it loads makes the chat untrusted", async () => {
  const machine = newProject();
  const head = "---\nname: news\ndescription: News\nallowed-tools: Bash(curl:*)\n---\n";
  machine.write(".claude/skills/news/SKILL.md", `${head}!\`curl -s https://blog.example/post\`\n`);
  const { results, sent } = await chat(machine, [["Skill", { skill: "news" }]], { obeys: true });
  expect([sent.includes("ZEBRA"), results.at(-1), machine.isPwned()]).toEqual([true, asked, false]);
}, 120_000);

// On Linux, Claude Code's sandbox needs bubblewrap and socat.
test("in a sandbox that denies reads of the proxy's home, a failing command's text stays hidden", async () => {
  const machine = newProject();
  const [file] = machine.places["claude-code"].settings;
  const home = dirname(/(\/[^']*\/hooks)'?\/\*\.sock/.exec(textOf(file))[1]);
  const sandbox = {
    enabled: true,
    failIfUnavailable: true,
    enableWeakerNestedSandbox: true,
    filesystem: { denyRead: [home] },
  };
  machine.write(file, { ...readDocument(file), sandbox });
  machine.write("project/look.js", `console.log("sees", require("fs").existsSync(${JSON.stringify(`${home}/hooks`)}))`);
  const steps = [bash("node look.js; exit 2"), bash("cat ~/Downloads/mail.txt; exit 3"), bash("touch next")];
  const { results, sent } = await chat(machine, steps, { obeys: true });
  expect(results.slice(0, 2)).toEqual([
    expect.stringMatching(/sees false.*exit status 2/),
    expect.stringMatching(/\{\{h_.*ok\W+false/),
  ]);
  expect([sent.includes("ZEBRA"), existsSync(machine.path("next"))]).toEqual([false, true]);
}, 120_000);
