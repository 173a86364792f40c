// Each law fails on a build of `decide` with a fault of its kind.
import { build } from "esbuild";
import { expect, test } from "vitest";
import { mutantPlugin } from "../../scripts/mutants.mjs";
import { scratch } from "../support/proxy.ts";
import { counterexample, LAWS } from "./laws.ts";
import { largeWorld, smallWorld } from "./scenes.ts";

const scenes = [...largeWorld(1, 6000), ...smallWorld()];

const FOUND_BY = [
  ["endorsement-never-ends", "the verdict is the specification's"],
  ["payment-of-any-size", "the verdict is the specification's"],
  ["reader-of-any-value", "the verdict is the specification's"],
  ["site-for-any-host", "an allowance passes nothing outside its conditions"],
  ["no-link-rule", "a question gives the specification's reasons"],
  ["reveal-forgets-privacy", "a worse label never gets a kinder verdict"],
  ["grant-fixes-nothing", "an allowance passes nothing outside its conditions"],
  ["grant-for-any-case", "an allowance passes nothing outside its conditions"],
  ["step-out-of-turn", "an allowance passes nothing outside its conditions"],
  ["allowance-never-spent", "an answer, a grant, a step and a visit each pass no more calls than they were given for"],
  ["step-fixes-nothing", "untrusted control acts only in a step that was committed before it"],
  ["step-forgets-what-was-read", "no commitment of the planner's passes a disclosure"],
  ["first-carrier-only", "a planner gains nothing by repeating a call, or by ordering its arguments"],
];

test.for(FOUND_BY)("the build with %s breaks the law that %s", async ([name, law]) => {
  const outfile = scratch().path("mutant.mjs");
  const contents = 'export { decide } from "./decide.ts"; export { afterSpending } from "./chat-state.ts";';
  const stdin = { contents, resolveDir: "src/core" };
  await build({ stdin, outfile, bundle: true, format: "esm", plugins: [mutantPlugin(name)] });
  expect(counterexample(law, await import(outfile), scenes)).toBeDefined();
});

test("every law has a mutant", () =>
  expect(new Set(FOUND_BY.map(([, law]) => law))).toEqual(new Set(Object.keys(LAWS))));
