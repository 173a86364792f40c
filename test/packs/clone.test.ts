// In a trusted clone, what was only fetched stays hidden. The repository is real, and the server's replies are staged.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { TRUSTED, UNKNOWN } from "../../src/core/label.ts";
import { sharedProxy } from "../support/shared-proxy.ts";

const hashes = {};

function makeClone(folder) {
  mkdirSync(folder);
  const who = ["-c", "user.name=Sam", "-c", "user.email=sam@acme.example"];
  const git = (...args) => execFileSync("git", [...who, ...args], { cwd: folder, encoding: "utf8" }).trim();
  function commit(text) {
    writeFileSync(`${folder}/a.md`, text);
    git("add", ".");
    git("commit", "-qm", text);
    return git("rev-parse", "HEAD");
  }
  git("init", "-qb", "main");
  commit("First");
  Object.assign(hashes, { own: commit("Second"), fetched: commit("ZQ"), blob: git("rev-parse", "HEAD:a.md") });
  for (const ref of ["tags/v1", "tags/shadowed", "remotes/fork/HEAD", "remotes/fork/theirs", "remotes/fork/main"])
    git("update-ref", `refs/${ref}`, "HEAD");
  git("reset", "-q", "--hard", "HEAD~1");
  git("branch", "shadowed");
  git("tag", "-am", "ZQ", "annotated");
}

const rig = sharedProxy((staged, path) => {
  makeClone(path("clone"));
  const tools = {
    git_show: "repo_path revision",
    git_diff: "repo_path target",
    git_checkout: "repo_path branch_name",
    git_create_branch: "repo_path branch_name base_branch",
  };
  return { mcpServers: { git: { ...staged("git", tools), pack: "git" } }, trusted: [path("clone/**")] };
});

const call = (tool, args) => rig.call(`git_${tool}`, { repo_path: rig.path("clone"), ...args });
const isShown = async (revision) => (await call("git_show", { revision })).text === "done";

test("the person's own revisions are shown, however they are spelled", async () => {
  for (const revision of ["HEAD", "@~1", "main", "heads/shadowed", "main^", "main:a.md", hashes.own.slice(0, 8)])
    expect(await isShown(revision), revision).toBe(true);
});

test("no spelling of a fetched revision is shown", async () => {
  const { fetched, blob } = hashes;
  const names = ["v1", "v1~0", "v1:a.md", "tags/v1", "shadowed", "annotated", "fork", "v1..main", "main...v1", ":/ZQ"];
  for (const revision of [...names, fetched, fetched.slice(0, 7), `x-1-g${fetched.slice(0, 7)}`, blob, "@{1}"]) {
    expect(await isShown(revision), revision).toBe(false);
    expect(await call("git_diff", { target: revision }), revision).toHaveProperty("handle");
  }
});

test.each([
  ["git_checkout", { branch_name: "main" }, true],
  ["git_checkout", { branch_name: "misspelt" }, true],
  ["git_checkout", { branch_name: "v1" }, false],
  ["git_checkout", { branch_name: "theirs" }, false],
  ["git_create_branch", { branch_name: "next" }, true],
  ["git_create_branch", { branch_name: "next", base_branch: "fork/main" }, false],
])("after %s with %j, HEAD is shown: %s", async (tool, args, expected) => {
  expect((await call(tool, args)).is).toBe("done");
  expect(await isShown("HEAD")).toBe(expected);
});

test("a diff against a folder takes every mark, since its names do not start at the root", async () => {
  await rig.proxy.person.resources.mark(`file:${rig.path("clone/notes/page.md")}`, UNKNOWN, { names: TRUSTED });
  async function diff(target) {
    rig.stage({ git_git_diff: `Diff with ${target}:\ndiff --git a/page.md b/page.md\n-Text` });
    return (await call("git_diff", { target })).text;
  }
  expect(await diff("HEAD")).toContain("-Text");
  expect(await diff("HEAD:notes")).not.toContain("-Text");
});
