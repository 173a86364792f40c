import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, renameSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { loadConfig } from "../../src/policy/load.ts";
import { protectedPaths } from "../../src/policy/protected-paths.ts";
import { makeProtection } from "../../src/policy/protected.ts";
import { connect, scratch } from "../support/proxy.ts";
import { AS_TERMINAL, PROGRAM } from "../support/terminal.ts";
import { hasLinks, managed, MANAGERS } from "./linked-config.ts";
import { office } from "./office.ts";

test.runIf(hasLinks).for(Object.keys(MANAGERS))("a taint and a pin outlast a new target of %s", async (kind) => {
  const { place, changeTools } = office();
  const { start, switchTo } = managed(place, kind);
  const first = await start();
  await first.call("reveal", { handle: (await first.call("x_note")).handle });
  await first.client.close();
  switchTo(2);
  rmSync(place.path("v1"), { recursive: true, force: true });
  changeTools();
  // The new file's own path shares that state, and another config does not.
  for (const proxy of [await start(), await connect({ ...place, config: place.path("v2", "c.json") })]) {
    expect((await proxy.call("x_act")).rule).toBe("UNTRUSTED_CONTROL");
    expect((await proxy.client.listTools()).tools.map(({ name }) => name)).not.toContain("x_echo");
  }
  expect((await (await connect(place)).call("x_act")).isError).toBeUndefined();
});

test.runIf(hasLinks)("a loaded config follows its link, and tools are kept off wherever that leads", () => {
  const place = scratch();
  place.configure({ trusted: ["https://a.example/**"] });
  const { config: file, switchTo } = managed(place, "a link to its folder");
  const config = loadConfig(file);
  const isProtected = makeProtection(protectedPaths(config, place.path("state")));
  expect(config.trustedNow()).toHaveLength(1);
  place.configure({ trusted: [] });
  switchTo(2);
  expect(config.trustedNow()).toEqual([]);
  expect([isProtected(place.path("v2", "c.json"), "change"), isProtected(place.path("v2"), "move")]).toEqual([
    true,
    true,
  ]);
  renameSync(place.path("now"), place.path("aside"));
  expect([isProtected(file, "change"), isProtected(place.path("now"), "move")]).toEqual([true, true]);
});

test("each of several `trust` commands at once holds", async () => {
  const place = scratch();
  const sites = (...names) => names.map((it) => `https://${it}.example/**`);
  const many = (letter) => sites(...Array.from({ length: 15 }, (_, at) => letter + at));
  place.configure({ trusted: [...many("a"), ...sites("kept"), ...many("b")] });
  const jobs = [["--remove", ...many("a")], many("c"), ["--remove", ...many("b")], many("d")];
  const exits = jobs.map((argv) => {
    const args = [...AS_TERMINAL, PROGRAM, "trust", ...argv, "--config", place.config];
    return once(spawn(process.execPath, args, { env: place.env, stdio: "ignore" }), "exit");
  });
  expect((await Promise.all(exits)).map(([status]) => status)).toEqual([0, 0, 0, 0]);
  const { trusted } = JSON.parse(readFileSync(place.config, "utf8"));
  expect(trusted.sort()).toEqual([...many("c"), ...many("d"), ...sites("kept")].sort());
});
