import { mkdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { parseConfig } from "../../src/policy/load.ts";
import { protectedPaths } from "../../src/policy/protected-paths.ts";
import { plainArgs, labelled } from "../../src/core/value.ts";
import { TRUSTED } from "../../src/core/label.ts";
import { servedTools } from "../../src/monitor/served-tools.ts";
import { makePreparer } from "../../src/monitor/resolve/prepare.ts";
import { scratch } from "../support/proxy.ts";

function folders() {
  const place = scratch();
  for (const name of ["notes/a.md", "notes/inbox/b.md", "downloads/c.md", "notes/café/d.md"])
    place.write(`data/${name}`, "");
  mkdirSync(place.path("state"));
  const link = (name, target) => symlinkSync(target, place.path("data", name));
  link("notes/out.md", "../downloads/c.md");
  link("notes/dangling.md", "../downloads/new.md");
  link("notes/é.md", "../downloads/c.md");
  link("notes/store", "../../state");
  link("notes/loop", "loop");
  const under = (folder, integrity) => ({
    when: { "@paths": place.path("data", folder, "**") },
    output: { integrity },
  });
  const cases = [under("notes/inbox", "untrusted"), under("notes", "trusted")];
  const input = { paths: ["path", "to"] };
  const move = {
    input: { ...input, writes: [{ resource: "file:{to}", from: { tool: "read", args: { path: "{path}" } } }] },
  };
  const page = { cases: [{ when: { url: "https://wiki.acme.example/team/**" }, output: { integrity: "trusted" } }] };
  const labels = { read: { access: "bounded", input, cases }, write: { input }, move, page };
  const config = parseConfig(
    { mcpServers: { fs: { command: "none", args: [place.path("data")] } }, labels: { fs: labels } },
    place.path("data/own/config.json"),
  );
  const tools = servedTools(config, [
    { name: "fs", tools: Object.keys(labels).map((name) => ({ name, inputSchema: {} })) },
  ]);
  const { prepare } = makePreparer(config, protectedPaths(config, place.path("state")));
  return {
    place,
    judge: (tool, value, name = "path") => prepare(tools.get(`fs_${tool}`), { [name]: labelled(value, TRUSTED) }),
  };
}

test.each([
  ["notes/a.md", "trusted"],
  ["notes/new/e.md", "trusted"],
  ["notes/cafe\u0301/d.md", "trusted"],
  ["downloads/../notes/a.md", "trusted"],
  ["notes/../downloads/c.md", "untrusted"],
  ["notes-old/a.md", "untrusted"],
  ["notes/inbox/b.md", "untrusted"],
  ["notes/inbox/x\ny.md", "untrusted"],
  ["notes/out.md", "untrusted"],
  ["notes/dangling.md", "untrusted"],
  ["notes/e\u0301.md", "untrusted"],
  ["notes", "untrusted"],
  [["notes/a.md", "downloads/c.md"], "untrusted"],
  [[], "untrusted"],
])("reading %j is %s", (path, integrity) => {
  expect(folders().judge("read", path).label.output.integrity).toBe(integrity);
});

test.each([
  ["https://WIKI.acme.example/team/a", "trusted"],
  ["https://wiki.acme.example/team/../guest/a", "untrusted"],
  ["https://wiki.acme.example/team/%2e%2e/guest", "untrusted"],
  ["https://wiki.acme.example@evil.example/team/a", "untrusted"],
])("%s is %s", (url, integrity) => expect(folders().judge("page", url, "url").label.output.integrity).toBe(integrity));

test.each([
  ["read", "../state/store/values.mdb", true],
  ["read", "notes/store/audit", true],
  ["read", "own/config.json", undefined],
  ["write", "own/config.json", true],
  ["write", "project/.mcp.json", true],
  ["write", "a\nb/.claude/settings.json", true],
  ["write", "own/other.json", undefined],
  ["move", "own", true],
  ["move", "project/.cursor", true],
  ["move", "downloads", undefined],
])("to %s %j is denied: %s", (tool, path, denied) => expect(folders().judge(tool, path).label.denied).toBe(denied));

test("the server gets the absolute path that was judged, and an unusable one is refused without being quoted", () => {
  const { place, judge } = folders();
  expect(plainArgs(judge("read", "notes/../notes/out.md").args)).toEqual({ path: place.path("data/notes/out.md") });
  for (const path of ["notes/loop", "a\0b", 5, "x".repeat(5000)])
    expect(() => judge("read", path)).toThrow(/^path is not a usable path\.$/);
});
