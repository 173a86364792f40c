import type { Config } from "../../policy/schema.ts";
import { isList, isObject, type JsonObject } from "../../core/json/json.ts";
import type { Notice } from "../../store/types.ts";
import type { ForPlanner } from "./for-planner.ts";
import { seal } from "./seal.ts";

const [SHOWN, NOT_SHOWN] = [JSON.stringify({ shown: true }), JSON.stringify({ shown: false })];

const blocksOf = ({ content }: ForPlanner) => (isList(content) ? content : []);

/** Takes back a result's claim that its text was shown. */
export function notShown(result: ForPlanner): ForPlanner {
  const content = blocksOf(result).map((it) =>
    isObject(it) && it["text"] === SHOWN ? { ...it, text: NOT_SHOWN } : it,
  );
  return seal<JsonObject>({ ...result, content });
}

const withText = (result: ForPlanner, text: string) =>
  seal<JsonObject>({ ...result, content: [...blocksOf(result), { type: "text", text }] });

/** Names the answer for a frame that gets only what the planner gets. The id is random, and opens nothing. */
export function leftToFrame(result: ForPlanner, { id }: Notice): ForPlanner {
  const otherwise = "If the person sees none, it is in the Sheepfold console, which then opens by itself.";
  return withText(result, `A panel in this chat loads answer ${id}. ${otherwise}`);
}

/** Adds where the person can read what is not in the chat. */
export function leftInConsole(result: ForPlanner, { gateway }: Config, isOpen: boolean): ForPlanner {
  const way = gateway ? `at ${gateway.url}/console/` : "with `sheepfold console` or `sheepfold show`";
  const where = isOpen ? "in the Sheepfold console, which is open" : way;
  return withText(result, `It is not in this chat. Tell the person that they can read it ${where}.`);
}
