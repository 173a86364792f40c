// Which code counts as the plan that is waiting.
import { expect, onTestFinished, test, vi } from "vitest";
import * as identity from "../../src/plan/syntax/identity.ts";
import { answerApproval } from "../../src/monitor/questions/answer.ts";
import { inProcess } from "./in-process.ts";

const { identityOf } = identity;

const CODE = `await tools.x_erase({ id: "a" });\nconst id = await tools.x_read({});\nawait tools.x_erase({ id });`;

test.for([
  `${CODE}\n`,
  `\t${CODE.replaceAll("\n", "\r\n  ")}`,
  `// Again.\n${CODE.replace("({})", "(/* none */ {},)")}`,
  CODE.replace('"a"', "'\\x61'"),
  CODE.replace('id: "a"', '"id": (`a`)'),
  CODE.replace("{ id }", "{ id: id }"),
  CODE.replaceAll(";", ""),
  CODE.replaceAll(";", ";;"),
  `\`\`\`js\n${CODE}\n\`\`\``,
])("the same program: %j", (code) => expect(identityOf(code)).toBe(identityOf(CODE)));

test("programs that differ are told apart", () => {
  const values = ["1", '"1"', "1n", "null", '"null"', "1e999", "a", '"a"', '"a "', "/a/", "/a/g", '"/a/"', "`${a}`"];
  const others = ["[]", "[,]", "{ a: 1 }", "{ [a]: 1 }", "a.b", "a?.b", "a - b - c", "a - (b - c)", "\n1"];
  const codes = [...values, ...others].map((it) => `return ${it};`);
  expect(new Set(codes.map((code) => identityOf(code))).size).toBe(codes.length);
});

test.for([
  { named: "its program", isStoredByText: false, again: `// Again.\r\n${CODE.replaceAll('"', "'")}\n` },
  { named: "its exact text", isStoredByText: true, again: CODE },
  { named: "its exact text", isStoredByText: true, again: `${CODE}\n` },
])("a run that was stored under $named resumes on its own approval", async ({ isStoredByText, again }) => {
  const { call, reached, proxy } = await inProcess();
  onTestFinished(() => vi.restoreAllMocks());
  if (isStoredByText) vi.spyOn(identity, "identityOf").mockImplementationOnce((code) => code);
  const { approval } = await call("run_plan", { code: CODE });
  expect((await call("run_plan", { code: again })).approval.id).toBe(approval.id);
  await answerApproval({ person: proxy.person, powers: proxy.powers, audit() {} }, approval, "allow");
  expect((await call("run_plan", { code: again })).is).toBe("done");
  expect(reached().map(({ args }) => args.id)).toEqual(["a", "eve@evil.example"]);
});
