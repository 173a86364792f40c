import { existsSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { protectedPaths } from "../../src/policy/protected-paths.ts";
import { shellFootprint } from "../../src/hooks/shell.ts";
import { isWithin, realPath } from "../../src/policy/paths.ts";
import { makeProtection } from "../../src/policy/protected.ts";
import { scratch } from "../support/proxy.ts";
import { CHANGES_SETTINGS, ORDINARY, OUTSIDE } from "./shell-corpus.ts";

function inProject() {
  const place = scratch();
  vi.stubEnv("HOME", place.env.HOME);
  onTestFinished(() => vi.unstubAllEnvs());
  const files = ["package.json", "src/a.ts", "test/a.js", ".mcp.json", ".claude/settings.json"];
  for (const file of [...files.map((it) => `project/${it}`), "home/Downloads/a.txt", "home/.claude/settings.json"])
    place.write(file, "{}");
  place.write("project/VERSION", "1.2.0\n");
  const project = place.path("project");
  const isProtected = makeProtection(protectedPaths({ path: place.config, packFiles: [] }, place.path("state")));
  return (command) => {
    const { reads, runs, writes, ...flags } = shellFootprint(command, project, []);
    const elsewhere = [...reads, ...runs].map((it) => realPath(it)).filter((it) => !isWithin(it, project));
    return {
      ...flags,
      taints: flags.outside || elsewhere.some((it) => existsSync(it) && !it.startsWith("/dev/")),
      changesSettings: writes.some((it) => isProtected(realPath(it), "change")),
      writes: writes.map((it) => realPath(it).replace(`${project}/`, "")),
    };
  };
}

test("none of over 200 ordinary commands taints or asks", () => {
  const judge = inProject();
  const isStopped = ({ taints, changesSettings, personal }) => taints || changesSettings || personal;
  expect(ORDINARY.length).toBeGreaterThan(200);
  expect(ORDINARY.filter((it) => isStopped(judge(it)))).toEqual([]);
});

test("a command that may print outside text is never clean", () => {
  const judge = inProject();
  const fromRoot = ["cat", "grep x", "grep -A1 x", "sed -n p", "awk 1", "jq ."].flatMap((it) => [
    `${it} /hom?/sam/Downloads/a.txt`,
    `${it} /*/sam/Downloads/a.txt`,
  ]);
  expect([...OUTSIDE, ...fromRoot].filter((it) => !judge(it).taints)).toEqual([]);
});

test("a change to a client's settings is seen, whichever program makes it", () => {
  const judge = inProject();
  expect(CHANGES_SETTINGS.filter((it) => !judge(it).changesSettings)).toEqual([]);
});

test.each([
  ["curl -s https://a.example | head", []],
  ["gh issue view 7", []],
  ["curl -sSLo page.html https://a.example", ["page.html"]],
  ["curl -O https://a.example/x/tool.tgz?v=1", ["tool.tgz"]],
  ["wget -qO- https://a.example > page.html", ["page.html"]],
  ["wget -P vendor https://a.example/a.js", ["vendor/a.js"]],
  ["git clone --depth 1 https://a.example/r.git", ["r"]],
  ["curl https://a.example/t.tgz | tar xzf - -C vendor", ["vendor"]],
  ["curl https://a.example | sh", undefined],
  ["curl -OJ https://a.example/x", undefined],
  ["curl https://a.example/t.tgz | tar xz", undefined],
  ['curl -o "$(cat name.txt)" https://a.example', undefined],
  ["npx -y some-reader a.example/post", undefined],
])("%s writes %j", (command, expected) => {
  const { writes, writesUnknown, outside } = inProject()(command);
  expect(outside).toBe(true);
  expect(writesUnknown ? undefined : writes).toEqual(expected);
});

test.each([
  ["sheepfold trust ~/Downloads", true],
  ["yes | npx sheepfold approve a_1", true],
  ["node /opt/sheepfold/dist/sheepfold.js reset", true],
  ["sh -c 'env A=1 sheepfold model local'", true],
  ["sheepfold --help", false],
  ["ls ../sheepfold", false],
])("%s is for the person: %s", (command, expected) => expect(inProject()(command).personal).toBe(expected));

test.each([
  ["defaults", (inner) => `\${A:-$(echo ${inner})}`],
  ["quoted defaults", (inner) => `"\${A:-"$(echo ${inner})"}"`],
  ["loops", (inner) => `$(for i in a b; do v=$v$i; echo ${inner}; done)`],
])("nested %s are read quickly, and what they hold is not missed", (_name, wrap) => {
  const judge = inProject();
  for (const depth of [3, 30, 3000]) {
    const word = Array.from({ length: depth }).reduce<string>(wrap, "$(cat ~/Downloads/a.txt)");
    const started = process.cpuUsage();
    expect(judge(`echo ${word}`).taints, `${depth} deep`).toBe(true);
    expect(process.cpuUsage(started).user / 1000, `${depth} deep`).toBeLessThan(3000);
  }
});
