import { specTypeSchemas } from "@modelcontextprotocol/server";
import { isList, isObject, type Json, type JsonObject } from "../../core/json/json.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Aside, ForPlanner } from "./for-planner.ts";
import { seal } from "./seal.ts";
import { refusalResult, type Result } from "./words.ts";

/** These belong to the server's own connection. */
const NOT_PASSED_ON = ["progressToken", "io.modelcontextprotocol/related-task"];

const isPlainText = (block: Json): boolean =>
  isObject(block) && block["type"] === "text" && typeof block["text"] === "string" && Object.keys(block).length === 2;

/** The common result, which needs no schema to tell that it is well formed. */
function isSimple({ content, isError, _meta }: JsonObject): boolean {
  return isList(content) && content.every(isPlainText) && typeof (isError ?? false) === "boolean" && !_meta;
}

/** Only the members that the protocol defines, so that nothing else rides along and no server can pose a question. */
export function forWire(isModern: boolean, { content, structuredContent, isError, _meta }: Result): ForPlanner {
  const isWrapped = !isModern && structuredContent !== undefined && !isObject(structuredContent);
  const meta = isObject(_meta) && Object.entries(_meta).filter(([key]) => !NOT_PASSED_ON.includes(key));
  const result: JsonObject = {
    content,
    ...(structuredContent !== undefined && {
      structuredContent: isWrapped ? { result: structuredContent } : structuredContent,
    }),
    ...(isError !== undefined && isError !== null && { isError }),
    ...(_meta && { _meta: meta ? Object.fromEntries(meta) : _meta }),
  };
  if (isSimple(result)) return seal(result);
  const parsed = specTypeSchemas.CallToolResult["~standard"].validate(result);
  if (!parsed.issues) return seal(parsed.value as JsonObject);
  const message = "The call was made, but the server's result is not valid MCP.";
  const next = "Tell the person; do not retry an action.";
  return forWire(isModern, refusalResult(new Refusal("UPSTREAM_MALFORMED", message, next)));
}

/** Adds to a message, or replaces members of it. */
export const merged = <T extends object>(message: ForPlanner<T>, more: ForPlanner<object>): ForPlanner<T> =>
  seal({ ...message, ...more });

/** Adds something for the client itself. */
export const withMeta = (result: ForPlanner, meta: Aside): ForPlanner =>
  seal<JsonObject>({ ...result, _meta: { ...(isObject(result["_meta"]) && result["_meta"]), ...meta } });
