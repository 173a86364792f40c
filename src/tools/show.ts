import { showText } from "../monitor/release/show.ts";
import type { Monitor, OwnTool } from "../monitor/types.ts";
import { stringArgument, takesString } from "./arguments.ts";

export const makeShow = (monitor: Monitor): OwnTool => ({
  definition: {
    name: "show",
    description:
      "Shows Markdown `text` to the person, with its handles filled in; in your own reply they stay unreadable. " +
      "The person sees lists counted from 1: their n is [n-1] of the whole list.",
    inputSchema: takesString("text"),
    annotations: { readOnlyHint: true },
  },
  async run(turn, args) {
    return { status: "done", result: await showText(monitor, turn, stringArgument(args, "text")) };
  },
});
