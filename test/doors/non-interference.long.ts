import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { bundle } from "../../scripts/build.mjs";
import { mutantPlugin } from "../../scripts/mutants.mjs";
import { interference } from "./non-interference-property.ts";
import { SHOWN, worldOf } from "./non-interference-worlds.ts";

/** `SEEDS=100` tries more. */
const SEEDS = Array.from({ length: Number(process.env.SEEDS ?? 5) }, (_, seed) => seed);

test.for(SEEDS)("hidden text changes nothing that the planner gets, in world %i", async (seed) => {
  const world = worldOf(seed);
  const { differences, lines } = await interference(world);
  expect(differences).toEqual([]);

  // Runs in which nothing worked would be alike too.
  const expected = world.mode === "tools" ? [SHOWN, "NOT_FOUND", "PLAN_THROWN", "notifications/message"] : [];
  for (const part of [...expected, "notifications/progress"]) expect(lines.join("\n")).toContain(part);
});

test.for([
  ["no-hiding", "x_secret"],
  ["undeclared-keys-shown", "run_plan"],
  ["marks-not-joined", "resources/read"],
])("the build with %s is caught, at %s", async ([name, leak]) => {
  // From here the build finds the packages that it does not bundle.
  const outdir = `node_modules/.cache/${name}`;
  onTestFinished(() => rmSync(outdir, { recursive: true, force: true }));
  await bundle({ outdir, plugins: [mutantPlugin(name)] });
  const { differences } = await interference(worldOf(0), resolve(outdir, "sheepfold.js"));
  expect(differences).toContainEqual(expect.stringContaining(leak));
});
