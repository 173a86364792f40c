import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { outside, TRUSTED_FOLDERS } from "./sources.ts";

test("with labels made opaque, only the trusted folders fail to compile", () => {
  const tsc = ["node_modules/typescript/bin/tsc", "-p", "test/doors/tsconfig.sealed.json"];
  const { stdout } = spawnSync(process.execPath, tsc, { encoding: "utf8" });
  const failing = [...new Set(stdout.match(/^\S+(?=\(\d+,\d+\): error)/gm))].map((it) => it.replace(/^src\//, ""));
  expect(failing).toContain("core/label.ts");
  // The console's page runs in a browser, and only draws labels.
  expect(outside([...TRUSTED_FOLDERS, "console/page/"], failing)).toEqual([]);
});
