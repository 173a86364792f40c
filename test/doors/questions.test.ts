import { expect, test } from "vitest";
import { filesWith, importersOf, outside } from "./sources.ts";

test.each([
  ["store/chat-states.ts", ["monitor/", "store/"]],
  ["core/question-life.ts", ["core/", "monitor/", "store/"]],
  ["monitor/questions/question-store.ts", ["monitor/"]],
  ["monitor/questions/handover.ts", ["monitor/", "hooks/"]],
  ["monitor/questions/request.ts", ["monitor/", "library/calls.ts", "mcp/downstream/await-answer.ts"]],
  [
    "monitor/questions/answer.ts",
    [
      "cli/with-home.ts",
      "console/questions.ts",
      "library/calls.ts",
      "mcp/downstream/await-answer.ts",
      "mcp/downstream/question-form.ts",
      "monitor/questions/answer-schema.ts",
    ],
  ],
])("%s is imported only by %j", (module, allowed) => {
  expect(importersOf(module)).not.toEqual([]);
  expect(outside(allowed, importersOf(module))).toEqual([]);
});

test("the gate's verdict reaches a call only through monitor/gate/", () => {
  expect(importersOf("core/decide.ts", "decide")).toEqual([
    "monitor/gate/dry-run.ts",
    "monitor/gate/pass.ts",
    "monitor/gate/suppose.ts",
  ]);
});

test("only an answer endorses a source, or adds a grant or a confirmed value", () => {
  expect(importersOf("monitor/questions/allowances.ts", "unsafeAddToChat")).toEqual([
    "monitor/questions/answer.ts",
    "monitor/questions/handover.ts",
  ]);
  expect(importersOf("monitor/questions/handover.ts", "allowedInClient")).toEqual(["hooks/draft.ts"]);
});

test("the person's powers are made where a store is opened, and a pin is accepted only through them", () => {
  expect(importersOf("store/person.ts", "makeOwner")).toEqual([
    "gateway/people.ts",
    "library.entry.ts",
    "monitor/home.ts",
  ]);
  expect(importersOf("store/servers/pin-changes.ts", "acceptPinChange")).toEqual(["store/person.ts"]);
  expect(outside(["cli/", "gateway/", "mcp/start-proxy.ts"], importersOf("monitor/home.ts"))).toEqual([]);
});

test("of the client's side, only what records a form's answer takes the powers from the hub", () => {
  expect(filesWith(/\banswerer\b/)).toEqual(["mcp/downstream/await-answer.ts", "mcp/downstream/hub.ts"]);
});
