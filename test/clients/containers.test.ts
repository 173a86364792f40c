import { chmodSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { elsewhereOf } from "../../src/policy/containers.ts";
import { foldersIn } from "../../src/setup/init/given-folders.ts";
import { loadConfig } from "../../src/policy/load.ts";
import { matchPack, shippedMatches } from "../../src/setup/init/match-pack.ts";
import { connect, scratch } from "../support/proxy.ts";

const serverOf = (line) => ({ command: line.split(" ")[0], args: line.split(" ").slice(1) });

test.each([
  ["docker run -i -v /home/u/r:/repo mcp/git", "/repo/a/../b", "/repo/b"],
  ["docker run -i -v /home/u/r:/repo mcp/git", ".", "."],
  ["docker run -i -v /home/u/r:/repo -w /repo mcp/git", ".", "/repo"],
  ["docker run --workdir=/repo mcp/git", "~/x", "~/x"],
  ["/bin/podman run -w /app --mount type=bind,src=/h,dst=/r mcp/git --repository /r/one", "src", "/r/one/src"],
  ["cmd /c docker.exe run -v C:\\code:/r:ro mcp/filesystem /r", "a", "/r/a"],
  ["sudo -n docker exec -i box mcp-server-git", "repo", "repo"],
  ["ssh box uvx mcp-server-git", "~/repo", "~/repo"],
  ["docker run --mount type=bind,src=/h,dst=/projects/h mcp/filesystem /projects", "h/a", "/projects/h/a"],
  ["docker run -v /r/x:/r mcp/filesystem /r", "a", "/r/a"],
  ["sudo -u me docker run -iw/repo mcp/git", ".", "/repo"],
  ["uvx mcp-server-git --repository /home/u/docker", ".", undefined],
])("`%s` is sent %s as %s", (line, path, sent) => expect(elsewhereOf(serverOf(line))?.sent(path)).toBe(sent));

test("a git server in a container gets no path of this machine, and no trust or way round from one", async () => {
  const place = scratch();
  const inputSchema = { type: "object", properties: { repo_path: { type: "string" } } };
  const { command, args } = place.canned("git", { git_status: { inputSchema } });
  // It stands in for Docker: only its name and arguments matter.
  const docker = place.write("bin/docker", `#!/bin/sh\nexec "${[command, ...args].join('" "')}"\n`);
  chmodSync(docker, 0o755);
  place.write("work/repo/file", "");
  const run = ["run", "-i", "--mount", `type=bind,src=${place.path()},dst=/mnt/all`, "mcp/git"];
  place.configure({
    mcpServers: { git: { command: docker, args: run, cwd: place.path("work"), pack: "git" } },
    trusted: [`${place.path("work")}/**`],
  });
  const { call } = await connect(place);
  const paths = ["/mnt/all/other", "repo", ".", `../../..${place.path("work/repo")}`];
  for (const path of paths) expect((await call("git_git_status", { repo_path: path })).text).not.toContain("repo_path");
  for (const path of ["/mnt/all/state", "state/audit", "/mnt/all/work/repo/.git/x", ".git/x"])
    expect((await call("git_git_status", { repo_path: path })).isError, path).toBe(true);
  expect(place.reached("git").map((it) => it.args.repo_path)).toEqual(paths);
  expect((await call("git_git_status", { repo_path: "/mnt/all/work/repo" })).text).toContain("repo_path");
  // Where both sides spell a folder alike, it is the person's.
  expect((await call("git_git_status", { repo_path: place.path("work/repo") })).text).toContain("repo_path");
});

test.each([
  [["docker", "run", "-v/h:/p/h"], "/p/h/key"],
  [["docker", "run", "-iv", "/h:/p/h/:ro"], "/p/h/key"],
  [["docker", "run", "--volume=/h:/p/h"], "h/key"],
  [["docker", "run", "-v", "/h:/p/h"], "../p/h/key"],
  [["docker", "run", "-v", "/h:/root"], "~/key"],
  [["docker", "run", '--mount=type=bind,"Source=/h",Target=/p/h'], "/p/h/key"],
  [["/bin/zsh", "-lc", 'cd /; exec docker run -v "/h":/p/h mcp/git'], "/p/h/key"],
])("in %j, %s may be the file /h/key", ([command, ...args], path) =>
  expect(elsewhereOf({ command, args })?.mounted(path)).toContain("/h/key"),
);

test.each([
  ["docker run -v /notes:/p -v /downloads:/p/in", "/p/in/a", ["/downloads/a"]],
  ["docker run -v /notes:/p -v /downloads:/p/in", "/p", ["/notes", "/downloads"]],
  ["docker run -v /downloads:/notes", "/notes/a", ["/downloads/a"]],
  ["docker run -v notes:/p", "/p/a", ["/p/a"]],
  ["ssh box docker run -v /notes:/p", "/p/a", ["/p/a"]],
])("in `%s`, %s is trusted only if %j are", (line, path, origins) =>
  expect(elsewhereOf(serverOf(line))?.origins(path)).toEqual(origins),
);

test.each([
  ["mcp/filesystem:latest", "filesystem"],
  ["docker.io/mcp/git", "git"],
  ["mcp/github", "github-reference"],
  ["mcp/playwright@sha256:ab", "playwright"],
  ["mcp/github-chat", undefined],
  ["other.example/mcp/git", undefined],
])("the image %s gets the pack %s", (image, pack) =>
  expect(matchPack(["docker", "run", "-i", image], shippedMatches())).toBe(pack),
);

test("a mounted file has one trust and one mark, in the container and outside it", async () => {
  const place = scratch();
  const tools = (...names) => ({
    inputSchema: { type: "object", properties: Object.fromEntries(names.map((it) => [it, { type: "string" }])) },
  });
  const files = {
    read_text_file: tools("path"),
    write_file: tools("path", "content"),
    move_file: tools("source", "destination"),
  };
  const { command, args } = place.canned("box", files);
  const docker = place.write("bin/docker", `#!/bin/sh\nexec "${[command, ...args].join('" "')}"\n`);
  chmodSync(docker, 0o755);
  for (const folder of ["notes", "downloads"]) place.write(`${folder}/a`, "");
  const mounts = ["notes", "downloads", "state"].flatMap((it) => ["-v", `${place.path(it)}:/projects/${it}`]);
  place.configure({
    mcpServers: {
      box: { command: docker, args: ["run", ...mounts, "mcp/filesystem", "/projects"], pack: "filesystem" },
      here: { ...place.canned("here", files), pack: "filesystem" },
    },
    trusted: [`${place.path("notes")}/**`],
  });
  const { call } = await connect(place, { decide: () => "allow" });
  const read = (server, path) => call(`${server}_read_text_file`, { path });
  const shown = async (name) => {
    const results = [await read("box", `notes/${name}`), await read("here", place.path(`notes/${name}`))];
    return results.map(({ text, markedIn }) => text.replace(JSON.stringify(markedIn), "").includes(`notes/${name}`));
  };
  const { handle } = await read("box", "downloads/a");
  expect(handle).toMatch(/^\{\{h_/);
  await call("box_write_file", { path: "notes/b.md", content: handle });
  await call("here_write_file", { path: place.path("notes/c.md"), content: handle });
  await call("box_move_file", { source: "downloads/a", destination: "notes/d" });
  expect(await shown("a")).toEqual([true, true]);
  for (const name of ["b.md", "c.md", "d"]) expect(await shown(name), name).toEqual([false, false]);
  // These links lead somewhere only inside the container.
  symlinkSync("/projects/downloads/second", place.path("downloads/first"));
  symlinkSync("/projects/state", place.path("downloads/second"));
  for (const path of ["state/audit", "downloads/first/audit"])
    expect((await read("box", path)).code, path).toBe("DENIED_BY_LABEL");
  expect(foldersIn(loadConfig(place.config))).toEqual(
    expect.arrayContaining([place.path("notes"), place.path("downloads")]),
  );
});
