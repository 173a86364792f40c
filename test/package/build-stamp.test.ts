import { renameSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { fingerprintOf, isStamped, stamp } from "../../scripts/build-stamp.mjs";
import { scratch } from "../support/proxy.ts";

test.for([
  ["a source is edited", ({ write }) => write("src/deep/a.ts", "b")],
  ["a source is added", ({ write }) => write("src/b.ts", "")],
  ["a source is renamed", ({ path }) => renameSync(path("src/deep/a.ts"), path("src/deep/b.ts"))],
  ["the output is replaced", ({ write }) => write("dist/a.js", "b")],
  ["the output is removed", ({ path }) => rmSync(path("dist"), { recursive: true })],
])("a build is current until %s", ([, change]) => {
  const place = scratch();
  const sources = () => fingerprintOf(place.path(), ["src"]);
  place.write("src/deep/a.ts", "a");
  place.write("dist/a.js", "a");
  expect(isStamped(place.path(), sources())).toBe(false);
  stamp(place.path(), sources());
  expect(isStamped(place.path(), sources())).toBe(true);
  change(place);
  expect(isStamped(place.path(), sources())).toBe(false);
});
