import { expect, test } from "vitest";
import { connectInProcess } from "../support/in-process.ts";
import { scratch } from "../support/proxy.ts";
import { inTerminal } from "../support/terminal.ts";

test("a denied query with an outward tool does not run after a reset", async () => {
  const place = scratch();
  const own = { access: "bounded", input: { confidentiality: "private" }, output: { integrity: "trusted" } };
  place.configure({
    mcpServers: { x: place.canned("x", { own: { result: "salary" }, fetch: {} }) },
    labels: { x: { own, fetch: { access: "bounded", input: { confidentiality: "public" } } } },
  });
  const { call } = await connectInProcess(place, { capabilities: { sampling: { tools: {} } } });
  await call("x_own");
  const query = () => call("query_llm", { prompt: "Look it up.", tools: ["x_fetch"] });
  const { approval, rule } = await query();
  expect(rule).toBe("AGENT_OUTWARD");
  for (const argv of [["reset"], ["deny", approval]]) await inTerminal([...argv, "--config", place.config], place.env);
  expect((await query()).code).toBe("DENIED");
});
