import { describedWithoutModel } from "../../explain/without-model.ts";
import type { JsonObject } from "../../core/json/json.ts";
import { widen } from "./widen.ts";
import { descriptionOf } from "../served-tools.ts";
import type { ServedTool } from "../types.ts";
import type { ToolDefinition } from "../upstream-types.ts";
import type { ForPlanner } from "./for-planner.ts";
import { seal } from "./seal.ts";

/** Without `outputSchema`, since any result may be hidden, and without `_meta`, which could name a server's own page. */
function offered(tool: ServedTool, shape: string | undefined): ToolDefinition {
  const { title, annotations, inputSchema } = tool.definition;
  const description = descriptionOf(tool);
  const text = shape === undefined ? description : `${description ?? ""}\nResult: ${shape}`.trim();
  return { name: tool.name, title, description: text, annotations, inputSchema: widen(inputSchema) };
}

/** The proxy's own tools come first, since some clients cut the list. Then servers' tools, as they were pinned. */
export const toolList = (
  served: readonly ServedTool[],
  shapeOf: (tool: ServedTool) => string | undefined,
  own: readonly ToolDefinition[],
): ForPlanner<ToolDefinition>[] => [...own, ...served.map((tool) => offered(tool, shapeOf(tool)))].map(seal);

/** The list for a client whose queries no model would answer. No server's tool has the name of one of the proxy's own. */
export const withoutModel = (list: readonly ForPlanner<ToolDefinition>[]) =>
  list.map((tool) => seal({ ...tool, description: describedWithoutModel(tool) ?? tool.description }));

/** The tools whose result a frame can draw. */
export const FRAMED_TOOLS = ["show", "query_llm"];

const WHERE_SHOWN = {
  frame: "It appears in this chat.",
  form: "It opens in a dialog or the Sheepfold console, not in this chat: the result says if it is the console.",
  console: "It is not shown in this chat: tell the person to read it in the Sheepfold console.",
};

/** Says where `show` puts an answer for this client, so that the planner does not point to text that is not there. */
export const withPlaceOfAnswers = (list: readonly ForPlanner<ToolDefinition>[], place: keyof typeof WHERE_SHOWN) =>
  list.map((tool) =>
    tool.name === "show" ? seal({ ...tool, description: `${tool.description} ${WHERE_SHOWN[place]}` }) : tool,
  );

/** The list for a client that draws answers in a frame: it names the frame, and gains the frame's own tool. */
export function withFrame(list: readonly ForPlanner<ToolDefinition>[], resourceUri: string, frameTool: ToolDefinition) {
  const framed = (tool: ToolDefinition) => ({ ...tool, _meta: { ...tool._meta, ui: { resourceUri } } });
  if (!list.some(({ name }) => name === "show")) return list;
  const withFrameTool = (tool: ToolDefinition) => (tool.name === "show" ? [framed(tool), frameTool] : framed(tool));
  return list.flatMap((tool) => (FRAMED_TOOLS.includes(tool.name) ? withFrameTool(tool) : tool)).map(seal);
}

export const toolsResult = (tools: readonly ForPlanner<ToolDefinition>[]) => seal({ tools } as object as JsonObject);
