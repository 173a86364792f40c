// The words round a result that a mark hides. Each name and each run of lines in them has been through a view.
import { asText, isList, wrapperKey, type JsonObject } from "../../core/json/json.ts";
import type { Marked } from "../../core/result/own-parts.ts";
import type { Labelled } from "../../core/value.ts";
import type { ForPlanner } from "./for-planner.ts";
import { seal } from "./seal.ts";

const MARK =
  "A mark is why some of this is hidden: untrusted text was saved earlier in what `markedIn` names. Tell the person " +
  "that they can read and endorse it, with `sheepfold review` in their terminal or in the console.";
const LINES = "Each handle in the text stands for such lines. To keep them, write it back on a line of its own.";

type View = (list: Labelled, items: number) => Promise<ForPlanner>;

async function itemsOf(view: View, list: Labelled): Promise<string[]> {
  const { value } = await view(list, isList(list.value) ? list.value.length : 1);
  return (isList(value) ? value : []).map(asText);
}

/** `seen` is the view of `whole`. */
export async function withMarksTold(seen: ForPlanner, whole: Labelled, { names, runs }: Marked, view: View) {
  const markedIn = await itemsOf(view, names);
  if (!runs) return seal<JsonObject>({ ...seen, marked: MARK, markedIn });
  const [text, key] = [(await itemsOf(view, runs)).join("\n"), wrapperKey(whole.value, whole.text)];
  const value = key === undefined ? text : { [key]: text };
  return seal<JsonObject>({ handle: seen["handle"] ?? null, value, marked: `${MARK} ${LINES}`, markedIn });
}
