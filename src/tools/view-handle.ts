import type { Monitor, OwnTool } from "../monitor/types.ts";
import { stringArgument, takesString } from "./arguments.ts";
import { viewOfHandle } from "../monitor/release/handle-view.ts";

export const makeViewHandle = (monitor: Monitor): OwnTool => ({
  definition: {
    name: "view_handle",
    description:
      "The structure and safe fields of a handle, such as the rest of a cut list. Any handle takes a path: .key, [n] " +
      "or [from:to], and a text has .links. Pass handles as any tool's arguments, whole or inside text: the real value is filled in.",
    inputSchema: takesString("handle"),
    annotations: { readOnlyHint: true },
  },
  async run(turn, args) {
    return { status: "done", result: await viewOfHandle(monitor, turn, stringArgument(args, "handle")) };
  },
});
