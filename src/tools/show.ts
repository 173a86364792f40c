import { compose, takenApart, type Written } from "../monitor/release/answer-layout.ts";
import { fill, handlesWritten } from "../core/handles.ts";
import { isUntrusted, type Label } from "../core/label.ts";
import { labelOf, type Labelled } from "../core/value.ts";
import { actorOf, logged } from "../monitor/audit.ts";
import type { Monitor, OwnTool, Reply, Turn } from "../monitor/types.ts";
import { fixed } from "../monitor/release/for-planner.ts";
import { jsonResult, withNotice } from "../monitor/release/words.ts";
import { stringArgument, takesString } from "./arguments.ts";

/** Puts an answer before the person. The hub delivers the notice. */
async function post({ audit }: Monitor, turn: Turn, tool: string, written: Written[], whole?: Label): Promise<Reply> {
  const { contexts, vault, notices } = turn.person;
  // The assistant's words are as good as what it has read. Short of an outsider's text, that names no source of them.
  const { label: seen } = await contexts.get(turn.context);
  const voice: Label = isUntrusted(seen) ? seen : { integrity: "trusted", readers: seen.readers, sources: [] };
  const { plain, layout } = compose(written, voice, whole);
  const answer = { kind: "answer", call: turn.id, tool, layout: await vault.put(layout) } as const;
  const notice = await notices.post(answer, plain);
  const about = { tool, handle: notice.value, result: logged(plain.labels.label) };
  audit({ id: turn.id, ...actorOf({ turn, caller: "planner" }), event: "answer", outcome: "done", ...about });
  return withNotice(jsonResult(fixed({ shown: true })), notice);
}

export const showToPerson = (monitor: Monitor, turn: Turn, tool: string, item: Labelled): Promise<Reply> =>
  post(monitor, turn, tool, takenApart(item), labelOf(item.labels));

export const makeShow = (monitor: Monitor): OwnTool => ({
  definition: {
    name: "show",
    description:
      "Shows Markdown `text` to the person, with its {{h_…}} handles filled in. You never see them filled, and a handle in your " +
      "chat reply stays unreadable, so deliver any answer that holds hidden text this way. The person sees lists " +
      "counted from 1: their number n is [n-1] of the whole list.",
    inputSchema: takesString("text"),
    annotations: { readOnlyHint: true },
  },
  async run(turn, args) {
    const text = stringArgument(args, "text");
    // Refuses unknown handles, and a text that would grow past the limit.
    await monitor.expand(turn, { text });
    const handles = handlesWritten(text).values();
    const written = fill(text, await monitor.lookup(turn, text)).map((piece) =>
      typeof piece === "string" ? piece : { ...piece, handle: handles.next().value },
    );
    return { status: "done", result: await post(monitor, turn, "show", written) };
  },
});
