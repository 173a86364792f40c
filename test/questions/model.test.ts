import fc from "fast-check";
import { expect, test } from "vitest";
import { checkQuestions } from "./model.ts";

test("in any order of events, a call runs only by its own answer, a grant or the gate, and once", async () => {
  const run = await checkQuestions();
  expect(run.failed && `${String(run.errorInstance)}\n${fc.stringify(run.counterexample)}`).toBe(false);
});
