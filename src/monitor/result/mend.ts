// Servers write null, or a value of another type, for optional members, and a client then rejects the whole result.
// Such members are left out, before anything is labelled. What is required is never made up.
import { specTypeSchemas } from "@modelcontextprotocol/server";
import { asText, isList, isObject, own, type Json, type JsonObject } from "../../core/json/json.ts";

type SpecType = keyof typeof specTypeSchemas;
type Path = readonly unknown[];

const BLOCKS: Readonly<Record<string, SpecType>> = {
  text: "TextContent",
  image: "ImageContent",
  audio: "AudioContent",
  resource: "EmbeddedResource",
  resource_link: "ResourceLink",
};

/** How far up a fault is cut out: at the member itself, then at the entry of a list that it spoils, then at the top. */
const CUTS = [Infinity, 2, 1];

function without(value: Json, paths: readonly Path[]): Json {
  if (paths.length === 0 || typeof value !== "object" || value === null) return value;
  const below = new Map<string, Path[]>();
  for (const [step, ...rest] of paths)
    (below.get(String(step)) ?? below.set(String(step), []).get(String(step)))?.push(rest);
  const kept = Object.entries(value).flatMap(([key, part]): [string, Json][] => {
    const inner = below.get(key) ?? [];
    return inner.some((path) => path.length === 0) ? [] : [[key, without(part, inner)]];
  });
  return isList(value) ? kept.map(([, part]) => part) : Object.fromEntries(kept);
}

/** The value without the members that keep it from being of this type. Undefined if it lacks a required one. */
export function mendedAs(type: SpecType, given: Json): JsonObject | undefined {
  let value = given;
  for (const cut of [...CUTS, 0]) {
    const { issues } = specTypeSchemas[type]["~standard"].validate(value);
    if (!issues) return value as JsonObject;
    value = without(
      value,
      issues.map(({ path = [] }) => path.slice(0, cut)),
    );
  }
  return undefined;
}

const mendedContents = (part: Json): Json =>
  mendedAs("TextResourceContents", part) ?? mendedAs("BlobResourceContents", part) ?? part;

function mendedBlock(block: Json): Json {
  if (typeof block === "string") return { type: "text", text: asText(block) };
  if (!isObject(block)) return block;
  const { type, text, resource } = block;
  const kind = typeof type === "string" ? own(BLOCKS, type) : undefined;
  if (!kind || (typeof text === "string" && type === "text" && Object.keys(block).length === 2)) return block;
  const withText = type === "text" && text !== undefined && { text: asText(text) };
  return (
    mendedAs(kind, { ...block, ...withText, ...(isObject(resource) && { resource: mendedContents(resource) }) }) ??
    block
  );
}

const isBlank = (block: Json): boolean =>
  block === null || (isObject(block) && block["type"] === "text" && (block["text"] ?? null) === null);

const listed = (value: Json | undefined): readonly Json[] => (isList(value) ? value : value ? [value] : []);

function toolResult({ content, structuredContent = null, isError, ...rest }: JsonObject): JsonObject {
  return {
    content: listed(content)
      .filter((block) => !isBlank(block))
      .map(mendedBlock),
    ...rest,
    ...(structuredContent !== null && { structuredContent }),
    // Doubt means an error, whose text is hidden.
    ...(typeof isError === "boolean" ? { isError } : isError && !/^false$/i.test(asText(isError)) && { isError: true }),
  };
}

export function mendedResult(method: string, given: JsonObject): JsonObject {
  const { _meta, ...rest } = given;
  const result = isObject(_meta) ? given : rest;
  if (method === "tools/call") return toolResult(result);
  if (method === "resources/read") return { ...result, contents: listed(result["contents"]).map(mendedContents) };
  if (method === "completion/complete") return mendedAs("CompleteResult", result) ?? result;
  if (method !== "prompts/get") return result;
  const { description, messages, ...others } = result;
  return {
    ...others,
    ...(typeof description === "string" && { description }),
    messages: listed(messages).map((it) =>
      isObject(it) ? { ...it, content: mendedBlock(it["content"] ?? null) } : it,
    ),
  };
}
