import { expect, onTestFinished, test } from "vitest";
import { scriptedModel } from "../support/model.ts";
import { connectInProcess } from "../support/in-process.ts";
import { scratch } from "../support/proxy.ts";
import { deskAt, deskPlace } from "../model/rig.ts";
import { KEY, startProvider } from "./wire.ts";

const APPS = { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } } };

test.each([
  ["plain", {}, "not shown in this chat"],
  ["forms", { elicitation: {} }, "in a dialog"],
  ["claude-ai", APPS, "appears in this chat"],
])("the client %s is told beforehand where an answer is shown", async (name, capabilities, place) => {
  const model = await scriptedModel(() => "ZQ-answer");
  const { client } = await deskAt(deskPlace({ model: model.config }), { name, capabilities });
  const { tools } = await client.listTools();
  expect(tools.find((it) => it.name === "show").description).toContain(place);
  if (name === "forms") return;

  const result = await client.callTool({ name: "query_llm", arguments: { prompt: "Hello", show: true } });
  expect(JSON.stringify(result)).not.toContain("ZQ");
  expect(JSON.stringify(result).includes("not in this chat")).toBe(name === "plain");
  const [ticket] = Object.values(result._meta ?? {});
  expect([!!ticket, !!tools.find((it) => it.name === "query_llm")._meta?.ui]).toEqual(Array(2).fill(name !== "plain"));
});

test("Anthropic is asked to cache a document, and not the question after it", async () => {
  const provider = await startProvider("anthropic", [{ text: "Fine." }]);
  onTestFinished(provider.close);
  const { call, hide } = await deskAt(deskPlace({ model: { ...provider.config, apiKey: KEY } }));
  const { handle } = await call("query_llm", { prompt: `Sum up ${await hide("clause ".repeat(500))}` });
  await call("query_llm", { prompt: "Shorter.", after: handle });
  const [first, second] = provider.requests.map(({ body }) => body);
  expect(first.messages[0].content).toEqual([
    { type: "text", text: expect.stringContaining("clause"), cache_control: { type: "ephemeral" } },
    { type: "text", text: "Sum up [Document 1 above]" },
  ]);
  expect([second.system, second.messages[0]]).toEqual([first.system, first.messages[0]]);
});

test.each([{ structuredContent: { page: 1 } }, {}])(
  "a plan reads the files beside a result's data (%j)",
  async (data) => {
    const [model, place] = [await scriptedModel(() => "A cat."), scratch()];
    const content = [
      { type: "text", text: "A scan" },
      { type: "image", mimeType: "image/png", data: "cGljdHVyZQ==" },
    ];
    const scan = {
      access: "bounded",
      input: { confidentiality: "private" },
      output: { fields: { "$.page": { integrity: "untrusted" } } },
    };
    const mcpServers = { x: place.canned("x", { scan: { result: { content, ...data } } }) };
    place.configure({ model: model.config, mcpServers, labels: { x: { scan } } });
    const code =
      "const { attachments } = await tools.x_scan({}); await tools.query_llm({ prompt: `Read ${attachments}` });";
    expect((await (await connectInProcess(place)).call("run_plan", { code })).isError).toBeFalsy();
    expect(model.requests[0].body.messages[1].content[0].image_url.url).toBe("data:image/png;base64,cGljdHVyZQ==");
  },
);
