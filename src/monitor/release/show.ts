// What goes to the person, and so needs no hiding.
import { fixed } from "../../core/for-planner.ts";
import { fill, handlesWritten } from "../../core/handles.ts";
import { isUntrusted, type Label } from "../../core/label.ts";
import { labelOf, type Labelled } from "../../core/value.ts";
import { actorOf, logged } from "../audit.ts";
import type { Monitor, Reply, Turn } from "../types.ts";
import { compose, takenApart, type Written } from "./answer-layout.ts";
import { jsonResult, withNotice } from "./words.ts";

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

/** The planner's own text, with its handles filled in. */
export async function showText(monitor: Monitor, turn: Turn, text: string): Promise<Reply> {
  // Refuses unknown handles, and a text that would grow past the limit.
  await monitor.expand(turn, { text });
  const handles = handlesWritten(text).values();
  const written = fill(text, await monitor.lookup(turn, text)).map((piece) =>
    typeof piece === "string" ? piece : { ...piece, handle: handles.next().value },
  );
  return post(monitor, turn, "show", written);
}
