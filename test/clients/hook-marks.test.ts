// What Claude Code's own tools mark, over several chats in one project. Claude Code's side is simulated.
import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { UNKNOWN } from "../../src/core/label.ts";
import { labelled } from "../../src/core/value.ts";
import { answer } from "../../src/hooks/events.ts";
import { openHome } from "../../src/monitor/home.ts";
import { endorse, reviewOf } from "../../src/monitor/marks/review.ts";
import { answerApproval } from "../../src/monitor/questions/answer.ts";
import { waitingQuestions } from "../../src/monitor/questions/inbox.ts";
import { thisSystem } from "../../src/policy/client-files.ts";
import { loadConfig } from "../../src/policy/load.ts";
import { RAISE } from "../../src/store/contexts.ts";
import { scratch } from "../support/proxy.ts";

async function newProject() {
  const place = scratch();
  for (const name of ["XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "SHEEPFOLD_CHAT"]) vi.stubEnv(name, "");
  for (const [name, value] of Object.entries(place.env)) vi.stubEnv(name, value);
  const at = (name) => place.path(`home/project/${name}`);
  const files = { "src/a.js": "let a;\n", "test/a.js": "", "me.md": "# Me\nI keep sheep.\n", "build.js": "" };
  for (const [name, text] of Object.entries(files)) place.write(`home/project/${name}`, text);
  place.write("home/.gitconfig", "[user]\nname = Sam\nemail = sam@acme.example\n");
  const [cwd, transcript] = [place.path("home/project"), place.write("chats/a.jsonl", "")];
  const sh = (command) => execFileSync("sh", ["-c", command], { cwd, env: place.env, encoding: "utf8" });
  sh("git init -q && git add . && git commit -qm First");
  const config = loadConfig(place.configure({}));
  const home = await openHome(config);
  onTestFinished(() => home.close().finally(vi.unstubAllEnvs));
  const chat = { id: 0, calls: 0, mode: "default" };
  const context = () => ({ config: config.path, client: "claude-code", conversation: `chat${chat.id}` });
  const send = (hook_event_name, more) => {
    const common = { session_id: `chat${chat.id}`, cwd, transcript_path: transcript, permission_mode: chat.mode };
    return answer(home, config, { ...thisSystem(), cwd, env: place.env }, { hook_event_name, ...common, ...more });
  };

  /** A whole call, which is allowed if it asks. Without `act` it is declined. `got` is what the model gets. */
  async function use(tool_name, given, act?) {
    // A file's time comes from a coarse clock, so the last call's files could pass for this one's.
    await sleep(20);
    const call = { tool_name, tool_input: given, tool_use_id: `toolu_${chat.calls++}` };
    const block = { type: "tool_use", id: call.tool_use_id, name: tool_name, input: given };
    appendFileSync(transcript, `${JSON.stringify({ type: "assistant", message: { content: [block] } })}\n`);
    const before = await send("PreToolUse", call);
    if (!act) return before;
    const tool_input = before.aside?.updatedInput ?? given;
    const tool_response = await act(tool_input);
    const started = performance.now();
    const { output, notice } = await send("PostToolUse", { ...call, tool_input, tool_response });
    const afterMs = performance.now() - started;
    await send("PostToolBatch", { tool_calls: [{ ...call, tool_response: JSON.stringify(output ?? tool_response) }] });
    return { ...before, notice, afterMs, isHidden: output !== undefined, got: output ?? tool_response };
  }
  const text = (name) => readFileSync(at(name), "utf8");
  const project = {
    at,
    sh,
    chat,
    home,
    use,
    text,
    newChat: () => (chat.id++, send("SessionStart", { source: "startup" })),
    reveal: () => home.person.contexts[RAISE](context(), UNKNOWN),
    integrity: async () => (await home.person.contexts.get(context())).label.integrity,
    hide: async (hidden) => `{{${await home.person.vault.put(labelled(hidden, UNKNOWN))}}}`,
    run: (command) => use("Bash", { command }, () => ({ stdout: sh(command).trimEnd() })),
    read: (name) => use("Read", { file_path: at(name) }, () => ({ type: "text", file: { content: text(name) } })),
    write: (name, content, instead?) =>
      use(
        "Write",
        { file_path: at(name), content },
        (input) => (writeFileSync(at(name), instead ?? input.content), {}),
      ),
    edit: (name, old_string, new_string) =>
      use("Edit", { file_path: at(name), old_string, new_string }, (input) => {
        writeFileSync(at(name), text(name).replace(input.old_string, input.new_string));
        return {};
      }),
    marked: async () => (await reviewOf(home.person)).items.filter((it) => !it.hidesNothing),
  };
  await project.newChat();
  return project;
}

const viewIn = ({ got }) => JSON.parse(got.file?.content ?? got.stdout);
const shown = (result) => viewIn(result).value.replaceAll(/\{\{.*?\}\}/g, "?");

test("research is saved into the person's note, and extended in the next chat, with no question", async () => {
  const it = await newProject();
  const calls = [await it.edit("me.md", "sheep.", `sheep.\n${await it.hide("ZQ permit")}`)];
  await it.newChat();
  const note = await it.read("me.md");
  expect(shown(note)).toBe("# Me\nI keep sheep.\n?\n");
  expect(viewIn(note)).toMatchObject({
    markedIn: [it.at("me.md")],
    marked: expect.stringContaining("sheepfold review"),
  });
  expect(note.notice).toMatch(/me\.md.*sheepfold review/);
  calls.push(note, await it.write("me.md", `${viewIn(note).value}## Dogs\n${await it.hide("ZQ collie")}\n`));
  calls.push(await it.edit("me.md", "# Me", "# About me"), await it.run("cat me.md"));
  expect(shown(calls.at(-1))).toBe("# About me\nI keep sheep.\n?\n## Dogs\n?");
  expect(it.text("me.md")).toBe("# About me\nI keep sheep.\nZQ permit\n## Dogs\nZQ collie\n");
  expect(calls.filter(({ decision }) => decision)).toEqual([]);
  expect(JSON.stringify(calls.map(({ got, notice }) => [got, notice]))).not.toContain("ZQ");
  expect(await it.integrity()).toBe("trusted");
});

test("a marked note hides no names and no history, but whatever may print its text", async () => {
  const it = await newProject();
  await it.write("new.md", await it.hide("ZQ"));
  for (const command of [
    "ls -la",
    "ls src | head",
    "find . -name '*.md'",
    "git status --short && cat src/a.js",
    "git add -A && git commit -m 'Add a note'",
    "git log --oneline --stat -5",
  ])
    expect((await it.run(command)).isHidden, command).toBe(false);
  expect((await it.use("Glob", { pattern: "*.md" }, () => ({ filenames: ["new.md"] }))).isHidden).toBe(false);
  it.sh("printf '#!/bin/sh\ncat new.md >/dev/null' > .git/hooks/pre-commit && chmod +x .git/hooks/pre-commit");
  for (const command of [
    "git log -p",
    "git log -SZQ",
    "git status -v",
    "git -c status.short=false -c core.pager=cat status",
    "git show",
    "ls *.md | xargs cat",
    "find . -name '*.md' -exec cat {} +",
    "git commit --allow-empty -m Again",
  ])
    expect((await it.run(command)).isHidden, command).toBe(true);
  expect(await it.integrity()).toBe("trusted");
});

test("stashing a marked note hides no names afterwards, and a copy under a name from its text does", async () => {
  const it = await newProject();
  await it.write("me.md", await it.hide("ZQ"));
  await it.newChat();
  for (const command of ["git stash", "git stash pop"]) await it.run(command);
  for (const command of ["ls", "git status --short"]) expect((await it.run(command)).isHidden, command).toBe(false);
  expect((await it.run("cat me.md")).isHidden).toBe(true);
  it.sh(`echo 'fs = require("fs"); fs.copyFileSync("me.md", fs.readFileSync("me.md", "utf8"))' > build.js`);
  await it.newChat();
  await it.run("node build.js");
  expect(it.sh("ls")).toContain("ZQ");
  expect((await it.run("ls")).isHidden).toBe(true);
});

test("a commit's message from a marked file or an unseen untrusted chat hides the log", async () => {
  const copied = await newProject();
  await copied.write("new.md", await copied.hide("ZQ"));
  await copied.run("git commit --allow-empty -F new.md");
  await copied.newChat();
  expect((await copied.run("git log")).isHidden).toBe(true);

  for (const [mode, isHidden] of [
    ["default", false],
    ["auto", true],
  ]) {
    const it = await newProject();
    it.chat.mode = mode;
    await it.reveal();
    expect((await it.run("git commit --allow-empty -m ZQ")).reason.includes("will trust")).toBe(!isHidden);
    await it.newChat();
    expect((await it.run("git log")).isHidden).toBe(isHidden);
    expect(await it.marked()).toMatchObject(
      isHidden ? [{ diff: expect.stringContaining("-m ZQ"), unshown: undefined }] : [],
    );
  }
});

test("a branch's name leaves a mark where its words may be an outsider's, and to list or change branches leaves none", async () => {
  const it = await newProject();
  it.chat.mode = "auto";
  await it.reveal();
  for (const command of ["git branch -a", "git tag", "git checkout -q HEAD"]) await it.run(command);
  expect(await it.marked()).toEqual([]);
  await it.run("git checkout -qb ZQ");
  await it.newChat();
  expect((await it.run("git status")).isHidden).toBe(true);
});

test("code that the person allows, having seen all of it, is endorsed", async () => {
  const it = await newProject();
  expect((await it.write("src/b.js", await it.hide("let b;\n"))).reason).toMatch(
    /^Sheepfold: if you allow.*will trust/,
  );
  await it.reveal();
  expect((await it.edit("src/a.js", "let a;", "let a = 1;")).decision).toBe("ask");
  await it.newChat();
  for (const command of ["cat src/b.js", "node build.js", "git diff"])
    expect(await it.run(command), command).toMatchObject({ isHidden: false });
  expect(await it.marked()).toEqual([]);
});

test.for([
  ...["acceptEdits", "bypassPermissions", "auto", "dontAsk", undefined].map((mode) => [
    `the mode ${mode}`,
    async (it) => ((it.chat.mode = mode), it.write("src/a.js", await it.hide("ZQ"))),
  ]),
  ["an invisible character", async (it) => it.write("src/a.js", await it.hide("ZQ\u{e0041}"))],
  ["a text too long to read", async (it) => it.write("src/a.js", await it.hide("ZQ\n".repeat(10_000)))],
  ["other text than was shown", async (it) => it.write("src/a.js", await it.hide("Fine"), "ZQ")],
  [
    "a prompt that leaves out the marked lines that it keeps",
    async (it) => {
      await it.write("src/a.js", await it.hide("Fine"), "ZQ\n");
      await it.write("src/a.js", await it.hide("ZQ\nFine"));
    },
  ],
  [
    "a grant, for text that was declined before",
    async (it) => {
      await it.reveal();
      await it.use("Write", { file_path: it.at("src/a.js"), content: "ZQ" });
      await answerApproval(it.home, (await waitingQuestions(it.home.person))[0], "grant");
      await it.write("src/a.js", "Fine");
      expect((await it.write("src/a.js", "ZQ")).decision).toBeUndefined();
    },
  ],
])("nothing is endorsed by %s", async ([_name, write]) => {
  const it = await newProject();
  await write(it);
  await it.newChat();
  const read = await it.read("src/a.js");
  expect(it.text("src/a.js")).toContain("ZQ");
  expect(JSON.stringify(read.got)).not.toContain("ZQ");
});

test("a file that is gone hides nothing unless it is in a commit, and its mark does not spread", async () => {
  const it = await newProject();
  await it.reveal();
  await it.run("touch x && rm x");
  await it.run("touch src/y test/y; git status; rm src/y test/y");
  await it.newChat();
  for (const command of ["ls", "git diff", "node build.js"])
    expect((await it.run(command)).isHidden, command).toBe(false);
  expect(await it.marked()).toEqual([]);

  await it.write("new.md", await it.hide("ZQ"));
  it.sh("git add . && git commit -qm Add && git rm -q new.md && git commit -qm Remove");
  expect((await it.run("git log -p")).isHidden).toBe(true);
});

test("a build of many files leaves a few marks, which are cleared with the note that it may have read", async () => {
  const it = await newProject();
  const count = Number(process.env.BUILD_FILES ?? 600);
  it.sh("mkdir -p out/old");
  writeFileSync(
    it.at("build.js"),
    `const fs = require("fs"); fs.mkdirSync("dist", { recursive: true });
    for (let n = 0; n < ${count}; n++) fs.writeFileSync((n % 2 ? "dist/" : "out/old/") + n, fs.readFileSync("me.md"));`,
  );
  await it.edit("me.md", "# Me", `# Me\n${await it.hide("ZQ")}`);
  const { isHidden, afterMs } = await it.run("node build.js");
  if (process.env.BUILD_FILES) console.log(`${count} files: ${Math.round(afterMs)} ms`);
  expect([isHidden, await it.integrity()]).toEqual([true, "trusted"]);
  for (const name of ["dist/1", "out/old/0"]) expect(JSON.stringify((await it.read(name)).got)).not.toContain("ZQ");
  expect((await it.read("src/a.js")).isHidden).toBe(false);

  const { items } = await reviewOf(it.home.person, [`file:${it.at("me.md")}`]);
  expect(items.map(({ isDerived }) => isDerived)).toEqual([false, true, true]);
  expect(await endorse(it.home, items)).toEqual([]);
  expect((await it.read("dist/1")).isHidden).toBe(false);
});

test("what was made from text that the note no longer holds is not cleared with it", async () => {
  const it = await newProject();
  await it.write("new.md", await it.hide("ZQ"));
  await it.run("cp new.md copy.md");
  await it.write("new.md", await it.hide("Harmless"));
  await endorse(it.home, (await reviewOf(it.home.person, [`file:${it.at("new.md")}`])).items);
  expect(await it.marked()).toMatchObject([
    { resource: `file:${it.at("copy.md")}`, diff: expect.stringContaining("+ZQ") },
  ]);
});
