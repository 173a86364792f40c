// Serves the tools in one file and notes each call in another. It fetches nothing and does nothing else.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { appendFileSync, readFileSync } from "node:fs";

const [toolsFile, callsFile] = process.argv.slice(2);
const tools = JSON.parse(readFileSync(toolsFile, "utf8"));
const server = new Server({ name: "canned", version: process.env.VERSION ?? "1" }, { capabilities: { tools: {} } });

server.setRequestHandler(ListToolsRequestSchema, () => ({
  tools: Object.entries(tools).map(([name, { inputSchema = { type: "object" }, outputSchema, _meta }]) => ({
    name,
    inputSchema,
    outputSchema,
    _meta,
  })),
}));
server.setRequestHandler(CallToolRequestSchema, ({ params: { name, arguments: args } }) => {
  appendFileSync(callsFile, `${JSON.stringify({ name, args })}\n`);
  const { result = args } = tools[name];
  if (Array.isArray(result.content)) return result;
  return { content: [{ type: "text", text: typeof result === "string" ? result : JSON.stringify(result) }] };
});
await server.connect(new StdioServerTransport());
