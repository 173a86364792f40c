// `SEED=7 SCENES=100000` tries other scenes of the large world, and `STRIDE=1` tries every law on all of the small one.
import { expect, test } from "vitest";
import { afterSpending } from "../../src/core/chat-state.ts";
import { decide } from "../../src/core/decide.ts";
import { counterexample, LAWS } from "./laws.ts";
import { brokenRules, PASSES, verdictOf } from "./policy.ts";
import { largeWorld, smallWorld } from "./scenes.ts";

const { SEED = 1, SCENES = 3000, STRIDE = 11 } = process.env;
const small = [...smallWorld()];
const large = largeWorld(Number(SEED), Number(SCENES));
const scenes = [...small.filter((_, at) => at % STRIDE === 0), ...large];
const failure = (law, among) => JSON.stringify(counterexample(law, { decide, afterSpending }, among));

test("the verdict is the specification's in every scene of the small world", () =>
  expect(failure("the verdict is the specification's", small)).toBeUndefined());

test.for(Object.keys(LAWS))("%s", (law) => expect(failure(law, scenes)).toBeUndefined());

test("each kind of allowance lets some call through", () => {
  const passed = [...small, ...large].filter(
    (it) => !it.question && verdictOf(it) === "allow" && brokenRules(it).length > 0,
  );
  const isUsed = (kind) => passed.some((it) => brokenRules(it).every((rule) => PASSES[kind](it).includes(rule)));
  expect(Object.keys(PASSES).filter((kind) => !isUsed(kind))).toEqual([]);
});
