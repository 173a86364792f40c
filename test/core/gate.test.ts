import { describe, expect, test } from "vitest";
import { decideFlat as decide } from "../support/decide.ts";
import { isPartyPattern } from "../../src/core/text/party.ts";
import { GATE_CASES, summary } from "./gate-cases.ts";

describe.each(Object.entries(GATE_CASES))("the %s rule", (_rule, cases) => {
  test.each(cases)("%s", (_name, call, expected) => expect(summary(decide(call))).toBe(expected));
});

test("hosts beyond those that are listed are counted, in words that cannot be added as an insider", () => {
  const [, call] = GATE_CASES.link[0];
  const value = Array.from({ length: 53 }, (_, index) => `h${index}.com`).join(" ");
  const [{ parties }] = decide({ ...call, args: { ...call.args, body: { ...call.args.body, value } } }).findings;
  expect(parties.filter((it) => !isPartyPattern(it))).toEqual(["and 3 more"]);
});
