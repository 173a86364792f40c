import type { Monitor, OwnTool } from "../monitor/types.ts";
import type { Release } from "../monitor/release/release.ts";
import { jsonResult } from "../monitor/release/words.ts";
import { stringArgument, takesString } from "./arguments.ts";

export const makeViewHandle = (monitor: Monitor, release: Release): OwnTool => ({
  definition: {
    name: "view_handle",
    description:
      "The structure and safe fields of a handle, such as the rest of a cut list. Any handle takes a path: .key, [n] " +
      "or [from:to], and a text has .links. Pass handles as any tool's arguments, whole or inside text: the real value is filled in.",
    inputSchema: takesString("handle"),
    annotations: { readOnlyHint: true },
  },
  async run(turn, args) {
    const { item, ...stored } = await monitor.find(turn, stringArgument(args, "handle"));
    const view = await release.view(turn, item, { stored, isFromServer: item.labels.origin !== undefined });
    return { status: "done", result: jsonResult(view) };
  },
});
