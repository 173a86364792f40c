// Separates a model's answer from its thinking, where the server has not, or has done it wrongly.
import { isObject, parseJson } from "../core/json/json.ts";
import type { ModelReply, ModelRequest, ReplyPart } from "./model.ts";

/** The marks around thinking, as each family of models writes them. */
const MARKS = [
  ["<think>", "</think>"],
  ["<thinking>", "</thinking>"],
  ["<thought>", "</thought>"],
  ["<seed:think>", "</seed:think>"],
  ["[THINK]", "[/THINK]"],
  ["◁think▷", "◁/think▷"],
  ["<|channel>thought", "<channel|>"],
  ["<|channel|>analysis", "<|channel|>final<|message|>"],
] as const;

export const textOf = ({ content }: ModelReply, type: "text" | "reasoning" = "text"): string =>
  content.map((part) => (part.type === type ? part.text : "")).join("");

/** `wasRead` says whether the model was given a text. A mark that it may have copied from there is part of its answer. */
function afterThinking(text: string, wasRead: (text: string) => boolean): string {
  for (const [open, close] of MARKS) {
    const at = text.indexOf(close);
    const thinking = at < 0 ? text : text.slice(0, at + close.length);
    const isOpened = text.trimStart().startsWith(open) && !wasRead(thinking.trim());
    // Some chat templates write the opening mark themselves, so the reply has only the closing one.
    const isClosed = at >= 0 && !thinking.includes(open) && text[at - 1] !== "`" && !wasRead(close);
    if (isOpened || isClosed) return afterThinking(text.slice(thinking.length).trimStart(), wasRead);
  }
  return text;
}

/** The reply, with the answer alone as its text. */
export function withoutThinking(reply: ModelReply, { prompt, responseFormat }: ModelRequest): ModelReply {
  const [text, reasoning] = [textOf(reply), textOf(reply, "reasoning")];
  const calls = reply.content.filter((part) => part.type === "tool-call");
  // LM Studio holds a model to a schema from its first token, and then reports all of the JSON as thinking.
  if (responseFormat && text.trim() === "" && calls.length === 0 && isObject(parseJson(reasoning))) {
    return { ...reply, content: [{ type: "text", text: reasoning }] };
  }
  if (isObject(parseJson(text))) return reply;
  const messages = prompt.map((it) => (it.role === "system" ? [] : it.content.filter(({ type }) => type !== "file")));
  const answer = afterThinking(text, (part) => JSON.stringify(messages).includes(JSON.stringify(part).slice(1, -1)));
  if (answer === text) return reply;
  const thoughts = reply.content.filter((part): part is ReplyPart => part.type === "reasoning");
  return { ...reply, content: [...thoughts, { type: "text", text: answer }, ...calls] };
}
