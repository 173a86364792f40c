// Claude Code's own record of a chat: which calls its model has made, and what it was given for them.
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isList, isObject, parseJson, type Json, type JsonObject } from "../core/json/json.ts";

/** A call from further back counts as unrecorded. */
const TAIL_BYTES = 8 * 1024 * 1024;

export interface Recorded {
  readonly name?: Json;
  readonly input?: Json;
  /** Absent while the call runs. */
  readonly result?: Json;
}

/** Where Claude Code keeps what belongs to one chat. */
export const chatFolder = (transcript: string): string => join(dirname(transcript), basename(transcript, ".jsonl"));

function tailOf(file: string): string {
  let handle: number | undefined;
  try {
    handle = openSync(file, "r");
    const { size } = fstatSync(handle);
    const bytes = Buffer.alloc(Math.min(size, TAIL_BYTES));
    return bytes.toString("utf8", 0, readSync(handle, bytes, 0, bytes.length, size - bytes.length));
  } catch {
    return "";
  } finally {
    if (handle !== undefined) closeSync(handle);
  }
}

function blocksOf(line: string): JsonObject[] {
  const entry = parseJson(line);
  const message = isObject(entry) && (entry["type"] === "user" || entry["type"] === "assistant") && entry["message"];
  return isObject(message) && isList(message["content"]) ? message["content"].filter(isObject) : [];
}

/** Undefined for a call that is not on record, or not yet. */
export function recorded(transcript: string, agent: string | undefined, id: string): Recorded | undefined {
  const file = agent === undefined ? transcript : join(chatFolder(transcript), "subagents", `agent-${agent}.jsonl`);
  const blocks = tailOf(file)
    .split("\n")
    .filter((line) => line.includes(id))
    .flatMap(blocksOf);
  const at = blocks.findLastIndex((it) => it["type"] === "tool_use" && it["id"] === id);
  const answer = blocks.slice(at).find((it) => it["type"] === "tool_result" && it["tool_use_id"] === id);
  return at < 0
    ? undefined
    : { name: blocks[at]?.["name"], input: blocks[at]?.["input"], result: answer && (answer["content"] ?? "") };
}
