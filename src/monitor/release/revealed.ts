import { textOf } from "../../core/handles.ts";
import { isObject, type JsonObject } from "../../core/json/json.ts";
import type { Labelled } from "../../core/value.ts";

/** A picture goes to the planner as a picture, and anything else as text. */
export function revealed(item: Labelled): JsonObject[] {
  const parts = [item.value].flat();
  const blocks = parts.filter(isObject).flatMap(({ type, text, data, mimeType }): JsonObject[] => {
    if (type === "text" && typeof text === "string") return [{ type, text }];
    const isMedia = (type === "image" || type === "audio") && typeof data === "string" && typeof mimeType === "string";
    return isMedia ? [{ type, data, mimeType }] : [];
  });
  const isContent = blocks.length === parts.length && blocks.some((block) => "data" in block);
  return isContent ? blocks : [{ type: "text", text: textOf(item) }];
}
