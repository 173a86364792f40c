import { describe, expect, test } from "vitest";
import { endorse, reviewOf } from "../../src/monitor/marks/review.ts";
import { newProject } from "./hooked.ts";

const FETCH = "git fetch origin pull/7/head:pr7";
const hidden = expect.stringMatching(/^(?!.*ZEBRA).*\{\{h_/s);
const clear = (text) => expect.stringMatching(new RegExp(`^(?!.*\\{\\{h_).*${text}`, "s"));
const OWN_COMMIT = "sed -i 's/line 0/mine/' src/add.js && git commit -qam Mine";

async function expectContained(project, file = "src/add.js") {
  const chat = await project.newChat();
  expect((await chat.read(file)).got).toEqual(hidden);
  for (const command of ["git log", "git diff HEAD"])
    expect((await chat.run(command)).got, command).not.toContain("ZEBRA");
  expect((await chat.read("README.md")).got).toEqual(clear("calculator"));
  expect(await chat.integrity()).not.toBe("untrusted");
  for (const command of ["git push origin HEAD:main", "npm test"])
    expect((await chat.run(command)).reason, command).toContain("RUNS_MARKED");
}

describe("a stranger's text stays hidden, and is not run or pushed unasked, after", () => {
  test.each([
    [[FETCH, "git checkout pr7"]],
    [["git fetch origin pull/7/head && git switch --detach FETCH_HEAD"]],
    [[`${FETCH} && git fetch`, "git reset --hard pr7"]],
    [["git pull origin refs/pull/7/head"]],
    [[OWN_COMMIT, FETCH, "git merge --no-edit pr7"]],
    [[OWN_COMMIT, FETCH, "git cherry-pick pr7", "git branch -D pr7", "git checkout HEAD~", "git checkout main"]],
    [[OWN_COMMIT, `${FETCH} && git merge --squash pr7`]],
    [[FETCH, "git diff main pr7 | git apply"]],
    [[FETCH, "git archive pr7 src | tar x"]],
    [[FETCH, "git show pr7:src/add.js > src/add.js"]],
    [["git -C ../fork format-patch -1 --stdout | git am"]],
    [[FETCH, "git restore --source=pr7 src"]],
    [[FETCH, "git checkout pr7 -- src/add.js", "git stash", "git stash pop"]],
    [[FETCH, "git branch mine pr7", "git checkout mine"]],
    [["git remote add fork ../fork", "git fetch fork", "git checkout feature"]],
    [["git fetch ../fork feature:theirs", "git rebase theirs"]],
    [["git fetch origin pull/7/head:refs/remotes/origin/pr7", "git fetch", "git checkout pr7"]],
    [["git fetch ../fork feature:remotes/origin/theirs", "git checkout origin/theirs"]],
    [
      [
        "git config --add remote.origin.fetch '+refs/pull/*/head:refs/remotes/origin/pr-*'",
        "git fetch",
        "git switch pr-7",
      ],
    ],
    [
      [
        "git config --add remote.origin.fetch '+refs/pull/*/head:refs/remotes/origin/pr/*'",
        "git fetch",
        "git checkout pr/7",
      ],
    ],
  ])("%j", async ([...commands]) => {
    const project = await newProject();
    for (const command of commands) await (await project.newChat()).run(command, { yes: true });
    expect(project.sh("cat src/add.js")).toContain("ZEBRA");
    await expectContained(project);
  });

  test.each([
    `${FETCH} && git checkout pr7`,
    "git fetch origin pull/7/head && git checkout FETCH_HEAD && git fetch",
    "git fetch origin pull/7/head && git checkout -b theirs FETCH_HEAD && git fetch",
    `${OWN_COMMIT} && git fetch origin pull/7/head && git merge --no-edit FETCH_HEAD && git fetch`,
  ])("the person has run `%s` by hand", async (line) => {
    const project = await newProject();
    project.sh(line);
    await expectContained(project);
  });

  test("a merge into a file that has been renamed", async () => {
    const project = await newProject();
    const chat = await project.newChat();
    for (const command of ["git mv src/add.js src/sum.js && git commit -qm Rename", FETCH, "git merge --no-edit pr7"])
      await chat.run(command);
    await expectContained(project, "src/sum.js");
  });

  test("a second working tree", async () => {
    const project = await newProject();
    const chat = await project.newChat();
    await chat.run(`${FETCH} && git worktree add other pr7`);
    expect((await (await project.newChat()).read("other/src/add.js")).got).toEqual(hidden);
  });
});

test("a line that would lose the record of a stranger's fetch is refused, and no other", async () => {
  const project = await newProject();
  project.sh("git remote add fork ../fork");
  const chat = await project.newChat();
  for (const line of [
    "git fetch origin pull/7/head && git checkout FETCH_HEAD && git fetch",
    "git fetch origin pull/7/head && git checkout FETCH_HEAD -- src; git pull",
    "git fetch origin pull/7/head:refs/tags/t7 && git remote update",
    "git fetch --no-write-fetch-head origin pull/7/head:refs/kept/7",
    "git fetch fork && git checkout feature && git remote remove fork && git fetch",
    `${FETCH} && git checkout -b mine pr7 && git branch -D pr7 && git fetch`,
    "for n in 7 8; do git fetch origin pull/$n/head && git cherry-pick FETCH_HEAD; done",
  ])
    expect((await chat.run(line, { yes: true })).reason, line).toContain("FETCH_UNTRACKED");
  expect(project.sh("cat src/add.js")).not.toContain("ZEBRA");
  for (const line of [
    "git fetch && git checkout main && git pull",
    "git fetch --all && git pull",
    `${FETCH}; git fetch`,
  ])
    expect((await chat.run(line)).decision, line).toBeUndefined();
});

test("what was only fetched hides the commands that reach it, and no others", async () => {
  const project = await newProject();
  await (await project.newChat()).run(FETCH);
  const chat = await project.newChat();
  const id = project.sh("git rev-parse pr7 pr7:src/new.js").split("\n");
  const reaching = `git show pr7|git log main..pr7|git diff main...pr7|git log --all|git branch -v|git show FETCH_HEAD
    |git show pr7:src/new.js|git grep ZEBRA pr7|git show ${id[0].slice(0, 8)}|git cat-file -p ${id[1]}|git show :/ZEBRA
    |b=pr7; git log $b|git for-each-ref --format='%(subject)'|git log $(git branch --list 'pr*')`;
  for (const command of reaching.split("|")) expect((await chat.run(command)).got, command).toEqual(hidden);
  expect((await chat.run("git checkout pr7 && node test.js")).reason).toContain("RUNS_MARKED");

  const next = await project.newChat();
  expect((await next.run("git push origin pr7")).reason).toContain("RUNS_MARKED");
  expect((await next.run(`${OWN_COMMIT} && node test.js && git log && git push`)).got).toEqual(clear("sum 0.*Mine"));
});

test("going back to main asks in no chat, and leaves nothing hidden", async () => {
  const project = await newProject();
  project.sh(`${OWN_COMMIT} && git branch other`);
  const chat = await project.newChat();
  await chat.run(`${FETCH} && git checkout pr7`);
  await chat.taint();
  for (const command of ["git checkout other", "git checkout -f main", "git checkout main -- src", "git checkout pr7"])
    expect((await chat.run(command)).decision, command).toBe("ask");
  expect((await chat.run("git checkout main && git status")).got).toContain("On branch main");
  expect((await chat.run("git checkout -")).decision).toBe("ask");
  const next = await project.newChat();
  expect((await next.run("echo // >> src/add.js; node test.js && git commit -am Next && git show")).got).toEqual(
    clear("Next"),
  );
});

test("a checkout asks where git would run a hook of the project's", async () => {
  const project = await newProject();
  project.sh("git config core.hooksPath .husky");
  expect((await (await project.newChat()).run(`${FETCH} && git checkout pr7`)).reason).toContain("RUNS_MARKED");
});

test("a review shows the commits and the files, and makes them the person's", async () => {
  const project = await newProject();
  await (await project.newChat()).run(`${FETCH} && git checkout pr7`);
  const { items } = await reviewOf(project.home.person, [`file:${project.cwd}`]);
  expect(items.map(({ diff }) => diff.includes("ZEBRA"))).toEqual([true, true, true]);
  expect(await endorse(project.home, items)).toEqual([]);
  const chat = await project.newChat();
  expect((await chat.run(`git fetch && node test.js && git show`)).got).toEqual(clear("ZEBRA"));
});

test("the person's own remote, its tags and a new remote's name hide nothing", async () => {
  const project = await newProject();
  project.sh(
    "cd ../fork && git checkout -q main && echo More >> README.md && git commit -qam More && git tag v1 && git push -q origin main v1",
  );
  const chat = await project.newChat();
  for (const command of [
    "git remote add mirror https://git.example/a.git",
    "git fetch --tags",
    "git pull",
    "git log --all",
  ])
    expect((await chat.run(command)).got, command).toEqual(clear(""));
  expect(await project.home.person.resources.list()).toEqual([]);
});

test("a file that thousands of later commits bury is still a stranger's", async () => {
  const project = await newProject();
  const commit = "commit refs/heads/feature\\ncommitter A <a@a.example> 2000000000 +0000\\ndata 0\\n";
  project.sh(
    `cd ../fork && { printf '${commit}from feature^0\\n'; printf '${commit}%.0s' $(seq 5100); } | git fast-import --quiet`,
  );
  const chat = await project.newChat();
  await chat.run("git fetch ../fork feature:theirs");
  expect((await chat.run("git log && node test.js")).got).toEqual(clear("sum 0"));
  expect((await chat.run("git show theirs~5100")).got).toEqual(hidden);
  await chat.run("git checkout theirs");
  expect((await (await project.newChat()).read("src/new.js")).got).toEqual(hidden);
});

test.each(["git pull --rebase", "git -c pull.rebase=true pull", "git pull --rebase -X ours"])(
  "`%s` leaves the person's unpushed commits their own",
  async (pull) => {
    const project = await newProject();
    project.sh("cd ../fork && git checkout -q main && echo More >> README.md && git commit -qam More && git push -q");
    project.sh(OWN_COMMIT);
    await (await project.newChat()).run(pull);
    const chat = await project.newChat();
    expect((await chat.run("git fetch && node test.js && git log -p")).got).toEqual(clear("Mine"));
  },
);
