import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { bundledPackages, licencesOf } from "../../scripts/bundled-packages.mjs";
import { scratch } from "../support/proxy.ts";

test("the bill of materials names what each build bundled, and each has its licence's text", () => {
  const { components } = JSON.parse(readFileSync("dist/sbom.cdx.json", "utf8"));
  const names = components.map(({ name }) => name);
  // From the program, from the pages' own builds, and from inside other libraries.
  expect(names).toEqual(expect.arrayContaining(["zod", "preact", "@modelcontextprotocol/ext-apps", "pdfjs-dist"]));
  const notices = readFileSync("dist/THIRD-PARTY-LICENCES.txt", "utf8").split(`\n${"=".repeat(100)}\n`);
  expect(notices.map((it) => it.split(" (", 1)[0])).toEqual(components.map((it) => `${it.name} ${it.version}`));
  expect(notices.filter((it) => it.length < 400)).toEqual([]);
});

test("a bundled package with no licence fails the build", () => {
  const place = scratch();
  place.write("node_modules/bare/package.json", JSON.stringify({ name: "bare", version: "1.0.0" }));
  place.write("node_modules/bare/index.js", "");
  const packages = bundledPackages(place.path(), ["node_modules/bare/index.js"]);
  expect(() => licencesOf(packages)).toThrow("bare 1.0.0 is bundled, and has no licence text.");
});
