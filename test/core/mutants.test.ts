import { readFileSync } from "node:fs";
import { build } from "esbuild";
import fc from "fast-check";
import { expect, test } from "vitest";
import { mutantPlugin, MUTANTS, mutate } from "../../scripts/mutants.mjs";
import { decideFlat } from "../support/decide.ts";
import { scratch } from "../support/proxy.ts";
import { neverShowsMarker, SEEDED } from "./arbitraries.ts";
import { GATE_CASES, summary } from "./gate-cases.ts";

async function without(protection, file) {
  const outfile = scratch().path("mutant.mjs");
  const plugins = [mutantPlugin(`no-${protection}`)];
  await build({ entryPoints: [`src/core/${file}`], outfile, bundle: true, format: "esm", plugins });
  return import(outfile);
}

test.each(Object.keys(GATE_CASES))("without the %s rule, calls that its cases stop are allowed", async (rule) => {
  const { decide } = await without(`${rule}-rule`, "decide.ts");
  const slipped = GATE_CASES[rule].filter(
    ([, call, verdict]) => verdict !== "allow" && summary(decideFlat(call, decide)) === "allow",
  );
  expect(slipped.length).toBeGreaterThan(3);
});

test("without the hiding, the marker property fails", async () => {
  const { view } = await without("hiding", "view.ts");
  expect(fc.check(neverShowsMarker(view), SEEDED).failed).toBe(true);
});

test.each(Object.entries(MUTANTS))("%s still applies to the source", (name, changes) => {
  for (const { file } of changes) expect(mutate(name, file)).not.toBe(readFileSync(file, "utf8"));
});
