// What a server sent outside a tool's result. The client's side gets the ways to release it, and never the value.
import type { ForPlanner, Words } from "../../core/for-planner.ts";
import { isList, isObject, type JsonObject } from "../../core/json/json.ts";
import type { Label } from "../../core/label.ts";
import { knownParts, labelled, listOf, objectOf, type Labelled } from "../../core/value.ts";
import type { Planner, Release } from "../release/release.ts";
import { jsonText } from "../release/words.ts";
import type { Turn } from "../types.ts";

const CONTENT_KEYS = ["uri", "mimeType", "text", "blob"];
const MESSAGE_KEYS = ["role", "type", "text", "data", "mimeType", "uri", "name", "resource"];

/** With `errorCode`, `data` is the server's error. */
export interface Consulted {
  readonly data: Labelled<JsonObject>;
  readonly errorCode?: number;
  readonly mark?: Label;
}

/** A server's answer to a request for a resource, a prompt or a completion. */
export interface Answer {
  readonly errorCode: number | undefined;
  /** As it came, if all of it may be shown. */
  whole(): Promise<ForPlanner | undefined>;
  handle(): Promise<Words>;
  /** The JSON text of a view of a resource's contents, or of a prompt's messages. */
  view(list: "contents" | "messages"): Promise<Words>;
}

export interface LogMessage {
  whole(to: Planner): Promise<ForPlanner | undefined>;
  /** The handle to its `data`. */
  handle(to: Pick<Planner, "person">): Promise<Words>;
}

function protocolParts({ value, labels: { label } }: Consulted["data"], list: "contents" | "messages"): Labelled {
  const found = value[list];
  const parts = (isList(found) ? found : []).filter(isObject).map((part) => {
    if (list === "contents") return knownParts(part, CONTENT_KEYS, label);
    const { role = null, content } = part;
    return knownParts({ ...(isObject(content) && content), role }, MESSAGE_KEYS, label);
  });
  return objectOf({ [list]: listOf(parts, label) }, label);
}

export const answerOf = (release: Release, turn: Turn, { data, errorCode, mark }: Consulted): Answer => ({
  errorCode,
  whole: () => release.whole(turn, data),
  handle: async () => (await release.hide(turn, data))(),
  async view(list) {
    const request = { isFromServer: true, ...(list === "contents" && { mark }) };
    return jsonText(await release.view(turn, protocolParts(data, list), request));
  },
});

export const logMessage = (release: Release, message: JsonObject, label: Label): LogMessage => ({
  whole: (to) => release.whole(to, labelled(message, label)),
  handle: async (to) => (await release.hide(to, labelled(message["data"] ?? null, label)))(),
});
