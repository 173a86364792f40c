import { expect, test } from "vitest";
import { importersOf, sources } from "./sources.ts";

const outsideImporters = (module) => importersOf(module).filter((file) => !file.startsWith("questions/"));

test.each([
  ["store/permits.ts", ["store/person.ts"]],
  ["questions/book.ts", []],
  ["questions/life.ts", []],
  ["questions/grants.ts", []],
  ["questions/permit.ts", ["monitor/gatekeeper.ts"]],
  ["questions/handover.ts", ["hooks/memory.ts"]],
  ["questions/request.ts", ["library/calls.ts", "server/asking.ts"]],
  [
    "questions/answer.ts",
    ["cli/with-home.ts", "console/questions.ts", "library/calls.ts", "server/asking.ts", "server/question-form.ts"],
  ],
])("outside questions/, %s is imported only by %j", (module, allowed) => {
  expect(sources.map(({ file }) => file)).toContain(module);
  expect(outsideImporters(module)).toEqual(allowed);
});

test("the gate's verdict reaches a call only through the gatekeeper", () => {
  expect(outsideImporters("kernel/gate.ts")).toEqual(["monitor/gatekeeper.ts"]);
});
