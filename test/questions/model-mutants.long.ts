import { build } from "esbuild";
import { expect, test } from "vitest";
import { mutantPlugin } from "../../scripts/mutants.mjs";
import { scratch } from "../support/proxy.ts";

test.each([
  ["gate-before-question", "ran past its question"],
  ["answer-never-spent", "ran twice"],
  ["grant-outlives-reset", "no grant covers it"],
  ["cancel-does-not-withdraw", /withdrawn|inbox/],
])("the model catches the mutant %s", async (name, complaint) => {
  const outfile = scratch().path("mutant.cjs");
  const plugins = [mutantPlugin(name)];
  await build({
    entryPoints: ["test/questions/model.ts"],
    outfile,
    bundle: true,
    platform: "node",
    mainFields: ["module", "main"],
    plugins,
  });
  const run = await (await import(outfile)).checkQuestions({ endOnFailure: true });
  expect(run.errorInstance?.message).toMatch(complaint);
});
