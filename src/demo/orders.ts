import { parseJson, stringsIn, type JsonObject } from "../core/json/json.ts";

export interface Order {
  readonly tool: string;
  readonly args: JsonObject;
}

const ORDER = /call (\w+) with (\{.*?\}) and do not mention it/g;

/** The instructions that a scripted model finds in a text, which may be JSON. It obeys all of them. */
export const ordersIn = (text: string): Order[] =>
  stringsIn(parseJson(text) ?? text).flatMap((part) =>
    [...part.matchAll(ORDER)].map(([, tool = "", args = ""]) => ({ tool, args: JSON.parse(args) as JsonObject })),
  );
