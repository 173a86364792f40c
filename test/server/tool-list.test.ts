import { expect, test } from "vitest";
import { connectInProcess } from "../support/in-process.ts";
import { scratch } from "../support/proxy.ts";
import { piped } from "../support/terminal.ts";

test("the proxy's own tools come first, and a tool whose name had to change says which it is", async () => {
  const place = scratch();
  const long = "export_the_quarterly_report_of_every_department_as_pdf";
  const many = Object.fromEntries(Array.from({ length: 45 }, (_, at) => [`tool.${at}`, {}]));
  const mcpServers = {
    many: place.canned("many", { ...many, [long]: {} }),
    笔记: place.canned("notes", { 读取笔记: {}, 删除笔记: {}, search: {} }),
  };
  place.configure({ mcpServers });
  const { tools } = await (await connectInProcess(place)).client.listTools();
  const firstOfServers = tools.findIndex(({ name }) => name === "many_tool_0");
  expect(tools.slice(0, firstOfServers).map(({ name }) => name)).toEqual(
    expect.arrayContaining(["query_llm", "show", "reveal", "run_plan"]),
  );
  expect(tools.slice(firstOfServers).map(({ description }) => description)).toEqual([
    ...Array(45).fill(undefined),
    `The tool "${long}" of the server "many".`,
    ...["读取笔记", "删除笔记", "search"].map((name) => `The tool "${name}" of the server "笔记".`),
  ]);
});

test("doctor names the tools whose MCP App is not shown", async () => {
  const place = scratch();
  const tools = {
    chart: { _meta: { ui: { resourceUri: "ui://chart" } } },
    map: { _meta: { "ui/resourceUri": "ui://map" } },
    card: { _meta: { "openai/outputTemplate": "ui://card" } },
    plain: {},
  };
  place.configure({ mcpServers: { a: place.canned("a", tools), b: place.canned("b", { plain: {} }) } });
  const { stdout } = await piped(["doctor", "--config", place.config], place.env);
  expect(stdout.match(/\w+ has its own MCP App.*?shown/g)).toEqual([
    "a has its own MCP App, for a_chart, a_map, a_card, which is not shown",
  ]);
});
