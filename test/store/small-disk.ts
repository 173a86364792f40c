// A disk that can really be filled: a small tmpfs, in a mount namespace of its own.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, rmSync, statfsSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { skipWithout } from "../support/tally.ts";

export const canMount = spawnSync("unshare", ["-Urm", "true"]).status === 0;
export const needsMounts = (context) => skipWithout(context, "the right to mount a disk", canMount);

/** Runs a file's tests in such a namespace. SQLite follows every link in a path, so it cannot reach one through /proc. */
export function withOwnMounts(file, define) {
  if (process.env.HAS_OWN_MOUNTS || !canMount) return define();
  test("passes on disks that can be filled", { timeout: 3_600_000 }, async () => {
    const vitest = ["node_modules/vitest/vitest.mjs", "run", "--config", "test/store/small-disk.config.ts", file];
    const child = spawn("unshare", ["-Urm", process.execPath, ...vitest], {
      env: { ...process.env, HAS_OWN_MOUNTS: "1" },
    });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
    const [status] = await once(child, "close");
    if (process.env.ROUNDS) console.log(output);
    expect(status, output).toBe(0);
  });
}

/** Puts a place's state on one. */
export function smallDisk(place, megabytes) {
  const disk = place.path("disk");
  mkdirSync(disk);
  execFileSync("mount", ["-t", "tmpfs", "-o", `size=${megabytes}m`, "none", disk]);
  onTestFinished(() => void execFileSync("umount", ["--lazy", disk]));
  place.env.SHEEPFOLD_HOME = `${disk}/state`;
  const free = () => statfsSync(disk).bavail * statfsSync(disk).bsize;
  return {
    free,
    fill() {
      try {
        appendFileSync(`${disk}/filler`, Buffer.alloc(free() + 4096));
      } catch (error) {
        if (error.code !== "ENOSPC") throw error;
      }
    },
    empty: () => rmSync(`${disk}/filler`, { force: true }),
  };
}
