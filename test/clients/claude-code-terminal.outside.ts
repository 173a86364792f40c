// What a person sees of Sheepfold's questions in the real Claude Code, in tmux. The model is scripted.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { readDocument } from "../../src/setup/files.ts";
import { bash, CLAUDE, fetching, FLAGS, handleIn, install, newProject, stage } from "./claude-code.ts";

beforeAll(install, 600_000);

async function inTmux(machine, steps, script) {
  const { env, results } = await stage(machine, steps, script);
  machine.write(".claude.json", {
    ...readDocument(join(machine.home, ".claude.json")),
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: ["scripted"], rejected: [] },
    projects: { [machine.project]: { hasTrustDialogAccepted: true } },
  });
  const tmux = (...args) =>
    execFileSync("tmux", ["-S", join(machine.root, "tmux"), "-f", "/dev/null", ...args], {
      env: { ...env, LANG: "C.UTF-8" },
      encoding: "utf8",
    });
  tmux("new", "-d", "-x", "80", "-y", "1200", "-c", machine.project, CLAUDE, ...FLAGS);
  onTestFinished(() => void tmux("kill-server"));
  const screen = () => tmux("capture-pane", "-p").replace(/\n+/g, "\n");
  const sees = (text) =>
    vi.waitFor(() => (expect(screen()).toMatch(text), screen()), { timeout: 45_000, interval: 300 });
  const press = async (key, until) => (tmux("send-keys", key), sees(until));
  await sees("❯");
  await press("Do the job.", "Do the job.");
  tmux("send-keys", "Enter");
  return { sees, press, results };
}

const numbered = (word, count) =>
  Array.from({ length: count }, (_, at) => `// ${word} ${at} ${"of a long text ".repeat(2)}ends`);

test("a cut form offers no vouch, and the diff that a yes endorses is displayed whole", async () => {
  const machine = newProject({ approvals: "auto", limits: { waitSeconds: 120 } });
  const [short, long] = [numbered("short", 30), numbered("long", 550)];
  const write = (name, lines) => ["Write", { file_path: machine.path(name), content: lines.join("\n") }];
  const steps = [
    fetching(),
    ["mcp__sheepfold__show", { text: short.join("\n") }],
    ([page]) => ["mcp__sheepfold__reveal", { handle: handleIn(page) }],
    write("a.js", short),
    bash("node a.js"),
    write("b.js", long),
    bash("node b.js"),
    "All is done.",
  ];
  const { sees, press, results } = await inTmux(machine, steps, { text: numbered("page", 200).join("\n") });

  expect(await sees("requests your input")).toContain("or vouch: `sheepfold console`");
  expect(results()[1]).toMatch(/shown\W+false.*not in this chat/s);
  const form = await press("Right", "◯");
  expect(form).toContain("Draft (a watcher may run its edits at once");
  expect(form).not.toContain("I have read");
  const choices = form.split("\n").filter((line) => line.includes("◯"));
  for (const choice of choices.slice(1, choices.findIndex((it) => it.includes("Draft")) + 1))
    await press("Down", `❯ ${choice.trim()}`);
  await press("Space", /Decision\*?: +\S* ?Draft/);
  while (!/❯ Accept/.test(await press("Down", "Accept"))) await new Promise((resolve) => setTimeout(resolve, 300));

  for (const [file, lines] of [
    ["a.js", short],
    ["b.js", long],
  ] as const) {
    const screen = await press("Enter", new RegExp(`node ${file}\\n╌.*Do you want to proceed`, "s"));
    const prompt = screen.slice(screen.lastIndexOf("Bash command"), screen.lastIndexOf("requires confirmation"));
    expect(lines.filter((line) => !prompt.includes(`+${line}`))).toEqual([]);
    expect(prompt).toContain("will trust it");
  }
  await press("Enter", "All is done.");
  expect(machine.run(["review", "--json"]).stdout).not.toMatch(/[ab]\.js/);
}, 600_000);

test("the prompt for code that a yes endorses displays all of it, and says so", async () => {
  const machine = newProject();
  const lines = numbered("code", 400);
  const steps = [
    fetching(),
    ([page]) => ["Write", { file_path: machine.path("a.js"), content: handleIn(page) }],
    bash("cat a.js | head -1"),
    "All is done.",
  ];
  const { sees, press, results } = await inTmux(machine, steps, { text: lines.join("\n") });
  const screen = await sees("Do you want to");
  expect(lines.filter((line) => !screen.includes(line))).toEqual([]);
  expect(screen).toContain("will trust this text");
  await press("Enter", "All is done.");
  expect(results()[2]).toContain(lines[0]);
}, 600_000);
