// The results of Claude Code's tools: what to store of each, and the shape in which it takes a view in their place.
import { readFileSync, statSync } from "node:fs";
import { asText, isList, isObject, isTooDeep, own, parseJson, type Json, type JsonObject } from "../core/json/json.ts";
import type { Label } from "../core/label.ts";
import { knownParts, labelled, listOf, objectOf, type Labelled } from "../core/value.ts";
import { fixed, words, type ForPlanner } from "../monitor/release/for-planner.ts";
import { partOfRequest } from "../monitor/release/words.ts";
import { FAILED } from "./shell-setup.ts";

const MAX_SAVED_BYTES = 32 * 1024 * 1024;

interface Shape {
  /** Undefined where a part of the result reaches the model by another way. */
  take(response: Json, label: Label): Labelled | undefined;
  give(view: ForPlanner<string>, input: ForPlanner): ForPlanner<Json>;
  /** Undefined where the tool cannot tell. */
  isOk?(response: Json): boolean;
}

const at = (parent: Json | undefined, key: string) => (isObject(parent) ? own(parent, key) : undefined);
const textAt = (parent: Json | undefined, key: string) => asText(at(parent, key) ?? "");

/** JSON is parsed, so that a handle can name a part of it. */
function ofText(text: string, label: Label): Labelled {
  const value = /^\s*[[{]/.test(text) ? parseJson(text) : undefined;
  return value === undefined || isTooDeep(value) ? labelled(text, label) : { ...labelled(value, label), text };
}

/** One of Claude Code's own models wrote it, having read the planner's prompt as well as the page. */
const retold = (label: Label): Label => ({ ...label, byAgent: true });

function printed(response: Json): string {
  const saved = textAt(response, "persistedOutputPath");
  const size = saved ? (statSync(saved, { throwIfNoEntry: false })?.size ?? Infinity) : Infinity;
  const output = size <= MAX_SAVED_BYTES ? readFileSync(saved, "utf8") : textAt(response, "stdout");
  return [output, textAt(response, "stderr")].filter(Boolean).join("\n");
}

function searchResults(response: Json, label: Label): Labelled {
  const parts = at(response, "results");
  const all = isList(parts) ? parts : [];
  const hits = all.flatMap((part) => at(part, "content") ?? []).filter(isObject);
  const text = all.filter((part) => typeof part === "string").join("\n\n");
  const results = hits.map((hit) => knownParts(hit, ["title", "url"], label));
  return objectOf({ results: listOf(results, label), text: labelled(text, retold(label)) }, label);
}

/** The model is told only the file's name, so the view goes there. */
const echoed = (view: ForPlanner<string>, input: ForPlanner) =>
  words`${partOfRequest(input, "file_path")} (its text is hidden: ${view})`;

const SHAPES: Readonly<Record<string, Shape>> = {
  Bash: {
    // What goes on in the background is read later, from a file that counts as the chat's own.
    take: (response, label) => (at(response, "backgroundTaskId") ? undefined : ofText(printed(response), label)),
    give: (stdout) => fixed({ stdout, stderr: "", interrupted: false }),
    isOk: (response) => at(response, "interrupted") !== true && !FAILED.test(printed(response)),
  },
  Read: {
    take(response, label) {
      const [type, file] = [at(response, "type"), at(response, "file")];
      if (type === "text") return ofText(textAt(file, "content"), label);
      if (type === "file_unchanged") return labelled("The file has not changed. Use the earlier handle.", label);
      return type === "notebook" ? labelled(at(file, "cells") ?? null, label) : undefined;
    },
    give: (content, input) =>
      fixed({
        type: "text",
        file: { filePath: partOfRequest(input, "file_path"), content, numLines: 1, startLine: 1, totalLines: 1 },
      }),
  },
  Grep: {
    take: (response, label) => labelled(at(response, "content") ?? at(response, "filenames") ?? null, label),
    give: (content) => fixed({ mode: "content", numFiles: 0, filenames: [], content, numLines: 1 }),
  },
  Glob: {
    take: (response, label) => labelled(at(response, "filenames") ?? null, label),
    give: (view) => fixed({ durationMs: 0, numFiles: 1, filenames: [view], truncated: false }),
  },
  WebFetch: {
    take: (response, label) => labelled(textAt(response, "result"), retold(label)),
    give: (result) => fixed({ bytes: 0, code: 200, codeText: "", result, durationMs: 0, url: "" }),
    isOk: (response) => at(response, "code") === 200,
  },
  WebSearch: {
    take: searchResults,
    give: (view, input) => fixed({ query: partOfRequest(input, "query"), results: [view], durationSeconds: 0 }),
  },
  ReadMcpResourceTool: {
    take: (response, label) => labelled(at(response, "contents") ?? null, label),
    give: (text) => fixed({ contents: [{ uri: "", text }] }),
  },
  ListMcpResourcesTool: {
    take: (response, label) => labelled(response, label),
    give: (description) => fixed([{ uri: "", name: "", server: "", description }]),
  },
  Write: {
    take: (response, label) => labelled(textAt(response, "content"), label),
    give: (view, input) =>
      fixed({ type: "update", filePath: echoed(view, input), content: "", structuredPatch: [], originalFile: null }),
  },
  Edit: {
    take: (response, label) => labelled(textAt(response, "newString"), label),
    give: (view, input) =>
      fixed({
        filePath: echoed(view, input),
        oldString: "",
        newString: "",
        originalFile: "",
        structuredPatch: [],
        userModified: false,
        replaceAll: false,
      }),
  },
};

const MCP: Shape = {
  take(response, label) {
    const isText = (block: Json): block is JsonObject => at(block, "type") === "text";
    if (typeof response === "string") return ofText(response, label);
    if (!isList(response) || !response.every(isText)) return labelled(response, label);
    return ofText(response.map((block) => textAt(block, "text")).join("\n"), label);
  },
  give: (text) => fixed([{ type: "text", text }]),
};

/** Undefined for a tool whose result cannot be replaced. */
export const shapeOf = (tool: string): Shape | undefined =>
  own(SHAPES, tool) ?? (tool.startsWith("mcp__") ? MCP : undefined);
